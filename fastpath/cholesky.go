package fastpath

import (
	"context"
	"errors"
	"math"

	"engram/internal/simd"
)

type matrix = simd.Matrix[float64]

// panel is the number of rows that the blocked algorithms take at a time: whole tiles of every matrix product.
const panel = 96

var errIndefinite = errors.New("fastpath: the ridge is too small for these kernels; raise it, or scale the features down")

// A cholesky factors a symmetric matrix as UᵀU. All but O(n²·panel) of its work is done in matrix products.
type cholesky struct {
	u        matrix // n×n; the blocks right of the diagonal hold U
	inverses matrix // n×panel; the inverse of each of U's diagonal blocks, negated
	scratch  []float64
}

func newCholesky(n int) *cholesky {
	// The extra line keeps a column from falling into one cache set when n is a power of two.
	return &cholesky{
		u:        simd.NewMatrix[float64](n, wholeLines(n)+line).View(0, 0, n, n),
		inverses: simd.NewMatrix[float64](n, min(n, panel)),
	}
}

// factor sets UᵀU = s + ridge·I.
func (c *cholesky) factor(ctx context.Context, s symmetric, ridge float64) error {
	n := s.n
	for i := 0; i < n; i += panel {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows := min(panel, n-i)
		for r := i; r < i+rows; r++ {
			clear(c.u.Row(r)[:r])
			copy(c.u.Row(r)[r:], s.upper(r))
			c.u.Row(r)[r] += ridge
		}
		right := c.u.View(0, i, n, n-i)
		rest := c.eliminate(right, i)
		if !invertRoot(c.inverses.View(i, 0, rows, rows), rest.View(0, 0, rows, rows)) {
			return errIndefinite
		}
		c.divide(right, i, rest)
	}
	return nil
}

// solve sets x = U⁻ᵀx.
func (c *cholesky) solve(ctx context.Context, x matrix) error {
	for i := 0; i < x.Rows; i += panel {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.divide(x, i, c.eliminate(x, i))
	}
	return nil
}

// invert returns the lower triangle V = U⁻ᵀ, so that VᵀV is the inverse of what was factored. V takes U's place.
func (c *cholesky) invert(ctx context.Context) (matrix, error) {
	n := c.u.Rows
	for i := 0; i < n; i += panel {
		if err := ctx.Err(); err != nil {
			return matrix{}, err
		}
		rows := min(panel, n-i)
		if i > 0 {
			left := c.u.View(0, 0, n, i) // factor left zeros below the diagonal
			c.divide(left, i, c.eliminate(left, i))
		}
		c.u.View(0, i, i, rows).Clear()
		diagonal := c.u.View(i, i, rows, rows)
		transpose(diagonal, c.inverses.View(i, 0, rows, rows))
		for r := range rows {
			scale(diagonal.Row(r), -1)
		}
	}
	return c.u, nil
}

// eliminate returns U[:i, p]ᵀ·x[:i] − x[p], for the panel p that starts at row i. It is the negative of the usual
// step because the matrix products only add; the negated inverses restore the sign.
func (c *cholesky) eliminate(x matrix, i int) matrix {
	rows := min(panel, x.Rows-i)
	if len(c.scratch) < rows*x.Cols {
		c.scratch = simd.Aligned[float64](rows * max(x.Cols, x.Rows))
	}
	rest := zeroed(c.scratch, rows, x.Cols)
	for r := range rows {
		simd.Axpy(rest.Row(r), -1, x.Row(i+r))
	}
	simd.MulAddT(rest, c.u.View(0, i, i, rows), x.View(0, 0, i, x.Cols))
	return rest
}

// divide finishes what eliminate began, and stores the panel in x.
func (c *cholesky) divide(x matrix, i int, rest matrix) {
	dst := x.View(i, 0, rest.Rows, x.Cols)
	dst.Clear()
	simd.MulAddT(dst, c.inverses.View(i, 0, rest.Rows, rest.Rows), rest)
}

// invertRoot sets dst = −R⁻¹, where RᵀR = −a and R is upper triangular. It reads a's upper half, and reports whether
// −a was positive definite.
func invertRoot(dst, a matrix) bool {
	n := a.Rows
	for i := range n {
		row := dst.Row(i)
		clear(row)
		simd.Axpy(row[i:], -1, a.Row(i)[i:])
		for k := range i {
			simd.Axpy(row[i:], -dst.Row(k)[i], dst.Row(k)[i:])
		}
		if !positive(row[i]) {
			return false
		}
		scale(row[i:], 1/math.Sqrt(row[i]))
	}
	var sum [panel]float64
	for i := n - 1; i >= 0; i-- {
		row := dst.Row(i)
		clear(sum[i:n])
		sum[i] = 1
		for k := i + 1; k < n; k++ {
			simd.Axpy(sum[k:n], row[k], dst.Row(k)[k:])
		}
		scale(sum[i:n], -1/row[i])
		copy(row[i:], sum[i:n])
	}
	return true
}

// zeroed returns a rows×cols matrix of zeros laid over buffer.
func zeroed(buffer []float64, rows, cols int) matrix {
	clear(buffer[:rows*cols])
	return matrix{Data: buffer[:rows*cols], Rows: rows, Cols: cols, Stride: cols}
}

// transpose sets dst = srcᵀ, a cache line of dst at a time.
func transpose(dst, src matrix) {
	for top := 0; top < src.Rows; top += line {
		for j := range src.Cols {
			row := dst.Row(j)
			for i := top; i < min(top+line, src.Rows); i++ {
				row[i] = src.Data[i*src.Stride+j]
			}
		}
	}
}

func transposed(src matrix) matrix {
	dst := simd.NewMatrix[float64](src.Cols, src.Rows)
	transpose(dst, src)
	return dst
}

// product returns aᵀb.
func product(a, b matrix) matrix {
	c := simd.NewMatrix[float64](a.Cols, b.Cols)
	simd.MulAddT(c, a, b)
	return c
}

func scale(x []float64, c float64) {
	for i := range x {
		x[i] *= c
	}
}

package fastpath

import (
	"context"
	"slices"

	"engram/internal/simd"
)

// line is the number of float64s in a cache line, and in the widest vector.
const line = 8

func wholeLines(n int) int { return (n + line - 1) &^ (line - 1) }

// A symmetric is the upper half of a symmetric n×n matrix. Each row is widened to whole cache lines, so that vector
// loops have no ragged ends: the line×line blocks on the diagonal are held in full, and columns from n on hold zeros.
type symmetric struct {
	n    int
	data []float64
}

func newSymmetric(n int) symmetric {
	lines := wholeLines(n) / line
	return symmetric{n, simd.Aligned[float64](line * line * lines * (lines + 1) / 2)}
}

func (s symmetric) clone() symmetric { return symmetric{s.n, slices.Clone(s.data)} }

// row returns the part of row i that is held, and the column at which it starts.
func (s symmetric) row(i int) (row []float64, first int) {
	first = i &^ (line - 1)
	width := wholeLines(s.n)
	start := first*width - first*(first-line)/2 + (i-first)*(width-first)
	return s.data[start : start+width-first], first
}

// upper returns row i from the diagonal to column n.
func (s symmetric) upper(i int) []float64 {
	row, first := s.row(i)
	return row[i-first : s.n-first]
}

func (s symmetric) addDiagonal(v float64) {
	for i := range s.n {
		s.upper(i)[0] += v
	}
}

// mirror copies the upper half of each diagonal block to its lower half.
func (s symmetric) mirror() {
	for i := range s.n {
		row, first := s.row(i)
		for j := first; j < i; j++ {
			row[j-first] = s.upper(j)[i-j]
		}
	}
}

// addGram adds c·aᵀa. If lower is set, a is square and zero above its diagonal, which saves a third of the work.
func (s symmetric) addGram(ctx context.Context, c float64, a matrix, lower bool) error {
	scratch := simd.Aligned[float64](min(panel, s.n) * s.n)
	for i := 0; i < s.n; i += panel {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows, top := min(panel, s.n-i), 0
		if lower {
			top = i
		}
		band := zeroed(scratch, rows, s.n-i)
		simd.MulAddT(band, a.View(top, i, a.Rows-top, rows), a.View(top, i, a.Rows-top, s.n-i))
		for r := range rows {
			simd.Axpy(s.upper(i+r), c, band.Row(r)[r:])
		}
	}
	s.mirror()
	return nil
}

// updateAndMultiply sets S += c·uuᵀ and then out = Sx, in one pass over S. The vectors are padded to whole lines.
// Passes that alternate in direction each start on the rows that the last one left in the cache.
func (s symmetric) updateAndMultiply(out, x, u []float64, c float64, upward bool) {
	clear(out)
	for i := range s.n {
		if upward {
			i = s.n - 1 - i
		}
		row, first := s.row(i)
		dot := simd.SymRow(row, out[first:], u[first:], x[first:], c*u[i], x[i])
		// The diagonal block is held in full, so its own rows already add its share to out.
		p, v := (*[line]float64)(row), (*[line]float64)(x[first:])
		out[i] += dot - ((p[0]*v[0] + p[1]*v[1] + (p[2]*v[2] + p[3]*v[3])) + (p[4]*v[4] + p[5]*v[5] + (p[6]*v[6] + p[7]*v[7])))
	}
}

package simd

import (
	"fmt"
	"sync"
	"unsafe"
)

// Mul sets c to a·b.
func Mul[T Float](c, a, b Matrix[T]) {
	c.Clear()
	multiply(c, a, b, false)
}

// MulAdd adds a·b to c.
func MulAdd[T Float](c, a, b Matrix[T]) { multiply(c, a, b, false) }

// MulAddT adds aᵀ·b to c.
func MulAddT[T Float](c, a, b Matrix[T]) { multiply(c, a, b, true) }

// A product is cut into blocks whose operands stay in a 256 KiB cache.
const (
	blockRows  = 72 // a multiple of most tiles' heights
	blockDepth = 128
	blockCols  = 192
	// copyStride parts the rows of a copied block by an odd number of cache lines, so that they share no cache set.
	copyStride = blockCols + 16
)

// A workspace holds the tables and copied blocks of one multiplication.
type workspace[T Float] struct {
	rows    [blockRows]Row
	steps   [blockDepth]Step
	a, b, c Matrix[T]
}

var workspaces [2]sync.Pool // for float32 and float64

func multiply[T Float](c, a, b Matrix[T], transposed bool) {
	rows, depth := a.Rows, a.Cols
	if transposed {
		rows, depth = depth, rows
	}
	if rows != c.Rows || depth != b.Rows || b.Cols != c.Cols {
		panic(fmt.Sprintf("simd: %d×%d times %d×%d into %d×%d", rows, depth, b.Rows, b.Cols, c.Rows, c.Cols))
	}
	pool := &workspaces[unsafe.Sizeof(T(0))/8]
	w, _ := pool.Get().(*workspace[T])
	if w == nil {
		w = &workspace[T]{a: NewMatrix[T](blockDepth, blockRows), b: NewMatrix[T](blockDepth, copyStride), c: NewMatrix[T](blockRows, Cols)}
	}
	defer pool.Put(w)

	for j, cols := 0, 0; j < c.Cols; j += cols {
		if cols = min(blockCols, c.Cols-j); cols > Cols {
			cols -= cols % Cols
		}
		for k := 0; k < depth; k += blockDepth {
			right := b.View(k, j, min(blockDepth, depth-k), cols)
			// A copy pads the last few columns, and pays for itself when many rows read a widely spread block.
			if cols < Cols || rows >= 32 && b.Stride > copyStride {
				right = stage(w.b, right, max(cols, Cols))
			}
			for i := 0; i < rows; i += blockRows {
				out := c.View(i, j, min(blockRows, rows-i), cols)
				if transposed {
					left := stage(w.a, a.View(k, i, right.Rows, out.Rows), out.Rows)
					w.block(out, left.Data, 1, left.Stride, right)
				} else {
					w.block(out, a.View(i, k, out.Rows, right.Rows).Data, a.Stride, 1, right)
				}
			}
		}
	}
}

// stage copies src into the corner of room, padded with zeros to cols columns.
func stage[T Float](room, src Matrix[T], cols int) Matrix[T] {
	room.View(0, 0, src.Rows, src.Cols).Copy(src)
	room.View(0, src.Cols, src.Rows, cols-src.Cols).Clear()
	return room.View(0, 0, src.Rows, cols)
}

// block adds to c the product of b with the matrix whose element (i, k) is a[i·rowStride + k·depthStride].
func (w *workspace[T]) block(c Matrix[T], a []T, rowStride, depthStride int, b Matrix[T]) {
	if c.Cols < b.Cols {
		padded := stage(w.c, c, b.Cols)
		w.block(padded, a, rowStride, depthStride, b)
		c.Copy(padded.View(0, 0, c.Rows, c.Cols))
		return
	}
	for i := range c.Rows {
		w.rows[i] = Row{int32(i * rowStride), int32(i * c.Stride)}
	}
	for k := range b.Rows {
		w.steps[k] = Step{int32(k * depthStride), int32(k * b.Stride)}
	}
	p := measure(w.rows[:c.Rows], w.steps[:b.Rows], c.Cols, activeFor[T]().dense)
	p.Run(c.Data, a, b.Data, Plus(c.Data))
}

package simd

import "fmt"

// A Matrix is a row-major view: element (i, j) is Data[i·Stride+j].
type Matrix[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

// NewMatrix returns a matrix of zeros with no gap between its rows.
func NewMatrix[T Float](rows, cols int) Matrix[T] {
	return Matrix[T]{Aligned[T](rows * cols), rows, cols, cols}
}

// Row returns row i.
func (m Matrix[T]) Row(i int) []T {
	if m.Cols == 0 {
		return nil
	}
	return m.Data[i*m.Stride:][:m.Cols:m.Cols]
}

// View returns the rows × cols block whose corner is (r0, c0). It shares m's memory.
func (m Matrix[T]) View(r0, c0, rows, cols int) Matrix[T] {
	if min(r0, c0, rows, cols) < 0 || r0+rows > m.Rows || c0+cols > m.Cols {
		panic(fmt.Sprintf("simd: no %d×%d block at (%d, %d) in a %d×%d matrix", rows, cols, r0, c0, m.Rows, m.Cols))
	}
	if rows == 0 || cols == 0 {
		return Matrix[T]{nil, rows, cols, m.Stride}
	}
	return Matrix[T]{m.Data[r0*m.Stride+c0:][:(rows-1)*m.Stride+cols], rows, cols, m.Stride}
}

// Copy copies src, which has m's shape, into m.
func (m Matrix[T]) Copy(src Matrix[T]) {
	sameLength(m.Rows, src.Rows)
	sameLength(m.Cols, src.Cols)
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Clear sets every element to zero.
func (m Matrix[T]) Clear() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

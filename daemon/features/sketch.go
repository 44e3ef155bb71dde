package features

import (
	"math/rand/v2"
	"sync"

	"engram/internal/simd"
)

// SketchWidth is the length of a Sketch. It keeps distances to about 8%.
const SketchWidth = 80

// A Sketch is a random projection of the fixed features up to the Layout; noise moves the rest too far.
// Unrelated photographs lie about 1 apart.
type Sketch [SketchWidth]float32

// projection is a matrix of random signs. PCG's output is fixed by its specification, so every machine agrees.
var projection = sync.OnceValue(func() matrix {
	m, source := simd.NewMatrix[float32](Layout.End, SketchWidth), rand.NewPCG(1, 1)
	for i := range m.Data {
		m.Data[i] = (float32(source.Uint64()&2) - 1) / sqrt(SketchWidth)
	}
	return m
})

// Set makes s the sketch of features[:Width].
func (s *Sketch) Set(features []float32) {
	simd.Mul(flat(s[:], SketchWidth), flat(features[:Layout.End], Layout.End), projection())
}

package deep

import (
	"math"

	"engram/internal/simd"
)

// Muon (Jordan et al., 2024) replaces a filter's step G with G(GᵀG)^−½, which moves as far along each of G's singular
// directions as along the strongest. On held-out CIFAR-10 it gains 6 to 9 points over SGD in 1,000 steps.
const (
	// muonRate is the share of a filter's length that it moves in a step, for each unit of learning rate.
	muonRate = 0.4
	// Each Newton–Schulz iteration maps a singular value s to s(a + bs² + cs⁴), which lifts small ones quickly and
	// holds the rest near 1.
	nsIterations  = 3
	nsA, nsB, nsC = 3.4445, -4.775, 2.0315
)

// A muon holds one goroutine's scratch: four square matrices.
type muon [4][]float32

// usesMuon reports whether batch norm hides the filter's length, so that only its direction is learned.
func (s *stage) usesMuon() bool { return s.Op == Conv && s.Norm }

func newMuon(stages []stage) (m muon) {
	widest := 0
	for _, s := range stages {
		if s.usesMuon() {
			widest = max(widest, s.out.channels)
		}
	}
	for i := range m {
		m[i] = simd.Aligned[float32](widest * widest)
	}
	return m
}

// descend moves a filter against the orthogonalised step. It iterates on the small matrix GᵀG, and holds each output's
// weights to unit length on average, in place of weight decay.
func (m muon) descend(s *stage, filter, step []float32, rate float32) {
	n := s.out.channels
	matrix := func(data []float32, rows int) simd.Matrix[float32] {
		return simd.Matrix[float32]{Data: data[:rows*n], Rows: rows, Cols: n, Stride: n}
	}
	g, gram, root, factor, spare := matrix(step, s.fanIn()), matrix(m[0], n), matrix(m[1], n), matrix(m[2], n), matrix(m[3], n)
	gram.Clear()
	simd.MulAddT(gram, g, g)
	bound := length(gram.Data) // at least the greatest eigenvalue
	if bound == 0 {
		return
	}
	simd.Scale(gram.Data, 1/bound)
	for i := range nsIterations {
		simd.Mul(factor, gram, gram)
		simd.Scale(factor.Data, nsC)
		simd.Axpy(factor.Data, nsB, gram.Data)
		for j := range n {
			factor.Row(j)[j] += nsA
		}
		if i == 0 {
			root.Copy(factor)
		} else {
			simd.Mul(spare, root, factor)
			root, spare = spare, root
		}
		if i < nsIterations-1 {
			simd.Mul(spare, gram, factor)
			simd.Mul(gram, factor, spare)
		}
	}
	simd.Scale(root.Data, -muonRate*rate/sqrt(bound))
	simd.Scale(filter, sqrt(float32(s.out.used))/length(filter))
	simd.MulAdd(matrix(filter, s.fanIn()), g, root)
}

func sqrt(x float32) float32     { return float32(math.Sqrt(float64(x))) }
func length(x []float32) float32 { return sqrt(simd.Dot(x, x)) }

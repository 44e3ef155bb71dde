package model

import (
	"math/rand/v2"
	"slices"

	"engram/daemon/features"
	"engram/internal/simd"
)

const (
	spanAxes   = 24
	spanSample = 256 // examples
	spanFolds  = 4

	examplesPerAxis = 4
	axisPasses      = 4
)

// A span is the flat space near which the examples' fixed features lie. Distance from it, unlike distance to the
// nearest example, forgives a new mixture of known things, and does not shrink as storage gets dense.
type span struct {
	Mean []float32 // empty until a refit
	Axes [][]float32
}

func newSpan(rows []row) span {
	if len(rows) == 0 {
		return span{}
	}
	rows = spread(rows, spanSample)
	s, centred := span{Mean: make([]float32, features.Width)}, make([][]float32, len(rows))
	for _, r := range rows {
		simd.Axpy(s.Mean, 1/float32(len(rows)), r.views[0][:features.Width])
	}
	for i, r := range rows {
		centred[i] = slices.Clone(r.views[0][:features.Width])
		simd.Axpy(centred[i], -1, s.Mean)
	}
	s.Axes, _ = principalAxes(centred, slices.Repeat([]float64{1}, len(rows)), min(spanAxes, len(rows)/examplesPerAxis))
	return s
}

// distance takes features that are not yet scaled.
func (s span) distance(fixed []float32) float32 {
	if len(s.Mean) == 0 {
		return far
	}
	fixed = fixed[:features.Width]
	squared := simd.Dot(fixed, fixed) - 2*simd.Dot(fixed, s.Mean) + simd.Dot(s.Mean, s.Mean)
	for _, axis := range s.Axes {
		along := simd.Dot(axis, fixed) - simd.Dot(axis, s.Mean)
		squared -= along * along
	}
	return length(squared)
}

// fitSpan returns the rows' span, and sets in each look its distance from a span fitted without its group.
func fitSpan(rows []row) span {
	for fold := range uint64(spanFolds) {
		held := func(r row) bool { return rand.NewPCG(r.Group, 1).Uint64()%spanFolds == fold }
		rest := newSpan(slices.DeleteFunc(slices.Clone(rows), held))
		for _, r := range rows {
			if held(r) {
				r.Look.OffSpan = rest.distance(r.views[0])
			}
		}
	}
	return newSpan(rows)
}

// principalAxes returns, by orthogonal iteration, the n unit vectors along which a weighted, centred sample varies
// most, and its variance along each. An axis is zero where the sample has no variance left.
func principalAxes(sample [][]float32, weights []float64, n int) (axes [][]float32, variances []float64) {
	rng := rand.New(rand.NewPCG(0, 0))
	axes, variances = make([][]float32, n), make([]float64, n)
	for i := range axes {
		axes[i] = make([]float32, len(sample[0]))
		for j := range axes[i] {
			axes[i][j] = rng.Float32() - 0.5
		}
	}
	for range axisPasses {
		for i, axis := range axes {
			next := make([]float32, len(axis))
			for k, x := range sample {
				simd.Axpy(next, float32(weights[k])*simd.Dot(x, axis)/float32(len(sample)), x)
			}
			for _, earlier := range axes[:i] {
				simd.Axpy(next, -simd.Dot(next, earlier), earlier)
			}
			clear(axis)
			if variances[i] = float64(length(simd.Dot(next, next))); variances[i] > 1e-6 {
				simd.Axpy(axis, float32(1/variances[i]), next)
			}
		}
	}
	return axes, variances
}

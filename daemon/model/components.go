package model

import (
	"math"
	"math/rand/v2"

	"engram/fastpath"
	"engram/internal/simd"
)

// On meter digits with whole kinds of meter held out, the products of 30 components add four points to the plain
// features; as many products of plain features drawn at random add two.
const (
	maxComponents        = 30
	examplesPerComponent = 4
	componentSample      = 1024 // examples
	componentPasses      = 4
	productShare         = 0.7 // of the plain features' spread, for all the products together
	componentReach       = 4   // spreads: the clamp that keeps a stranger's products from growing as its square
)

// components are the principal components of the plain features. Until a weak learner joins, their products are what
// lets fast memory draw a curved boundary.
type components struct {
	Axes  [][]float32 // scaled so that each component has about the same spread
	Limit float32
}

// apply fills in the components of scaled features.
func (c components) apply(features []float32) {
	for i, axis := range c.Axes {
		features[plainWidth+i] = min(max(simd.Dot(axis, features[:plainWidth]), -c.Limit), c.Limit)
	}
}

// products returns a kernel for each pair of components.
func (c components) products() (kernels fastpath.Kernels) {
	for a := range int32(len(c.Axes)) {
		for b := range a + 1 {
			kernels = append(kernels, fastpath.Kernel{A: plainWidth + a, B: plainWidth + b})
		}
	}
	return kernels
}

// newComponents finds, by orthogonal iteration, as many as the examples support and the budget of products holds.
func newComponents(examples []fastpath.Example, budget int) components {
	n := min(maxComponents, len(examples)/examplesPerComponent)
	for n*(n+1)/2 > budget {
		n--
	}
	sample, rng := spread(examples, componentSample), rand.New(rand.NewPCG(0, 0))
	axes, variances := make([][]float32, n), make([]float64, n)
	for i := range axes {
		axes[i] = make([]float32, plainWidth)
		for j := range axes[i] {
			axes[i][j] = rng.Float32() - 0.5
		}
	}
	for range componentPasses {
		for i, axis := range axes {
			next := make([]float32, plainWidth)
			for _, e := range sample {
				x := e.Features[:plainWidth]
				simd.Axpy(next, float32(e.Weight)*simd.Dot(x, axis)/float32(len(sample)), x)
			}
			for _, earlier := range axes[:i] {
				simd.Axpy(next, -simd.Dot(next, earlier), earlier)
			}
			variances[i] = float64(length(simd.Dot(next, next)))
			clear(axis)
			simd.Axpy(axis, float32(1/max(variances[i], 1e-6)), next)
		}
	}

	total := variance(examples)
	spread := math.Sqrt(productShare * math.Sqrt(total/float64(n*(n+1)/2+1)))
	for i, axis := range axes {
		gain := float32(spread / math.Sqrt(variances[i]+total/200)) // short of whitening what is only noise
		for j := range axis {
			axis[j] *= gain
		}
	}
	return components{axes, float32(componentReach * spread)}
}

// variance is the weighted mean of the squared lengths of centred examples. One still scene has none, yet the next
// class must be learnable, so it has a floor.
func variance(examples []fastpath.Example) float64 {
	total := 0.0
	for _, e := range examples {
		total += e.Weight * float64(simd.Dot(e.Features, e.Features))
	}
	return max(total/float64(len(examples)), 0.01)
}

package deep

import (
	"math"

	"engram/internal/simd"
)

// epsilon is added to a variance before its root is taken, as in PyTorch.
const epsilon = 1e-5

// A norm does batch norm's arithmetic for one stage at a time. The kernels work on whole lines of pixels,
// so each figure for a channel is repeated along a line, and each sum is folded down from one.
type norm struct {
	sum, cross []float32 // [line]
	a, b, c    []float32 // [line]
	zeros      []float32
}

func newNorm(stages []stage) *norm {
	longest := 0
	for _, s := range stages {
		longest = max(longest, s.out.lineLen())
	}
	line := func() []float32 { return simd.Aligned[float32](longest) }
	return &norm{line(), line(), line(), line(), line(), line()}
}

// fold leaves each channel's totals at the start of sum and cross.
func (n *norm) fold(g grid) {
	for i := g.channels; i < g.lineLen(); i += g.channels {
		simd.Axpy(n.sum[:g.channels], 1, n.sum[i:i+g.channels])
		simd.Axpy(n.cross[:g.channels], 1, n.cross[i:i+g.channels])
	}
}

// reset empties the sums for the next stage.
func (n *norm) reset() {
	clear(n.sum)
	clear(n.cross)
}

// repeat fills a line with copies of its first pixel.
func repeat(line []float32, g grid) []float32 {
	line = line[:g.lineLen()]
	for filled := g.channels; filled < len(line); filled *= 2 {
		copy(line[filled:], line[:filled])
	}
	return line
}

// gather adds some images of z to the batch's statistics.
func (n *norm) gather(g grid, z []float32, first, last int) {
	for start, end := range g.lines(first, last) {
		simd.Moments(n.sum[:end-start], n.cross[:end-start], z[start:end])
	}
}

// forward sets y = relu(gain·(z − mean)/σ + bias + residual), once all of z is gathered; residual may be nil.
// The batch's mean and variance go to their slots in grad.
func (n *norm) forward(s *stage, values, grad, y, z, residual []float32, images int) {
	n.fold(s.out)
	count := float64(images * s.out.side * s.out.side)
	for c := range s.out.channels {
		mean := float64(n.sum[c]) / count
		variance := max(0, float64(n.cross[c])/count-mean*mean)
		scale := float64(s.gain.of(values)[c]) / math.Sqrt(variance+epsilon)
		s.mean.of(grad)[c], s.variance.of(grad)[c] = float32(mean), float32(variance)
		n.a[c], n.b[c] = float32(scale), s.bias.of(values)[c]-float32(scale*mean)
	}
	scale, shift, extra := repeat(n.a, s.out), repeat(n.b, s.out), n.zeros[:s.out.lineLen()]
	lo, hi := s.bounds()
	for start, end := range s.out.lines(0, images) {
		if residual != nil {
			extra = residual[start:end]
		}
		simd.Affine(y[start:end], z[start:end], scale, shift, extra, lo, hi)
	}
}

// gate takes d, the gradient at y, back through the activation, and finds the gradients of bias and gain.
// It then readies backward: with ẑ = (z − mean)/σ, dz = gain/σ · (d − mean(d) − ẑ·mean(d·ẑ)) = a·d + b·z + c.
func (n *norm) gate(s *stage, values, grad, d, y, z []float32, images int) {
	n.reset()
	lo, hi := s.bounds()
	for start, end := range s.out.lines(0, images) {
		simd.Gate(d[start:end], n.sum[:end-start], n.cross[:end-start], y[start:end], z[start:end], lo, hi)
	}
	n.fold(s.out)
	copy(s.bias.of(grad), n.sum)
	if !s.Norm {
		return
	}
	count := float64(images * s.out.side * s.out.side)
	for c, gain := range s.gain.of(values) {
		mean, sigma := float64(s.mean.of(grad)[c]), math.Sqrt(float64(s.variance.of(grad)[c])+epsilon)
		sum := float64(n.sum[c])
		dGain := (float64(n.cross[c]) - mean*sum) / sigma
		a := float64(gain) / sigma
		b := -a * dGain / (sigma * count)
		s.gain.of(grad)[c], n.a[c], n.b[c], n.c[c] = float32(dGain), float32(a), float32(b), float32(-a*sum/count-b*mean)
	}
	repeat(n.a, s.out)
	repeat(n.b, s.out)
	repeat(n.c, s.out)
}

// backward turns some images of the gated gradient d into the gradient at z.
func (n *norm) backward(g grid, d, z []float32, first, last int) {
	for start, end := range g.lines(first, last) {
		simd.Blend(d[start:end], z[start:end], n.a[:end-start], n.b[:end-start], n.c[:end-start])
	}
}

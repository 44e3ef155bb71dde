package features

import (
	"math"

	"engram/internal/simd"
)

// A plane is one value for each pixel of the thumbnail, row by row.
type plane [pixels]float32

// gradient writes the differences between each pixel's opposite neighbours; the border repeats.
func (p *plane) gradient(dx, dy *plane) {
	for y := range Side {
		row, up, down := p.row(y), p.row(max(y-1, 0)), p.row(min(y+1, Side-1))
		across, along := dx.row(y), dy.row(y)
		for x := range Side {
			across[x], along[x] = row[min(x+1, Side-1)]-row[max(x-1, 0)], down[x]-up[x]
		}
	}
}

func (p *plane) row(y int) *[Side]float32 { return (*[Side]float32)(p[y*Side:]) }

// A blurrer is a Gaussian filter as two matrices, which is quicker than a convolution at this size.
type blurrer struct{ down, across plane }

var (
	bendBlurrer, figureBlurrer = newBlurrer(bendBlur), newBlurrer(figureBlur)
	groundBlurrer, boldBlurrer = newBlurrer(groundBlur), newBlurrer(boldBlur)

	middle = bell((Side-1)/2.0, middleReach)
)

func newBlurrer(deviation float64) *blurrer {
	b := &blurrer{}
	for to := range Side {
		for from, weight := range bell(float64(to), deviation) {
			b.down[to*Side+from], b.across[from*Side+to] = weight, weight
		}
	}
	return b
}

// blur may work in place.
func (b *blurrer) blur(dst, src, spare *plane) {
	simd.Mul(flat(spare[:], Side), flat(b.down[:], Side), flat(src[:], Side))
	simd.Mul(flat(dst[:], Side), flat(spare[:], Side), flat(b.across[:], Side))
}

// bell returns Gaussian weights that sum to 1. Its tails are cut, since subnormal numbers are slow.
func bell(centre, deviation float64) (weights [Side]float32) {
	for i := range weights {
		if z := (float64(i) - centre) / deviation; math.Abs(z) < 4 {
			weights[i] = float32(math.Exp(-z * z / 2))
		}
	}
	simd.Scale(weights[:], 1/(Side*mean(weights[:])))
	return weights
}

// turns returns the direction of (x, y) as a fraction of a turn, from 0 to 1, to within a quarter of a degree.
func turns(x, y float32) float32 {
	ax, ay := abs(x), abs(y)
	slope := (ay - ax) / (ay + ax + 1e-30) // the tangent of the angle past the diagonal
	t := 0.125 + slope*(0.125+0.0435*(1-abs(slope)))
	if x < 0 {
		t = 0.5 - t
	}
	if y < 0 {
		t = 1 - t
	}
	return t
}

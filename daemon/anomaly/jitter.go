package anomaly

import (
	"image"
	"math"
	"math/rand/v2"
)

// jitter returns a patch as a fixed camera might see it a moment later: moved by up to two pixels, under a slightly
// different tone curve and white balance, and with a little more noise.
func jitter(patch *image.RGBA, seed uint64) *image.RGBA {
	rng := rand.New(rand.NewPCG(seed, 0))
	dx, dy, gamma, noise := rng.IntN(5)-2, rng.IntN(5)-2, math.Exp(0.1*rng.NormFloat64()), 1.5*rng.Float64()
	var curves [3][256]float64
	for c := range curves {
		gain := 255 * math.Exp(0.01*rng.NormFloat64())
		for v := range curves[c] {
			curves[c][v] = gain * math.Pow(float64(v)/255, gamma)
		}
	}
	width, height := patch.Rect.Dx(), patch.Rect.Dy()
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		row := patch.Pix[min(max(y+dy, 0), height-1)*patch.Stride:]
		for x := range width {
			from, to, grain := row[4*min(max(x+dx, 0), width-1):], out.Pix[y*out.Stride+4*x:], noise*rng.NormFloat64()
			for c := range curves {
				to[c] = uint8(min(max(curves[c][from[c]]+grain+0.5, 0), 255))
			}
			to[3] = 255
		}
	}
	return out
}

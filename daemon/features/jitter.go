package features

import (
	"image"
	"math/rand/v2"
)

// How far Jitter goes, chosen on ten examples a class of meter digits.
const (
	jitterShift   = 0.05 // of the side
	jitterStretch = 0.2
	jitterTurn    = 0.1 // radians
	jitterShear   = 0.2
)

// Jitter returns a copy of a patch, shifted, stretched, turned and sheared a little at random. It never mirrors or
// recolours, which can change what a patch means.
func Jitter(patch *image.RGBA, rng *rand.Rand) *image.RGBA {
	within := func(limit float32) float32 { return limit * (2*rng.Float32() - 1) }
	turn := within(jitterTurn)
	xx, xy, x0 := 1+within(jitterStretch), turn+within(jitterShear), 0.5+within(jitterShift)
	yx, yy, y0 := -turn, 1+within(jitterStretch), 0.5+within(jitterShift)

	// between finds the two pixels around a fraction of a side; the border repeats.
	between := func(fraction float32, size int) (first, second int, upper float32) {
		position := min(max(fraction*float32(size)-0.5, 0), float32(size-1))
		first = int(position)
		return first, min(first+1, size-1), position - float32(first)
	}
	out := image.NewRGBA(patch.Rect)
	width, height := patch.Rect.Dx(), patch.Rect.Dy()
	for y := range height {
		v := (float32(y)+0.5)/float32(height) - 0.5
		for x := range width {
			u := (float32(x)+0.5)/float32(width) - 0.5
			left, right, across := between(xx*u+xy*v+x0, width)
			top, bottom, down := between(yx*u+yy*v+y0, height)
			for c := range 4 {
				line := func(y int) float32 {
					row := patch.Pix[y*patch.Stride+c:]
					return (1-across)*float32(row[4*left]) + across*float32(row[4*right])
				}
				out.Pix[y*out.Stride+4*x+c] = uint8((1-down)*line(top) + down*line(bottom) + 0.5)
			}
		}
	}
	return out
}

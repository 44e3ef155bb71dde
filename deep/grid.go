package deep

import (
	"iter"

	"engram/internal/simd"
)

// A grid is the layout of one image's feature map: [halo+side+halo][halo+side+halo][channels].
// Nothing writes to a halo. The images of a batch follow each other.
type grid struct {
	side, halo     int
	channels, used int // used counts the channels that are not padding
}

func (g grid) pitch() int   { return (g.side + 2*g.halo) * g.channels }
func (g grid) size() int    { return (g.side + 2*g.halo) * g.pitch() }
func (g grid) lineLen() int { return g.side * g.channels }

// at is the offset of a pixel. y and x may reach into the halo.
func (g grid) at(image, y, x int) int {
	return image*g.size() + (y+g.halo)*g.pitch() + (x+g.halo)*g.channels
}

// lines yields the start and end of each row of pixels in the images from first up to last.
func (g grid) lines(first, last int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for image := first; image < last; image++ {
			for y := range g.side {
				if start := g.at(image, y, 0); !yield(start, start+g.lineLen()) {
					return
				}
			}
		}
	}
}

// A life is a buffer's shape and the first and last moments at which it is in use.
type life struct {
	grid
	first, last int
}

// allocate returns a buffer of so many images for each life; they come in order of first use. Lives share a buffer
// when they do not overlap and have the same shape, which keeps halos zero.
func allocate(lives []life, images int) [][]float32 {
	buffers := make([][]float32, len(lives))
	passedOn := make([]bool, len(lives))
	for i, l := range lives {
		for j := i - 1; j >= 0 && buffers[i] == nil; j-- {
			if !passedOn[j] && lives[j].grid == l.grid && lives[j].last < l.first {
				buffers[i], passedOn[j] = buffers[j], true
			}
		}
		if buffers[i] == nil {
			buffers[i] = simd.Aligned[float32](images * l.size())
		}
	}
	return buffers
}

package features

import "engram/internal/simd"

const (
	colourLevels = 3 // of each primary
	colourWidth  = colourLevels * colourLevels * colourLevels
	layoutCells  = 4
)

// colours is a histogram over the RGB cube, with each pixel shared among the eight corners around it.
func (e *Extractor) colours(dst []float32) {
	clear(dst)
	for p := e.thumbnail.Pix; len(p) > 0; p = p[4:] {
		const step = float32(colourLevels-1) / 255
		r, red := share(float32(p[0])*step, colourLevels)
		g, green := share(float32(p[1])*step, colourLevels)
		b, blue := share(float32(p[2])*step, colourLevels)
		for i, wr := range [2]float32{1 - red, red} {
			for j, wg := range [2]float32{1 - green, green} {
				bins := dst[((r+i)*colourLevels+g+j)*colourLevels+b:][:2]
				bins[0] += wr * wg * (1 - blue)
				bins[1] += wr * wg * blue
			}
		}
	}
	root(dst, 0.5/Side)
}

// colourLayout is the mean colour of each cell.
func (e *Extractor) colourLayout(dst []float32) {
	e.layout.pool(dst, e.opponent[:])
	simd.Scale(dst, 1.0/layoutCells)
}

package deep

import (
	"fmt"
	"image"
	"math"
)

// contrastFloor, in grey levels, keeps standardising from blowing a flat image's noise up.
const contrastFloor = 5

// standardising returns the scale and shift that bring an image's samples to zero mean and about unit spread,
// so that a network sees the same scene alike in dim and bright light. It panics unless the image is side square.
func standardising(img *image.RGBA, side int) (scale, shift float32) {
	if size := img.Rect.Size(); size != image.Pt(side, side) {
		panic(fmt.Sprintf("deep: a %d×%d image for a network that takes %d×%[3]d", size.X, size.Y, side))
	}
	var sum, squares uint64
	for y := range side {
		for p := img.Pix[y*img.Stride:][:4*side]; len(p) >= 4; p = p[4:] {
			r, g, b := uint32(p[0]), uint32(p[1]), uint32(p[2])
			sum += uint64(r + g + b)
			squares += uint64(r*r + g*g + b*b)
		}
	}
	n := float64(3 * side * side)
	mean := float64(sum) / n
	spread := math.Sqrt(max(0, float64(squares)/n-mean*mean)) + contrastFloor
	return float32(1 / spread), float32(-mean / spread)
}

// readImage writes a standardised image into the first map.
func readImage(dst []float32, g grid, img *image.RGBA) {
	scale, shift := standardising(img, g.side)
	var level [256]float32
	for i := range level {
		level[i] = float32(i)*scale + shift
	}
	for y := range g.side {
		line := dst[g.at(0, y, 0):][:4*g.side]
		for p := img.Pix[y*img.Stride:][:len(line)]; len(p) >= 4 && len(line) >= 4; p, line = p[4:], line[4:] {
			line[0], line[1], line[2] = level[p[0]], level[p[1]], level[p[2]]
		}
	}
}

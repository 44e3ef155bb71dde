package features

import "math"

const (
	colourLevels = 3 // of each primary
	colourWidth  = colourLevels * colourLevels * colourLevels
	layoutCells  = 4
	layoutWidth  = layoutCells * layoutCells * 3

	textureScales  = 3
	textureFilters = 5
	textureFloor   = 0.003 // about the sensor noise left in a thumbnail, which the logarithm must not magnify
	textureGain    = 1.0 / 12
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
	scale(dst, 1.0/layoutCells)
}

// texture is the logarithm of the mean response to five small filters, in each opponent colour, at three scales. It
// says what kind of picture this is, wherever things lie in it. It uses up e.opponent.
func (e *Extractor) texture(dst []float32) {
	v := e.opponent[:]
	for side := Side; len(dst) > 0; side /= 2 {
		row := 3 * side
		for colour := range 3 {
			var sums [textureFilters]float32
			for y := 1; y < side-1; y++ {
				for i := y*row + 3 + colour; i < (y+1)*row-3; i += 3 {
					left, right, up, down := v[i-3], v[i+3], v[i-row], v[i+row]
					sums[0] += abs(right - left)
					sums[1] += abs(down - up)
					sums[2] += abs(left + right - 2*v[i])
					sums[3] += abs(up + down - 2*v[i])
					sums[4] += abs(v[i-row-3] + v[i+row+3] - v[i-row+3] - v[i+row-3])
				}
			}
			for filter, sum := range sums {
				mean := float64(sum) / float64((side-2)*(side-2))
				dst[filter] = textureGain * float32(math.Log1p(mean/textureFloor))
			}
			dst = dst[textureFilters:]
		}
		halve(v, side)
	}
}

// halve shrinks an image of three channels to half its side, in place.
func halve(v []float32, side int) {
	row, out := 3*side, 0
	for y := 0; y < side; y += 2 {
		for x := 0; x < side; x += 2 {
			for i := y*row + 3*x; i < y*row+3*x+3; i++ {
				v[out] = (v[i] + v[i+3] + v[i+row] + v[i+row+3]) / 4
				out++
			}
		}
	}
}

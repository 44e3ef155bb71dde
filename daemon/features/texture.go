package features

import "math"

const (
	textureScales  = 3
	textureFilters = 5
	textureFloor   = 0.003 // about the sensor noise left in a thumbnail, which the logarithm must not magnify
	textureGain    = 1.0 / 12

	// TextureWidth is the length of a Texture.
	TextureWidth = textureScales * textureFilters * 3
)

// A Texture is the logarithm of the mean response to five small filters, in each opponent colour, at three scales.
// It says what kind of picture this is, wherever things lie in it.
type Texture [TextureWidth]float32

// Texture sets t from the last patch extracted.
func (e *Extractor) Texture(t *Texture) {
	v, dst := e.grid[:copy(e.grid[:], e.opponent[:])], t[:]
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

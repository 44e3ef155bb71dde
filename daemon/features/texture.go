package features

import "math"

const (
	textureScales  = 3
	textureFilters = 5
	textureFloor   = 0.003 // about the sensor noise left in a thumbnail, which the logarithm must not magnify
	textureGain    = 1.0 / 12
	middleGain     = 2 * textureGain

	// TextureWidth is the length of a Texture.
	TextureWidth = textureScales*(textureFilters*3+1) + 3
)

// A Texture is the logarithm of the mean response to five small filters, in each opponent colour, at three scales;
// with how much busier the middle is than the whole at each scale, and the mean colour. It says what kind of picture
// this is, whatever the picture shows.
type Texture [TextureWidth]float32

// colourGains make little of brightness, which a camera's gain changes at will.
var colourGains = [3]float32{0.15, 0.75, 0.75}

// Texture sets t from the last patch extracted.
func (e *Extractor) Texture(t *Texture) {
	v, dst := e.grid[:copy(e.grid[:], e.opponent[:])], t[:]
	clear(dst[:3])
	for i, value := range v {
		dst[i%3] += colourGains[i%3] / pixels * value
	}
	dst = dst[3:]
	for side := Side; len(dst) > 0; side /= 2 {
		row := 3 * side
		dst[0] = middleGain * (busyness(v, side, side/4) - busyness(v, side, 1))
		dst = dst[1:]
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

// busyness is the logarithm of the mean step in brightness of an image of three channels, inside a margin.
func busyness(v []float32, side, margin int) float32 {
	row, inner, sum := 3*side, side-2*margin, float32(0)
	for y := margin; y < side-margin; y++ {
		for i := y*row + 3*margin; i < (y+1)*row-3*margin; i += 3 {
			sum += abs(v[i+3]-v[i-3]) + abs(v[i+row]-v[i-row])
		}
	}
	return float32(math.Log(float64(sum)/float64(2*inner*inner) + textureFloor))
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

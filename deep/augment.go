package deep

import (
	"encoding/binary"
	"image"
	"math/rand/v2"
)

// The greatest changes that augmentation makes. They are small enough to keep a user's labels:
// a gate stays half open and a red light red.
const (
	maxShift = 0.125 // of the side
	maxScale = 0.25  // on each axis
	maxShear = 0.15
	maxTint  = 0.1 // of each colour's gain
)

// A variation is one random view of an image.
type variation struct {
	warp [2][3]float32 // from output (x, y, 1) to source x and y, in pixels from the centre
	gain [3]float32
}

var unvaried = variation{warp: [2][3]float32{{1, 0, 0}, {0, 1, 0}}, gain: [3]float32{1, 1, 1}}

func randomVariation(rng *rand.Rand, side int, mirror bool) variation {
	within := func(limit float32) float32 { return limit * (2*rng.Float32() - 1) }
	v := variation{
		warp: [2][3]float32{
			{1 + within(maxScale), within(maxShear), within(maxShift * float32(side))},
			{within(maxShear), 1 + within(maxScale), within(maxShift * float32(side))},
		},
		gain: [3]float32{1 + within(maxTint), 1 + within(maxTint), 1 + within(maxTint)},
	}
	if mirror && rng.IntN(2) == 0 {
		v.warp[0][0] = -v.warp[0][0]
	}
	return v
}

// render writes the varied, standardised image into the first map. It samples bilinearly and repeats the border.
func (v *variation) render(dst []float32, g grid, img *image.RGBA) {
	scale, shift := standardising(img, g.side)
	red, green, blue := scale*v.gain[0]/256, scale*v.gain[1]/256, scale*v.gain[2]/256
	centre := float32(g.side-1) / 2
	// Source positions are in 16.16 fixed point.
	fixed := func(f float32) int { return int(f * (1 << 16)) }
	edge, stepX, stepY := (g.side-1)<<16, fixed(v.warp[0][0]), fixed(v.warp[1][0])
	for y := range g.side {
		sourceX := fixed(centre - v.warp[0][0]*centre + v.warp[0][1]*(float32(y)-centre) + v.warp[0][2])
		sourceY := fixed(centre - v.warp[1][0]*centre + v.warp[1][1]*(float32(y)-centre) + v.warp[1][2])
		for line := dst[g.at(0, y, 0):][:4*g.side]; len(line) >= 4; line = line[4:] {
			x, y := min(max(sourceX, 0), edge), min(max(sourceY, 0), edge)
			left, right := x>>16*4, (x+0xffff)>>16*4
			top, bottom := img.Pix[y>>16*img.Stride:], img.Pix[(y+0xffff)>>16*img.Stride:]
			fx, fy := uint64(x>>12&15), uint64(y>>12&15)
			p := (colours(top[left:])*(16-fx)+colours(top[right:])*fx)*(16-fy) +
				(colours(bottom[left:])*(16-fx)+colours(bottom[right:])*fx)*fy
			line[0], line[1], line[2] = float32(uint16(p))*red+shift, float32(uint16(p>>32))*green+shift, float32(uint16(p>>16))*blue+shift
			sourceX, sourceY = sourceX+stepX, sourceY+stepY
		}
	}
}

// colours spreads a pixel's red, blue and green over 16-bit fields, so that one multiplication weighs all three.
func colours(pixel []byte) uint64 {
	p := uint64(binary.LittleEndian.Uint32(pixel))
	return p&0xff00ff | p&0xff00<<24
}

package edge

import (
	"encoding/binary"
	"image"
	"slices"
	"sync"
)

// A wide pixel has red, green and blue in three 21-bit lanes. An 8-bit level times a 13-bit weight fits a lane, and so
// does a sum over weights that add up to one, so a single multiply filters all three colours.
type wide = uint64

const (
	weightBits      = 13
	laneBits        = 8 + weightBits
	eachLane   wide = 1 | 1<<laneBits | 1<<(2*laneBits)
)

func widen(rgba uint32) wide {
	p := wide(rgba)
	return p&0xff | p&0xff00<<(laneBits-8) | p&0xff0000<<(2*laneBits-16)
}

func narrow(p wide) (rgba uint32) {
	return uint32(p&0xff | p>>(laneBits-8)&0xff00 | p>>(2*laneBits-16)&0xff0000 | 0xff<<24)
}

// rounded turns a weighted sum back into 8-bit levels.
func rounded(sum wide) wide {
	return (sum + eachLane<<(weightBits-1)) >> weightBits & (0xff * eachLane)
}

// A filter maps one axis from one length to another: output i is the weighted sum of the taps inputs from first[i].
type filter struct {
	from, to, taps int
	first          []int    // [to]
	weights        []uint16 // [to][taps]; each row adds up to exactly 1<<weightBits
}

// prepare makes f a triangle whose radius is one pixel of the coarser grid, cut off at the image's edges.
func (f *filter) prepare(from, to int) {
	if f.from == from && f.to == to {
		return
	}
	f.from, f.to, f.taps = from, to, min((2*max(from, to)+to-1)/to, from)
	f.first, f.weights = sized(f.first, to), sized(f.weights, to*f.taps)
	for i := range to {
		// Integers keep the weights the same on every processor. The unit is 1/(2·to) of an input pixel.
		centre, reach, step := int64(2*i+1)*int64(from)-int64(to), 2*int64(max(from, to)), 2*int64(to)
		first := min(int(max(centre-reach+step, 0)/step), from-f.taps)
		height := func(tap int) int64 {
			offset := int64(first+tap)*step - centre
			return max(reach-max(offset, -offset), 0)
		}
		var total, sum, given int64
		for tap := range f.taps {
			total += height(tap)
		}
		for tap := range f.taps { // rounding the running sum keeps the total exact
			sum += height(tap)
			due := (sum<<weightBits + total/2) / total
			f.weights[i*f.taps+tap], given = uint16(due-given), due
		}
		f.first[i] = first
	}
}

// apply filters one row.
func (f *filter) apply(out, in []wide) {
	for i, first := range f.first {
		weights := f.weights[i*f.taps:][:f.taps]
		window := in[first:][:len(weights)]
		var sum wide
		for tap, w := range weights {
			sum += wide(w) * window[tap]
		}
		out[i] = rounded(sum)
	}
}

// A resampler is the scratch space for one resize at a time.
type resampler struct {
	across, down filter
	line         image.RGBA // Cut's row of a frame, converted
	in           []wide     // [source width]
	ring         []wide     // [down.taps][width]: the latest source rows, filtered across
	sums         []wide     // [width]
}

var resamplers = sync.Pool{New: func() any { return new(resampler) }}

// resample fills dst from a source of the given size. It asks for each row of RGBA bytes once, from the top, and holds
// only as many as one output row needs.
func (r *resampler) resample(dst *image.RGBA, size image.Point, row func(y int) []byte) {
	width := dst.Rect.Dx()
	r.across.prepare(size.X, width)
	r.down.prepare(size.Y, dst.Rect.Dy())
	taps := r.down.taps
	r.in, r.ring, r.sums = sized(r.in, size.X), sized(r.ring, taps*width), sized(r.sums, width)
	slot := func(y int) []wide { return r.ring[y%taps*width:][:width] }

	next := 0
	for y, first := range r.down.first {
		for ; next < first+taps; next++ {
			widenRow(r.in, row(next))
			r.across.apply(slot(next), r.in)
		}
		clear(r.sums)
		for tap, w := range r.down.weights[y*taps:][:taps] {
			addScaled(r.sums, slot(first+tap), wide(w))
		}
		narrowRow(dst.Pix[y*dst.Stride:], r.sums)
	}
}

func widenRow(out []wide, rgba []byte) {
	for x := range out {
		out[x] = widen(binary.LittleEndian.Uint32(rgba[4*x : 4*x+4 : 4*x+4]))
	}
}

func addScaled(sums, row []wide, weight wide) {
	for x, p := range row[:len(sums)] {
		sums[x] += weight * p
	}
}

func narrowRow(rgba []byte, sums []wide) {
	for x, sum := range sums {
		binary.LittleEndian.PutUint32(rgba[4*x:4*x+4:4*x+4], narrow(rounded(sum)))
	}
}

// sized returns a slice of n elements with any contents, reusing s if it can.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

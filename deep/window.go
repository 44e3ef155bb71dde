package deep

import "engram/internal/simd"

// The tables here turn a stage's sliding window, and its two gradients, into simd products.

// outputs has a row for each output pixel of so many images: the corner of its window, and its own place.
func (s *stage) outputs(images int) []simd.Row {
	rows := make([]simd.Row, 0, images*s.out.side*s.out.side)
	for i := range images {
		for y := range s.out.side {
			for x := range s.out.side {
				rows = append(rows, simd.Row{A: int32(s.in.at(i, y*s.Stride-s.Pad, x*s.Stride-s.Pad)), C: int32(s.out.at(i, y, x))})
			}
		}
	}
	return rows
}

// taps has a step for each input within a window: its offset from the corner, and its row of the filter.
func (s *stage) taps() []simd.Step {
	var steps []simd.Step
	for y := range s.Size {
		for x := range s.Size {
			for c := range s.mixed(s.in) {
				steps = append(steps, simd.Step{A: int32(y*s.in.pitch() + x*s.in.channels + c), B: s.filterRow(y, x, c)})
			}
		}
	}
	return steps
}

// mixed is how many of a map's channels meet in one sum.
func (s *stage) mixed(g grid) int {
	if s.Op == Conv {
		return g.channels
	}
	return 1
}

// filterRow is the offset of the weights for input channel c at (y, x) in the window. A pool has one row for all.
func (s *stage) filterRow(y, x, c int) int32 {
	if s.fanIn() == 0 {
		return 0
	}
	return int32(((y*s.Size+x)*s.mixed(s.in) + c) * s.out.channels)
}

// phase gives the input gradient's tables for the pixels at (py, px) modulo the stride. They all lie under the same
// taps of the window, so each phase is a convolution of the output gradient with no zeros inserted.
// There are no steps when the window misses these pixels.
func (s *stage) phase(images, py, px int) (rows []simd.Row, steps []simd.Step) {
	for i := range images {
		for y := py; y < s.in.side; y += s.Stride {
			for x := px; x < s.in.side; x += s.Stride {
				rows = append(rows, simd.Row{A: int32(s.out.at(i, y/s.Stride, x/s.Stride)), C: int32(s.in.at(i, y, x))})
			}
		}
	}
	for y := (py + s.Pad) % s.Stride; y < s.Size; y += s.Stride {
		for x := (px + s.Pad) % s.Stride; x < s.Size; x += s.Stride {
			offset := (py+s.Pad-y)/s.Stride*s.out.pitch() + (px+s.Pad-x)/s.Stride*s.out.channels
			for c := range s.mixed(s.out) {
				steps = append(steps, simd.Step{A: int32(offset + c), B: s.filterRow(y, x, 0) + int32(c)})
			}
		}
	}
	return rows, steps
}

// exchange swaps the roles of rows and steps, which gives the filter's gradient: a row for each tap,
// summed over the output pixels.
func exchange(outputs []simd.Row, taps []simd.Step) (rows []simd.Row, steps []simd.Step) {
	for _, t := range taps {
		rows = append(rows, simd.Row{A: t.A, C: t.B})
	}
	for _, o := range outputs {
		steps = append(steps, simd.Step{A: o.A, B: o.C})
	}
	return rows, steps
}

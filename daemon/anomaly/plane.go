package anomaly

import "engram/internal/simd"

// A plane is one channel of an image or a map, with a border of margin values all round it.
type plane struct {
	data          []float32
	width, height int
}

func newPlane(width, height int) plane {
	return plane{make([]float32, (width+2*margin)*(height+2*margin)), width, height}
}

func (p plane) stride() int { return p.width + 2*margin }

// from returns the values from (x, y) on, which may lie in the border.
func (p plane) from(x, y int) []float32 { return p.data[(y+margin)*p.stride()+x+margin:] }

func (p plane) row(y int) []float32 { return p.from(0, y)[:p.width] }

// extend fills the border with the nearest values inside it.
func (p plane) extend() {
	for y := range p.height {
		row := p.from(-margin, y)[:p.stride()]
		for i := range margin {
			row[i], row[len(row)-1-i] = row[margin], row[len(row)-1-margin]
		}
	}
	for i := 1; i <= margin; i++ {
		copy(p.from(-margin, -i)[:p.stride()], p.from(-margin, 0))
		copy(p.from(-margin, p.height-1+i)[:p.stride()], p.from(-margin, p.height-1))
	}
}

// filter sets dst to src smoothed along both axes by taps, which start one value back, and thinned by step. dst and
// src are apart, and line is scratch for a row of src.
func filter(dst, src plane, taps []float32, step int, line []float32) {
	src.extend()
	line = line[:src.stride()]
	for y := range dst.height {
		clear(line)
		for i, tap := range taps {
			simd.Axpy(line, tap, src.from(-margin, step*y+i-1)[:len(line)])
		}
		row := dst.row(y)
		for x := range row {
			sum := float32(0)
			for i, v := range line[margin+step*x-1:][:len(taps)] {
				sum += taps[i] * v
			}
			row[x] = sum
		}
	}
}

var (
	halving   = []float32{1. / 8, 3. / 8, 3. / 8, 1. / 8}
	smoothing = []float32{1. / 4, 1. / 2, 1. / 4}
)

package features

import (
	"math"

	"engram/internal/simd"
)

type matrix = simd.Matrix[float32]

// flat views data as a matrix of the given width.
func flat(data []float32, cols int) matrix {
	return matrix{Data: data, Rows: len(data) / cols, Cols: cols, Stride: cols}
}

// A pooler averages a square grid of side × side × channels values into cells × cells × channels. Its windows are
// tents that overlap their neighbours, so that a small shift of the picture is a small change in the result.
type pooler struct {
	tents   matrix // cells × side; each row sums to 1
	columns []float32
}

// newPooler makes tents that reach the given number of cells to each side.
func newPooler(side, cells, maxChannels int, reach float64) *pooler {
	p := &pooler{simd.NewMatrix[float32](cells, side), make([]float32, cells*side*maxChannels)}
	for cell := range cells {
		tent, sum := p.tents.Row(cell), float32(0)
		for i := range tent {
			away := (float64(i)+0.5)*float64(cells)/float64(side) - (float64(cell) + 0.5)
			tent[i] = float32(max(0, 1-math.Abs(away)/reach))
			sum += tent[i]
		}
		simd.Scale(tent, 1/sum)
	}
	return p
}

// pool takes the number of channels from the length of grid.
func (p *pooler) pool(dst, grid []float32) {
	cells, side := p.tents.Rows, p.tents.Cols
	channels := len(grid) / (side * side)
	columns := flat(p.columns[:cells*side*channels], side*channels)
	simd.Mul(columns, p.tents, flat(grid, side*channels))
	for y := range cells {
		simd.Mul(flat(dst[y*cells*channels:][:cells*channels], channels), p.tents, flat(columns.Row(y), channels))
	}
}

// share splits a position from 0 to bins−1 between the bin below it and the next, and returns the next one's share.
func share(position float32, bins int) (bin int, upper float32) {
	position = min(position, float32(bins-1))
	bin = min(int(position), bins-2)
	return bin, position - float32(bin)
}

// root replaces each value, none of them negative, by gain·√value. On histograms that keeps a few full bins from
// drowning the rest.
func root(values []float32, gain float32) {
	for i, v := range values {
		values[i] = gain * sqrt(v)
	}
}

func mean(values []float32) float32 {
	var total float32
	for _, v := range values {
		total += v
	}
	return total / float32(len(values))
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

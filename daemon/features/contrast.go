package features

import (
	"math"
	"sync"
)

// Chosen on ten examples a class of parking spaces, from their training part.
const (
	lightCells   = 3
	contrastBins = 8
	fullContrast = 0.7 // the root of the step in grey that fills the top bin
	toneBins     = 6
	toneReach    = 0.9 // natural-log units from the mean to the last bin
)

// contrasts is what edges cancels out: a histogram of the gradient lengths that it found, overall and cell by cell.
func (e *Extractor) contrasts(overall, cells []float32) {
	grid := e.grid[:pixels*contrastBins]
	clear(grid)
	clear(overall)
	for i, length := range &e.edge.weights {
		bin, upper := share(sqrt(length)*(contrastBins-1)/fullContrast, contrastBins)
		grid[i*contrastBins+bin], grid[i*contrastBins+bin+1] = 1-upper, upper
		overall[bin] += 1 - upper
		overall[bin+1] += upper
	}
	root(overall, 1.5/Side)
	e.light.pool(cells, grid)
	root(cells, 0.7/lightCells)
}

// logGreys maps a grey level to its logarithm, with an offset that keeps the noise of dark pixels in check.
var logGreys = sync.OnceValue(func() *[256]float32 {
	var logs [256]float32
	for level := range logs {
		logs[level] = float32(math.Log(float64(level)/255 + 0.05))
	}
	return &logs
})

// tones is each cell's histogram of how many times lighter or darker its pixels are than the patch as a whole.
func (e *Extractor) tones(dst []float32) {
	logs, table, grid := &e.scratch[0], logGreys(), e.grid[:pixels*toneBins]
	for i, grey := range &e.grey {
		logs[i] = table[uint8(255*grey+0.5)]
	}
	clear(grid)
	darkest := mean(logs[:]) - toneReach
	for i, v := range logs {
		bin, upper := share(max(v-darkest, 0)*(toneBins-1)/(2*toneReach), toneBins)
		grid[i*toneBins+bin], grid[i*toneBins+bin+1] = 1-upper, upper
	}
	e.light.pool(dst, grid)
	root(dst, 0.7/lightCells)
}

package anomaly

import (
	"math"

	"engram/internal/simd"
)

// A view weighs the logarithms of a cell's surprise, of that smoothed over the cells next to it, and of that smoothed
// over a wide area. The handicap, in deviations, comes off its score.
type view struct{ cell, near, wide, handicap float32 }

const viewsPerLevel = 4

// Tuned on drawn defects in held-out training images of tiles, parking spaces and meter digits.
var views = [viewsPerLevel]view{
	{cell: 1, wide: -0.7},     // a point that stands out
	{near: 1, wide: -0.5},     // a small area that stands out
	{wide: 1, handicap: 1},    // a broad area that is too busy
	{wide: -1, handicap: 1.5}, // a broad area that is too blank
}

// widePasses of the smoothing filter make a Gaussian of two cells' deviation.
const widePasses = 8

// A viewer is scratch for turning surprise into views.
type viewer struct {
	layout
	a, b  plane
	line  []float32
	views []float32 // levels × viewsPerLevel × cells
}

func newViewer(l layout) *viewer {
	return &viewer{
		layout: l, a: newPlane(l.cols, l.rows), b: newPlane(l.cols, l.rows),
		line: make([]float32, l.cols+2*margin), views: make([]float32, levels*viewsPerLevel*l.cells()),
	}
}

// view returns view i of the last look, counting through the levels.
func (v *viewer) view(i int) []float32 { return v.views[i*v.cells():][:v.cells()] }

// look computes every view of a patch's surprise, taken relative to what is usual for each level and cell.
func (v *viewer) look(surprise, usual []float32) {
	clear(v.views)
	for level := range levels {
		for y := range v.rows {
			at, row := level*v.cells()+y*v.cols, v.a.row(y)
			for x := range row {
				row[x] = surprise[at+x] / usual[at+x]
			}
		}
		v.weigh(level, func(w view) float32 { return w.cell })
		v.smooth(1)
		v.weigh(level, func(w view) float32 { return w.near })
		v.smooth(widePasses - 1)
		v.weigh(level, func(w view) float32 { return w.wide })
	}
}

func (v *viewer) smooth(passes int) {
	for range passes {
		filter(v.b, v.a, smoothing, 1, v.line)
		v.a, v.b = v.b, v.a
	}
}

// weigh adds the logarithm of plane a to a level's views.
func (v *viewer) weigh(level int, weight func(view) float32) {
	logs := v.line[:v.cols]
	for y := range v.rows {
		for x, value := range v.a.row(y) {
			logs[x] = float32(math.Log(float64(value)))
		}
		for i, w := range views {
			simd.Axpy(v.view(level*viewsPerLevel + i)[y*v.cols:][:v.cols], weight(w), logs)
		}
	}
}

package anomaly

import (
	"image"
	"slices"

	"engram/edge"
)

const (
	levels   = 4                 // of the pyramid, each half the size of the last
	cellSide = 1 << (levels - 1) // in pixels, so that a cell is one pixel of the last level
	minCells = 4
	maxCells = edge.MaxSide / cellSide
	maxZones = 10 // along a side
)

// A layout is the grid of cells to which every patch is resized, and its division into zones.
type layout struct {
	cols, rows int
	zones      []image.Rectangle // in cells, row by row
	across     int               // zones in a row
}

func newLayout(cols, rows int) layout {
	xs, ys := cuts(cols), cuts(rows)
	l := layout{cols: cols, rows: rows, across: len(xs) - 1}
	for y := range len(ys) - 1 {
		for x := range l.across {
			l.zones = append(l.zones, image.Rect(xs[x], ys[y], xs[x+1], ys[y+1]))
		}
	}
	return l
}

// layoutFor returns the layout nearest to the median size of the patches.
func layoutFor(patches []*image.RGBA) layout {
	cells := func(side func(image.Rectangle) int) int {
		sides := make([]int, len(patches))
		for i, p := range patches {
			sides[i] = side(p.Rect)
		}
		slices.Sort(sides)
		return min(max((sides[len(sides)/2]+cellSide/2)/cellSide, minCells), maxCells)
	}
	return newLayout(cells(image.Rectangle.Dx), cells(image.Rectangle.Dy))
}

func (l layout) cells() int { return l.cols * l.rows }

// cuts returns the bounds of the zones along a side of n cells. The outer two at each end are one cell wide, because
// a box drawn round a part puts its outline there, and an outline must not excuse a mark in the middle.
func cuts(n int) []int {
	inner := min(n, maxZones) - 4
	bounds := []int{0, 1, 2}
	for i := 1; i <= inner; i++ {
		bounds = append(bounds, 2+(i*(n-4)+inner/2)/inner)
	}
	return append(bounds, n-1, n)
}

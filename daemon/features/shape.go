package features

import "math"

// Chosen on ten examples a class of meter digits and parking spaces, scored on the rest of their training parts.
const (
	shapeCells    = 6
	edgeBins      = 8
	strokeBins    = 4
	surroundReach = 3.5   // cells: how far away contrast dims a cell
	faintEdge     = 0.005 // mean steps in grey, from 0 to 1, that are noise in any picture and are not amplified
	faintStroke   = 0.003
	faintShare    = 0.12 // and of the picture's own mean: what is noise beside a bold shape is all there is in a dim one
	strokeGain    = 1.4

	contrastBins  = 8
	contrastCells = 3
	contrastWidth = contrastBins * (1 + contrastCells*contrastCells)
	fullContrast  = 0.7 // the root of the step in grey that fills the top bin
)

// edges is a histogram of oriented gradients, with opposite directions in one bin. It leaves each pixel's gradient
// length in e.energy.
func (e *Extractor) edges(dst []float32) {
	clear(e.grid[:])
	for y := range Side {
		up, down := around(y)
		for x := range Side {
			left, right := around(x)
			dx, dy := e.grey[y*Side+right]-e.grey[y*Side+left], e.grey[down*Side+x]-e.grey[up*Side+x]
			length := sqrt(dx*dx + dy*dy)
			position := float32(math.Atan2(float64(dy), float64(dx))/math.Pi+2) * edgeBins
			bin := int(position)
			upper := position - float32(bin)

			i := y*Side + x
			e.energy[i] = length
			e.grid[i*edgeBins+bin%edgeBins] = length * (1 - upper)
			e.grid[i*edgeBins+(bin+1)%edgeBins] = length * upper
		}
	}
	e.poolShape(dst, edgeBins, faintEdge, 1)
}

// strokes measures curvature across four directions, which peaks in the middle of a line rather than at its sides.
func (e *Extractor) strokes(dst []float32) {
	blur(&e.smooth[0], &e.grey)
	blur(&e.smooth[1], &e.smooth[0])
	g := &e.smooth[1]
	for y := range Side {
		up, down := around(y)
		farUp, farDown := max(y-2, 0), min(y+2, Side-1)
		for x := range Side {
			left, right := around(x)
			i := y*Side + x
			xx := g[y*Side+max(x-2, 0)] + g[y*Side+min(x+2, Side-1)] - 2*g[i]
			yy := g[farUp*Side+x] + g[farDown*Side+x] - 2*g[i]
			xy := g[up*Side+left] + g[down*Side+right] - g[up*Side+right] - g[down*Side+left]

			bins := e.grid[i*strokeBins:][:strokeBins]
			bins[0], bins[1], bins[2], bins[3] = abs(xx), abs((xx+yy)/2+xy), abs(yy), abs((xx+yy)/2-xy)
			e.energy[i] = bins[0] + bins[1] + bins[2] + bins[3]
		}
	}
	e.poolShape(dst, strokeBins, faintStroke, strokeGain)
}

// poolShape pools e.grid, and divides each cell by the e.energy around it, so that lighting cancels out.
func (e *Extractor) poolShape(dst []float32, bins int, faint, gain float32) {
	surround := e.smooth[0][:shapeCells*shapeCells]
	e.shape.pool(dst, e.grid[:pixels*bins])
	e.surround.pool(surround, e.energy[:])
	faint += faintShare * mean(surround)
	for cell, energy := range surround {
		scale(dst[cell*bins:][:bins], 1/(energy+faint))
	}
	root(dst, gain/shapeCells)
}

// contrasts is what edges cancels out: a histogram of the gradient lengths in e.energy, overall and cell by cell.
func (e *Extractor) contrasts(overall, cells []float32) {
	grid := e.grid[:pixels*contrastBins]
	clear(grid)
	clear(overall)
	for i, length := range &e.energy {
		bin, upper := share(sqrt(length)*(contrastBins-1)/fullContrast, contrastBins)
		grid[i*contrastBins+bin], grid[i*contrastBins+bin+1] = 1-upper, upper
		overall[bin] += 1 - upper
		overall[bin+1] += upper
	}
	root(overall, 1.5/Side)
	e.contrast.pool(cells, grid)
	root(cells, 0.7/contrastCells)
}

// blur filters by 1, 2, 1 in both directions.
func blur(dst, src *[pixels]float32) {
	var line [Side]float32
	for y := range Side {
		up, down := around(y)
		for x := range line {
			line[x] = src[up*Side+x] + 2*src[y*Side+x] + src[down*Side+x]
		}
		for x := range line {
			left, right := around(x)
			dst[y*Side+x] = (line[left] + 2*line[x] + line[right]) / 16
		}
	}
}

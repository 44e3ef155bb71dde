package features

import "engram/internal/simd"

// Chosen on ten examples a class of meter digits, parking spaces, MNIST and CIFAR-10, from their training parts.
const (
	edgeCells = 6
	edgeBins  = 6 // over half a turn
	formCells = 5 // for bends and the figure
	formBins  = 8 // over a whole turn

	surroundReach = 0.6   // of the side: how far away contrast dims a cell
	faintEdge     = 0.005 // mean steps in grey, from 0 to 1, that are noise in any picture and are not amplified
	faintShare    = 0.12  // and of the picture's own mean: what is noise beside a bold shape is all there is in a dim one
	bendBlur      = 1.2   // pixels
)

// A compass is a histogram of directions in each cell of a grid. Its pixels vote one by one, and then it is read.
type compass struct {
	bins            int
	cells, surround *pooler
	votes, energies []float32
	weights         plane
}

func newCompass(cells, bins int) *compass {
	return &compass{
		bins: bins, cells: newPooler(Side, cells, bins, 1), surround: newPooler(Side, cells, 1, surroundReach*float64(cells)),
		votes: make([]float32, pixels*bins), energies: make([]float32, cells*cells),
	}
}

// vote shares a pixel's weight between the two bins around a direction, given in turns from 0 to 2.
func (c *compass) vote(pixel int, turns, weight float32) {
	position, bins := turns*float32(c.bins), c.votes[pixel*c.bins:][:c.bins]
	bin := int(position)
	upper := position - float32(bin)
	for bin >= c.bins {
		bin -= c.bins
	}
	next := bin + 1
	if next == c.bins {
		next = 0
	}
	bins[bin], bins[next], c.weights[pixel] = weight*(1-upper), weight*upper, weight
}

// read divides each cell by the weights around it, so that lighting cancels out, and clears the votes.
func (c *compass) read(dst []float32) {
	c.cells.pool(dst, c.votes)
	c.surround.pool(c.energies, c.weights[:])
	faint := faintEdge + faintShare*mean(c.energies)
	for cell, energy := range c.energies {
		simd.Scale(dst[cell*c.bins:][:c.bins], 1/(energy+faint))
	}
	root(dst, 1/sqrt(float32(len(c.energies))))
	clear(c.votes)
}

// edges is a histogram of oriented gradients, with opposite directions in one bin.
func (e *Extractor) edges(dst []float32) {
	e.grey.gradient(&e.dx, &e.dy)
	for i, dx := range &e.dx {
		e.edge.vote(i, 2*turns(dx, e.dy[i]), sqrt(dx*dx+e.dy[i]*e.dy[i]))
	}
	e.edge.read(dst)
}

// bends measures where outlines curve, and towards which side. It sees corners, hooks and the ends of lines.
func (e *Extractor) bends(dst []float32) {
	xx, xy, yy := &e.scratch[0], &e.scratch[1], &e.scratch[2]
	bendBlurrer.blur(xx, &e.grey, xy)
	xx.gradient(&e.dx, &e.dy)
	e.dx.gradient(xx, xy)
	e.dy.gradient(xy, yy)
	for i, dx := range &e.dx {
		dy := e.dy[i]
		along := (xx[i]*dy*dy - 2*xy[i]*dx*dy + yy[i]*dx*dx) / (dx*dx + dy*dy + 1e-7) // second derivative along the outline
		e.form.vote(i, turns(along*dx, along*dy), abs(along))
	}
	e.form.read(dst)
}

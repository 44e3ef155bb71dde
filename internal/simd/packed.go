package simd

// A Packed is a dense [Product] that holds its own copy of b, laid out in the order that the tiles read it.
// It is the faster choice when b, such as a layer's weights, serves many runs.
type Packed struct {
	product    Product[float32] // with one step for each run
	steps      []Step           // as given
	panels     []float32        // for each block of columns, [step][column]
	scratch    []float32        // two rows of a panel
	interleave func(pairs, x, y []float32)
}

// NewPacked is like [NewDense], but its steps come in runs of [Depth] that are neighbours in a.
// b is zero until [Packed.Load].
func NewPacked(rows []Row, steps []Step, cols int) *Packed {
	return newPacked(rows, steps, cols, 1, active.f32.packed)
}

// newPacked takes the number of steps that share each 32-bit lane.
func newPacked(rows []Row, steps []Step, cols, perLane int, families []family[float32]) *Packed {
	run := Depth * perLane
	runs := make([]Step, len(steps)/run)
	for i, s := range steps {
		first := steps[i-i%run].A
		if i >= len(runs)*run || s.A != first+int32(i%run) {
			panic("simd: a packed product's steps must come in runs of neighbours")
		}
		runs[i/run].A = first / int32(perLane)
	}
	p := &Packed{product: measure(rows, runs, cols, families), steps: steps, panels: Aligned[float32](len(runs) * Depth * cols)}
	p.scratch = make([]float32, 2*families[0].cols)
	p.product.needA += Depth - 1
	return p
}

// Load takes b[s.B + j·stride] as column j of each step s. A stride other than 1 reads b transposed.
func (p *Packed) Load(b []float32, stride int) {
	panels := p.panels
	for j := 0; j < p.product.cols; {
		width := widest(p.product.families, p.product.cols-j).cols
		row := func(step int) []float32 {
			from := b[int(p.steps[step].B)+j*stride:]
			if stride == 1 {
				return from[:width]
			}
			gathered := p.scratch[step%2*width:][:width]
			for i := range gathered {
				gathered[i] = from[i*stride]
			}
			return gathered
		}
		for step := 0; step < len(p.steps); step, panels = step+1, panels[width:] {
			if p.interleave == nil {
				copy(panels, row(step))
			} else {
				p.interleave(panels[:width], row(step), row(step+1))
				step++
			}
		}
		j += width
	}
}

// Run computes the product with the b last loaded.
func (p *Packed) Run(c, a []float32, e Epilogue[float32]) {
	p.product.run(c, a, p.panels, len(p.product.steps)*Depth, e)
}

package simd

// A Packed is a dense [Product] that holds its own copy of b, laid out in the order that the tiles read it.
// It is the faster choice when b, such as a layer's weights, serves many runs.
type Packed struct {
	product Product[float32] // with one step for each run of Depth
	steps   []Step           // as given
	panels  []float32        // for each block of columns, [step][column]
}

// NewPacked is like [NewDense], but its steps come in runs of [Depth] that are neighbours in a.
// b is zero until [Packed.Load].
func NewPacked(rows []Row, steps []Step, cols int) *Packed {
	runs := make([]Step, len(steps)/Depth)
	for i, s := range steps {
		if i >= len(runs)*Depth || s.A != steps[i-i%Depth].A+int32(i%Depth) {
			panic("simd: a packed product's steps must come in runs of Depth")
		}
		runs[i/Depth].A = steps[i-i%Depth].A
	}
	p := &Packed{measure(rows, runs, cols, active.f32.packed), steps, Aligned[float32](len(steps) * cols)}
	p.product.needA += Depth - 1
	return p
}

// Load takes b[s.B + j·stride] as column j of each step s. A stride other than 1 reads b transposed.
func (p *Packed) Load(b []float32, stride int) {
	panels := p.panels
	for j := 0; j < p.product.cols; {
		width := widest(p.product.families, p.product.cols-j).cols
		for _, s := range p.steps {
			from := b[int(s.B)+j*stride:]
			if stride == 1 {
				copy(panels, from[:width])
			} else {
				for i := range panels[:width] {
					panels[i] = from[i*stride]
				}
			}
			panels = panels[width:]
		}
		j += width
	}
}

// Run computes the product with the b last loaded.
func (p *Packed) Run(c, a []float32, e Epilogue[float32]) {
	p.product.run(c, a, p.panels, len(p.steps), e)
}

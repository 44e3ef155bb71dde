package simd

// Some processors multiply bfloat16, a float32 without its low 16 bits, at twice the rate of float32, and sum in
// float32. That is precise enough for training. Here a pair of them travels in the bits of one float32, so that
// the usual tables and tiles serve. These functions panic unless HasBF16.

// HasBF16 reports whether the active instruction set has the bfloat16 kernels.
func HasBF16() bool { return active.narrow != nil }

// Narrow rounds x to bfloat16, and puts x[2i] and x[2i+1] in pairs[i].
func Narrow(pairs, x []float32) {
	sameLength(2*len(pairs), len(x))
	active.narrow(x, pairs)
}

// Interleave rounds x and y to bfloat16, and puts x[i] and y[i] in pairs[i].
func Interleave(pairs, x, y []float32) {
	sameLength(len(pairs), len(x), len(y))
	active.interleave(pairs, x, y)
}

// NewDenseBF16 is like [NewDense] for an a and a b that come from [Interleave]. It gives the sum of two products:
// that of the two x, and that of the two y.
func NewDenseBF16(rows []Row, steps []Step, cols int) *Product[float32] {
	p := measure(rows, steps, cols, active.bf16.dense)
	return &p
}

// NewPackedBF16 is like [NewPacked] for an a that comes from [Narrow]. The tables describe a as it was before that.
// Their offsets into it are even, and the steps come in runs of twice [Depth].
func NewPackedBF16(rows []Row, steps []Step, cols int) *Packed {
	halved := make([]Row, len(rows))
	for i, r := range rows {
		halved[i] = Row{r.A / 2, r.C}
	}
	p := newPacked(halved, steps, cols, 2, active.bf16.packed)
	p.interleave = active.interleave
	return p
}

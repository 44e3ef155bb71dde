package sparse

import (
	"bytes"
	"slices"
	"testing"

	"gorgonia.org/tensor"
)

func TestAtomsShareMemoryAndExport(t *testing.T) {
	d := randomDictionary(t, 1, 5, 6, 0)
	if &d.Tensor().Float32s()[0] != &d.Atom(0)[0] {
		t.Error("the tensor is a copy")
	}
	var npy bytes.Buffer
	must(t, d.Tensor().WriteNpy(&npy))
	read := new(tensor.Dense)
	must(t, read.ReadNpy(&npy))
	if !read.Shape().Eq(tensor.Shape{5, 6}) || !slices.Equal(read.Float32s(), d.atoms.Data) {
		t.Errorf("read back %v", read)
	}
}

func TestTensorsOfPatches(t *testing.T) {
	d := randomDictionary(t, 2, 5, 6, 0)
	c, patches := d.NewCoder(), mixtures(2, d, 6)
	shaped := func(shape ...int) *tensor.Dense {
		return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(patches))
	}
	view := func(of *tensor.Dense, slices ...tensor.Slice) *tensor.Dense {
		v, err := of.Slice(slices...)
		must(t, err)
		return v.(*tensor.Dense)
	}
	codes, err := c.CodeTensor(view(shaped(6, 2, 3), tensor.S(2, 5)))
	must(t, err)
	if !codes.Shape().Eq(tensor.Shape{3, 5}) || !slices.Equal(codes.Float32s(), codesOf(c, patches[12:30])) {
		t.Errorf("the codes are %v", codes)
	}
	l := learned(t, Defaults(6), nil)
	must(t, l.LearnTensor(shaped(6, 6)))

	transposed := shaped(6, 6)
	must(t, transposed.T())
	for name, bad := range map[string]*tensor.Dense{
		"float64":     tensor.New(tensor.WithShape(2, 6), tensor.Of(tensor.Float64)),
		"wrong width": shaped(9, 4),
		"transposed":  transposed,
		"columns":     view(shaped(3, 12), nil, tensor.S(0, 6)),
		"odd rows":    view(shaped(6, 6), tensor.S(0, 6, 2)),
	} {
		if _, err := c.CodeTensor(bad); err == nil || l.LearnTensor(bad) == nil || l.Seen() != 6 {
			t.Errorf("%s: the tensor was taken", name)
		}
	}
}

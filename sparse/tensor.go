package sparse

import (
	"fmt"

	"gorgonia.org/tensor"
)

// Tensor returns the atoms as an Atoms×Dim tensor over the dictionary's own memory, which the caller must not modify.
// Its WriteNpy method exports them for NumPy.
func (d *Dictionary) Tensor() *tensor.Dense {
	return tensor.New(tensor.WithShape(d.Atoms(), d.Dim()), tensor.WithBacking(d.atoms.Data))
}

// CodeTensor returns the n×Atoms codes of a float32 tensor of n patches, such as n×Dim or n×height×width, which it
// reads in place.
func (c *Coder) CodeTensor(patches *tensor.Dense) (*tensor.Dense, error) {
	values, err := flat(patches, c.d.Dim())
	if err != nil {
		return nil, err
	}
	if err := checkPatches(values, c.d.Dim()); err != nil {
		return nil, err
	}
	n := len(values) / c.d.Dim()
	codes := make([]float32, n*c.d.Atoms())
	c.Code(codes, values)
	return tensor.New(tensor.WithShape(n, c.d.Atoms()), tensor.WithBacking(codes)), nil
}

// LearnTensor is Learn for a tensor of patches shaped as for Coder.CodeTensor.
func (l *Learner) LearnTensor(patches *tensor.Dense) error {
	values, err := flat(patches, l.options.Dim)
	if err != nil {
		return err
	}
	return l.Learn(values)
}

// flat returns the memory of a tensor of patches.
func flat(t *tensor.Dense, dim int) ([]float32, error) {
	shape := t.Shape()
	switch {
	case t.Dtype() != tensor.Float32:
		return nil, fmt.Errorf("sparse: the tensor holds %v; convert it to float32", t.Dtype())
	case len(shape) < 2 || shape[0] < 1 || shape[1:].TotalSize() != dim:
		return nil, fmt.Errorf("sparse: the tensor's shape is %v; reshape it to n×%d", shape, dim)
	case t.RequiresIterator() || t.DataOrder().IsColMajor():
		return nil, fmt.Errorf("sparse: the tensor's strides are %v; copy it into row-major order", t.Strides())
	}
	return t.Float32s()[:shape[0]*dim], nil
}

package sparse

import (
	"fmt"
	"math"

	"engram/internal/simd"
)

// Limits on a dictionary's shape. At both, a learner holds about 400 MiB.
const (
	MaxDim   = 4096
	MaxAtoms = 2048
)

// lanes is the number of float32s in the widest vector. Codes are padded to a multiple of it with atoms of zeros.
const lanes = 16

type matrix = simd.Matrix[float32]

// A Dictionary is an immutable set of atoms, with what FISTA needs to know of them.
type Dictionary struct {
	lambda  float32
	atoms   matrix  // Bᵀ: atoms × dim
	negated matrix  // −B: dim × padded atoms
	gram    matrix  // BᵀB: padded atoms × padded atoms
	step    float32 // at most 1 / gram's largest eigenvalue
}

// NewDictionary copies atoms, each of dim values and of length at most 1, into a dictionary that codes with lambda.
func NewDictionary(atoms []float32, dim int, lambda float32) (*Dictionary, error) {
	if dim < 1 || len(atoms)%dim != 0 {
		return nil, fmt.Errorf("sparse: %d values are not a whole number of atoms of %d", len(atoms), dim)
	}
	if err := checkShape(dim, len(atoms)/dim, lambda); err != nil {
		return nil, err
	}
	d := emptyDictionary(len(atoms)/dim, dim, lambda)
	copy(d.atoms.Data, atoms)
	for j := range d.Atoms() {
		if square := simd.Dot(d.Atom(j), d.Atom(j)); !(square <= 1.001) {
			return nil, fmt.Errorf("sparse: atom %d has length %g; scale it to at most 1", j, math.Sqrt(float64(square)))
		}
	}
	d.derive(new(workspace))
	return d, nil
}

func checkShape(dim, atoms int, lambda float32) error {
	switch {
	case dim < 1 || dim > MaxDim:
		return fmt.Errorf("sparse: patches of %d values; use from 1 to %d", dim, MaxDim)
	case atoms < 1 || atoms > MaxAtoms:
		return fmt.Errorf("sparse: %d atoms; use from 1 to %d", atoms, MaxAtoms)
	case !(lambda > 0 && lambda <= maxValue):
		return fmt.Errorf("sparse: lambda is %v; use a value above 0 and at most %g", lambda, maxValue)
	}
	return nil
}

func emptyDictionary(atoms, dim int, lambda float32) *Dictionary {
	padded := (atoms + lanes - 1) / lanes * lanes
	return &Dictionary{
		lambda:  lambda,
		atoms:   simd.NewMatrix[float32](atoms, dim),
		negated: simd.NewMatrix[float32](dim, padded),
		gram:    simd.NewMatrix[float32](padded, padded),
	}
}

// Atoms returns the number of atoms, which is the length of a code.
func (d *Dictionary) Atoms() int { return d.atoms.Rows }

// Dim returns the length of a patch.
func (d *Dictionary) Dim() int { return d.atoms.Cols }

// Atom returns atom j, which the caller must not modify.
func (d *Dictionary) Atom(j int) []float32 { return d.atoms.Row(j) }

// derive computes everything that follows from the atoms.
func (d *Dictionary) derive(w *workspace) {
	for j := range d.Atoms() {
		for i, v := range d.Atom(j) {
			d.negated.Data[i*d.negated.Stride+j] = -v
		}
	}
	clear(d.gram.Data)
	simd.MulAddT(d.gram, d.negated, d.negated)
	d.step = float32(1 / lipschitz(d.gram, w))
}

// A workspace holds the powers of a Gram matrix.
type workspace struct{ square, fourth matrix }

// lipschitz returns an upper bound on the largest eigenvalue of the Gram matrix g. Power iteration would approach it
// from below, and FISTA diverges on an estimate that is too small. Any norm of g is safe but loose; the fourth root of
// a norm of g⁴ is as safe, and loose by only the fourth root.
func lipschitz(g matrix, w *workspace) float64 {
	if w.square.Rows != g.Rows {
		*w = workspace{simd.NewMatrix[float32](g.Rows, g.Rows), simd.NewMatrix[float32](g.Rows, g.Rows)}
	}
	simd.Mul(w.square, g, g)
	simd.Mul(w.fourth, w.square, w.square)
	squares, widest := 0.0, 0.0
	for i := range g.Rows {
		sum := 0.0
		for _, v := range w.fourth.Row(i) {
			sum += math.Abs(float64(v))
			squares += float64(v) * float64(v)
		}
		widest = max(widest, sum)
	}
	const margin, floor = 1.001, 1e-6 // for rounding, and for atoms so short that g⁴ underflows
	return max(margin*math.Pow(min(math.Sqrt(squares), widest), 0.25), floor)
}

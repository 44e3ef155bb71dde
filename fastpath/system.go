package fastpath

import (
	"context"

	"engram/internal/simd"
)

// A system is the normal equations (G + ridge·I)·x = B of a regression, in one of two forms. With Φ and Y the
// examples' rows of √w·φ and √w·y:
//
//	primal:  G = ΦᵀΦ   B = ΦᵀY   W = x     kernels × kernels
//	dual:    G = ΦΦᵀ   B = Y     W = Φᵀx   examples × examples
//
// Both give the same memory, so a fit takes the smaller.
type system struct {
	kernels Kernels
	gram    symmetric
	rhs     matrix
	stats   *Stats // in the primal form only
	phi     matrix // in the dual form only

	ridge  float64
	root   *cholesky // UᵀU = G + ridge·I
	solved matrix    // U⁻ᵀB
}

func primal(s *Stats) *system {
	cross := simd.NewMatrix[float64](len(s.cross), len(s.kernels))
	for class, row := range s.cross {
		copy(cross.Row(class), row)
	}
	return &system{kernels: s.kernels, gram: s.gram, rhs: transposed(cross), stats: s}
}

func dual(ctx context.Context, kernels Kernels, examples []Example, classes int) (*system, error) {
	s := &system{
		kernels: kernels, gram: newSymmetric(len(examples)), rhs: targets(examples, classes),
		phi: simd.NewMatrix[float64](len(examples), len(kernels)),
	}
	expandRows(s.phi, kernels, examples)
	return s, s.gram.addGram(ctx, 1, transposed(s.phi), false)
}

func (s *system) isDual() bool { return s.stats == nil }

func (s *system) trace() float64 {
	sum := 0.0
	for i := range s.gram.n {
		sum += s.gram.upper(i)[0]
	}
	return sum
}

func (s *system) setRidge(ctx context.Context, ridge float64) error {
	if s.root == nil {
		s.root, s.solved = newCholesky(s.gram.n), simd.NewMatrix[float64](s.rhs.Rows, s.rhs.Cols)
	}
	s.ridge = ridge
	if err := s.root.factor(ctx, s.gram, ridge); err != nil {
		return err
	}
	s.solved.Copy(s.rhs)
	return s.root.solve(ctx, s.solved)
}

// memory returns the solution at the ridge last set, and uses up the system. Both forms find a Z with W = ZᵀU⁻ᵀB:
//
//	primal:  Z = U⁻ᵀ    P = ZᵀZ
//	dual:    Z = U⁻ᵀΦ   P = (I − ZᵀZ) / ridge, by Woodbury's identity
func (s *system) memory(ctx context.Context) (*Memory, error) {
	var err error
	p, z, c := newSymmetric(len(s.kernels)), s.phi, 1.0
	if s.isDual() {
		err = s.root.solve(ctx, z)
		p.addDiagonal(1 / s.ridge)
		c = -1 / s.ridge
	} else {
		z, err = s.root.invert(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := p.addGram(ctx, c, z, !s.isDual()); err != nil {
		return nil, err
	}
	w := simd.NewMatrix[float64](s.solved.Cols, z.Cols)
	for i := 0; i < z.Rows && ctx.Err() == nil; i += blockRows {
		rows := min(blockRows, z.Rows-i)
		simd.MulAddT(w, s.solved.View(i, 0, rows, w.Rows), z.View(i, 0, rows, z.Cols))
	}
	return newMemory(s.kernels, p, rowsOf(w)), ctx.Err()
}

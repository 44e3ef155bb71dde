package fastpath

import (
	"context"
	"math"

	"engram/internal/simd"
)

// A group is the numbers of examples that are left out together.
type group []int

func groupsOf(examples []Example) []group {
	var groups []group
	index := make(map[int]int)
	for i, e := range examples {
		if g, ok := index[e.Group]; ok && e.Group != 0 {
			groups[g] = append(groups[g], i)
			continue
		}
		index[e.Group] = len(groups)
		groups = append(groups, group{i})
	}
	return groups
}

func (g group) pick(examples []Example) []Example {
	picked := make([]Example, len(g))
	for i, e := range g {
		picked[i] = examples[e]
	}
	return picked
}

// leaveOut returns, for each example in groups, the scores that it would get from a fit without its group. The rows
// of other examples are nil.
func (s *system) leaveOut(ctx context.Context, examples []Example, groups []group) ([][]float64, error) {
	scores := make([][]float64, len(examples))
	var block []group
	rows := 0
	for i, g := range groups {
		if len(g) <= max(blockRows, s.gram.n) {
			block, rows = append(block, g), rows+len(g)
		} else if err := s.refitWithout(ctx, scores, examples, g); err != nil {
			return nil, err
		}
		if rows >= blockRows || rows > 0 && i == len(groups)-1 {
			if err := s.leaveOutBlock(ctx, scores, examples, block); err != nil {
				return nil, err
			}
			block, rows = block[:0], 0
		}
	}
	return scores, nil
}

// leaveOutBlock is the closed form. With H the hat matrix and R = Y − HY the residuals of the whole fit, a group g
// left out has the residuals (I − H[g,g])⁻¹·R[g]. Both factors come from X = U⁻ᵀ·probe:
//
//	primal:  probe = Φ[g]ᵀ    I − H[g,g] = I − XᵀX      R[g] = Y[g] − XᵀU⁻ᵀB
//	dual:    probe = I[:,g]   I − H[g,g] = ridge·XᵀX    R[g] = ridge·XᵀU⁻ᵀB
func (s *system) leaveOutBlock(ctx context.Context, scores [][]float64, examples []Example, block []group) error {
	var members group
	for _, g := range block {
		members = append(members, g...)
	}
	x := s.probe(examples, members)
	if err := s.root.solve(ctx, x); err != nil {
		return err
	}
	sign, identity := 1.0, 0.0
	residuals := simd.NewMatrix[float64](len(members), s.rhs.Cols)
	if !s.isDual() {
		sign, identity = -1, 1
		residuals = targets(members.pick(examples), s.rhs.Cols)
	}
	simd.Axpy(residuals.Data, sign, product(x, s.solved).Data)

	squares := make([]float64, x.Cols) // XᵀX's diagonal, which is all that a group of one needs
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			squares[j] += v * v
		}
	}
	at := 0
	for _, g := range block {
		r := residuals.View(at, 0, len(g), residuals.Cols)
		if len(g) > 1 {
			var err error
			if r, err = solveGroup(ctx, x.View(0, at, x.Rows, len(g)), sign, identity, r); err != nil {
				return err
			}
		} else if slack := identity + sign*squares[at]; positive(slack) {
			scale(r.Row(0), 1/slack)
		} else {
			return errIndefinite
		}
		for i, e := range g {
			scores[e] = r.Row(i)
			scale(scores[e], -1/math.Sqrt(examples[e].Weight))
			scores[e][examples[e].Class]++
		}
		at += len(g)
	}
	return nil
}

func (s *system) probe(examples []Example, members group) matrix {
	if !s.isDual() {
		rows := simd.NewMatrix[float64](len(members), len(s.kernels))
		expandRows(rows, s.kernels, members.pick(examples))
		return transposed(rows)
	}
	x := simd.NewMatrix[float64](len(examples), len(members))
	for column, e := range members {
		x.Row(e)[column] = 1
	}
	return x
}

// solveGroup returns (identity·I + sign·xᵀx)⁻¹·r.
func solveGroup(ctx context.Context, x matrix, sign, identity float64, r matrix) (matrix, error) {
	slack, root := newSymmetric(x.Cols), newCholesky(x.Cols)
	if err := slack.addGram(ctx, sign, x, false); err != nil {
		return matrix{}, err
	}
	if err := root.factor(ctx, slack, identity); err != nil {
		return matrix{}, err
	}
	if err := root.solve(ctx, r); err != nil {
		return matrix{}, err
	}
	v, err := root.invert(ctx)
	if err != nil {
		return matrix{}, err
	}
	return product(v, r), nil
}

// refitWithout scores a group that outnumbers the kernels, for which a second fit is smaller than the closed form.
// No group of a dual system is that large.
func (s *system) refitWithout(ctx context.Context, scores [][]float64, examples []Example, g group) error {
	rest := &Stats{s.kernels, s.gram.clone(), cloneRows(s.stats.cross)}
	if err := rest.accumulate(ctx, g.pick(examples), -1); err != nil {
		return err
	}
	m, err := rest.Solve(ctx, s.ridge)
	if err != nil {
		return err
	}
	weights, phi := m.Snapshot(), make([]float64, len(s.kernels))
	for _, e := range g {
		scores[e] = make([]float64, weights.Classes())
		weights.Score(scores[e], phi, examples[e].Features)
	}
	return nil
}

package deep

import (
	"context"
	"slices"
)

// An Ensemble is a bounded list of weak learners, oldest first. Its methods return a new one, so that a caller can
// try a learner before keeping it.
type Ensemble struct {
	Arch     Arch
	Limit    int // on the number of learners; 0 is none
	Learners []*Network
}

// Next is one round of the neural prior ensemble, Algorithm 3: a new weak learner starts from the weights of the one
// before, trains on the examples, and joins. The oldest leaves if there is no room.
// from has an entry for each class: its index in the newest learner, or -1.
func (e Ensemble) Next(ctx context.Context, examples []Example, from []int, r Recipe) (Ensemble, error) {
	learner := New(e.Arch, len(from), r.Seed)
	if n := len(e.Learners); n > 0 && e.Learners[n-1].arch.Name == e.Arch.Name {
		learner = e.Learners[n-1].Successor(from, r.Seed)
	}
	if err := Train(ctx, learner, examples, r); err != nil {
		return e, err
	}
	e.Learners = append(slices.Clone(e.Learners), learner)
	if e.Limit > 0 {
		e.Learners = e.Learners[max(0, len(e.Learners)-e.Limit):]
	}
	return e, nil
}

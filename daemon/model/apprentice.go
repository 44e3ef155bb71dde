package model

import (
	"context"
	"encoding/gob"
	"io"
	"slices"

	"engram/deep"
)

const (
	apprenticePart = "apprentice-1"

	// Chosen on held-out CIFAR-10 with a tenth of the stream in storage, where averaging gains four points.
	leastRate = 0.05
	firstRate = 0.1
	mostPast  = 0.9 // of the average
)

// An apprentice carries training on from one consolidation to the next, whether or not its learners join: a gain too
// small to prove is not thrown away, and what it learned from examples that have left storage could not be learned again.
type apprentice struct {
	Classes []string      // what Latest's outputs stand for
	Latest  *deep.Network // the neural prior of the next training
	Average *deep.Network // of the Latest so far; this is what may join
}

// loadApprentice falls back on the newest learner where the saved apprentice is missing or damaged.
func (m *Model) loadApprentice(s *snapshot) (a apprentice) {
	if m.store.Restore(apprenticePart, func(r io.Reader) error { return gob.NewDecoder(r).Decode(&a) }) != nil {
		a = apprentice{}
		if n := len(s.encoder.learners); n > 0 {
			newest := s.encoder.learners[n-1]
			a = apprentice{newest.classes, newest.network, newest.network}
		}
	}
	if a.Latest == nil || a.Latest.Arch().Name != m.options.Net {
		return apprentice{}
	}
	return a
}

func (a apprentice) save(store Store) error {
	return store.Save(apprenticePart, func(w io.Writer) error { return gob.NewEncoder(w).Encode(a) })
}

// study returns the apprentice after training on the examples. gone is the share of all that was taught that has left
// storage: the larger it is, the gentler the training, and the more the past weighs in the average.
func (a apprentice) study(ctx context.Context, arch deep.Arch, classes []string, examples []deep.Example, gone float32, r deep.Recipe) (apprentice, error) {
	ensemble := deep.Ensemble{Arch: arch, Limit: 1}
	r.Rate = firstRate
	if a.Latest != nil {
		ensemble.Learners, r.Rate = []*deep.Network{a.Latest}, max(firstRate*(1-gone), leastRate)
	}
	from := make([]int, len(classes))
	for class, name := range classes {
		from[class] = slices.Index(a.Classes, name)
	}
	ensemble, err := ensemble.Next(ctx, examples, from, r)
	if err != nil {
		return a, err
	}
	next := apprentice{classes, ensemble.Learners[0], ensemble.Learners[0]}
	if a.Latest != nil && gone > 0 {
		next.Average, err = next.Latest.Average(ctx, a.Average, min(gone, mostPast), examples, r.Threads)
	}
	return next, err
}

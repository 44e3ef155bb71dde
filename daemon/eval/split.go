package eval

import (
	"context"
	"fmt"

	"engram/deep"
)

// The curves of the two-part experiment.
const (
	splitSource   = "source"
	splitTarget   = "target"
	splitEnsemble = "ensemble"
)

// Split is the paper's two-part experiment, its figure 4. For each share, which must lie between 0 and 1, a source
// network learns that share of the stream. It is the prior of a target network, which learns the rest, and the two
// vote. A point counts the source's examples. The results are those of the last share.
func Split(ctx context.Context, data Data, shares []float64, o Options) ([]Result, error) {
	o.Strategies = []string{Batch} // which holds as much
	r, err := newRun(data, o)
	if err != nil {
		return nil, err
	}
	if err := r.checkMemory(); err != nil {
		return nil, err
	}
	if data.Train.Len() < 2 {
		return nil, fmt.Errorf("%d training image cannot be split: give at least 2", data.Train.Len())
	}
	r.Strategies = []string{splitSource, splitTarget, splitEnsemble}
	all, err := r.load(ctx, 0, data.Train.Len())
	if err != nil {
		return nil, err
	}
	for _, share := range shares {
		cut := min(max(int(share*float64(len(all))+0.5), 1), len(all)-1)
		ensemble, sum := deep.Ensemble{Arch: r.arch, Limit: 1}, r.newBallot()
		for i, part := range [][]deep.Example{all[:cut], all[cut:]} {
			if ensemble, err = ensemble.Next(ctx, part, r.keepOutputs(), r.recipe(part, cut, r.Strategies[i])); err != nil {
				return nil, err
			}
			own, err := r.poll(ctx, ensemble.Learners[0])
			if err != nil {
				return nil, err
			}
			r.record(r.Strategies[i], cut, own.answers())
			sum.add(own)
		}
		r.record(splitEnsemble, cut, sum.answers())
	}
	return r.finish(), nil
}

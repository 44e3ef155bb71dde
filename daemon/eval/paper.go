package eval

import (
	"context"
	"math"
	"slices"

	"engram/deep"
)

// slide is Algorithm 1, mini-dataset-shift learning: get new data, merge it into storage, throw the oldest away, and
// train. The first data fill storage; after that they come step at a time.
func (r *run) slide(ctx context.Context, step int, train func(storage []deep.Example, seen int) error) error {
	var storage []deep.Example
	for seen, end := 0, r.window; seen < r.Train.Len(); seen, end = end, min(end+step, r.Train.Len()) {
		arrived, err := r.load(ctx, seen, end)
		if err != nil {
			return err
		}
		storage = append(storage, arrived...)
		storage = slices.Delete(storage, 0, len(storage)-r.window)
		if err := train(storage, end); err != nil {
			return err
		}
	}
	return nil
}

// rounds is the number of times that the stream fills storage, and so the number of weak learners.
func (r *run) rounds() int { return (r.Train.Len() + r.window - 1) / r.window }

// batch is the upper reference: one network on all the data.
func (r *run) batch(ctx context.Context) error {
	all, err := r.load(ctx, 0, r.Train.Len())
	if err != nil {
		return err
	}
	net, err := r.fresh(ctx, all, r.recipe(all, len(all), Batch))
	if err != nil {
		return err
	}
	return r.vote(ctx, Batch, len(all), net, r.newBallot())
}

// vote adds a learner to a strategy's ballot, and records how the strategy then stands.
func (r *run) vote(ctx context.Context, strategy string, seen int, net *deep.Network, sum ballot) error {
	if !r.wants(strategy) {
		return nil
	}
	own, err := r.poll(ctx, net)
	if err == nil {
		r.record(strategy, seen, sum.add(own).answers())
	}
	return err
}

// naiveEnsemble trains a network from nothing each time that storage is wholly new.
func (r *run) naiveEnsemble(ctx context.Context) error {
	sum := r.newBallot()
	return r.slide(ctx, r.window, func(storage []deep.Example, seen int) error {
		net, err := r.fresh(ctx, storage, r.recipe(storage, seen, NaiveEnsemble))
		if err != nil {
			return err
		}
		return r.vote(ctx, NaiveEnsemble, seen, net, sum)
	})
}

// shift is Algorithm 2, the mini-batch-shift gradient descent ensemble. A general network learns the first storage
// fully, and then runs one epoch after each few new examples. Whenever storage is wholly new, and at the stream's end,
// a copy with a new last layer is fine-tuned and joins the ensemble.
func (r *run) shift(ctx context.Context) error {
	const paperStep = 500 // a tenth of its storage for CIFAR-10
	var general *deep.Network
	sum, joined := r.newBallot(), 0
	return r.slide(ctx, min(paperStep, (r.window+9)/10), func(storage []deep.Example, seen int) (err error) {
		if general == nil {
			general, err = r.fresh(ctx, storage, r.recipe(storage, seen, Shift))
		} else {
			err = deep.Train(ctx, general, storage, r.oneEpoch(storage, seen))
		}
		if err != nil || seen-joined < r.window && seen < r.Train.Len() {
			return err
		}
		joined = seen
		if err := r.vote(ctx, Shift, seen, general, r.newBallot()); err != nil || !r.wants(ShiftEnsemble) {
			return err
		}
		recipe := r.recipe(storage, seen, ShiftEnsemble)
		weak := general.Successor(r.newOutputs(), recipe.Seed)
		if err := deep.Train(ctx, weak, storage, recipe); err != nil {
			return err
		}
		return r.vote(ctx, ShiftEnsemble, seen, weak, sum)
	})
}

// oneEpoch is the general network's recipe. Its rate falls as 1/√t, where t counts storages seen.
func (r *run) oneEpoch(storage []deep.Example, seen int) deep.Recipe {
	recipe := r.recipe(storage, seen, Shift)
	recipe.Steps = stepsFor(1, len(storage))
	recipe.Rate = paperRate / float32(math.Sqrt(float64(seen)/float64(r.window)))
	recipe.Schedule = func(float32) float32 { return 1 }
	return recipe
}

// prior runs Algorithm 3, which is [deep.Ensemble.Next], and tests all that is built on its learners. Votes and
// features are kept as each learner joins, so only the newest network is.
func (r *run) prior(ctx context.Context) error {
	ensemble, sum, fast := deep.Ensemble{Arch: r.arch, Limit: 1}, r.newBallot(), r.newFastMemory()
	var newest []ballot
	return r.slide(ctx, r.window, func(storage []deep.Example, seen int) (err error) {
		if ensemble, err = ensemble.Next(ctx, storage, r.keepOutputs(), r.recipe(storage, seen, Prior)); err != nil {
			return err
		}
		own, err := r.poll(ctx, ensemble.Learners[0])
		if err != nil {
			return err
		}
		newest = append(newest[max(len(newest)-2, 0):], own)
		r.record(Prior, seen, own.answers())
		r.record(PriorEnsemble, seen, sum.add(own).answers())
		r.record(PriorThree, seen, r.newBallot().add(newest...).answers())
		if !r.wants(SVM, MHN) {
			return nil
		}
		return fast.join(ctx, ensemble.Learners[0], seen)
	})
}

package deep

import "context"

// settleSteps replace all but a fiftieth of each batch norm's running statistics.
const settleSteps = 80

// Average returns a copy of n whose hidden layers have moved a share of the way to those of past, which must have the
// same Arch and a common ancestor. Batch norm's statistics are then measured afresh on the examples.
//
// Each learner of a stream fits its own storage and forgets a little of what left it. The mean of their weights
// forgets far less, and costs no more to run than one of them.
func (n *Network) Average(ctx context.Context, past *Network, share float32, examples []Example, threads int) (*Network, error) {
	mean, hidden := n.Clone(), slot{0, n.head().filter.start}
	approach(hidden.of(mean.values), hidden.of(past.values), share)
	still := func(float32) float32 { return 0 }
	return mean, Train(ctx, mean, examples, Recipe{Steps: settleSteps, Schedule: still, Plain: true, Threads: threads})
}

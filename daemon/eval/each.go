package eval

import (
	"context"
	"image"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"engram/daemon/eval/corpus"
	"engram/deep"
	"engram/edge"
)

// each calls a worker for every i from 0 up to n, on o.Threads goroutines, and stops at the first error. newWorker is
// called once for each goroutine, so that a worker can own scratch.
func (o Options) each(ctx context.Context, stage string, n int, newWorker func() func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for thread := range min(o.Threads, n) {
		work := newWorker()
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(i); err != nil {
					return err
				}
				if thread == 0 && stage != "" {
					o.Progress(stage, i+1, n)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// eachPatch reads the images of a set from start up to end, and visits them on several goroutines.
func (o Options) eachPatch(ctx context.Context, stage string, set *corpus.Set, start, end int, visit func(i int, patch *image.RGBA) error) error {
	return o.each(ctx, stage, end-start, func() func(int) error {
		return func(i int) error {
			patch, err := set.Patch(start + i)
			if err != nil {
				return err
			}
			return visit(start+i, patch)
		}
	})
}

// eachInference runs a network on the images of a set from start up to end, and visits its outputs on several
// goroutines.
func (o Options) eachInference(ctx context.Context, stage string, net *deep.Network, set *corpus.Set, start, end int, visit func(i int, features, logits []float32)) error {
	program := net.Compile()
	return o.each(ctx, stage, end-start, func() func(int) error {
		session, input := program.NewSession(), edge.Square(net.Arch().Side)
		return func(i int) error {
			patch, err := set.Patch(start + i)
			if err != nil {
				return err
			}
			edge.Resize(input, patch)
			features, logits := session.Infer(input)
			visit(start+i, features, logits)
			return nil
		}
	})
}

// Readable returns the images of a set that can be read, and reports the others to skip. Finding them first means
// that no long run fails at its end.
func (o Options) Readable(ctx context.Context, set *corpus.Set, skip func(error)) (*corpus.Set, error) {
	if !set.IsFolder() {
		return set, nil
	}
	faults := make([]error, set.Len())
	err := o.each(ctx, "checking files", set.Len(), func() func(int) error {
		return func(i int) error {
			_, faults[i] = set.Patch(i)
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	return set.Filter(func(i int) bool {
		if faults[i] != nil {
			skip(faults[i])
		}
		return faults[i] == nil
	}), nil
}

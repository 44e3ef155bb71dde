package catalog

import (
	"context"
	"sync"
	"time"

	"engram/daemon/model"
)

// Run does the background work of every model that is or will be open, until ctx ends.
func (c *Catalog) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	for {
		select {
		case e := <-c.opened:
			workers.Go(func() { c.tend(ctx, e) })
		case <-ctx.Done():
			return
		}
	}
}

// tend runs one model's background work, afresh after each interruption.
func (c *Catalog) tend(ctx context.Context, e *Entry) {
	for ctx.Err() == nil {
		round, interrupt := context.WithCancel(ctx)
		e.interrupt.Store(&interrupt)
		progress, leave := c.inTurn(round, func(string, int, int) {})
		e.Run(round, progress)
		leave()
	}
}

// Refit refits a model's fast memory if that is due, and no consolidation is about to.
func (c *Catalog) Refit(ctx context.Context, name string, progress model.Progress) error {
	e, err := c.Get(name)
	if err != nil {
		return err
	}
	return e.RefitIfDue(ctx, progress)
}

// Consolidate trains a model's next learner, to the end. It takes the place of one that is training in the
// background, which has not seen the newest examples.
func (c *Catalog) Consolidate(ctx context.Context, name string, progress model.Progress) (model.Outcome, error) {
	e, err := c.Get(name)
	if err != nil {
		return model.Outcome{}, err
	}
	if interrupt := e.interrupt.Load(); interrupt != nil {
		(*interrupt)()
	}
	progress, leave := c.inTurn(ctx, progress)
	defer leave()
	return e.Consolidate(ctx, progress)
}

// Consolidating reports whether a model is training a learner now.
func (c *Catalog) Consolidating() bool { return len(c.trainer) > 0 }

// inTurn wraps progress so that one model trains at a time: the others stand still in their first report of training.
// The caller calls leave when the work has returned.
func (c *Catalog) inTurn(ctx context.Context, progress model.Progress) (_ model.Progress, leave func()) {
	holding := false
	leave = func() {
		if holding {
			holding = false
			<-c.trainer
		}
	}
	return func(stage string, done, total int) {
		switch {
		case stage != model.StageTraining:
			leave()
		case !holding:
			holding = c.awaitTurn(ctx, progress)
		}
		progress(stage, done, total)
	}, leave
}

func (c *Catalog) awaitTurn(ctx context.Context, progress model.Progress) bool {
	for {
		select {
		case c.trainer <- struct{}{}:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(time.Second):
			progress("waiting for another model's training", 0, 1)
		}
	}
}

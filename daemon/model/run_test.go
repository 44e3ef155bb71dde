package model

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestOneMoreExampleBringsNoRefit(t *testing.T) {
	rng, store := seeded(), newFaultyStore()
	check(t, fitted(t, store, lesson(rng, 6, "disc", "cross")).Close())
	for i, want := range []int64{1, 2} { // the second makes a tenth more
		m := open(t, store)
		teach(t, m, lesson(rng, 1, "disc")...)
		check(t, errors.Join(m.RefitIfDue(t.Context(), nil), m.Close()))
		if got := store.checkpoints.Load(); got != want {
			t.Errorf("%d checkpoints after %d more, want %d", got, i+1, want)
		}
	}
}

func TestARefitNeverWaitsForAConsolidation(t *testing.T) {
	m := open(t, NewMemoryStore())
	teach(t, m, lesson(seeded(), 2, "disc", "cross")...)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	// The refit is waiting already when what holds the token turns out to be a consolidation.
	m.busy <- struct{}{}
	waiting, returned := make(chan struct{}), make(chan error, 1)
	go func() { returned <- m.RefitIfDue(ctx, during("waiting for a refit", func() { close(waiting) })) }()
	<-waiting
	_, err := m.consolidate(ctx, during("fitting", func() { check(t, <-returned) }))
	check(t, err)
	if len(returned) > 0 || m.consolidating.Load() {
		t.Error("the refit outwaited the consolidation, or that never ended")
	}
}

package model

import (
	"context"
	"errors"
	"image"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// during returns a Progress that calls do once, when the stage is first reported.
func during(stage string, do func()) Progress {
	do = sync.OnceFunc(do)
	return func(now string, _, _ int) {
		if now == stage {
			do()
		}
	}
}

func TestChangesDuringARefitSurviveTheSwap(t *testing.T) {
	rng, m := seeded(), open(t, NewMemoryStore())
	bars := scene(rng, "bars")
	teach(t, m, lesson(rng, 4, "disc", "cross")...)
	check(t, m.Refit(t.Context(), during("fitting", func() { teach(t, m, Example{"bars", bars()}) })))
	wantLabel(t, m, bars(), "bars")
	check(t, m.Refit(t.Context(), during("fitting", func() { check(t, m.Rename("bars", "lines")) })))
	wantLabel(t, m, bars(), "lines")
}

func TestEverythingAtOnce(t *testing.T) {
	rng, store := seeded(), NewMemoryStore()
	m := fitted(t, store, lesson(rng, 3, "disc", "cross"), func(o *Options) { o.Storage = 20 })
	stream, patch := lesson(rng, 15, "bars", "disc"), plaid(rng)
	var all sync.WaitGroup
	repeat := func(n int, do func(i int) error) {
		all.Go(func() {
			for i := range n {
				if err := do(i); err != nil {
					t.Error(err)
				}
			}
		})
	}
	repeat(len(stream), func(i int) error { _, err := m.Teach(stream[i]); return err })
	repeat(50, func(int) error { _, err := m.Classify(patch); return err })
	repeat(20, func(int) error { m.Observe(patch); m.Questions(); m.Report(); return m.ponder() })
	repeat(2, func(int) error { return m.Refit(t.Context(), nil) })
	repeat(1, func(int) error { return m.Rename("cross", "plus") })
	all.Wait()
	if s := open(t, store).Summary(); s.Stored != 20 || s.Classes["disc"] != 18 || s.Classes["plus"] != 3 || m.Summary().Stored != 20 {
		t.Errorf("got %+v", s)
	}
}

// running runs the model until the test ends, and returns a way to watch a camera for some seconds of fake time.
func running(t *testing.T, m *Model, progress Progress) (watch func(seconds int, camera func() *image.RGBA)) {
	var run sync.WaitGroup
	run.Go(func() { m.Run(t.Context(), progress) })
	t.Cleanup(run.Wait)
	return func(seconds int, camera func() *image.RGBA) {
		for range seconds {
			m.Observe(camera())
			time.Sleep(time.Second)
			synctest.Wait()
		}
	}
}

func TestWatchingChangesNoAnswerAndWritesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rng, store := seeded(), newFaultyStore()
		m, camera := open(t, store), scene(rng, "disc")
		watch := running(t, m, nil)
		teach(t, m, Example{"good", camera()})
		watch(5, camera)
		revision, seen := m.Revision(), m.dictionary.learner.Seen()
		watch(40, camera)
		if store.checkpoints.Load() != 1 || m.Revision() != revision || m.dictionary.learner.Seen() == seen {
			t.Errorf("%d checkpoints, revision %d from %d, or an idle dictionary", store.checkpoints.Load(), m.Revision(), revision)
		}

		seen = m.dictionary.learner.Seen()
		watch(20, func() *image.RGBA { return plaid(rng) })
		questions := m.Questions()
		if m.dictionary.learner.Seen() != seen || len(questions) != 1 || !questions[0].Answer.Unfamiliar {
			t.Fatalf("a lasting defect was learned, or raised %d questions", len(questions))
		}
		teach(t, m, Example{"defect", questions[0].Patch})
		if left := m.Questions(); len(left) != 0 {
			t.Errorf("an answered question stays: %+v", left[0].Answer)
		}
	})
}

func TestRunReportsAFaultAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, camera := newFaultyStore(), scene(seeded(), "disc")
		m := open(t, store)
		watch := running(t, m, nil)
		teach(t, m, Example{"disc", camera()})
		store.full.Store(true)
		if watch(5, camera); m.Summary().Fault != errFull.Error() {
			t.Errorf("got %+v", m.Summary())
		}
		store.full.Store(false)
		if watch(retryPause, camera); m.Summary().Fault != "" || store.checkpoints.Load() != 1 {
			t.Errorf("after %d checkpoints: %+v", store.checkpoints.Load(), m.Summary())
		}
	})
}

func TestRunDoesNotRepeatAConsolidation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rng, store, steps := seeded(), NewMemoryStore(), 0
		m := open(t, store, func(o *Options) { o.Steps = 1 })
		teach(t, m, lesson(rng, 130, "disc", "cross", "bars", "<")...)
		watch := running(t, m, func(stage string, _, _ int) {
			if stage == "training" {
				steps++
			}
		})
		watch(3*consolidatePause, scene(rng, "disc"))
		if steps != 1 || open(t, store).current.Load().consolidationDue() {
			t.Errorf("trained %d steps, or will try again after a restart", steps)
		}

		ctx, cancel := context.WithCancel(t.Context())
		revision := m.Revision()
		if _, err := m.Consolidate(ctx, during("preparing examples", cancel)); !errors.Is(err, context.Canceled) || m.Revision() != revision {
			t.Errorf("a cancelled consolidation gave %v at revision %d", err, m.Revision())
		}
	})
}

package model

import (
	"errors"
	"io"
	"maps"
	"slices"
	"testing"
)

func TestOpenReplaysWhatTheCheckpointLacks(t *testing.T) {
	rng, store := seeded(), newFaultyStore()
	small := func(o *Options) { o.Storage = 12 }
	m := fitted(t, store, lesson(rng, 5, "disc", "cross"), small)
	teach(t, m, lesson(rng, 4, "bars")...)

	store.reads.Store(0)
	reopened := open(t, store, small) // as after a kill: m was never closed
	if reads := store.reads.Load(); reads != 4 || !maps.Equal(reopened.Summary().Classes, m.Summary().Classes) {
		t.Errorf("read %d patches to replay 4; %+v", reads, reopened.Summary())
	}
	wantSameAnswers(t, m, reopened, lesson(rng, 5, "disc", "cross", "bars"))
}

func TestABadCheckpointIsRebuilt(t *testing.T) {
	rng, store, other := seeded(), newFaultyStore(), NewMemoryStore()
	fitted(t, store, lesson(rng, 4, "disc", "cross"))
	fitted(t, other, lesson(rng, 4, "cross", "disc"))
	var foreign []byte
	check(t, other.Restore(checkpointPart, func(r io.Reader) (err error) {
		foreign, err = io.ReadAll(r)
		return err
	}))
	for _, data := range [][]byte{nil, foreign[:len(foreign)/2], foreign} {
		check(t, store.Save(checkpointPart, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		}))
		m := open(t, store)
		wantAccuracy(t, m, lesson(rng, 10, "disc", "cross"), 0.9)
		check(t, m.Close())
		store.reads.Store(0)
		if open(t, store); store.reads.Load() != 0 {
			t.Error("Close did not save the rebuilt model")
		}
	}
}

func TestADamagedExampleIsNamedAndSetAside(t *testing.T) {
	store := newFaultyStore()
	store.damaged.Store(2)
	m := fitted(t, store, lesson(seeded(), 4, "disc", "cross"))
	for _, m := range []*Model{m, open(t, store)} {
		if s := m.Summary(); !slices.Equal(s.Damaged, []uint64{2}) || s.Stored != 7 {
			t.Errorf("got %+v", s)
		}
	}
	check(t, m.Refit(t.Context(), nil))
	if n := store.checkpoints.Load(); n != 1 {
		t.Errorf("%d refits for one change", n)
	}
	check(t, m.Remove(2))
	if s := open(t, store).Summary(); len(s.Damaged)+len(m.Summary().Damaged) != 0 {
		t.Errorf("after its removal: %+v", s)
	}
}

func TestAFullDiskChangesNothing(t *testing.T) {
	rng, store := seeded(), newFaultyStore()
	m := fitted(t, store, lesson(rng, 3, "disc", "cross"))
	revision, bars := m.Revision(), scene(rng, "bars")
	store.full.Store(true)
	_, err := m.Teach(Example{"bars", bars()})
	for _, err := range []error{err, m.Remove(1), m.Relabel(1, "x"), m.Rename("disc", "x"), m.Delete("disc")} {
		if !errors.Is(err, errFull) || m.Revision() != revision {
			t.Errorf("got %v at revision %d", err, m.Revision())
		}
	}
	store.full.Store(false)
	teach(t, m, Example{"bars", bars()})
	wantLabel(t, m, bars(), "bars")
	wantSameAnswers(t, m, open(t, store), lesson(rng, 3, "disc", "cross"))
}

package model

import (
	"maps"
	"slices"
	"testing"
)

func TestStorageIsBoundedAndBalanced(t *testing.T) {
	rng, store := seeded(), NewMemoryStore()
	m := open(t, store, func(o *Options) { o.Storage = 30 })
	teach(t, m, lesson(rng, 4, "bars")...)
	if m.Summary().NearlyFull {
		t.Error("4 of 30 is nearly full")
	}
	teach(t, m, lesson(rng, 60, "disc", "cross")...)
	newest := teach(t, m, lesson(rng, 1, "disc")...)[0]

	stored, summary := count(m.current.Load().entries), m.Summary()
	if !maps.Equal(stored, census{"bars": 4, "disc": 13, "cross": 13}) || !summary.NearlyFull || summary.Classes["disc"] != 61 {
		t.Errorf("stored %v; %+v", stored, summary)
	}
	catalogue, err := store.Load()
	check(t, err)
	if !slices.Equal(catalogue.Records, m.Examples()) || catalogue.Records[29].ID != newest {
		t.Errorf("the store holds %v, and the model %v", catalogue.Records, m.Examples())
	}
}

func TestABurstOfOneSceneDoesNotCrowdOutVariety(t *testing.T) {
	rng, m := seeded(), open(t, NewMemoryStore(), func(o *Options) { o.Storage = 12 })
	var varied []uint64
	for _, e := range lesson(rng, 2, "disc", "cross", "bars", "<") {
		varied = append(varied, teach(t, m, Example{"thing", e.Patch})...)
	}
	camera := scene(rng, ">")
	for range 60 {
		teach(t, m, Example{"thing", camera()})
	}
	for _, id := range varied {
		if _, err := m.Patch(id); err != nil {
			t.Error(err)
		}
	}
}

func TestALongStreamKeepsItsNewestAndItsOddest(t *testing.T) {
	rng, m := seeded(), open(t, NewMemoryStore(), func(o *Options) { o.Storage = 10 })
	odd := teach(t, m, Example{"disc", plaid(rng)})[0]
	teach(t, m, lesson(rng, 100, "disc")...)
	if kept := m.Examples(); kept[0].ID != odd || kept[5].ID < 90 {
		t.Errorf("kept %v", kept)
	}
}

func TestASmallerBudgetDestroysNothingAtOnce(t *testing.T) {
	rng, store := seeded(), NewMemoryStore()
	teach(t, open(t, store), lesson(rng, 10, "disc")...)
	m := open(t, store, func(o *Options) { o.Storage = 2 })
	teach(t, m, lesson(rng, 1, "disc")...)
	if stored := m.Summary().Stored; stored != 10 {
		t.Errorf("%d examples are left of 10", stored)
	}
}

func TestATenthIsHeldOutInWholeGroups(t *testing.T) {
	heldOut := 0
	for group := range uint64(10_000) {
		if (Record{Group: group}).heldOut() {
			heldOut++
		}
	}
	rng, m := seeded(), open(t, NewMemoryStore())
	a, b := scene(rng, "disc"), scene(rng, "cross")
	teach(t, m, Example{"x", a()}, Example{"x", b()}, Example{"x", a()}, Example{"x", b()})
	if r := m.Examples(); heldOut < 900 || heldOut > 1100 || r[2].Group != 1 || r[3].Group != 2 {
		t.Errorf("%d of 10,000 held out; %v", heldOut, r)
	}
}

package model

import (
	"errors"
	"maps"
	"math"
	"testing"
)

func TestRemoveUndoesTeach(t *testing.T) {
	rng, store := seeded(), NewMemoryStore()
	m := fitted(t, store, lesson(rng, 5, "disc", "cross"))
	before := open(t, store)
	for _, id := range teach(t, m, Example{"disc", scene(rng, "cross")()}, Example{"new", plaid(rng)}) {
		check(t, m.Remove(id))
	}
	wantSameAnswers(t, before, m, lesson(rng, 5, "disc", "cross"))
}

func TestRemovingEveryExampleLeavesNothingInFastMemory(t *testing.T) {
	rng := seeded()
	m := fitted(t, NewMemoryStore(), lesson(rng, 4, "disc", "cross", "<", ">"))
	if m.mind.entries[0].Views == 0 {
		t.Fatal("the fit used no views, so their unlearning goes untested")
	}
	ses := m.mind.encoder.borrow()
	for _, e := range m.mind.entries {
		patch, err := m.Patch(e.ID)
		check(t, err)
		m.mind.unlearn(ses, e, patch)
	}
	for _, score := range ses.score(m.mind.memory.Snapshot(), ses.features) {
		if math.Abs(score) > 1e-6 {
			t.Errorf("a score of %g is left", score)
		}
	}
}

func TestEditsAreImmediateAndDurable(t *testing.T) {
	rng, store := seeded(), NewMemoryStore()
	examples := lesson(rng, 4, "disc", "cross", "bars")
	m := fitted(t, store, examples)
	for _, step := range []struct {
		edit    func() error
		example int
		label   string
		classes map[string]int
	}{
		{func() error { return m.Relabel(1, "moon") }, 0, "moon", map[string]int{"moon": 1, "disc": 3, "cross": 4, "bars": 4}},
		{func() error { return m.Rename("cross", "plus") }, 4, "plus", map[string]int{"moon": 1, "disc": 3, "plus": 4, "bars": 4}},
		{func() error { return m.Rename("bars", "plus") }, 8, "plus", map[string]int{"moon": 1, "disc": 3, "plus": 8}},
		{func() error { return m.Remove(1) }, 0, "disc", map[string]int{"disc": 3, "plus": 8}},
		{func() error { return m.Delete("disc") }, 1, "plus", map[string]int{"plus": 8}},
	} {
		check(t, step.edit())
		for _, m := range []*Model{m, open(t, store)} {
			answer, classes := ask(t, m, examples[step.example].Patch), m.Summary().Classes
			if answer.Label != step.label || !maps.Equal(classes, step.classes) {
				t.Errorf("got %q of %v, want %q of %v", answer.Label, classes, step.label, step.classes)
			}
		}
	}
	for _, err := range []error{m.Remove(1), m.Relabel(99, "x"), m.Rename("disc", "x"), m.Delete("disc")} {
		if !errors.Is(err, ErrNotFound) {
			t.Errorf("got %v, want ErrNotFound", err)
		}
	}
	check(t, m.Delete("plus"))
	check(t, m.Refit(t.Context(), nil))
	if _, err := m.Classify(examples[0].Patch); !errors.Is(err, ErrUntaught) {
		t.Errorf("with no class left: %v", err)
	}
}

func TestAWrongLabelIsFound(t *testing.T) {
	rng := seeded()
	examples := append(lesson(rng, 30, "disc", "cross"), lesson(rng, 2, "bars")...)
	examples[0].Class = "cross"
	m := fitted(t, NewMemoryStore(), examples)

	if s := m.Suspects(); len(s) == 0 || s[0].ID != 1 || s[0].Likely != "disc" {
		t.Errorf("suspects: %+v", s)
	}
	if r := m.Report(); r[0].Class != "bars" || r[0].Enough || r[1].ConfusedWith["disc"] != 1 || !r[2].Enough {
		t.Errorf("report: %+v", r)
	}
	neighbours, err := m.Nearest(examples[0].Patch, 2)
	check(t, err)
	if len(neighbours) != 2 || neighbours[0].ID != 1 || neighbours[1].Class != "disc" {
		t.Errorf("nearest: %+v", neighbours)
	}
}

package model

import (
	"errors"
	"testing"
)

func TestADismissedQuestionIsGoneAndNotAskedAgain(t *testing.T) {
	rng := seeded()
	m := fitted(t, NewMemoryStore(), lesson(rng, 1, "disc"))
	see := func() []Question {
		m.Observe(plaid(rng))
		check(t, m.ponder())
		return m.Questions()
	}
	asked := see()
	if len(asked) != 1 {
		t.Fatalf("%d questions", len(asked))
	}
	check(t, m.Dismiss(asked[0].ID))
	if err := m.Dismiss(asked[0].ID); !errors.Is(err, ErrNotFound) || len(see()) != 0 {
		t.Errorf("a second dismissal gave %v, and %d questions hold a place", err, len(m.Questions()))
	}
	for range maxDismissed {
		m.questions.dismiss(Question{look: m.current.Load().entries[0].Look})
	}
	if len(m.questions.dismissed) != maxDismissed || len(see()) != 1 {
		t.Error("the oldest dismissal was not forgotten")
	}
}

package catalog

import (
	"fmt"
	"slices"

	"engram/daemon/model"
)

// Questions returns the live patches most worth labelling, less those dismissed. The model goes on holding a
// dismissed one, which keeps its lookalikes out of the queue.
func (e *Entry) Questions() []model.Question {
	e.asking.Lock()
	defer e.asking.Unlock()
	var open []model.Question
	held := map[uint64]bool{}
	for _, q := range e.Model.Questions() {
		if e.dismissed[q.ID] {
			held[q.ID] = true
		} else {
			open = append(open, q)
		}
	}
	e.dismissed = held
	return open
}

// Question returns one that is still open.
func (e *Entry) Question(id uint64) (model.Question, error) {
	open := e.Questions()
	i := slices.IndexFunc(open, func(q model.Question) bool { return q.ID == id })
	if i < 0 {
		return model.Question{}, fmt.Errorf("question %d: %w, or settled by teaching", id, model.ErrNotFound)
	}
	return open[i], nil
}

// Label teaches a question's patch, which settles it.
func (e *Entry) Label(id uint64, class string) (Edit, error) {
	q, err := e.Question(id)
	if err != nil {
		return Edit{}, err
	}
	class, _ = e.spell(class)
	ids, err := e.Teach(model.Example{Class: class, Patch: q.Patch})
	if err != nil {
		return Edit{}, err
	}
	return Edit{ID: ids[0], To: class, Examples: 1}, nil
}

// Dismiss closes a question without teaching it.
func (e *Entry) Dismiss(id uint64) error {
	if _, err := e.Question(id); err != nil {
		return err
	}
	e.asking.Lock()
	defer e.asking.Unlock()
	e.dismissed[id] = true
	return nil
}

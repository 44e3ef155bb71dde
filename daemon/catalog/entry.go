package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"engram/daemon/model"
)

// ErrTaken means that a class has the name already.
var ErrTaken = errors.New("the name is taken")

// An Entry is an open model. Its edits are the model's own, but count as lessons and say what they did.
type Entry struct {
	*model.Model
	Name string

	lessons   atomic.Uint64
	interrupt atomic.Pointer[context.CancelFunc] // ends the background work in progress; nil before Run

	editing sync.Mutex // held from an edit's checks to its end
}

// An Edit is what a change did.
type Edit struct {
	ID       uint64 `json:"id,omitempty"`   // the example, if the change was to one
	From     string `json:"from,omitempty"` // empty for a new example, and for one too damaged to tell
	To       string `json:"to,omitempty"`   // empty for a removal
	Examples int    `json:"examples"`       // how many it touched
}

// Lessons counts the teachings and edits that have taken effect. Unlike the model's revision, it stands still while
// the model learns by itself.
func (e *Entry) Lessons() uint64 { return e.lessons.Load() }

// lesson counts a change, unless it failed.
func (e *Entry) lesson(err error) error {
	if err == nil {
		e.lessons.Add(1)
	}
	return err
}

// Teach adds examples, and returns their ids once they are durable. A class keeps the spelling that it was first given.
func (e *Entry) Teach(examples ...model.Example) ([]uint64, error) {
	e.editing.Lock()
	defer e.editing.Unlock()
	examples, names := slices.Clone(examples), e.classes()
	for i := range examples {
		var known bool
		if examples[i].Class, known = spell(names, examples[i].Class); !known {
			names = append(names, examples[i].Class)
		}
	}
	ids, err := e.Model.Teach(examples...)
	return ids, e.lesson(err)
}

// Label teaches a question's patch, which settles it.
func (e *Entry) Label(id uint64, class string) (Edit, error) {
	q, err := e.Question(id)
	if err != nil {
		return Edit{}, err
	}
	ids, err := e.Teach(model.Example{Class: class, Patch: q.Patch})
	if err != nil {
		return Edit{}, err
	}
	return Edit{ID: ids[0], To: e.classOf(ids[0]), Examples: 1}, nil
}

// Remove takes an example away.
func (e *Entry) Remove(id uint64) (Edit, error) {
	e.editing.Lock()
	defer e.editing.Unlock()
	edit := Edit{ID: id, From: e.classOf(id), Examples: 1}
	return edit, e.lesson(e.Model.Remove(id))
}

// Relabel moves an example to a class, which may be new.
func (e *Entry) Relabel(id uint64, class string) (Edit, error) {
	e.editing.Lock()
	defer e.editing.Unlock()
	class, _ = spell(e.classes(), class)
	edit := Edit{ID: id, From: e.classOf(id), To: class, Examples: 1}
	return edit, e.lesson(e.Model.Relabel(id, class))
}

// Rename gives a class a name that no other has. A slip here must not merge two classes, which cannot be undone.
func (e *Entry) Rename(from, to string) (Edit, error) {
	e.editing.Lock()
	defer e.editing.Unlock()
	from, members, err := e.Class(from)
	if err != nil {
		return Edit{}, err
	}
	if other, taken := spell(e.classes(), to); taken && other != from {
		return Edit{}, fmt.Errorf("class %q: %w: choose another, or merge the two", to, ErrTaken)
	}
	return Edit{From: from, To: to, Examples: len(members)}, e.lesson(e.Model.Rename(from, to))
}

// Merge moves all of a class's examples to another that exists.
func (e *Entry) Merge(from, into string) (Edit, error) {
	e.editing.Lock()
	defer e.editing.Unlock()
	from, members, err := e.Class(from)
	if err != nil {
		return Edit{}, err
	}
	if into, _, err = e.Class(into); err != nil {
		return Edit{}, err
	}
	if into == from {
		return Edit{}, fmt.Errorf("%w: class %q cannot merge into itself: name another", model.ErrInvalid, from)
	}
	return Edit{From: from, To: into, Examples: len(members)}, e.lesson(e.Model.Rename(from, into))
}

// Delete removes a class with all its examples.
func (e *Entry) Delete(class string) (Edit, error) {
	e.editing.Lock()
	defer e.editing.Unlock()
	class, members, err := e.Class(class)
	if err != nil {
		return Edit{}, err
	}
	return Edit{From: class, Examples: len(members)}, e.lesson(e.Model.Delete(class))
}

// Class returns a class's name as the model spells it, and its stored examples, oldest first.
func (e *Entry) Class(name string) (string, []model.Record, error) {
	const mostNamed = 20
	names := e.classes()
	name, known := spell(names, name)
	if !known {
		if len(names) > mostNamed {
			names = append(names[:mostNamed], "…")
		}
		return "", nil, fmt.Errorf("class %.100q: %w: choose one of %q", name, model.ErrNotFound, names)
	}
	return name, slices.DeleteFunc(e.Examples(), func(r model.Record) bool { return r.Class != name }), nil
}

// spell finds which of names a name means, or else returns the name. A folder from a Mac may hold é as two code
// points where a keyboard gives one.
func spell(names []string, name string) (_ string, known bool) {
	if slices.Contains(names, name) {
		return name, true
	}
	composed := norm.NFC.String(name)
	if i := slices.IndexFunc(names, func(n string) bool { return norm.NFC.String(n) == composed }); i >= 0 {
		return names[i], true
	}
	return name, false
}

func (e *Entry) classes() []string { return slices.Sorted(maps.Keys(e.Summary().Classes)) }

func (e *Entry) classOf(id uint64) string {
	records := e.Examples()
	if i, found := slices.BinarySearchFunc(records, id, func(r model.Record, id uint64) int { return cmp.Compare(r.ID, id) }); found {
		return records[i].Class
	}
	return ""
}

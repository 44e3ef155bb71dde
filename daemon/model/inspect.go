package model

import (
	"cmp"
	"image"
	"maps"
	"slices"
)

// Examples lists storage, oldest first.
func (m *Model) Examples() []Record { return m.current.Load().records() }

func (s *snapshot) records() []Record {
	records := make([]Record, len(s.entries))
	for i, e := range s.entries {
		records[i] = e.Record
	}
	return records
}

// Patch reads a stored example's pixels.
func (m *Model) Patch(id uint64) (*image.RGBA, error) { return m.store.Patch(id) }

// A Neighbour is a stored example that looks like a patch.
type Neighbour struct {
	ID       uint64  `json:"id"`
	Class    string  `json:"class"`
	Distance float32 `json:"distance"` // under 0.1 for the same scene, about 1 for an unrelated one
}

// Nearest returns the n stored examples that look most like a patch, nearest first.
func (m *Model) Nearest(patch *image.RGBA, n int) ([]Neighbour, error) {
	if err := checkPatch(patch); err != nil {
		return nil, err
	}
	s := m.current.Load()
	ses := s.encoder.borrow()
	defer ses.release()
	ses.encode(patch)
	neighbours := make([]Neighbour, len(s.entries))
	for i, e := range s.entries {
		neighbours[i] = Neighbour{e.ID, e.Class, ses.look.distance(&e.Look)}
	}
	slices.SortStableFunc(neighbours, func(a, b Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
	return neighbours[:min(max(n, 0), len(neighbours))], nil
}

// A class has been taught enough once this many different-looking examples were tested, and this share were known.
const (
	enoughTested   = 10
	enoughAccuracy = 0.95
)

// A ClassReport says how well a class is known. An example is tested by asking a model that has not learned it, nor
// any that look nearly the same.
type ClassReport struct {
	Class        string         `json:"class"`
	Stored       int            `json:"stored"`
	Tested       int            `json:"tested"`
	Accuracy     float64        `json:"accuracy"` // on those tested; 0 for none
	Enough       bool           `json:"enough"`
	ConfusedWith map[string]int `json:"confused_with,omitempty"` // the misses, by the answer given
}

// Report returns a report on each class, in order of name.
func (m *Model) Report() []ClassReport {
	s := m.current.Load()
	members := map[string][]*entry{}
	for _, e := range s.entries {
		members[e.Class] = append(members[e.Class], e)
	}
	var reports []ClassReport
	for _, class := range slices.Sorted(maps.Keys(members)) {
		r := ClassReport{Class: class, Stored: len(members[class]), ConfusedWith: map[string]int{}}
		groups, known := map[uint64]bool{}, 0
		for _, e := range members[class] {
			if !s.fairTest(e) || !e.Trial.Made || members[e.Trial.Rival] == nil {
				continue
			}
			r.Tested++
			groups[e.Group] = true
			if e.Trial.Margin > 0 {
				known++
			} else {
				r.ConfusedWith[e.Trial.Rival]++
			}
		}
		r.Accuracy = float64(known) / float64(max(r.Tested, 1))
		r.Enough = len(groups) >= enoughTested && r.Accuracy >= enoughAccuracy
		reports = append(reports, r)
	}
	return reports
}

// A Suspect is an example that the others say belongs to another class.
type Suspect struct {
	ID     uint64  `json:"id"`
	Class  string  `json:"class"`
	Likely string  `json:"likely"`
	Margin float32 `json:"margin"` // by how much; 1 is as sure as the model is of a typical example
}

// Suspects returns the examples whose labels are most likely wrong, worst first.
func (m *Model) Suspects() []Suspect {
	const leastMargin = 0.25 // smaller misses are mostly hard examples with the right label
	s := m.current.Load()
	var suspects []Suspect
	for _, e := range s.entries {
		if -e.Trial.Margin >= leastMargin && slices.Contains(s.classes, e.Trial.Rival) {
			suspects = append(suspects, Suspect{e.ID, e.Class, e.Trial.Rival, -e.Trial.Margin})
		}
	}
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(b.Margin, a.Margin) })
	return suspects
}

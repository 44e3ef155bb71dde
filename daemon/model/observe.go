package model

import (
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
)

// Observe offers an unlabelled patch from a camera. It never blocks. Each second, Run takes one of those offered: the
// dictionary learns from it, and it may become a question.
func (m *Model) Observe(patch *image.RGBA) {
	if checkPatch(patch) == nil {
		m.observed.offer(patch)
	}
}

// A reservoir is a queue of one that keeps each offer with equal chance, so that no region is favoured for being first
// or last in a frame.
type reservoir struct {
	patch   atomic.Pointer[image.RGBA]
	offers  atomic.Uint64 // since the last take
	dropped atomic.Uint64
}

func (r *reservoir) offer(patch *image.RGBA) {
	if rand.Uint64N(r.offers.Add(1)) != 0 || r.patch.Swap(patch) != nil {
		r.dropped.Add(1)
	}
}

func (r *reservoir) take() *image.RGBA {
	r.offers.Store(0)
	return r.patch.Swap(nil)
}

// ponder deals with one observed patch. The dictionary learns only from the familiar, so that a lasting defect never
// becomes normal.
func (m *Model) ponder() error {
	patch, s := m.observed.take(), m.current.Load()
	if patch == nil || len(s.classes) == 0 {
		return nil
	}
	ses := s.encoder.borrow()
	defer ses.release()
	answer := s.answer(ses, patch)
	m.questions.consider(Question{Patch: patch, Answer: answer, look: ses.look})
	if answer.Unfamiliar {
		return nil
	}
	return m.dictionary.learn(patch)
}

const (
	maxQuestions   = 24  // at most 5 MB of patches
	maxDismissed   = 256 // looks remembered; the oldest is forgotten first
	questionRadius = 2 * groupRadius
	sureEnough     = 0.8
)

// A Question is an observed patch that is worth labelling. To answer it, Teach its patch.
type Question struct {
	ID     uint64
	Patch  *image.RGBA
	Answer Answer // what the model makes of it

	look look
}

// doubt is over 1 for an unfamiliar patch, over 0 for an uncertain one, and otherwise 0 or less.
func (a Answer) doubt() float64 {
	if a.Unfamiliar {
		return a.Novelty
	}
	return sureEnough - a.Confidence
}

// questions is a bounded list in which no two look alike. It lives only in memory.
type questions struct {
	mu        sync.Mutex
	list      []Question // most doubtful first
	dismissed []look     // oldest first; nothing like these is asked
	lastID    uint64
}

func byDoubt(a, b Question) int { return cmp.Compare(b.Answer.doubt(), a.Answer.doubt()) }

func (qs *questions) consider(q Question) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	alike := func(other look) bool { return q.look.distance(&other) < questionRadius }
	asked := func(other Question) bool { return alike(other.look) }
	if q.Answer.doubt() <= 0 || slices.ContainsFunc(qs.list, asked) || slices.ContainsFunc(qs.dismissed, alike) {
		return
	}
	qs.lastID++
	q.ID = qs.lastID
	qs.list = append(qs.list, q)
	slices.SortStableFunc(qs.list, byDoubt)
	qs.list = slices.Delete(qs.list, min(len(qs.list), maxQuestions), len(qs.list))
}

// Questions returns the observed patches most worth labelling, most doubtful first. Those that teaching has since
// settled are gone.
func (m *Model) Questions() []Question {
	s := m.current.Load()
	if len(s.classes) == 0 {
		return nil
	}
	ses := s.encoder.borrow()
	defer ses.release()
	qs := &m.questions
	qs.mu.Lock()
	defer qs.mu.Unlock()
	for i := range qs.list {
		qs.list[i].Answer = s.answer(ses, qs.list[i].Patch)
	}
	qs.list = slices.DeleteFunc(qs.list, func(q Question) bool { return q.Answer.doubt() <= 0 })
	slices.SortStableFunc(qs.list, byDoubt)
	return slices.Clone(qs.list)
}

// Question returns one that is still open.
func (m *Model) Question(id uint64) (Question, error) {
	open := m.Questions()
	i := slices.IndexFunc(open, func(q Question) bool { return q.ID == id })
	if i < 0 {
		return Question{}, fmt.Errorf("question %d: %w, or settled by teaching", id, ErrNotFound)
	}
	return open[i], nil
}

// Dismiss closes a question without teaching it. Its place is freed, and its lookalikes are not asked.
func (m *Model) Dismiss(id uint64) error {
	q, err := m.Question(id)
	if err == nil {
		m.questions.dismiss(q)
	}
	return err
}

func (qs *questions) dismiss(q Question) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.list = slices.DeleteFunc(qs.list, func(other Question) bool { return other.ID == q.ID })
	qs.dismissed = append(qs.dismissed, q.look)
	qs.dismissed = slices.Delete(qs.dismissed, 0, max(len(qs.dismissed)-maxDismissed, 0))
}

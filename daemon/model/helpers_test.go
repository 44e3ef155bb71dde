package model

import (
	"errors"
	"image"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"engram/edge"
)

// paint makes a 40 × 40 patch from a brightness at each point of the square from −1 to 1, with sensor noise.
func paint(rng *rand.Rand, shade func(x, y float64) float64) *image.RGBA {
	patch := edge.Square(40)
	for y := range 40 {
		for x := range 40 {
			v := shade(float64(x)/20-1, float64(y)/20-1)
			level := func() uint8 { return uint8(min(max(255*v+2*rng.NormFloat64(), 0), 255)) }
			patch.SetRGBA(x, y, color.RGBA{level(), level(), level(), 255})
		}
	}
	return patch
}

var shapes = map[string]func(x, y float64) bool{
	"disc":  func(x, y float64) bool { return math.Hypot(x, y) < 1 },
	"cross": func(x, y float64) bool { return min(math.Abs(x), math.Abs(y)) < 0.25 && math.Hypot(x, y) < 1.2 },
	"bars":  func(x, y float64) bool { return math.Abs(math.Abs(y)-0.6) < 0.2 && math.Abs(x) < 1 },
	"<":     func(x, y float64) bool { return math.Abs(x+0.8-1.5*math.Abs(y)) < 0.3 && math.Abs(y) < 1 },
	">":     func(x, y float64) bool { return math.Abs(x-0.8+1.5*math.Abs(y)) < 0.3 && math.Abs(y) < 1 },
}

// scene returns a camera on a shape of random place, size and lighting. Its frames differ only in their noise.
func scene(rng *rand.Rand, shape string) func() *image.RGBA {
	cx, cy, size := 0.4*rng.Float64()-0.2, 0.4*rng.Float64()-0.2, 0.45+0.25*rng.Float64()
	ground, slope := 0.1+0.3*rng.Float64(), 0.2*rng.Float64()-0.1
	figure := ground + 0.2 + 0.3*rng.Float64()
	return func() *image.RGBA {
		return paint(rng, func(x, y float64) float64 {
			if shapes[shape]((x-cx)/size, (y-cy)/size) {
				return figure
			}
			return ground + slope*y
		})
	}
}

func plaid(rng *rand.Rand) *image.RGBA {
	return paint(rng, func(x, y float64) float64 { return 0.5 + 0.4*math.Sin(23*x)*math.Sin(17*y) })
}

// lesson returns n scenes of each shape, one shape after another.
func lesson(rng *rand.Rand, n int, names ...string) (examples []Example) {
	for _, name := range names {
		for range n {
			examples = append(examples, Example{name, scene(rng, name)()})
		}
	}
	return examples
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, store Store, changes ...func(*Options)) *Model {
	tb.Helper()
	options := Defaults()
	options.Threads = 2
	for _, change := range changes {
		change(&options)
	}
	m, err := Open(store, options)
	check(tb, err)
	return m
}

func teach(tb testing.TB, m *Model, examples ...Example) []uint64 {
	tb.Helper()
	ids, err := m.Teach(examples...)
	check(tb, err)
	return ids
}

// fitted returns a model that has been taught the examples and refitted.
func fitted(tb testing.TB, store Store, examples []Example, changes ...func(*Options)) *Model {
	tb.Helper()
	m := open(tb, store, changes...)
	teach(tb, m, examples...)
	check(tb, m.Refit(tb.Context(), nil))
	return m
}

func ask(tb testing.TB, m *Model, patch *image.RGBA) Answer {
	tb.Helper()
	answer, err := m.Classify(patch)
	check(tb, err)
	return answer
}

func wantLabel(tb testing.TB, m *Model, patch *image.RGBA, label string) {
	tb.Helper()
	if answer := ask(tb, m, patch); answer.Label != label || answer.Unfamiliar {
		tb.Errorf("got %+v, want a familiar %q", answer, label)
	}
}

// rates returns the shares of the examples that get their own class, and that are unfamiliar.
func rates(tb testing.TB, m *Model, examples []Example) (right, unfamiliar float64) {
	tb.Helper()
	for _, e := range examples {
		answer := ask(tb, m, e.Patch)
		if answer.Label == e.Class {
			right++
		}
		if answer.Unfamiliar {
			unfamiliar++
		}
	}
	return right / float64(len(examples)), unfamiliar / float64(len(examples))
}

func wantAccuracy(tb testing.TB, m *Model, examples []Example, least float64) {
	tb.Helper()
	if right, _ := rates(tb, m, examples); right < least {
		tb.Errorf("accuracy is %.3f, want %.3f or more", right, least)
	}
}

// wantSameAnswers allows for rounding.
func wantSameAnswers(tb testing.TB, a, b *Model, examples []Example) {
	tb.Helper()
	for _, e := range examples {
		x, y := ask(tb, a, e.Patch), ask(tb, b, e.Patch)
		if x.Label != y.Label || math.Abs(x.Confidence-y.Confidence) > 1e-4 || math.Abs(x.Novelty-y.Novelty) > 1e-4 {
			tb.Fatalf("answers differ: %+v and %+v", x, y)
		}
	}
}

var errFull = errors.New("disk full")

// faultyStore counts what is read and saved, and fails on demand.
type faultyStore struct {
	Store
	full               atomic.Bool
	damaged            atomic.Uint64 // the ID of a patch that fails its checksum
	reads, checkpoints atomic.Int64
}

func newFaultyStore() *faultyStore { return &faultyStore{Store: NewMemoryStore()} }

func (s *faultyStore) Apply(change Change) error {
	if s.full.Load() {
		return errFull
	}
	return s.Store.Apply(change)
}

func (s *faultyStore) Save(part string, write func(io.Writer) error) error {
	if s.full.Load() {
		return errFull
	}
	if part == checkpointPart {
		s.checkpoints.Add(1)
	}
	return s.Store.Save(part, write)
}

func (s *faultyStore) Patch(id uint64) (*image.RGBA, error) {
	s.reads.Add(1)
	if id == s.damaged.Load() {
		return nil, ErrDamaged
	}
	return s.Store.Patch(id)
}

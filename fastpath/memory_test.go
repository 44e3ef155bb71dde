package fastpath

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestLearnEqualsRidgeRegression(t *testing.T) {
	for _, kernels := range []int{1, 2, 7, 8, 9, 16, 33, 100} {
		examples := testExamples(1, 120, 4)
		slices.SortStableFunc(examples, func(a, b Example) int { return b.Class%3 - a.Class%3 }) // classes come late and out of order
		assertRidgeRegression(t, taught(t, testKernels(kernels), 0.7, examples), examples, 0.7)
	}
}

func TestUnlearnLeavesNoTrace(t *testing.T) {
	examples := testExamples(2, 90, 3)
	m := taught(t, testKernels(50), 2, examples)
	for _, e := range examples[:80] {
		must(t, m.Unlearn(e))
	}
	assertRidgeRegression(t, m, examples[80:], 2)
	if err := m.Unlearn(examples[0]); !errors.Is(err, ErrNotLearned) {
		t.Fatalf("unlearning twice gave %v", err)
	}
	assertRidgeRegression(t, m, examples[80:], 2)
}

func TestMergeAndRemoveClasses(t *testing.T) {
	examples := testExamples(3, 80, 4)
	m := taught(t, testKernels(40), 1, examples)
	var left []Example
	for _, e := range examples {
		if e.Class == 0 {
			must(t, m.Unlearn(e))
			continue
		}
		e.Class = map[int]int{1: 1, 2: 0, 3: 1}[e.Class]
		left = append(left, e)
	}
	m.MergeClass(1, 3)
	m.RemoveClass(0)
	if m.Classes() != 2 {
		t.Fatalf("%d classes are left, want 2", m.Classes())
	}
	assertRidgeRegression(t, m, left, 1)
}

func TestBadExamplesChangeNothing(t *testing.T) {
	examples := testExamples(4, 20, 2)
	m := taught(t, testKernels(50), 1, examples)
	for name, spoil := range map[string]func(*Example){
		"NaN":            func(e *Example) { e.Features[3] = float32(math.NaN()) },
		"infinite":       func(e *Example) { e.Features[3] = float32(math.Inf(-1)) },
		"huge":           func(e *Example) { e.Features[3] = math.MaxFloat32 },
		"short":          func(e *Example) { e.Features = e.Features[:5] },
		"weightless":     func(e *Example) { e.Weight = 0 },
		"NaN weight":     func(e *Example) { e.Weight = math.NaN() },
		"negative class": func(e *Example) { e.Class = -1 },
		"distant class":  func(e *Example) { e.Class = MaxClasses },
	} {
		e := testExamples(5, 3, 3)[2]
		spoil(&e)
		if m.Learn(e) == nil || m.Unlearn(e) == nil || m.Classes() != 2 {
			t.Errorf("%s: the example was taken", name)
		}
		if _, err := Fit(t.Context(), Problem{Kernels: m.kernels, Examples: []Example{e}}); err == nil && name != "huge" {
			t.Errorf("%s: the example was fitted", name)
		}
		assertRidgeRegression(t, m, examples, 1)
	}
}

func TestSnapshotIsImmutable(t *testing.T) {
	examples := testExamples(6, 9, 3)
	m := taught(t, testKernels(20), 1, examples[:2])
	before := m.Snapshot()
	want := scoresOf(before, examples[8])
	must(t, m.Learn(examples[2]))
	m.MergeClass(0, 1)
	if got := scoresOf(before, examples[8]); !slices.Equal(got, want) {
		t.Errorf("the snapshot's scores went from %v to %v", want, got)
	}
	if slices.Equal(scoresOf(m.Snapshot(), examples[8]), want) {
		t.Error("a new snapshot gives the old scores")
	}
}

// The examples repeat and never span the kernels, as with a fixed camera, and every other update is taken back.
func TestAMillionUpdatesStayExact(t *testing.T) {
	const rounds = 33_334
	examples, passing := testExamples(7, 10, 3), testExamples(8, 10, 3)
	m := taught(t, testKernels(12), 1, nil)
	for range rounds {
		for i, e := range examples {
			must(t, errors.Join(m.Learn(passing[i]), m.Learn(e), m.Unlearn(passing[i])))
		}
	}
	for i := range examples {
		examples[i].Weight *= rounds
	}
	assertRidgeRegression(t, m, examples, 1)
}

func TestLearnAndScoreAllocateNothing(t *testing.T) {
	examples := testExamples(9, 4, 4)
	m := taught(t, testKernels(64), 1, examples)
	w, scores, phi := m.Snapshot(), make([]float64, 4), make([]float64, 64)
	if n := testing.AllocsPerRun(20, func() {
		must(t, m.Learn(examples[0]))
		w.Score(scores, phi, examples[1].Features)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkLearn(b *testing.B) {
	for _, kernels := range []int{512, 1024, 2048} {
		b.Run(fmt.Sprint(kernels), func(b *testing.B) {
			ks, examples := wide(kernels, 256, 10)
			m := taught(b, ks, 100, nil)
			for i := 0; b.Loop(); i++ {
				must(b, m.Learn(examples[i%len(examples)]))
			}
		})
	}
}

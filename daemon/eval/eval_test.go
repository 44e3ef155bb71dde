package eval

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"engram/daemon/eval/corpus"
	"engram/deep"
	"engram/internal/simd"
)

// tinted returns a folder of noisy images, so many of each class. Class i is bright in colour channel i.
func tinted(t *testing.T, seed uint64, sizes ...int) *corpus.Set {
	t.Helper()
	root, rng := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
	for class, size := range sizes {
		dir := filepath.Join(root, []string{"red", "green", "blue"}[class])
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for n := range size {
			img := image.NewRGBA(image.Rect(0, 0, 8, 8))
			for i := range img.Pix {
				if img.Pix[i] = uint8(rng.IntN(60)); i%4 == class || i%4 == 3 {
					img.Pix[i] = 255
				}
			}
			file, err := os.Create(filepath.Join(dir, fmt.Sprint(n, ".png")))
			if err == nil {
				err = errors.Join(png.Encode(file, img), file.Close())
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	set, err := corpus.Open(root, corpus.Train, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func options(points *[]Point, strategies ...string) Options {
	return Options{
		Strategies: strategies, Net: "paper-mnist", Storage: 20, Epochs: 6, Threads: 2, Seed: 1,
		Progress: func(string, int, int) {}, OnPoint: func(p Point) { *points = append(*points, p) },
	}
}

func stream(t *testing.T, data Data, o Options) []Result {
	t.Helper()
	results, err := Stream(t.Context(), data, o)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestEveryStrategyLearnsAStationaryStream(t *testing.T) {
	var points []Point
	data := Data{Train: tinted(t, 1, 12, 12).Shuffled(1), Test: tinted(t, 2, 5, 5)}
	o := options(&points, Strategies()...)
	o.EachExample = true
	results := stream(t, data, o)
	for i, r := range results {
		if r.Strategy != o.Strategies[i] || r.Examples != 24 || r.Tested != 10 || r.Accuracy < 0.9 {
			t.Errorf("%s: %+v", o.Strategies[i], r)
		}
	}
	var single []int
	for _, p := range points {
		if p.Strategy == eachExample {
			single = append(single, p.Examples)
		}
	}
	if want := []int{20, 21, 22, 23, 24, 24}; !slices.Equal(single, want) {
		t.Errorf("tested after %v examples, want %v", single, want)
	}

	var alone []Point
	o = options(&alone, MHN)
	o.Threads = 1
	stream(t, data, o)
	if shared := slices.DeleteFunc(points, func(p Point) bool { return p.Strategy != MHN }); !reflect.DeepEqual(alone, shared) {
		t.Errorf("alone %v, in company %v", alone, shared)
	}
}

func TestFastMemoryKeepsClassesThatNeverReturn(t *testing.T) {
	data := Data{Train: tinted(t, 1, 20, 10, 10).ByClasses(1), Test: tinted(t, 2, 4, 4, 4)} // blue and green, then red
	o := options(new([]Point), Engram, SVM, MHN)
	results := stream(t, data, o)
	for _, r := range results {
		if r.Accuracy != 1 {
			t.Errorf("%s: %v", r.Strategy, r.Recall)
		}
	}
	if stored := results[0].Stored; stored != o.Storage {
		t.Errorf("engram stored %d, want %d", stored, o.Storage)
	}
}

func TestOneClassIsJudgedByNovelty(t *testing.T) {
	data := Data{Train: tinted(t, 1, 6), Test: tinted(t, 2, 4, 4), Other: tinted(t, 3, 1, 1, 2).Filter(func(i int) bool { return i < 3 })}
	r := stream(t, data, options(new([]Point), Engram))[0]
	if r.Accuracy != 0.5 || *r.AUROC != 1 || *r.OtherUnfamiliar != 1 || r.Confusion[Outcome{"green", "red"}] != 4 {
		t.Errorf("%+v, AUROC %v, other %v", r, *r.AUROC, *r.OtherUnfamiliar)
	}
}

func TestStorageHoldsTheNewest(t *testing.T) {
	set := tinted(t, 1, 12, 13).Shuffled(1)
	r, err := newRun(Data{Train: set, Test: set}, options(nil))
	if err != nil {
		t.Fatal(err)
	}
	var ends []int
	err = r.slide(t.Context(), 3, func(storage []deep.Example, seen int) error {
		want, err := r.load(t.Context(), seen-20, seen)
		if ends = append(ends, seen); !reflect.DeepEqual(storage, want) {
			t.Errorf("after %d, storage is not the newest 20", seen)
		}
		return err
	})
	if err != nil || !slices.Equal(ends, []int{20, 23, 25}) {
		t.Errorf("trained after %v: %v", ends, err)
	}
}

func TestSplit(t *testing.T) {
	var points []Point
	data := Data{Train: tinted(t, 1, 20, 20).Shuffled(1), Test: tinted(t, 2, 5, 5)}
	results, err := Split(t.Context(), data, []float64{0.25, 0.5}, options(&points))
	if err != nil || len(points) != 6 || points[0].Examples != 10 || results[2].Point != (Point{splitEnsemble, 20, 1}) {
		t.Errorf("%v: %v", points, err)
	}
}

func TestAutomataGrowOnlyPastTheirLimit(t *testing.T) {
	settings := []Setting{{"fixed", 2, nil, 0, false}, {"lax", 2, []int{3}, 100, false}, {"strict", 2, []int{3}, 1e-3, false}}
	codings, err := Sparse(t.Context(), tinted(t, 1, 3, 3), settings, options(nil))
	if err != nil {
		t.Fatal(err)
	}
	fixed, lax, strict := codings[0].Curve[5], codings[1].Curve[5], codings[2].Curve[5]
	if fixed.Atoms != 2 || lax.Atoms != 2 || strict.Atoms <= 2 || strict.Error >= fixed.Error {
		t.Errorf("%+v %+v %+v", fixed, lax, strict)
	}
}

func TestRefusals(t *testing.T) {
	set := tinted(t, 1, 2, 2)
	red, green := set.Filter(func(i int) bool { return i >= 2 }), set.Filter(func(i int) bool { return i < 2 })
	if _, err := Stream(t.Context(), Data{Train: red, Test: green}, options(nil, Batch)); err == nil || !strings.Contains(err.Error(), `"green"`) {
		t.Errorf("no class in common: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, strategy := range Strategies() {
		if _, err := Stream(ctx, Data{Train: set, Test: set}, options(nil, strategy)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", strategy, err)
		}
	}
	for _, strategies := range [][]string{nil, {"best"}, {SVM, SVM}} {
		if options(nil, strategies...).Check() == nil {
			t.Errorf("%q passed", strategies)
		}
	}
}

// With examples at ±1 and C = 1, the loss is ½w² + 2(1 − w)², which is least at 0.8.
func TestSVMFindsTheOptimum(t *testing.T) {
	x := simd.Matrix[float32]{Data: []float32{1, -1}, Rows: 2, Cols: 1, Stride: 1}
	m, err := options(nil).fitSVM(t.Context(), x, func(i int) int { return i }, 2)
	if err != nil || math.Abs(float64(m.weights.Data[0]-0.8))+math.Abs(float64(m.weights.Data[1]+0.8))+math.Abs(float64(m.biases[0])) > 1e-5 {
		t.Errorf("weights %v, biases %v: %v", m.weights.Data, m.biases, err)
	}
}

func TestMetrics(t *testing.T) {
	if got := auroc([]float64{2, 3}, []float64{2, 1, 4}); got != 3.5/6 {
		t.Errorf("AUROC %v", got)
	}
	// The top bin is 0.95 too sure in all, and the other 0.5 too doubtful.
	if got := calibrationError([]float64{1, 0.95, 0.5}, []bool{true, false, true}); math.Abs(got-1.45/3) > 1e-12 {
		t.Errorf("calibration error %v", got)
	}
}

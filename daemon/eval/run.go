package eval

import (
	"context"
	"fmt"
	"slices"

	"engram/daemon/eval/corpus"
	"engram/deep"
)

// Data are the images of an experiment.
type Data struct {
	Train *corpus.Set // in the stream's order
	Test  *corpus.Set // its classes are matched to Train's by name
	Other *corpus.Set // optional: images of something else, which Engram should call unfamiliar
}

// A Point is a strategy's accuracy on the test set once it has seen so many examples.
type Point struct {
	Strategy string  `json:"strategy"`
	Examples int     `json:"examples"`
	Accuracy float64 `json:"accuracy"`
}

// A Result is how a strategy stands at the stream's end.
type Result struct {
	Point
	Tested int                `json:"tested"`
	Recall map[string]float64 `json:"recall"` // of each class in the test set
	*Vigilance

	Confusion map[Outcome]int `json:"-"`
}

// An Outcome is a test image's class, and the answer given.
type Outcome struct{ Class, Answer string }

// parts is the number of online data sets that the paper cuts a stream into.
const parts = 10

// families lists the strategies by the learners that they share, which are then trained once.
var families = []struct {
	strategies []string
	run        func(*run, context.Context) error
}{
	{[]string{Engram}, (*run).engram},
	{[]string{Batch}, (*run).batch},
	{[]string{NaiveEnsemble}, (*run).naiveEnsemble},
	{[]string{Shift, ShiftEnsemble}, (*run).shift},
	{[]string{Prior, PriorEnsemble, PriorThree, SVM, MHN}, (*run).prior},
}

// A run is one experiment under way.
type run struct {
	Options
	Data
	arch    deep.Arch
	window  int   // the storage of the paper's strategies
	truth   []int // each test image's index in Train.Classes, or -1 for a class that is never taught
	results map[string]*Result
}

func newRun(data Data, o Options) (*run, error) {
	arch, err := deep.Lookup(o.Net)
	if err != nil {
		return nil, err
	}
	r := &run{Options: o, Data: data, arch: arch, results: map[string]*Result{}}
	r.window = (data.Train.Len() + parts - 1) / parts
	if o.Storage != 0 {
		r.window = min(o.Storage, data.Train.Len())
	}
	taught := make([]int, len(data.Test.Classes))
	for class, name := range data.Test.Classes {
		taught[class] = slices.Index(data.Train.Classes, name)
	}
	if slices.Max(taught) < 0 {
		return nil, fmt.Errorf("no test class, such as %q, is among the training classes, such as %q: name them alike",
			data.Test.Classes[0], data.Train.Classes[0])
	}
	for i := range data.Test.Len() {
		r.truth = append(r.truth, taught[data.Test.Class(i)])
	}
	return r, nil
}

// Stream runs the strategies over the training stream, and returns their results in the order asked for. The options
// must have passed Check, and no set may be empty.
func Stream(ctx context.Context, data Data, o Options) ([]Result, error) {
	r, err := newRun(data, o)
	if err != nil {
		return nil, err
	}
	if err := r.checkMemory(); err != nil {
		return nil, err
	}
	for _, f := range families {
		if r.wants(f.strategies...) {
			if err := f.run(r, ctx); err != nil {
				return nil, err
			}
		}
	}
	return r.finish(), nil
}

func (r *run) wants(anyOf ...string) bool {
	return slices.ContainsFunc(anyOf, func(name string) bool { return slices.Contains(r.Strategies, name) })
}

// record notes a strategy's answers for the test images, as indices into Train.Classes, if it was asked for.
func (r *run) record(strategy string, seen int, answers []int) {
	if !r.wants(strategy) {
		return
	}
	result := &Result{
		Point:     Point{strategy, seen, accuracy(answers, r.truth)},
		Tested:    len(answers),
		Confusion: map[Outcome]int{},
		Recall:    map[string]float64{},
	}
	sizes := map[string]int{}
	for i, answer := range answers {
		class := r.Test.Classes[r.Test.Class(i)]
		sizes[class]++
		result.Confusion[Outcome{class, r.Train.Classes[answer]}]++
	}
	for class, size := range sizes {
		result.Recall[class] = float64(result.Confusion[Outcome{class, class}]) / float64(size)
	}
	r.results[strategy] = result
	r.OnPoint(result.Point)
}

func (r *run) finish() []Result {
	results := make([]Result, len(r.Strategies))
	for i, strategy := range r.Strategies {
		results[i] = *r.results[strategy]
	}
	return results
}

// checkMemory refuses at once what would run out of memory hours later.
func (r *run) checkMemory() error {
	const most = 4 << 30
	examples, held := float64(r.Train.Len()), 0.0
	picture := float64(4 * r.arch.Side * r.arch.Side)
	if r.wants(Batch) {
		held = examples * picture
	}
	if r.wants(SVM, MHN) {
		held = max(held, (examples+float64(r.Test.Len()))*(4*float64(r.rounds())*float64(r.arch.Features())+8*float64(len(r.Train.Classes))))
	}
	if held > most {
		return fmt.Errorf("batch, svm and mhn keep all past data, here %.1f GiB, and the limit is %d: "+
			"choose another strategy or fewer examples", held/(1<<30), most>>30)
	}
	return nil
}

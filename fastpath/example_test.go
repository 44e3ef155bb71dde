package fastpath_test

import (
	"context"
	"fmt"
	"log"

	"engram/fastpath"
)

// No straight line separates exclusive or, but one product of two features does.
func Example() {
	kernels := fastpath.Kernels{fastpath.Constant, {A: 0, B: fastpath.One}, {A: 1, B: fastpath.One}, {A: 1, B: 0}}
	memory, err := fastpath.New(kernels, 0.1)
	if err != nil {
		log.Fatal(err)
	}
	for i, features := range [][]float32{{-1, -1}, {1, 1}, {-1, 1}, {1, -1}} {
		if err := memory.Learn(fastpath.Example{Features: features, Class: i / 2, Weight: 1}); err != nil {
			log.Fatal(err)
		}
	}
	scores, phi := make([]float64, memory.Classes()), make([]float64, len(kernels))
	memory.Snapshot().Score(scores, phi, []float32{0.9, -0.8})
	fmt.Printf("%.2f\n", scores)
	// Output: [0.14 0.84]
}

// An example whose leave-out scores favour another class has a suspect label.
func ExampleFit() {
	problem := fastpath.Problem{Kernels: append(fastpath.Singles(fastpath.Range{End: 1}), fastpath.Constant)}
	for i, brightness := range []float32{-1.2, -1, -0.9, 1.1, -0.8, 0.8, 0.9, 1, 1.1, 1.2} {
		problem.Examples = append(problem.Examples, fastpath.Example{Features: []float32{brightness}, Class: i / 5, Weight: 1})
	}
	fit, err := fastpath.Fit(context.Background(), problem)
	if err != nil {
		log.Fatal(err)
	}
	for i, e := range problem.Examples {
		if scores := fit.LeaveOut[i]; scores[1-e.Class] > scores[e.Class] {
			fmt.Println("check the label of example", i)
		}
	}
	// Output: check the label of example 3
}

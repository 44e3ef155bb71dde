package sparse_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"engram/sparse"
)

// A dictionary learned from 8×8 patches of upright stripes codes new ones well, and a level stripe badly.
func Example() {
	rng := rand.New(rand.NewPCG(1, 1))
	stripe := func(upright bool) []float32 {
		patch, at := make([]float32, 64), rng.IntN(8)
		for i := range patch {
			if upright && i%8 == at || !upright && i/8 == at {
				patch[i] = 1
			}
		}
		return patch
	}

	options := sparse.Defaults(64)
	options.Atoms, options.Period = 2, 20
	learner, err := sparse.NewLearner(options)
	if err != nil {
		log.Fatal(err)
	}
	for range 500 {
		if err := learner.Learn(stripe(true)); err != nil {
			log.Fatal(err)
		}
	}

	dictionary := learner.Snapshot()
	coder, code, miss := dictionary.NewCoder(), make([]float32, dictionary.Atoms()), make([]float32, 1)
	for _, upright := range []bool{true, false} {
		patch := stripe(upright)
		coder.Code(code, patch)
		coder.Errors(miss, code, patch)
		fmt.Printf("upright %v: strange %v\n", upright, miss[0] > 1)
	}
	// Output:
	// upright true: strange false
	// upright false: strange true
}

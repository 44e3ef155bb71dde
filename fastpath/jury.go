package fastpath

import (
	"math/rand/v2"
	"slices"
)

// juryRows is about the most examples that are left out for each ridge tried. All are, for the ridge chosen.
const juryRows = 1536

// A jury is the sample of groups on which ridges are compared.
type jury struct {
	groups []group
	say    []float64 // each example's weight in the loss; a class's jurors together carry the weight of all its voters
}

// newJury samples groups class by class, so that a rare class is never left unheard.
func newJury(examples []Example, groups []group, classes int, votes func(int) bool) jury {
	j := jury{say: make([]float64, len(examples))}
	seats, all, seated := make([]int, classes), make([]float64, classes), make([]float64, classes)
	for _, number := range rand.New(rand.NewPCG(0, 0)).Perm(len(groups)) {
		g := groups[number]
		sits := slices.ContainsFunc(g, func(i int) bool {
			return votes(i) && (len(examples) <= juryRows || seats[examples[i].Class]*classes < juryRows)
		})
		if sits {
			j.groups = append(j.groups, g)
		}
		for _, i := range g {
			e := examples[i]
			if votes(i) {
				all[e.Class] += e.Weight
			}
			if sits {
				seats[e.Class]++
			}
			if sits && votes(i) {
				j.say[i] = e.Weight
				seated[e.Class] += e.Weight
			}
		}
	}
	for i, e := range examples {
		if j.say[i] > 0 {
			j.say[i] *= all[e.Class] / seated[e.Class]
		}
	}
	return j
}

func (j jury) loss(examples []Example, scores [][]float64) float64 {
	loss := 0.0
	for i, row := range scores {
		for class, score := range row {
			if class == examples[i].Class {
				score--
			}
			loss += j.say[i] * score * score
		}
	}
	return loss
}

package model

import (
	"math"
	"slices"

	"engram/daemon/features"
	"engram/fastpath"
)

// One ridge serves all kernels, so a block's scale is how much the fit is inclined to use it. Chosen on the training
// parts of meter digits and parking spaces.
const (
	fixedGain       = 3
	leastGain       = 0.15 // a block that has told nothing yet may be all that tells the next class apart
	learnerVariance = 10   // summed over a learner's features; the fixed blocks come to about 4
)

// A scaling centres features and weighs their blocks.
type scaling struct{ Mean, Gain []float32 }

// evenScaling serves until there are examples to measure.
func evenScaling(width int) scaling {
	return scaling{make([]float32, width), slices.Repeat([]float32{fixedGain}, width)}
}

func (s scaling) apply(features []float32) {
	for i, v := range features {
		features[i] = (v - s.Mean[i]) * s.Gain[i]
	}
}

// newScaling weighs each fixed block by the share of its variance that lies between classes, so that colour counts
// for a traffic light and not for a digit.
func newScaling(examples []fastpath.Example, classes int, learners []fastpath.Range) scaling {
	mean, between, within := analyseVariance(examples, classes)
	s := evenScaling(len(mean))
	for i, v := range mean {
		s.Mean[i] = float32(v)
	}
	blocks := append(slices.Clone(features.Blocks), codeBlock)
	relevance := make([]float64, len(blocks))
	for i, b := range blocks {
		if signal := sum(between[b.Start:b.End]); signal > 0 {
			relevance[i] = signal / (signal + sum(within[b.Start:b.End]))
		}
	}
	if best := slices.Max(relevance); best > 0 {
		for i, b := range blocks {
			fill(b.Of(s.Gain), fixedGain*max(relevance[i]/best, leastGain))
		}
	}
	for _, r := range learners {
		const dead = 1e-6 // keeps the gain finite for a learner whose features never move
		variance := sum(between[r.Start:r.End]) + sum(within[r.Start:r.End])
		fill(s.Gain[r.Start:r.End], math.Sqrt(learnerVariance/max(variance, dead)))
	}
	return s
}

// analyseVariance returns each feature's mean, and unbiased estimates of its variance between and within classes.
// Every class counts the same. The variance between classes is an estimate, and may be negative.
func analyseVariance(examples []fastpath.Example, classes int) (mean, between, within []float64) {
	width := len(examples[0].Features)
	members := make([][][]float32, classes)
	for _, e := range examples {
		members[e.Class] = append(members[e.Class], e.Features)
	}
	mean, between, within = make([]float64, width), make([]float64, width), make([]float64, width)
	sums, squares := make([]float64, width), make([]float64, width)
	plural, rarity := 0.0, 0.0 // classes with a variance of their own; the mean of 1/size
	for _, rows := range members {
		clear(sums)
		clear(squares)
		for _, row := range rows {
			for i, v := range row {
				sums[i] += float64(v)
				squares[i] += float64(v) * float64(v)
			}
		}
		n := float64(len(rows))
		plural, rarity = plural+min(n-1, 1), rarity+1/n/float64(classes)
		for i, total := range sums {
			mean[i] += total / n / float64(classes)
			between[i] += total / n * total / n
			within[i] += max(squares[i]-total*total/n, 0) / max(n-1, 1)
		}
	}
	for i := range mean {
		within[i] /= max(plural, 1)
		between[i] = (between[i]-float64(classes)*mean[i]*mean[i])/float64(max(classes-1, 1)) - rarity*within[i]
	}
	return mean, between, within
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func fill(values []float32, v float64) {
	for i := range values {
		values[i] = float32(v)
	}
}

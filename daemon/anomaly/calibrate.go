package anomaly

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"engram/internal/simd"
)

// falseAlarm is the greatest share of unseen good patches that may be expected to pass the threshold.
const falseAlarm = 0.03

// Checked on held-out training images of tiles, parking spaces and meter digits, and on one scene reshot with noise.
const (
	usualPrior  = 4.0  // samples' worth of the level's mean surprise that steady each cell's
	leastSpread = 0.03 // of a view, in natural-log units
	doubt       = 0.25 // spread added for one example; it falls with the square root of their number
	leastLimit  = 3.0  // the lowest threshold, in deviations
)

// usualOf returns the mean surprise of each level and cell, over the samples outside a fold.
func usualOf(samples []sample, without int) []float32 {
	usual, n := make([]float32, len(samples[0].surprise)), float32(0)
	for _, s := range samples {
		if s.fold != without {
			simd.Axpy(usual, 1, s.surprise)
			n++
		}
	}
	for level := range slices.Chunk(usual, len(usual)/levels) {
		mean := float32(0)
		for _, sum := range level {
			mean += sum / (n * float32(len(level)))
		}
		for i, sum := range level {
			level[i] = (sum + usualPrior*mean) / (n + usualPrior)
		}
	}
	return usual
}

// peaksOf returns, for each view, its highest value in each sample.
func peaksOf(samples []sample, v *viewer) (peaks [levels * viewsPerLevel][]float64) {
	var usual []float32
	for i, s := range samples {
		if i == 0 || s.fold != samples[i-1].fold {
			usual = usualOf(samples, s.fold)
		}
		v.look(s.surprise, usual)
		for j := range peaks {
			peaks[j] = append(peaks[j], float64(slices.Max(v.view(j))))
		}
	}
	return peaks
}

// calibrate puts every view on one scale, on which the threshold is 1.
func (d *Detector) calibrate(peaks [levels * viewsPerLevel][]float64, examples int) {
	scores := make([]float64, len(peaks[0]))
	for i, values := range peaks {
		mean, variance := stat.MeanVariance(values, nil)
		spread := math.Sqrt(variance + leastSpread*leastSpread + doubt*doubt/float64(examples))
		mean += spread * float64(views[i%viewsPerLevel].handicap)
		d.centre[i], d.gain[i] = float32(mean), float32(1/spread)
		for j, value := range values {
			scores[j] = max(scores[j], (value-mean)/spread)
		}
	}
	// A new good patch is as likely to take any rank among the held-out ones.
	slices.Sort(scores)
	rank := int(math.Ceil((1 - falseAlarm) * float64(len(scores)+1)))
	limit := max(scores[min(rank, len(scores))-1], leastLimit)
	for i := range d.gain {
		d.gain[i] /= float32(limit)
	}
}

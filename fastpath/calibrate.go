package fastpath

import (
	"math"
	"slices"

	"engram/internal/simd"
)

// A Temperature turns scores into probabilities, as softmax(scores / temperature). It never changes their order.
type Temperature float64

// Untested is the temperature for a memory of which nothing is known. Of two classes scored 1 and 0, it gives the
// first 0.88.
const Untested Temperature = 0.5

// Probabilities writes the probability of each class to dst, which may be scores itself.
func (t Temperature) Probabilities(dst, scores []float64) {
	top, sum := slices.Max(scores), 0.0
	for i, score := range scores {
		dst[i] = math.Exp((score - top) / float64(t))
		sum += dst[i]
	}
	scale(dst[:len(scores)], 1/sum)
}

// Calibrate returns the temperature under which held-out scores best predict their true classes.
//
// With no errors the likeliest temperature is zero, which claims certainty. So, as in Platt scaling, each of n labels
// is trusted only to (n+1)/(n+2): ten examples, all right, give confidences near 0.92.
func Calibrate(scores [][]float64, classes []int) Temperature {
	if len(scores) == 0 || len(scores[0]) < 2 {
		return Untested
	}
	doubt := 1 / float64(len(scores)+2)
	observed := 0.0
	for i, row := range scores {
		own, others := row[classes[i]], -row[classes[i]]
		for _, score := range row {
			others += score
		}
		observed += (1-doubt)*own + doubt*others/float64(len(row)-1)
	}
	// The likelihood peaks where the score that the probabilities expect equals the score observed. The former falls
	// as the temperature rises, so bisect; 12 steps find it to 0.2%.
	low, high := 0.005, 10.0
	p := make([]float64, len(scores[0]))
	for range 12 {
		middle, expected := math.Sqrt(low*high), 0.0
		for _, row := range scores {
			Temperature(middle).Probabilities(p, row)
			expected += simd.Dot(p, row)
		}
		if expected > observed {
			low = middle
		} else {
			high = middle
		}
	}
	return Temperature(math.Sqrt(low * high))
}

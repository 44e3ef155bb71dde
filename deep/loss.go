package deep

import (
	"math"
	"slices"
)

// Softmax turns logits into probabilities, in place.
func Softmax(x []float32) {
	top, total := slices.Max(x), float32(0)
	for i := range x {
		x[i] = float32(math.Exp(float64(x[i] - top)))
		total += x[i]
	}
	for i := range x {
		x[i] /= total
	}
}

// crossEntropy sets grad to the gradient of weight × the loss with respect to the logits, and returns that product.
// The target is the class, with a share smoothing of it spread over all classes.
func crossEntropy(grad, logits []float32, class int, smoothing, weight float32) (loss float64) {
	copy(grad, logits)
	Softmax(grad)
	for i, p := range grad {
		target := smoothing / float32(len(grad))
		if i == class {
			target += 1 - smoothing
		}
		loss -= float64(target) * math.Log(float64(max(p, 1e-30)))
		grad[i] = weight * (p - target)
	}
	return float64(weight) * loss
}

package deep

import "engram/internal/simd"

const (
	momentum    = 0.9
	weightDecay = 5e-4
	// statisticsRate is how far a batch norm's running statistics move toward each batch's.
	statisticsRate = 0.05
)

// descend makes one step of SGD with Nesterov momentum. grad is spent.
func (n *Network) descend(grad, velocity []float32, rate float32) {
	for _, s := range n.stages {
		simd.Axpy(s.filter.of(grad), weightDecay, s.filter.of(n.values))
		for _, weights := range []slot{s.filter, s.gain, s.bias} {
			g, v, w := weights.of(grad), weights.of(velocity), weights.of(n.values)
			simd.Axpy(v, momentum-1, v)
			simd.Axpy(v, 1, g)
			simd.Axpy(g, momentum, v)
			simd.Axpy(w, -rate, g)
		}
		for _, statistic := range []slot{s.mean, s.variance} {
			running := statistic.of(n.values)
			simd.Axpy(running, -statisticsRate, running)
			simd.Axpy(running, statisticsRate, statistic.of(grad))
		}
	}
}

// OneCycle is the schedule that rises over the first sixth of training, then falls to nothing.
func OneCycle(t float32) float32 { return min(6*t, 1.2*(1-t)) }

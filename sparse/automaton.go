package sparse

import "math"

// An automaton decides how many atoms to add. Each state owns an interval of the error and an action, and the states
// with larger actions own the higher intervals. All start unbounded, so the smallest action is tried first.
type automaton struct {
	upper []float64 // each state's upper bound, which is the next one's lower bound
	acted int       // the state that acted at the last input, or idle
	input float64   // the error that it acted on
}

const idle = -1

func newAutomaton(states int) automaton {
	a := automaton{upper: make([]float64, states), acted: idle}
	for i := range a.upper {
		a.upper[i] = math.Inf(1)
	}
	return a
}

// step takes the mean error e so far, and returns the number of atoms to add: the paper's Algorithm 1.
func (a *automaton) step(e float64, o *Options) int {
	if e <= o.Limit {
		a.acted = idle
		return 0
	}
	if a.acted != idle && a.acted < len(a.upper)-1 {
		a.penalise(o.Sigma)
	}
	a.acted, a.input = 0, e
	for e > a.upper[a.acted] {
		a.acted++
	}
	return o.Actions[a.acted]
}

// penalise moves the upper bound of the state that last acted toward the error that its action failed to mend.
func (a *automaton) penalise(sigma float64) {
	if upper := &a.upper[a.acted]; math.IsInf(*upper, 1) {
		*upper = a.input
	} else {
		*upper = sigma**upper + (1-sigma)*a.input
	}
}

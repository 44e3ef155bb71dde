package model

import (
	"fmt"
	"math"
)

const (
	leastJury     = 20  // held-out groups
	leastEvidence = 0.5 // standard errors by which a learner must lower the loss, so that luck alone seldom admits one
)

// judge compares two fits of the same examples by their log loss on the held-out ones, with all classes counting the
// same. Neither fit's learners trained on those, and each was scored by a fast memory fitted without its group.
func judge(incumbent, challenger []*entry) Outcome {
	var before, after []*entry
	for _, e := range challenger {
		if i, found := find(incumbent, e.ID); found && e.heldOut() && e.Trial.Made && incumbent[i].Trial.Made {
			before, after = append(before, incumbent[i]), append(after, e)
		}
	}
	if len(after) < leastJury {
		return Outcome{Reason: fmt.Sprintf("the new learner was dropped: only %d held-out examples could judge it", len(after))}
	}
	jurors, n := count(after), float64(len(after))
	var was, is, variance float64
	for i, e := range after {
		share := jurors.weight(e.Class) / n
		was += share * float64(before[i].Trial.Loss)
		is += share * float64(e.Trial.Loss)
	}
	for i, e := range after {
		deviation := jurors.weight(e.Class) / n * (float64(before[i].Trial.Loss-e.Trial.Loss) - (was - is))
		variance += deviation * deviation
	}
	evidence := fmt.Sprintf("the loss on %d held-out examples is %.3f with it and %.3f without", len(after), is, was)
	if was-is > leastEvidence*math.Sqrt(variance) {
		return Outcome{Joined: true, Reason: "a new learner joined: " + evidence}
	}
	return Outcome{Reason: "the new learner was dropped: " + evidence}
}

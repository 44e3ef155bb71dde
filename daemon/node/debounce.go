package node

import (
	"image"
	"maps"
	"math"
	"time"

	"engram/daemon/model"
)

const (
	// refresh is how often a standing verdict is published again, to bring its confidence and time up to date.
	refresh = time.Minute

	// An answer is a close call if its confidence is under sure, or its novelty within nearEdge of 1. However sure, it
	// is one if no square of the patch has moved by more than faint levels: a boundary can be sharper than the noise.
	faint    = 2 * cellLimit
	sure     = 0.8
	nearEdge = 0.2
	// wavering is how many times longer a close call must last to bring back a verdict that has just lost. At the
	// default hold that is ten seconds: ten tosses of a coin, since noise keeps an answer for trustAlike.
	wavering = 20
	// rivalry is how long a verdict has "just lost" after the last frame that gave it.
	rivalry = time.Minute
)

// A verdict is the part of an answer that automations act on.
type verdict struct {
	label      string
	unfamiliar bool
}

// A debouncer decides which answers are published.
//
// Doubt grows for as long as frames contradict the published verdict and shrinks for as long as they bear it out.
// When it reaches hold, the answer of that frame is published. So a flicker, or two verdicts taking turns, publishes
// nothing, yet a verdict that is wrong most of the time cannot stand, whatever the other frames say.
//
// On a boundary, where noise picks the verdict, doubt would wander up to hold every few seconds. So a close call for
// a verdict that has just lost adds doubt slowly. A clear answer, or a new verdict, is never slowed.
type debouncer struct {
	hold time.Duration

	standing  bool // whether a verdict has been published since the last reset
	verdict   verdict
	witness   *image.RGBA // the last patch that bore it out
	published time.Time
	seen      time.Time // of the last frame
	doubt     time.Duration
	rivals    map[verdict]time.Time // those published since the last reset, with the last frame that gave each
}

// reset lets the next answer through.
func (d *debouncer) reset() { d.standing = false }

// admits takes each frame's patch and answer and reports whether to publish it.
func (d *debouncer) admits(patch *image.RGBA, a model.Answer, at time.Time) bool {
	v, elapsed := verdict{a.Label, a.Unfamiliar}, at.Sub(d.seen)
	d.seen = at
	if !d.standing {
		d.rivals = map[verdict]time.Time{}
	}
	if last, ok := d.rivals[v]; ok && at.Sub(last) < rivalry {
		d.rivals[v] = at
		if v != d.verdict && d.closeCall(patch, a) {
			elapsed /= wavering
		}
	}

	// A frame speaks for the time since the last, but however slow the camera, one frame is never enough.
	weight := min(elapsed, (d.hold+1)/2)
	due := !d.standing
	if v == d.verdict {
		d.doubt, d.witness = max(d.doubt-weight, 0), patch
		due = due || d.doubt == 0 && at.Sub(d.published) >= refresh
	} else {
		d.doubt += weight
		due = due || d.doubt >= d.hold
	}
	if due {
		d.standing, d.verdict, d.witness, d.published, d.doubt = true, v, patch, at, 0
		maps.DeleteFunc(d.rivals, func(_ verdict, last time.Time) bool { return at.Sub(last) >= rivalry })
		d.rivals[v] = at
	}
	return due
}

// closeCall reports whether noise could be all that sets an answer against the standing verdict.
func (d *debouncer) closeCall(patch *image.RGBA, a model.Answer) bool {
	clearLabel := a.Label != d.verdict.label && a.Confidence >= sure
	clearNovelty := a.Unfamiliar != d.verdict.unfamiliar && math.Abs(a.Novelty-1) >= nearEdge
	return !clearLabel && !clearNovelty || patch.Rect == d.witness.Rect && alike(patch, d.witness, faint)
}

package node

import "time"

// refresh is how often a standing verdict is published again, to bring its confidence and time up to date.
const refresh = time.Minute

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
type debouncer struct {
	hold time.Duration

	standing  bool // whether a verdict has been published since the last reset
	verdict   verdict
	published time.Time
	seen      time.Time // of the last frame
	doubt     time.Duration
}

// reset lets the next answer through.
func (d *debouncer) reset() { d.standing = false }

// admits takes each frame's verdict and reports whether to publish it.
func (d *debouncer) admits(v verdict, at time.Time) bool {
	// A frame speaks for the time since the last, but however slow the camera, one frame is never enough.
	weight := min(at.Sub(d.seen), (d.hold+1)/2)
	d.seen = at
	due := !d.standing
	if v == d.verdict {
		d.doubt = max(d.doubt-weight, 0)
		due = due || d.doubt == 0 && at.Sub(d.published) >= refresh
	} else {
		d.doubt += weight
		due = due || d.doubt >= d.hold
	}
	if due {
		d.standing, d.verdict, d.published, d.doubt = true, v, at, 0
	}
	return due
}

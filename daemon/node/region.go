package node

import (
	"errors"
	"fmt"
	"image"
	"sync"
	"time"

	"engram/daemon/catalog"
	"engram/daemon/model"
	"engram/edge"
	"engram/transport"
)

// A region turns one box's patches into states.
type region struct {
	name   string
	camera string
	box    edge.Box
	model  *catalog.Entry

	// Only the camera's goroutine uses these.
	memo     memo
	debounce debouncer
	lessons  uint64 // the model's, at the last frame

	mu    sync.Mutex
	patch *image.RGBA      // the newest; nil before the first frame and while the camera is down
	down  error            // why the camera is down
	state *transport.State // the newest answer; nil if there is none
}

// see answers a patch, and publishes the answer if it is news.
func (r *region) see(patch *image.RGBA, at time.Time, out outbox, tally *Counts) error {
	// Both are read before classifying, so that a change that lands meanwhile counts for the next frame too.
	lessons, revision := r.model.Lessons(), r.model.Revision()
	if r.memo.covers(patch, revision, at) {
		tally.Skips++
	} else {
		r.model.Observe(patch)
		answer, err := r.model.Classify(patch)
		if err != nil {
			r.set(patch, nil, nil)
			switch {
			case !errors.Is(err, model.ErrUntaught):
				return errors.Join(err, r.withdraw(out))
			case r.debounce.standing: // its last class has been deleted
				return r.withdraw(out)
			}
			return nil
		}
		r.memo = memo{patch: patch, revision: revision, at: at, answer: answer}
		tally.Inferences++
	}

	a := r.memo.answer
	state := transport.State{Label: a.Label, Confidence: a.Confidence, Novelty: a.Novelty, Unfamiliar: a.Unfamiliar, Where: a.Where, Time: at}
	r.set(patch, nil, &state)
	if lessons != r.lessons { // whoever taught or edited is watching for the effect
		r.lessons = lessons
		r.debounce.reset()
	}
	if !r.debounce.admits(patch, a, at) {
		return nil
	}
	tally.States++
	return out.PublishState(r.name, state)
}

// lose forgets the region's picture, because its camera is down.
func (r *region) lose(cause error, out outbox) error {
	r.set(nil, cause, nil)
	return r.withdraw(out)
}

// withdraw marks the published state as out of date, and lets the next answer through at once.
func (r *region) withdraw(out outbox) error {
	r.debounce.reset()
	return out.PublishUnavailable(r.name)
}

func (r *region) set(patch *image.RGBA, down error, state *transport.State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.patch, r.down, r.state = patch, down, state
}

// teach makes the newest patch an example of a class.
func (r *region) teach(class string) error {
	r.mu.Lock()
	patch, blind := r.patch, r.blindness()
	r.mu.Unlock()
	if blind != nil {
		return blind
	}
	_, err := r.model.Teach(model.Example{Class: class, Patch: patch})
	return err
}

// blindness says why there is no patch, or is nil. The caller holds mu.
func (r *region) blindness() error {
	switch {
	case r.down != nil:
		return fmt.Errorf("camera %q is down: %w", r.camera, r.down)
	case r.patch == nil:
		return fmt.Errorf("camera %q has given no frame yet", r.camera)
	}
	return nil
}

// A Region is a region's answer for its newest frame, before debouncing.
type Region struct {
	Name    string           `json:"name"`
	Camera  string           `json:"camera"`
	Model   string           `json:"model"`
	Box     [4]float64       `json:"box"`
	State   *transport.State `json:"state"`             // nil if there is no answer
	Problem string           `json:"problem,omitempty"` // why not
}

// Regions returns every region, in the order of the settings.
func (n *Node) Regions() []Region {
	regions := make([]Region, len(n.regions))
	for i, r := range n.regions {
		regions[i] = r.describe()
	}
	return regions
}

func (r *region) describe() Region {
	r.mu.Lock()
	defer r.mu.Unlock()
	d := Region{Name: r.name, Camera: r.camera, Model: r.model.Name, Box: [4]float64{r.box.Left, r.box.Top, r.box.Right, r.box.Bottom}, State: r.state}
	if blind := r.blindness(); blind != nil {
		d.Problem = blind.Error()
	} else if r.state == nil {
		d.Problem = fmt.Sprintf("model %q has no answer: teach it an example", r.model.Name)
	}
	return d
}

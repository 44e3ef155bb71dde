// Package speed times engram's hot paths on the machine at hand, for `engram bench`.
//
// Inputs and weights are random, since no kernel's time depends on their values. A figure is the lower quartile of
// its calls' times, which other work on the machine moves less than it moves the mean.
package speed

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"engram/deep"
	"engram/fastpath"
)

// Options choose what is timed.
type Options struct {
	Net     string // one network; empty for resnet8, mobilenet025 and least squares
	Threads int    // for training; an inference and an update use one

	Each time.Duration // spent on one figure; 0 is a second and a half
}

// A Figure is one measurement.
type Figure struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

// A job measures one figure.
type job func(ctx context.Context, o Options) (Figure, error)

// Run measures each figure and reports it as soon as it is known.
func Run(ctx context.Context, o Options, report func(Figure)) error {
	o.Each = cmp.Or(o.Each, 1500*time.Millisecond)
	nets, sizes := []string{"resnet8", "mobilenet025"}, []int{512, 1024, 2048}
	if o.Net != "" {
		nets, sizes = []string{o.Net}, []int{1024}
	}
	var jobs []job
	for _, name := range nets {
		arch, err := deep.Lookup(name)
		if err != nil {
			return err
		}
		jobs = append(jobs, infer(arch), train(arch))
	}
	for _, kernels := range sizes {
		jobs = append(jobs, teach(kernels))
	}
	for _, measure := range jobs {
		figure, err := measure(ctx, o)
		if err != nil {
			return err
		}
		report(figure)
	}
	return nil
}

const classes = 10

// infer times one image from its pixels to its logits.
func infer(arch deep.Arch) job {
	return func(ctx context.Context, o Options) (Figure, error) {
		session, img := deep.New(arch, classes, 1).Compile().NewSession(), noise(arch.Side)
		watch := newStopwatch(o.Each)
		for watch.lap() && ctx.Err() == nil {
			session.Infer(img)
		}
		return Figure{"infer/" + arch.Name, watch.micros(), "µs"}, ctx.Err()
	}
}

// train times whole steps: augmentation, both passes and the update.
func train(arch deep.Arch) job {
	return func(ctx context.Context, o Options) (Figure, error) {
		examples := make([]deep.Example, deep.Batch)
		for i := range examples {
			examples[i] = deep.Example{Image: noise(arch.Side), Class: i % classes}
		}
		training, stop := context.WithCancel(ctx)
		defer stop()
		watch := newStopwatch(o.Each)
		err := deep.Train(training, deep.New(arch, classes, 1), examples, deep.Recipe{Steps: 1 << 20, Threads: o.Threads, Progress: func(int, int) {
			if !watch.lap() {
				stop()
			}
		}})
		if training.Err() == nil {
			return Figure{}, err
		}
		return Figure{"train/" + arch.Name, deep.Batch * 1e6 / watch.micros(), "images/s"}, ctx.Err()
	}
}

// teach times one update of recursive least squares, with its weights.
func teach(kernels int) job {
	return func(ctx context.Context, o Options) (Figure, error) {
		memory, err := fastpath.New(fastpath.Singles(fastpath.Range{End: kernels}), 1)
		e := fastpath.Example{Features: make([]float32, kernels), Weight: 1}
		for i := range e.Features {
			e.Features[i] = float32(rand.NormFloat64())
		}
		watch := newStopwatch(o.Each)
		for err == nil && watch.lap() {
			e.Class = (e.Class + 1) % classes
			e.Features[rand.IntN(kernels)] = float32(rand.NormFloat64())
			err = cmp.Or(memory.Learn(e), ctx.Err())
		}
		return Figure{fmt.Sprintf("teach/%d", kernels), watch.micros(), "µs"}, err
	}
}

func noise(side int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range img.Pix {
		img.Pix[i] = uint8(rand.Uint32())
	}
	return img
}

// A stopwatch collects the times between calls to lap.
type stopwatch struct {
	last, end time.Time
	laps      []time.Duration
}

func newStopwatch(d time.Duration) *stopwatch { return &stopwatch{end: time.Now().Add(d)} }

// lap reports whether to go on. However slow the machine, it asks for five laps.
func (s *stopwatch) lap() bool {
	now := time.Now()
	if !s.last.IsZero() {
		s.laps = append(s.laps, now.Sub(s.last))
	}
	s.last = now
	return now.Before(s.end) || len(s.laps) < 5
}

func (s *stopwatch) micros() float64 {
	if len(s.laps) == 0 {
		return 0
	}
	slices.Sort(s.laps)
	return s.laps[len(s.laps)/4].Seconds() * 1e6
}

package anomaly

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"engram/internal/simd"
)

// MaxExamples is the most patches that Fit reads. Of more, it takes that many at even steps.
const MaxExamples = 1000

const (
	maxFolds   = 5
	minSamples = 24 // fewer patches than this are made up with jittered copies
)

// A sample is a good patch, or a jittered copy of one, and its surprise to a detector fitted without its fold.
type sample struct {
	patch    *image.RGBA
	fold     int
	surprise []float32
}

// Fit returns a detector for patches like the good ones, of which there must be at least one. Give them in the order
// taught: neighbours are held out together, so that near-identical frames do not vouch for each other.
// It takes a few milliseconds a patch, and returns ctx's error soon after ctx ends.
func Fit(ctx context.Context, good []*image.RGBA) (*Detector, error) {
	if len(good) == 0 {
		return nil, errors.New("anomaly: there are no good patches; teach at least one")
	}
	if i := slices.IndexFunc(good, func(p *image.RGBA) bool { return p == nil || p.Rect.Empty() }); i >= 0 {
		return nil, fmt.Errorf("anomaly: good patch %d has no pixels; leave it out", i)
	}
	d, samples := &Detector{layout: layoutFor(good)}, samplesOf(good)
	s, folds := newScratch(d.layout), samples[len(samples)-1].fold+1

	// visit loads each sample of a fold in turn.
	visit := func(fold int, use func(*sample)) {
		for i := range samples {
			if samples[i].fold == fold && ctx.Err() == nil {
				s.pyramid.load(samples[i].patch)
				use(&samples[i])
			}
		}
	}
	all, own := newMoments(d.layout), make([]moments, folds)
	for fold := range own {
		own[fold] = newMoments(d.layout)
		visit(fold, func(*sample) { own[fold].add(d.layout, s.pyramid) })
		simd.Axpy(all, 1, own[fold])
	}
	for fold, rest := range own {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range rest {
			rest[i] = all[i] - rest[i]
		}
		whiteners, err := rest.whiteners(d.layout)
		if err != nil {
			return nil, err
		}
		visit(fold, func(held *sample) {
			surprise(s.surprise, d.layout, s.pyramid, whiteners, s.white)
			held.surprise = slices.Clone(s.surprise)
		})
	}
	err := ctx.Err()
	if err == nil {
		d.whiteners, err = all.whiteners(d.layout)
	}
	if err != nil {
		return nil, err
	}
	d.usual = usualOf(samples, -1)
	d.calibrate(peaksOf(samples, s.viewer), min(len(good), MaxExamples))
	return d, nil
}

// samplesOf returns the samples in order of fold. A lone patch's copies have to stand in for other patches.
func samplesOf(good []*image.RGBA) []sample {
	n := min(len(good), MaxExamples)
	copies := (minSamples + n - 1) / n
	var samples []sample
	for i := range n {
		patch := good[int64(i)*int64(len(good))/int64(n)]
		for c := range copies {
			s := sample{patch: patch, fold: i * min(n, maxFolds) / n}
			if c > 0 {
				s.patch = jitter(patch, uint64(len(samples)))
			}
			if n == 1 {
				s.fold = c * 2 / copies
			}
			samples = append(samples, s)
		}
	}
	return samples
}

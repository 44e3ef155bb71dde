package model

import (
	"math"
	"slices"
)

// Chosen on the training parts of parking and meter digits, with whole spaces and meters held out, against each other
// and Caltech-101.
const (
	gaugeProbes    = 512  // examples on which the limits are measured
	gaugeQuantile  = 0.97 // of the probes' own measures
	sameScene      = 0.35 // the sketch distance that a fifth less light, or heavy noise, makes
	otherScene     = 0.45 // and that past which two examples are as good as strangers
	sketchToSpan   = 1.5  // a span has more features than a sketch
	doubtWeight    = 0.3
	strangerMargin = 1.23 // one in twenty from unseen spaces and meters lies about this much further out
	wideMargin     = 1.5  // for the two measures that only back strangeness up

	leastStrangeness, leastDistance, leastSurplus = 1.8, 0.5, 0.05 // the limits when the examples hardly vary
)

// A gauge holds the limits of the familiar in three measures of a patch against the stored examples. It changes only
// at a refit, and unlabelled patches have no say in it.
type gauge struct {
	Strangeness float32 // tells another kind of picture
	Distance    float32 // to the nearest sketch: tells a new thing in a known scene
	Surplus     float32 // sparse residual beyond the nearest example's: tells detail that the dictionary has never met
}

// strangeness joins the distances to the examples in content and in texture with fast memory's best score. In content,
// the nearest sketch speaks for an example too rare or too new to have shaped the span.
func (l *look) strangeness(sketch, texture, top float32) float32 {
	doubt := 1 - min(max(top, 0), 1)
	return length(min(l.OffSpan, sketchToSpan*sketch)*texture) * float32(math.Exp(doubtWeight*float64(doubt)))
}

// novelty is the largest of the measures, each over its limit. top is fast memory's best score, and discount the
// witness's.
func (g gauge) novelty(entries []*entry, l *look, closest *entry, top, discount float32) float64 {
	sketch, texture := l.distance(&closest.Look), far
	for _, e := range entries {
		if d := l.textureDistance(&e.Look); d < texture {
			texture = d
		}
	}
	// A camera's gain changes texture a great deal, so texture alone must not estrange a scene that was taught.
	kind := min(discount*l.strangeness(sketch, texture, top)/g.Strangeness, sketch/sameScene)
	return float64(max(kind, sketch/g.Distance, (l.Residual-closest.Look.Residual)/g.Surplus))
}

// newGauge treats stored examples as strangers: each is measured against the examples of other scenes.
func newGauge(entries []*entry) gauge {
	var kinds, distances, surpluses []float32
	for _, e := range spread(entries, gaugeProbes) {
		var classmate *entry
		sketch, texture, toClassmate, top := far, far, far, float32(1)
		for _, other := range entries {
			d := e.Look.distance(&other.Look)
			if d < otherScene {
				continue
			}
			sketch, texture = min(sketch, d), min(texture, e.Look.textureDistance(&other.Look))
			if d < toClassmate && other.Class == e.Class {
				classmate, toClassmate = other, d
			}
		}
		if e.Trial.Made {
			top = e.Trial.Top
		}
		if sketch < far {
			kinds = append(kinds, e.Look.strangeness(sketch, texture, top))
		}
		// The step from a shut gate to an open one is no measure of how much either varies.
		if classmate != nil {
			distances, surpluses = append(distances, toClassmate), append(surpluses, e.Look.Residual-classmate.Look.Residual)
		}
	}
	return gauge{
		Strangeness: max(strangerMargin*quantile(kinds, gaugeQuantile), leastStrangeness),
		Distance:    max(wideMargin*quantile(distances, gaugeQuantile), leastDistance),
		Surplus:     max(wideMargin*quantile(surpluses, gaugeQuantile), leastSurplus),
	}
}

// spread returns at most n of the items, evenly spaced.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[int64(i)*int64(len(items))/int64(n)]
	}
	return picked
}

// quantile sorts values, and gives 0 for none.
func quantile(values []float32, q float64) float32 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

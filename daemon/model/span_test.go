package model

import (
	"math"
	"slices"
	"testing"

	"engram/daemon/features"
	"engram/fastpath"
)

func TestASpanForgivesMixturesAndNothingElse(t *testing.T) {
	rng := seeded()
	point := func(a, b, c float32) []float32 {
		p := slices.Repeat([]float32{0.1}, features.Width)
		p[0], p[1], p[2] = a, b, c
		return p
	}
	var rows []row
	for i := range uint64(40) {
		rows = append(rows, row{&entry{Record: Record{Group: i}}, [][]float32{point(rng.Float32(), rng.Float32(), 0)}})
	}
	s := fitSpan(rows)
	if within, off := s.distance(point(2, -1, 0)), s.distance(point(2, -1, 0.5)); within > 0.02 || math.Abs(float64(off)-0.5) > 0.02 {
		t.Errorf("got %g within the span, and %g half a unit off it", within, off)
	}
	rows[0].views[0][2] = 1
	if fitSpan(rows); rows[0].Look.OffSpan < 0.9 {
		t.Errorf("an odd example vouched for itself: %g", rows[0].Look.OffSpan)
	}
}

func TestTheCellThatTellsGetsTheGain(t *testing.T) {
	rng, telling, idle := seeded(), features.Edges.Cell(3), features.Edges.Cell(20)
	var examples []fastpath.Example
	for i := range 40 {
		e := fastpath.Example{Features: make([]float32, baseWidth), Class: i % 2}
		for j := range e.Features {
			e.Features[j] = rng.Float32()
		}
		e.Features[telling.Start] += 2 * float32(e.Class)
		examples = append(examples, e)
	}
	if gain := newScaling(examples, 2, nil).Gain; gain[telling.Start] < 4*gain[idle.Start] || gain[idle.Start] <= 0 {
		t.Errorf("the gain is %g for the cell that tells, and %g for another", gain[telling.Start], gain[idle.Start])
	}
}

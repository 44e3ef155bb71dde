package model

import (
	"image"
	"image/draw"
	"testing"
)

// marked returns the patch with a white spot of 2 × 2 pixels.
func marked(patch *image.RGBA, x, y int) *image.RGBA {
	draw.Draw(patch, image.Rect(x, y, x+2, y+2), image.White, image.Point{}, draw.Src)
	return patch
}

func wantMark(t *testing.T, m *Model, patch *image.RGBA, x, y int) {
	t.Helper()
	a, u, v := ask(t, m, marked(patch, x, y)), float64(x+1)/40, float64(y+1)/40
	if b := a.Where; !a.Unfamiliar || b == nil || u < b[0] || u > b[2] || v < b[1] || v > b[3] || b[2]-b[0] > 0.65 {
		t.Errorf("a mark at (%.2f, %.2f) gave %+v", u, v, a)
	}
}

func TestOneClassSaysWhere(t *testing.T) {
	store, camera := NewMemoryStore(), scene(seeded(), "disc")
	var good []Example
	for range 12 {
		good = append(good, Example{"good", camera()})
	}
	m := fitted(t, store, good)
	wantMark(t, m, camera(), 4, 4)
	wantMark(t, open(t, store), camera(), 34, 33)
	if a := ask(t, m, camera()); a.Unfamiliar || a.Where != nil {
		t.Errorf("a good patch gave %+v", a)
	}

	id := teach(t, m, Example{"good", marked(camera(), 4, 4)})[0]
	wantLabel(t, m, marked(camera(), 4, 4), "good")
	wantMark(t, m, camera(), 34, 33)
	check(t, m.Refit(t.Context(), nil))
	wantLabel(t, m, marked(camera(), 4, 4), "good")
	check(t, m.Remove(id))
	check(t, m.Refit(t.Context(), nil))
	wantMark(t, m, camera(), 4, 4)

	teach(t, m, lesson(seeded(), 1, "cross")...)
	if a := ask(t, m, plaid(seeded())); !a.Unfamiliar || a.Where != nil {
		t.Errorf("a model of two classes gave %+v", a)
	}
}

func TestAtomsKeepToTheirBudget(t *testing.T) {
	rng, store := seeded(), NewMemoryStore()
	for _, atoms := range []int{Defaults().Atoms, 5, 1} {
		m := fitted(t, store, lesson(rng, 3, "disc", "cross"), func(o *Options) { o.Atoms = atoms })
		if got := m.Summary().Atoms; got > atoms || got < atoms/2 {
			t.Errorf("%d atoms for a budget of %d", got, atoms)
		}
	}
}

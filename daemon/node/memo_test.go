package node

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"
)

// grey returns a patch whose level at each pixel is given by a function.
func grey(side int, level func(x, y int) int) *image.RGBA {
	p := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		v := uint8(level(i%side, i/side))
		copy(p.Pix[4*i:], []byte{v, v, v, 255})
	}
	return p
}

func flat(side, level int) *image.RGBA { return grey(side, func(int, int) int { return level }) }

func TestWhatCountsAsAChange(t *testing.T) {
	const side = 223
	rng := rand.New(rand.NewPCG(1, 2))
	noisy := grey(side, func(int, int) int { return 100 + int(3*rng.NormFloat64()) })
	spot := func(left, top int) *image.RGBA {
		return grey(side, func(x, y int) int {
			if x >= left && x < left+2 && y >= top && y < top+2 {
				return 210
			}
			return 100
		})
	}
	start := time.Now()
	m := memo{patch: flat(side, 100), revision: 7, at: start}
	for _, c := range []struct {
		name     string
		patch    *image.RGBA
		revision uint64
		later    time.Duration
		covered  bool
	}{
		{"identical, much later", flat(side, 100), 7, time.Hour, true},
		{"identical, but the model has changed", flat(side, 100), 8, 0, false},
		{"noise", noisy, 7, 0, true},
		{"a faint change, later", flat(side, 101), 7, trustAlike, false},
		{"drift that has added up", flat(side, 100+cellLimit+1), 7, 0, false},
		{"a lamp across four squares", spot(51, 51), 7, 0, false},
		{"a lamp in the last corner", spot(side-1, side-1), 7, 0, false},
		{"another size", flat(side-1, 100), 7, 0, false},
	} {
		if got := m.covers(c.patch, c.revision, start.Add(c.later)); got != c.covered {
			t.Errorf("%s: covered = %v", c.name, got)
		}
	}
}

func BenchmarkAlike(b *testing.B) {
	p, q := flat(224, 100), flat(224, 101)
	for b.Loop() {
		alike(p, q, cellLimit)
	}
}

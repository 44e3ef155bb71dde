package node

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"engram/daemon/model"
)

// play gives one frame for each letter, and returns the published ones with dots for the rest. A capital is a
// close call for the class of its small letter.
func play(hold, interval time.Duration, frames string) string {
	d := debouncer{hold: hold}
	out := []byte(frames)
	for i := range out {
		a := model.Answer{Label: strings.ToLower(frames[i : i+1]), Confidence: 0.99}
		if a.Label != frames[i:i+1] {
			a.Confidence = 0.55
		}
		if !d.admits(flat(1, 50*int(a.Label[0]-'a')), a, time.Unix(0, 0).Add(time.Duration(i)*interval)) {
			out[i] = '.'
		}
	}
	return string(out)
}

func TestDebounce(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name           string
		hold, interval time.Duration
		frames, want   string
	}{
		{"a change", 500 * ms, 200 * ms, "aaabbbbb", "a....b.."},
		{"a flicker", 500 * ms, 200 * ms, "aabaabbaa", "a........"},
		{"taking turns", 500 * ms, 200 * ms, "ababababab", "a........."},
		{"two newcomers taking turns", 500 * ms, 200 * ms, "abcbcbcbc", "a..b....."},
		{"wrong most of the time", 500 * ms, 200 * ms, "abbabbabba", "a....b...."},
		{"close calls for new verdicts", 500 * ms, 200 * ms, "ABBBCCC", "A..B..C"},
		{"a close call to go back waits", 500 * ms, 200 * ms, "aBBBAAAAAA", "a..B......"},
		{"but not for ever", 500 * ms, time.Second, "aBBAAAAAAAAAAA", "a.B.........A."},
		{"a clear answer goes back at once", 500 * ms, 200 * ms, "aBBBaaa", "a..B..a"},
		{"a slow camera", 500 * ms, 5 * time.Second, "ababbb", "a...b."},
		{"turned off", 0, 200 * ms, "abbab", "ab.ab"},
		{"a standing verdict is refreshed", 500 * ms, 20 * time.Second, "aaaaaaa", "a..a..a"},
	} {
		if got := play(c.hold, c.interval, c.frames); got != c.want {
			t.Errorf("%s: %s published %s, want %s", c.name, c.frames, got, c.want)
		}
	}
}

func TestLastingChangeIsNeverHidden(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history := rapid.StringMatching("[abcABC]{0,40}").Draw(t, "history")
		published := strings.TrimRight(play(time.Second, 200*time.Millisecond, history+"aaaaa"), ".")
		if !strings.HasSuffix(strings.ToLower(published), "a") {
			t.Fatalf("after a whole hold of a, the states are %s", published)
		}
	})
}

// The picture never stands still here, as with leaves in the wind.
func TestCoinTossesDoNotFlap(t *testing.T) {
	for name, toss := range map[string]func(noise float64) model.Answer{
		"two classes": func(noise float64) model.Answer {
			return model.Answer{Label: map[bool]string{true: "a", false: "b"}[noise > 0], Confidence: 0.5 + max(noise, -noise)}
		},
		"the edge of the familiar": func(noise float64) model.Answer {
			return model.Answer{Label: "a", Confidence: 1, Novelty: 1 + noise, Unfamiliar: noise > 0}
		},
	} {
		d, rng := debouncer{hold: 500 * time.Millisecond}, rand.New(rand.NewPCG(1, 2))
		changes := -1
		for frame := range 5 * 3600 {
			before := d.verdict
			if d.admits(flat(1, rng.IntN(256)), toss(0.07*rng.NormFloat64()), time.Unix(0, 0).Add(time.Duration(frame)*time.Second/5)) && d.verdict != before {
				changes++
			}
		}
		if changes > 1 {
			t.Errorf("%s: %d changes in an hour", name, changes)
		}
	}
}

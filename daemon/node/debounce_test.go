package node

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// play gives one frame for each letter, and returns the published ones with dots for the rest.
func play(hold, interval time.Duration, frames string) string {
	d := debouncer{hold: hold}
	out := []byte(frames)
	for i := range out {
		if !d.admits(verdict{label: frames[i : i+1]}, time.Unix(0, 0).Add(time.Duration(i)*interval)) {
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
		history := rapid.StringMatching("[abc]{0,40}").Draw(t, "history")
		published := strings.TrimRight(play(time.Second, 200*time.Millisecond, history+"aaaaa"), ".")
		if !strings.HasSuffix(published, "a") {
			t.Fatalf("after a whole hold of a, the states are %s", published)
		}
	})
}

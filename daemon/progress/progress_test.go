package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPipeGetsOccasionalLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := New(&out)
		for done := range 12 {
			d.Update("training", done, 12)
			time.Sleep(time.Second)
		}
		d.Clear()
		if want := "training: 5 of 12\ntraining: 10 of 12\n"; out.String() != want {
			t.Errorf("got %q, want %q", &out, want)
		}
	})
}

func TestTerminalGetsABarForEachStage(t *testing.T) {
	var out strings.Builder
	d := &Display{out: &out, terminal: true}
	d.Update("teaching", 1, 4)
	d.Update("training", 3, 4)
	if s := out.String(); !strings.Contains(s, "teaching  25%") || !strings.Contains(s, "training  75%") || strings.Contains(s, "\n") {
		t.Errorf("got %q", s)
	}
}

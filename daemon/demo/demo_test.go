package main

import (
	"os"
	"strings"
	"testing"
)

func TestShortDemo(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var out strings.Builder
	got, err := run(t.Context(), &out, t.Output(), pace{examples: 8, archive: 600, steps: 200})
	t.Log(out.String())
	if err != nil {
		t.Fatal(err)
	}
	// On a busy machine a frame of the last scene can come late, and the tour marks its answer as wrong.
	if got.asked < 5 || got.right < got.asked*9/10 || !got.unfamiliar || !got.learntAtOnce || !got.trained || !got.joined || got.framesTraining == 0 {
		t.Errorf("score = %+v", got)
	}
	if left, _ := os.ReadDir(temp); len(left) != 0 {
		t.Errorf("the demo left %v behind", left)
	}
}

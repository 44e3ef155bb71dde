//go:build unix

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"engram/daemon/demo/scene"
)

func TestUnreadableImageIsNamedAndTheRestGoesOn(t *testing.T) {
	state, folder := t.TempDir(), drawFolder(t, 2, scene.Closed, scene.Van)
	bad := filepath.Join(folder, "closed", "000b.jpg")
	check(t, os.WriteFile(bad, []byte("not a picture"), 0o600))
	out, log := engram(t, 1, "teach", "--state", state, folder)
	contains(t, out, "taught 4 examples")
	contains(t, log, bad)

	out, _ = engram(t, 1, "classify", "--state", state, "--json", folder, filepath.Join(folder, "absent.jpg"))
	var got []string
	for line := range strings.Lines(out) {
		var fields map[string]any
		check(t, json.Unmarshal([]byte(line), &fields))
		got = append(got, filepath.Base(fields["file"].(string))+" "+strings.Join(slices.Sorted(maps.Keys(fields)), ","))
		if class := filepath.Base(filepath.Dir(fields["file"].(string))); fields["error"] == nil && fields["label"] != class {
			t.Errorf("wrong: %s", line)
		}
	}
	const answer, failure = " confidence,file,label,novelty,unfamiliar", " error,file"
	want := []string{"000.jpg" + answer, "000b.jpg" + failure, "001.jpg" + answer, "000.jpg" + answer, "001.jpg" + answer, "absent.jpg" + failure}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMistakesMakeNothing(t *testing.T) {
	empty, folder := t.TempDir(), drawFolder(t, 1, scene.Closed)
	absent := filepath.Join(empty, "state")
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{1, "there is no state in", []string{"classify", "--state", absent, folder}},
		{1, "there is no state in", []string{"classify", "--state", empty, folder}},
		{1, "--label", []string{"teach", "--state", absent, filepath.Join(folder, "closed")}},
		{2, "class name is empty", []string{"teach", "--state", absent, "--label", "", folder}},
		{2, "--consolidate", []string{"teach", "--state", absent, "--consolidat", folder}},
		{2, "classify", nil},
	} {
		_, log := engram(t, c.status, c.args...)
		contains(t, log, c.want)
	}
	if made, _ := os.ReadDir(empty); len(made) != 0 {
		t.Errorf("made %v", made)
	}
	out, _ := engram(t, 0, "--version")
	contains(t, out, "engram ")
}

func TestCommandsGiveTheSameBesideADaemon(t *testing.T) {
	folder, unseen := drawFolder(t, 5, scene.Closed, scene.Open), drawFolder(t, 3, scene.Open, scene.Tree)
	alone, held := t.TempDir(), filepath.Join(t.TempDir(), strings.Repeat("deep", 40))
	launch(t, alone, noTraining).ready().signal(syscall.SIGINT, 0) // for the same budgets
	d := launch(t, held, noTraining).ready()

	var results [2]string
	for i, state := range []string{alone, held} {
		taught, _ := engram(t, 0, "teach", "--state", state, "--model", "gate", folder)
		answers, _ := engram(t, 0, "classify", "--state", state, "--model", "gate", "--json", unseen)
		_, refusal := engram(t, 1, "classify", "--state", state, unseen)
		results[i] = taught + answers + refusal
	}
	if results[0] != results[1] {
		t.Errorf("alone:\n%s\nbeside a daemon:\n%s", results[0], results[1])
	}
	contains(t, results[1], label(scene.Open), `choose one of ["gate"]`)
	contains(t, d.get("/api/models/gate"), `"classes":{"closed":5,"open":5}`)
}

func TestOthersWaitForACommand(t *testing.T) {
	state, folder := t.TempDir(), recallFolder(t, enoughToTrain, scene.Closed, scene.Open)
	launch(t, state, slowTraining).ready().signal(syscall.SIGTERM, 0)
	first := start(t, "teach", "--state", state, "--consolidate", folder)
	first.logs("training: ")

	second := start(t, "teach", "--state", state, "--label", "van", drawFolder(t, 1, scene.Van))
	d := launch(t, state, noTraining)
	second.logs("waiting for the state")
	d.logs("waiting for the state")
	first.signal(syscall.SIGINT, 130)
	second.exits(0)
	if got, want := d.ready().classes(), map[string]int{"closed": enoughToTrain, "open": enoughToTrain, "van": 1}; !maps.Equal(got, want) {
		t.Errorf("classes = %v, want %v", got, want)
	}

	rival := launch(t, state)
	rival.exits(1)
	contains(t, rival.stderr.String(), "another engram daemon")
}

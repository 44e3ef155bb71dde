//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"engram/daemon/demo/scene"
	"engram/daemon/web"
	"engram/internal/testenv"
)

func TestMendingAModelIsTheSameBesideADaemon(t *testing.T) {
	const odd = "../a b/é.&x=1%"
	folder, stray := drawFolder(t, 8, scene.Closed, scene.Open), filepath.Join(drawFolder(t, 1, scene.Open), "open", "000.jpg")
	alone, held, saved := t.TempDir(), t.TempDir(), t.TempDir()
	launch(t, held, noTraining).ready()

	for _, state := range []string{alone, held} {
		for _, step := range []struct {
			status int
			want   string
			args   []string
		}{
			{0, "taught 16", []string{"teach", folder}},
			{0, "taught 1", []string{"teach", "--label", "closed", stray}},
			{0, "17  closed  open", []string{"examples", "suspects"}},
			{0, "17  closed  0.00", []string{"examples", "nearest", stray}},
			{0, "example-17.png", []string{"examples", "save", "17", "--to", saved}},
			{0, "17  closed  0.00", []string{"examples", "nearest", filepath.Join(saved, "example-17.png")}},
			{0, "open (1)", []string{"classes"}},
			{0, `moved example 17 from "closed" to "ajar"`, []string{"examples", "relabel", "17", "--label", "ajar"}},
			{1, "or merge", []string{"classes", "rename", "ajar", "open"}},
			{0, "with 8 examples", []string{"classes", "rename", "open", odd}},
			{0, "moving 1 example", []string{"classes", "merge", "ajar", odd}},
			{0, odd, []string{"classify", stray}},
			{0, "2 of 9: for more, add --after 4", []string{"examples", "--class", odd, "--limit", "2"}},
			{1, `removed example 1 from "closed"`, []string{"examples", "remove", "99", "1"}},
			{2, `"closed" is not an id`, []string{"examples", "remove", "closed"}},
			{0, "and its 9 examples", []string{"classes", "delete", odd}},
			{0, `{"classes":[{"class":"closed","stored":7,`, []string{"classes", "--json"}},
			{0, "no questions", []string{"questions"}},
		} {
			out, log := engram(t, step.status, append(step.args, "--state", state)...)
			contains(t, out+log, step.want)
		}
	}
}

func TestQuestionsAreLabelledAndDismissed(t *testing.T) {
	state := t.TempDir()
	engram(t, 0, "teach", "--state", state, drawFolder(t, 10, scene.Closed, scene.Open))
	m, sub := broker(t)
	camera, server := film(t)
	server.Start()
	d := launch(t, state, noTraining, brokerAt(m.URL), "debounce = 600", cameraAt(server.URL)).ready()
	run := func(args ...string) string {
		out, _ := engram(t, 0, append(args, "--state", state)...)
		return out
	}
	strange := func() (ids []string) {
		var list web.Questions
		check(t, json.Unmarshal([]byte(d.get("/api/models/default/questions")), &list))
		for _, q := range list.Questions {
			if q.Unfamiliar {
				ids = append(ids, fmt.Sprint(q.ID))
			}
		}
		return ids
	}
	askedAbout := func(s scene.Scene) string {
		camera.Show(s)
		testenv.Eventually(t, "a question", func() bool { return len(strange()) > 0 })
		return strange()[0]
	}

	id := askedAbout(scene.Van)
	contains(t, run("questions"), "unfamiliar")
	file := strings.TrimSpace(run("questions", "save", id, "--to", t.TempDir()))
	contains(t, run("questions", "label", id, "--label", "van"), `taught "van" as example 21`)
	contains(t, run("examples", "nearest", file), "21  van", "0.00")
	sub.Await(stateTopic, label("van"))
	run("classes", "rename", "van", "lorry")
	sub.Await(stateTopic, label("lorry"))

	id = askedAbout(scene.Tree)
	contains(t, run("questions", "dismiss", id), "dismissed question "+id)
	if slices.Contains(strange(), id) || len(d.classes()) != 3 {
		t.Errorf("after dismissing %s: questions %q, classes %v", id, strange(), d.classes())
	}
	d.signal(syscall.SIGTERM, 0)
}

func TestOneClassSaysWhere(t *testing.T) {
	state, van := t.TempDir(), drawFolder(t, 1, scene.Van)
	engram(t, 0, "teach", "--state", state, drawFolder(t, 20, scene.Closed))
	m, sub := broker(t)
	launch(t, state, noTraining, brokerAt(m.URL), cameraAt(van)).ready()
	sub.Await(stateTopic, `"where":[`)
	out, _ := engram(t, 0, "classify", "--state", state, "--json", van)
	contains(t, out, `"unfamiliar":true,"where":[`)
}

func TestTeachWarnsOfFullStorage(t *testing.T) {
	state := t.TempDir()
	launch(t, state, noTraining, "storage = 4").ready().signal(syscall.SIGTERM, 0)
	_, log := engram(t, 0, "teach", "--state", state, drawFolder(t, 2, scene.Closed, scene.Open))
	contains(t, log, "warning: 4 of 4 examples")
}

func TestChoiceOfInstructionSet(t *testing.T) {
	t.Setenv("ENGRAM_ISA", "go")
	d := launch(t, t.TempDir()).ready()
	contains(t, d.stderr.String(), "isa=go")
	_, log := engram(t, 2, "bench", "--isa", "abacus")
	contains(t, log, `"abacus"`, "choose from")
}

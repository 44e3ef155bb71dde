package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"engram/daemon/demo/scene"
	"engram/daemon/model"
	"engram/edge"
	"engram/transport"
)

// A score is what the node really did.
type score struct {
	right, asked   int
	unfamiliar     bool   // whether it said so of the scene that it had never seen
	learntAtOnce   bool   // whether the first state after one lesson was the new class
	trained        bool   // whether the consolidation got as far as training
	joined         bool   // whether the network was good enough to join
	framesTraining uint64 // answered during the consolidation
}

// A tour plays the scenes and tells what happens.
type tour struct {
	*stage
	pace  pace
	out   io.Writer
	score score
}

var everyday = []scene.Scene{scene.Closed, scene.Open, scene.Van}

func (t *tour) say(format string, args ...any) { fmt.Fprintf(t.out, format+"\n", args...) }

func (t *tour) give(ctx context.Context) error {
	t.say("engram is a camera that you teach. This node watches a drawn gate, and knows nothing yet.\n")
	t.say("  camera  %s  (open it in a browser to watch)", t.cameraURL)
	t.say("  broker  %s", t.brokerURL)
	t.say("  API     %s/api/regions", t.apiURL)
	if _, err := t.remote.await(ctx, func(transport.State) bool { return true }); err != nil {
		return err
	}
	for _, act := range []func(context.Context) error{t.teach, t.watch, t.surprise, t.consolidate} {
		if err := act(ctx); err != nil {
			return err
		}
	}
	t.summarise()
	return nil
}

func (t *tour) teach(ctx context.Context) error {
	t.say("\n1. Teach it, by sending the name of what it sees to %s.\n", teachTopic)
	for _, what := range everyday {
		if err := t.show(ctx, what); err != nil {
			return err
		}
		if err := t.repeat(ctx, what, t.pace.examples); err != nil {
			return err
		}
		t.say("  taught %d frames as %q", t.pace.examples, what)
	}
	return nil
}

func (t *tour) repeat(ctx context.Context, what scene.Scene, times int) error {
	for range times {
		if _, err := t.remote.teach(ctx, string(what)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tour) watch(ctx context.Context) error {
	t.say("\n2. The scene changes, and answers arrive on %s.\n", stateTopic)
	t.say("  %-13s %-13s %10s %8s", "truth", "answer", "confidence", "novelty")
	for _, what := range []scene.Scene{scene.Closed, scene.Open, scene.Van, scene.Open, scene.Closed} {
		if err := t.ask(ctx, what); err != nil {
			return err
		}
	}
	return nil
}

// ask shows a scene that has been taught, and marks the answer.
func (t *tour) ask(ctx context.Context, what scene.Scene) error {
	state, err := t.look(ctx, what)
	if err != nil {
		return err
	}
	t.score.asked++
	if state.Label == string(what) {
		t.score.right++
	}
	return sleep(ctx, t.pace.pause)
}

// look shows a scene, and prints the state that comes from the broker.
func (t *tour) look(ctx context.Context, what scene.Scene) (transport.State, error) {
	if err := t.show(ctx, what); err != nil {
		return transport.State{}, err
	}
	state, err := t.remote.await(ctx, func(heard transport.State) bool { // until the broker has caught up with the node
		own := t.node.Regions()[0].State
		return own != nil && own.Label == heard.Label && own.Unfamiliar == heard.Unfamiliar
	})
	if err == nil {
		t.print(what, state)
	}
	return state, err
}

func (t *tour) print(truth scene.Scene, s transport.State) {
	remark := ""
	if s.Unfamiliar {
		remark = "  unfamiliar"
	} else if s.Label != string(truth) {
		remark = "  wrong"
	}
	t.say("  %-13s %-13s %10.2f %8.2f%s", truth, s.Label, s.Confidence, s.Novelty, remark)
}

func (t *tour) surprise(ctx context.Context) error {
	t.say("\n3. A tree falls across the gate. It has never seen one.\n")
	state, err := t.look(ctx, scene.Tree)
	if err := errors.Join(err, sleep(ctx, 2*t.pace.pause)); err != nil {
		return err
	}
	t.score.unfamiliar = state.Unfamiliar

	sent := time.Now()
	if state, err = t.remote.teach(ctx, string(scene.Tree)); err != nil {
		return err
	}
	t.say("\n  Teach it one frame. The next answer, %d ms later:\n", time.Since(sent).Milliseconds())
	t.print(scene.Tree, state)
	t.score.learntAtOnce = state.Label == string(scene.Tree)
	return t.repeat(ctx, scene.Tree, t.pace.examples-1)
}

func (t *tour) consolidate(ctx context.Context) error {
	t.say("\n4. Teach it %d frames from other days, and it has enough to train a neural network, here for %d steps.", t.pace.archive, t.pace.steps)
	t.say("   Frames go on being answered.\n")
	if err := t.teachArchive(ctx); err != nil {
		return err
	}
	start, before := time.Now(), t.frames()
	both, ctx := errgroup.WithContext(ctx)
	trained := make(chan string, 1)
	both.Go(func() error {
		outcome, err := t.node.Models().Consolidate(ctx, gate.Model, func(string, int, int) {
			t.score.trained = t.score.trained || t.node.Models().Consolidating()
		})
		t.score.joined, t.score.framesTraining = outcome.Joined, t.frames()-before
		trained <- fmt.Sprintf("%d frames were answered in the %.1f s that it took.\n"+
			"  A network joins only if it helps on examples that it did not train on. This time\n  %s.",
			t.score.framesTraining, time.Since(start).Seconds(), outcome.Reason)
		return err
	})
	both.Go(func() error {
		for i := 0; len(trained) == 0; i++ {
			if err := t.ask(ctx, everyday[i%len(everyday)]); err != nil {
				return err
			}
		}
		return nil
	})
	if err := both.Wait(); err != nil {
		return err
	}
	t.say("\n  %s", <-trained)
	return nil
}

func (t *tour) teachArchive(ctx context.Context) error {
	rng, scenes := rand.New(rand.NewPCG(1, 2)), append(everyday, scene.Tree)
	examples := make([]model.Example, t.pace.archive)
	for i := range examples {
		what := scenes[i%len(scenes)]
		examples[i] = model.Example{Class: string(what), Patch: edge.Cut(scene.Recall(what, rng), gate.Area())}
	}
	_, err := t.node.Models().Teach(ctx, gate.Model, examples...)
	return err
}

func (t *tour) summarise() {
	n := t.node.Telemetry()
	t.say("\n%d of %d answers were right, from %d examples. Over %d frames, an answer took %.1f ms (p50) and %.1f ms (p99).",
		t.score.right, t.score.asked, n.Examples, n.Counts.Frames, n.Latency.P50, n.Latency.P99)
	t.say(`
Now try your own pictures, with a subfolder of FOLDER for each class:

  CGO_ENABLED=0 go install .
  engram teach FOLDER
  engram classify PHOTO.jpg
  engram run --source http://CAMERA/stream

configs/engram.toml shows how to add regions and a broker.`)
}

package catalog

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"engram/daemon/model"
)

func TestCommandKeepsToTheDaemonsBudgets(t *testing.T) {
	path, options := t.TempDir(), model.Defaults()
	options.Storage *= 2
	daemon, err := Open(path, options)
	if err != nil {
		t.Fatal(err)
	}

	var log strings.Builder
	tries := 0
	command, err := Await(t.Context(), slog.New(slog.NewTextHandler(&log, nil)), func() (*Catalog, error) {
		if tries++; tries == 3 {
			daemon.Close()
		}
		return Borrow(path)
	})
	if err != nil {
		t.Fatal(err)
	}
	defer command.Close()
	if strings.Count(log.String(), "waiting") != 1 {
		t.Errorf("want one message in:\n%s", &log)
	}
	if _, err := command.Get("gate"); !errors.Is(err, ErrUnknown) {
		t.Errorf("Get before Ensure: %v", err)
	}
	if e, err := command.Ensure("gate"); err != nil || e.Summary().Capacity != options.Storage {
		t.Errorf("Ensure: %v, %v", e, err)
	}
}

func TestModelsTakeTurnsToTrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &Catalog{trainer: make(chan struct{}, 1)}
		quiet := func(string, int, int) {}
		first, _ := c.inTurn(t.Context(), &Entry{}, quiet)
		first(trainingStage, 1, 2)

		var started atomic.Bool
		second, leave := c.inTurn(t.Context(), &Entry{}, quiet)
		second("fitting", 1, 2) // other stages never wait
		go func() {
			second(trainingStage, 1, 2)
			started.Store(true)
		}()

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		impatient := &Entry{}
		third, giveUp := c.inTurn(ctx, impatient, quiet)
		third(trainingStage, 1, 2)
		giveUp()
		if started.Load() || !c.Consolidating() || impatient.training.Load() != 0 {
			t.Fatal("the first model lost its turn")
		}

		first("fitting", 1, 2)
		synctest.Wait()
		if !started.Load() {
			t.Fatal("the second model did not get its turn")
		}
		if leave(); c.Consolidating() {
			t.Error("still consolidating")
		}
	})
}

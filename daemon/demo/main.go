// The demo runs a real node against a drawn camera and an MQTT broker of its own, teaches it over MQTT, and prints the
// answers as the broker delivers them. It needs nothing but Go, and leaves nothing behind.
//
//	go run ./daemon/demo
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A pace says how long the demo is.
type pace struct {
	examples int           // taught for each class
	archive  int           // frames from other days, of which a tenth will judge the network
	steps    int           // of training in the consolidation
	pause    time.Duration // after each answer, for the reader
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	_, err := run(ctx, os.Stdout, os.Stderr, pace{examples: 12, archive: 1000, steps: 350, pause: 500 * time.Millisecond})
	if err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stdout, stderr io.Writer, p pace) (_ score, err error) {
	s := &stage{}
	defer func() { err = errors.Join(err, s.strike()) }()
	if err := s.build(ctx, stderr, p.steps); err != nil {
		return score{}, err
	}
	t := &tour{stage: s, pace: p, out: stdout}
	err = t.give(ctx)
	return t.score, err
}

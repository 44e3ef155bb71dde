package edge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 5 * time.Second

	// minPatience is how long a camera may keep us waiting. Slow rates get two intervals instead.
	minPatience = 10 * time.Second

	// maxReports bounds the calls of onDown in one outage, for errors whose text differs every time.
	maxReports = 5
)

// Watch gives a camera's frames to onFrame, one each interval at most, until ctx ends. While onFrame is busy, frames
// are dropped and not queued.
//
// If the camera fails or falls silent, Watch calls onDown with the cause and reconnects for ever, backing off. It calls
// onDown again only if the cause changes. The next frame means that the camera is back.
//
// Both functions are called on the caller's goroutine.
func Watch(ctx context.Context, camera Camera, onFrame func(Frame), onDown func(error)) {
	patience := max(minPatience, 2*camera.Interval())
	retry := firstRetry
	var (
		cause   string
		reports int
	)
	for {
		start := time.Now()
		err := watchStream(ctx, camera, patience, func(frame Frame) {
			cause, reports = "", 0
			if time.Since(start) > minPatience {
				retry = firstRetry
			}
			onFrame(frame)
		})
		if ctx.Err() != nil {
			return
		}
		if root := rootCause(err).Error(); root != cause && reports < maxReports {
			cause = root
			reports++
			onDown(fmt.Errorf("%v: %w", camera, err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retry):
			retry = min(2*retry, lastRetry)
		}
	}
}

// watchStream runs one connection, and returns why it ended. The watchdog runs only while the camera is waited for.
func watchStream(ctx context.Context, camera Camera, patience time.Duration, onFrame func(Frame)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() {
		cancel(fmt.Errorf("no frame came for %v: check the camera's power and network", patience))
	})
	defer watchdog.Stop()

	stream, err := camera.Connect(ctx)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer stream.Close()
	ticker := time.NewTicker(camera.Interval())
	defer ticker.Stop()
	for ctx.Err() == nil {
		frame, err := stream.Next()
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		watchdog.Stop()
		onFrame(frame)
		select {
		case <-ctx.Done():
		case <-ticker.C:
			watchdog.Reset(patience)
		}
	}
	return context.Cause(ctx)
}

// rootCause strips the wrapping that varies between attempts, such as a local port number.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

package node

import (
	"context"
	"time"

	"engram/daemon/health"
	"engram/edge"
)

type camera struct {
	name    string
	source  edge.Camera
	regions []*region
}

// watch is a camera's frame loop.
func (n *Node) watch(ctx context.Context, c *camera) {
	edge.Watch(ctx, c.source, func(f edge.Frame) { n.onFrame(c, f) }, func(cause error) { n.onDown(c, cause) })
}

func (n *Node) onFrame(c *camera, f edge.Frame) {
	start := time.Now() // not the frame's time, which includes its wait for the camera's next turn
	n.health.Set(health.CameraDown, c.name, nil)
	tally := Counts{DroppedFrames: uint64(f.Dropped)}
	for _, r := range c.regions {
		n.health.Set(health.AnswerFailed, r.name, r.see(edge.Cut(f.Image, r.box), f.Time, n.outbox, &tally))
	}
	n.meter.record(tally, time.Since(start))
}

func (n *Node) onDown(c *camera, cause error) {
	n.health.Set(health.CameraDown, c.name, cause)
	for _, r := range c.regions {
		n.health.Set(health.AnswerFailed, r.name, r.lose(cause, n.outbox))
	}
}

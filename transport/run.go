package transport

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 5 * time.Second

	// settleTime is how long a connection must last to count as sound. It is well over lastRetry, so that neither of
	// two nodes that keep displacing each other reaches it.
	settleTime = 30 * time.Second

	// twinAfter is how many connections in a row must be cut short before a second node of this name is suspected.
	twinAfter = 3
)

// Run keeps the client connected until ctx ends. It then sends what is left, marks the node and its regions offline,
// and disconnects, giving a silent broker about two seconds. Trouble goes to the log and to [Client.Health].
func (c *Client) Run(ctx context.Context) {
	var (
		retry    = firstRetry
		cutShort int
		wary     bool
	)
	for {
		s := session{Client: c, wary: wary, suspectTwin: cutShort >= twinAfter}
		err := s.run(ctx)
		if ctx.Err() != nil {
			return
		}
		why, problem := diagnose(err, s.connected)
		if s.settled {
			retry = firstRetry
		}
		if why == causeLost && !s.settled {
			cutShort++
		} else {
			cutShort = 0
		}
		if cutShort >= twinAfter {
			why, problem = causeTwin, fmt.Errorf("the broker keeps closing the connection (%w): if another node is also "+
				"called %q, as with a cloned SD card, rename one; otherwise see the broker's log", err, c.options.Node)
		}
		wary = wary || why == causeOversize
		c.monitor.report(why, problem)

		select {
		case <-ctx.Done():
			return
		case <-time.After(retry/2 + rand.N(retry/2)): // at random, so that a fleet does not return all at once
			retry = min(2*retry, lastRetry)
		}
	}
}

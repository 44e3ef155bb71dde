// Package progress shows long work: as a bar on a terminal, and as an occasional plain line in a pipe or a log.
//
// A Display is used by one goroutine at a time, and starts none.
package progress

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// lineEvery is the time between plain lines.
const lineEvery = 5 * time.Second

// A Display shows one stage of work at a time.
type Display struct {
	out      io.Writer
	terminal bool

	stage   string
	done    int
	bar     *progressbar.ProgressBar // nil unless one is on the screen
	written time.Time                // of the last plain line, or of the start
}

// New returns a Display that writes to out.
func New(out io.Writer) *Display {
	return &Display{out: out, terminal: IsTerminal(out), written: time.Now()}
}

// IsTerminal reports whether a person's screen is behind w.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Update shows how far a stage has come.
func (d *Display) Update(stage string, done, total int) {
	if !d.terminal {
		if time.Since(d.written) >= lineEvery {
			d.written = time.Now()
			fmt.Fprintf(d.out, "%s: %d of %d\n", stage, done, total)
		}
		return
	}
	if d.bar == nil || stage != d.stage || done < d.done || total != d.bar.GetMax() {
		d.Clear()
		d.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(d.out),
			progressbar.OptionSetDescription(stage),
			progressbar.OptionSetWidth(24),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	d.stage, d.done = stage, done
	_ = d.bar.Set(done) // a bar that cannot be drawn is no reason to stop the work
}

// Clear takes the bar off the screen, so that a line can be written. The next Update brings it back.
func (d *Display) Clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}

package testenv

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

// A witness is a test that keeps what is written to it, and has failed or not as it is told.
type witness struct {
	testing.TB
	failed bool
	heard  strings.Builder
}

func (w *witness) Failed() bool                    { return w.failed }
func (w *witness) Output() io.Writer               { return &w.heard }
func (w *witness) Logf(format string, args ...any) { fmt.Fprintf(&w.heard, format, args...) }

func TestMosquittoShowsItsLogOnlyOnFailure(t *testing.T) {
	Program(t, "mosquitto")
	for _, failed := range []bool{false, true} {
		w := &witness{failed: failed}
		t.Run(fmt.Sprint("failed=", failed), func(t *testing.T) {
			w.TB = t
			NewMosquitto(w).Start()
		})
		if log := w.heard.String(); strings.Contains(log, "mosquitto version") != failed {
			t.Errorf("with failed=%t the log is %q", failed, log)
		}
	}
}

package web

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"engram/daemon/model"
)

// progressEvery is the least time between two lines about one stage.
const progressEvery = 100 * time.Millisecond

// A jobLine is one line of a job's reply: progress, or as the last line the outcome or an error.
type jobLine struct {
	Stage    string `json:"stage,omitempty"`
	Done     int    `json:"done,omitempty"`
	Total    int    `json:"total,omitempty"`
	Finished bool   `json:"finished,omitempty"`
	Joined   bool   `json:"joined,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Error    string `json:"error,omitempty"`
}

// job serves long work on a model as lines of JSON. The work ends if the client goes away or stops reading.
func (a *api) job(work func(context.Context, string, model.Progress) (model.Outcome, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		control := http.NewResponseController(w)
		var last jobLine
		var sent time.Time
		send := func(line jobLine) {
			last, sent = line, time.Now()
			w.Header().Set("Content-Type", "application/x-ndjson")
			if control.SetWriteDeadline(sent.Add(writeTimeout)) != nil || json.NewEncoder(w).Encode(line) != nil || control.Flush() != nil {
				cancel()
			}
		}
		outcome, err := work(ctx, r.PathValue("model"), func(stage string, done, total int) {
			if stage != last.Stage || done == total || time.Since(sent) >= progressEvery {
				send(jobLine{Stage: stage, Done: done, Total: total})
			}
		})
		if err != nil && ctx.Err() != nil {
			err = refuse(http.StatusServiceUnavailable, "the daemon stopped before the work was done")
		}
		switch {
		case err == nil:
			send(jobLine{Finished: true, Joined: outcome.Joined, Reason: outcome.Reason})
		case sent.IsZero():
			fail(w, err)
		default:
			send(jobLine{Error: err.Error()})
		}
	}
}

func (a *api) refit(ctx context.Context, name string, progress model.Progress) (model.Outcome, error) {
	return model.Outcome{}, a.models.Refit(ctx, name, progress)
}

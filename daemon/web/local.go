package web

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"engram/daemon/catalog"
)

// Local stands in for a Client where no daemon runs. It is a catalog that also answers calls, by the daemon's own
// routes, in this process.
type Local struct {
	*catalog.Catalog
	client Client
}

// Borrow locks a state folder as catalog.Borrow does.
func Borrow(state string) (*Local, error) {
	models, err := catalog.Borrow(state)
	if err != nil {
		return nil, err
	}
	return &Local{models, Client{http.Client{Transport: direct{serveRoutes(modelRoutes(models))}}}}, nil
}

// Do makes a call, and returns the body of the reply.
func (l *Local) Do(ctx context.Context, name string, call Call) ([]byte, error) {
	return l.client.Do(ctx, name, call)
}

// direct is a transport that runs a handler to its end.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := recorder{header: http.Header{}, status: http.StatusOK}
	d.ServeHTTP(&w, r)
	return &http.Response{StatusCode: w.status, Header: w.header, Body: io.NopCloser(&w.Buffer)}, nil
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"

	"engram/daemon/catalog"
	"engram/daemon/model"
	"engram/daemon/node"
)

type api struct {
	node     *node.Node
	models   *catalog.Catalog
	decoding chan struct{} // a slot for each image being decoded, which may take far more memory than its body
}

// Handler returns the routes of a node, with no guard.
func Handler(n *node.Node) http.Handler {
	a := &api{node: n, models: n.Models(), decoding: make(chan struct{}, runtime.GOMAXPROCS(0))}
	mux := http.NewServeMux()
	for pattern, h := range map[string]http.Handler{
		"GET /healthz":                         endpoint(a.health),
		"GET /metrics":                         metrics(n),
		"GET /api/regions":                     endpoint(a.regions),
		"GET /api/models":                      endpoint(a.listModels),
		"GET /api/models/{model}":              endpoint(a.describeModel),
		"POST /api/models/{model}/examples":    endpoint(a.teach),
		"POST /api/models/{model}/batch":       endpoint(a.teachBatch),
		"POST /api/models/{model}/classify":    endpoint(a.classify),
		"POST /api/models/{model}/refit":       a.job(a.refit),
		"POST /api/models/{model}/consolidate": a.job(a.models.Consolidate),
	} {
		mux.Handle(pattern, h)
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) { // the mux's own refusal is not JSON
			w.Header().Set("Allow", method)
			fail(w, refuse(http.StatusMethodNotAllowed, "this route takes %s, not %.20s", method, r.Method))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		fail(w, refuse(http.StatusNotFound, "there is no route %.200q: try /api/models, /api/regions, /healthz or /metrics", r.URL.Path))
	})
	return http.MaxBytesHandler(mux, maxBody)
}

// health answers 200 even when degraded: the node is serving, and restarting it would not mend a camera.
func (a *api) health(*http.Request) (any, error) { return a.node.Telemetry().Health, nil }

func (a *api) regions(*http.Request) (any, error) {
	return map[string]any{"regions": a.node.Regions()}, nil
}

type modelReply struct {
	Name string `json:"name"`
	model.Summary
}

func (a *api) listModels(*http.Request) (any, error) {
	models := []modelReply{}
	for _, e := range a.models.Entries() {
		models = append(models, modelReply{e.Name, e.Summary()})
	}
	return map[string]any{"models": models}, nil
}

func (a *api) describeModel(r *http.Request) (any, error) {
	e, err := a.models.Get(r.PathValue("model"))
	if err != nil {
		return nil, err
	}
	return modelReply{e.Name, e.Summary()}, nil
}

// An endpoint returns what is sent as JSON.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, err := e(r)
	if err != nil {
		fail(w, err)
		return
	}
	reply(w, http.StatusOK, result)
}

func reply(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // if the client has gone, there is no one to tell
}

// A refusal is an error with its own status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

type errorReply struct {
	Error string `json:"error"`
}

func fail(w http.ResponseWriter, err error) { reply(w, statusOf(err), errorReply{err.Error()}) }

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	switch {
	case errors.Is(err, model.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, catalog.ErrUnknown):
		return http.StatusNotFound
	case errors.Is(err, model.ErrUntaught):
		return http.StatusConflict
	case errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

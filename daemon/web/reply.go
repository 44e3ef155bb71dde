package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"net/http"

	"engram/daemon/catalog"
	"engram/daemon/model"
)

// An endpoint returns a patch, which is sent as PNG, or anything else, which is sent as JSON.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, err := e(r)
	if err != nil {
		fail(w, err)
		return
	}
	if patch, ok := result.(*image.RGBA); ok {
		replyPatch(w, patch)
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
	case errors.Is(err, catalog.ErrUnknown), errors.Is(err, model.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, model.ErrUntaught), errors.Is(err, catalog.ErrTaken):
		return http.StatusConflict
	case errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

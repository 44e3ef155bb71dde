package web

import (
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"

	"engram/daemon/model"
	"engram/edge"
)

const (
	maxBody = 64 << 20 // bytes: a phone's largest photograph, with room to spare

	// MaxBatch is the most examples that one request teaches.
	MaxBatch = 256
)

type teachReply struct {
	IDs []uint64 `json:"ids"`
}

func (a *api) teach(r *http.Request) (any, error) {
	class, err := queryName(r, "label")
	if err != nil {
		return nil, err
	}
	patch, err := a.readPatch(r.Body)
	if err != nil {
		return nil, err
	}
	ids, err := a.models.Teach(r.Context(), r.PathValue("model"), model.Example{Class: class, Patch: patch})
	return teachReply{ids}, err
}

// teachBatch teaches all the files of a form or none, each as the class that its field is named after.
func (a *api) teachBatch(r *http.Request) (any, error) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, refuse(http.StatusUnsupportedMediaType, "a batch is multipart/form-data: send a field for each image, named after its class")
	}
	var examples []model.Example
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short gives a wrapped EOF
			break
		}
		if err != nil {
			return nil, badBody(err)
		}
		if len(examples) == MaxBatch {
			return nil, refuse(http.StatusRequestEntityTooLarge, "the batch has over %d images: split it", MaxBatch)
		}
		patch, err := a.readPatch(part)
		if err != nil {
			return nil, fmt.Errorf("image %d of the batch: %w", len(examples)+1, err)
		}
		examples = append(examples, model.Example{Class: part.FormName(), Patch: patch})
	}
	if len(examples) == 0 {
		return nil, refuse(http.StatusBadRequest, "the batch is empty: send a field for each image")
	}
	ids, err := a.models.Teach(r.Context(), r.PathValue("model"), examples...)
	return teachReply{ids}, err
}

func (a *api) classify(r *http.Request) (any, error) {
	patch, err := a.readPatch(r.Body)
	if err != nil {
		return nil, err
	}
	return a.models.Classify(r.Context(), r.PathValue("model"), patch)
}

// readPatch takes a body as an image whatever its Content-Type says, since curl calls every body a form.
func (a *api) readPatch(body io.Reader) (*image.RGBA, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, badBody(err)
	}
	a.decoding <- struct{}{}
	defer func() { <-a.decoding }()
	img, err := edge.Decode(data)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body must be an image's own bytes: %w", err)
	}
	return edge.Cut(img, edge.Whole), nil
}

func badBody(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "the body is over %d MiB: send a smaller image", maxBody>>20)
	}
	return refuse(http.StatusBadRequest, "cannot read the body: %w", err)
}

package web

import (
	"image"
	"image/png"
	"net/http"
	"slices"
	"strconv"

	"engram/daemon/catalog"
	"engram/daemon/model"
)

// The lengths of lists.
const (
	defaultPage    = 100
	defaultNearest = 5
	maxLimit       = 1_000_000 // the largest storage
)

// An Example is a stored example, less its pixels.
type Example struct {
	ID    uint64 `json:"id"`
	Class string `json:"class"`
}

// Examples is a page of storage, oldest first.
type Examples struct {
	Examples []Example `json:"examples"`
	Total    int       `json:"total"`          // on all pages
	Next     uint64    `json:"next,omitempty"` // the next page's "after"; 0 on the last
}

func listExamples(e *catalog.Entry, r *http.Request) (any, error) {
	limit, err := queryLimit(r, defaultPage)
	if err != nil {
		return nil, err
	}
	query, records, after := r.URL.Query(), e.Examples(), uint64(0)
	if query.Has("after") {
		if after, err = parseID("after", query.Get("after")); err != nil {
			return nil, err
		}
	}
	if query.Has("class") {
		if _, records, err = e.Class(query.Get("class")); err != nil {
			return nil, err
		}
	}
	page := Examples{Examples: []Example{}, Total: len(records)}
	records = slices.DeleteFunc(records, func(r model.Record) bool { return r.ID <= after })
	if len(records) > limit {
		records, page.Next = records[:limit], records[limit-1].ID
	}
	for _, record := range records {
		page.Examples = append(page.Examples, Example{record.ID, record.Class})
	}
	return page, nil
}

// Classes says how well each class is known, in order of name.
type Classes struct {
	Classes []model.ClassReport `json:"classes"`
}

func listClasses(e *catalog.Entry, _ *http.Request) (any, error) {
	return Classes{orEmpty(e.Report())}, nil
}

// Suspects are the examples whose labels are most likely wrong, worst first.
type Suspects struct {
	Suspects []model.Suspect `json:"suspects"`
}

func listSuspects(e *catalog.Entry, _ *http.Request) (any, error) {
	return Suspects{orEmpty(e.Suspects())}, nil
}

// An Explanation is an answer, with the stored examples that look most like its patch.
type Explanation struct {
	model.Answer
	Nearest []model.Neighbour `json:"nearest"`
}

func (a *api) explain(r *http.Request, body []byte) (any, error) {
	e, err := a.models.Get(r.PathValue("model"))
	if err != nil {
		return nil, err
	}
	limit, err := queryLimit(r, defaultNearest)
	if err != nil {
		return nil, err
	}
	patch, err := a.readPatch(body)
	if err != nil {
		return nil, err
	}
	answer, err := e.Classify(patch)
	if err != nil {
		return nil, err
	}
	nearest, err := e.Nearest(patch, limit)
	return Explanation{answer, nearest}, err
}

// A Question is a live patch that is worth labelling, with what the model makes of it.
type Question struct {
	ID uint64 `json:"id"`
	model.Answer
}

// Questions are listed most doubtful first.
type Questions struct {
	Questions []Question `json:"questions"`
}

func listQuestions(e *catalog.Entry, _ *http.Request) (any, error) {
	list := []Question{}
	for _, q := range e.Questions() {
		list = append(list, Question{q.ID, q.Answer})
	}
	return Questions{list}, nil
}

func examplePatch(e *catalog.Entry, id uint64, _ *http.Request) (any, error) { return e.Patch(id) }

func questionPatch(e *catalog.Entry, id uint64, _ *http.Request) (any, error) {
	q, err := e.Question(id)
	return q.Patch, err
}

func replyPatch(w http.ResponseWriter, patch *image.RGBA) {
	w.Header().Set("Content-Type", "image/png")
	w.Header().Set("Cache-Control", "no-store")                   // questions are numbered afresh at each start
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin") // an <img> sends no Origin for the guard to refuse
	_ = png.Encode(w, patch)                                      // if the client has gone, there is no one to tell
}

func queryLimit(r *http.Request, usual int) (int, error) {
	text := r.URL.Query().Get("limit")
	if text == "" {
		return usual, nil
	}
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 1 || limit > maxLimit {
		return 0, refuse(http.StatusBadRequest, "limit is %.30q: give a whole number from 1 to %d", text, maxLimit)
	}
	return limit, nil
}

func parseID(name, text string) (uint64, error) {
	id, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, refuse(http.StatusBadRequest, "%s is %.30q: give an id from the list", name, text)
	}
	return id, nil
}

// orEmpty makes JSON of no items [] and not null.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }

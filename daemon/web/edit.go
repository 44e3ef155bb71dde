package web

import (
	"cmp"
	"net/http"

	"engram/daemon/catalog"
)

// queryName reads a class's name. Names travel in the query, since proxies and clients rewrite a path's slashes and dots.
func queryName(r *http.Request, key string) (string, error) {
	query := r.URL.Query()
	if !query.Has(key) {
		return "", refuse(http.StatusBadRequest, "%q is missing: add ?%s=NAME to the address, percent-encoded", key, key)
	}
	return query.Get(key), nil
}

func removeExample(e *catalog.Entry, id uint64, _ *http.Request) (any, error) { return e.Remove(id) }

// labelling serves an edit that gives an example or a question the class in ?label=.
func labelling(edit func(e *catalog.Entry, id uint64, class string) (catalog.Edit, error)) itemHandler {
	return func(e *catalog.Entry, id uint64, r *http.Request) (any, error) {
		class, err := queryName(r, "label")
		if err != nil {
			return nil, err
		}
		return edit(e, id, class)
	}
}

// moving serves an edit that takes the examples of ?class= to the name in ?to=.
func moving(edit func(e *catalog.Entry, from, to string) (catalog.Edit, error)) modelHandler {
	return func(e *catalog.Entry, r *http.Request) (any, error) {
		from, noFrom := queryName(r, "class")
		to, noTo := queryName(r, "to")
		if err := cmp.Or(noFrom, noTo); err != nil {
			return nil, err
		}
		return edit(e, from, to)
	}
}

func deleteClass(e *catalog.Entry, r *http.Request) (any, error) {
	class, err := queryName(r, "class")
	if err != nil {
		return nil, err
	}
	return e.Delete(class)
}

func dismissQuestion(e *catalog.Entry, id uint64, _ *http.Request) (any, error) {
	return map[string]uint64{"dismissed": id}, e.Dismiss(id)
}

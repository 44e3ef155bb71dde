package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"engram/daemon/dataset"
	"engram/daemon/model"
	"engram/daemon/progress"
)

type classifyCommand struct {
	target
	JSON  bool     `help:"Print a line of JSON for each file."`
	Paths []string `arg:"" name:"path" help:"Image files, and folders to search for them."`
}

func (k *classifyCommand) Validate() error { return k.check() }

// A result is what became of one file.
type result struct {
	File string `json:"file"`
	*model.Answer
	Error string `json:"error,omitempty"` // the file's own fault

	fatal error // the model's, which every file would meet
}

func (k *classifyCommand) Run(ctx context.Context, c *console) (err error) {
	m, err := k.reachTaught(ctx, c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	items := dataset.Files("", k.Paths...)
	seen, unusable := 0, 0
	for r := range dataset.Map(items, func(item dataset.Item) result { return k.answer(ctx, m, item) }) {
		if err := cmp.Or(ctx.Err(), r.fatal); err != nil {
			return err
		}
		if r.Error != "" {
			c.complain(errors.New(r.Error))
			unusable++
		}
		if err := k.print(c.stdout, r); err != nil {
			return err
		}
		seen++
		if !progress.IsTerminal(c.stdout) { // on a screen, the results are the progress
			c.progress.Update("classifying", seen, len(items))
		}
	}
	return skipped(unusable)
}

func (k *classifyCommand) answer(ctx context.Context, m models, item dataset.Item) result {
	if item = dataset.Read(item); item.Err != nil {
		return result{File: item.Path, Error: item.Err.Error()}
	}
	answer, err := m.Classify(ctx, k.Model, item.Patch)
	return result{File: item.Path, Answer: &answer, fatal: err}
}

func (k *classifyCommand) print(w io.Writer, r result) error {
	if k.JSON {
		return json.NewEncoder(w).Encode(r)
	}
	if r.Answer == nil {
		return nil
	}
	file := r.File
	if strings.ContainsFunc(file, unicode.IsControl) { // it would break the line or its columns
		file = strconv.Quote(file)
	}
	_, err := fmt.Fprintf(w, "%s\t%s\n", file, phrase(*r.Answer, "\t"))
	return err
}

// phrase gives an answer's class, its confidence and any remark, with a gap between them.
func phrase(a model.Answer, gap string) string {
	text := fmt.Sprintf("%s%s%.3f", a.Label, gap, a.Confidence)
	if a.Unfamiliar {
		text += gap + "unfamiliar"
	}
	return text
}

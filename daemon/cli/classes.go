package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"engram/daemon/catalog"
	"engram/daemon/model"
	"engram/daemon/web"
)

type classesCommand struct {
	subject
	List   listClasses `cmd:"" default:"1" help:"Say whether each class has been taught enough, and what it is confused with."`
	Rename renameClass `cmd:"" help:"Give a class a new name."`
	Merge  mergeClass  `cmd:"" help:"Move all of a class's examples into another class."`
	Delete deleteClass `cmd:"" help:"Delete a class and all its examples, for good."`
}

type listClasses struct{}

func (listClasses) Run(ctx context.Context, c *console, parent *classesCommand) error {
	return ask(ctx, c, &parent.subject, web.Call{Method: http.MethodGet, Path: "/classes"}, func(reply web.Classes) {
		table(c, reply.Classes, "no classes: teach an example", "CLASS\tEXAMPLES\tTESTED\tRIGHT\tENOUGH\tCONFUSED WITH", func(r model.ClassReport) string {
			right, enough := "-", "not yet"
			if r.Tested > 0 {
				right = fmt.Sprintf("%d%%", int(100*r.Accuracy+1e-9)) // rounded down, so that 100% means all
			}
			switch {
			case r.Enough:
				enough = "yes"
			case len(reply.Classes) == 1: // there is nothing to tell it from
				enough = "-"
			}
			return fmt.Sprintf("%s\t%d\t%d\t%s\t%s\t%s", r.Class, r.Stored, r.Tested, right, enough, confusions(r.ConfusedWith))
		})
	})
}

// confusions names the commonest few.
func confusions(misses map[string]int) string {
	const most = 3
	rivals := slices.SortedFunc(maps.Keys(misses), func(a, b string) int { return cmp.Or(misses[b]-misses[a], cmp.Compare(a, b)) })
	for i, rival := range rivals {
		rivals[i] = fmt.Sprintf("%s (%d)", rival, misses[rival])
	}
	if len(rivals) > most {
		rivals = append(rivals[:most], fmt.Sprintf("%d more", len(rivals)-most))
	}
	return strings.Join(rivals, ", ")
}

type renameClass struct {
	Class string `arg:"" help:"The class."`
	Name  string `arg:"" help:"A name that no other class has."`
}

func (r *renameClass) Run(ctx context.Context, c *console, parent *classesCommand) error {
	return parent.edit(ctx, c, func(e catalog.Edit) string {
		return fmt.Sprintf("renamed class %q to %q, with %s", e.From, e.To, count(e.Examples, "example"))
	}, web.Call{Method: http.MethodPost, Path: "/classes/rename", Query: url.Values{"class": {r.Class}, "to": {r.Name}}})
}

type mergeClass struct {
	Class string `arg:"" help:"The class that goes."`
	Into  string `arg:"" help:"The class that takes its examples."`
}

func (m *mergeClass) Run(ctx context.Context, c *console, parent *classesCommand) error {
	return parent.edit(ctx, c, func(e catalog.Edit) string {
		return fmt.Sprintf("merged class %q into %q, moving %s", e.From, e.To, count(e.Examples, "example"))
	}, web.Call{Method: http.MethodPost, Path: "/classes/merge", Query: url.Values{"class": {m.Class}, "to": {m.Into}}})
}

type deleteClass struct {
	Class string `arg:"" help:"The class."`
}

func (d *deleteClass) Run(ctx context.Context, c *console, parent *classesCommand) error {
	return parent.edit(ctx, c, func(e catalog.Edit) string {
		return fmt.Sprintf("deleted class %q and its %s", e.From, count(e.Examples, "example"))
	}, web.Call{Method: http.MethodDelete, Path: "/classes", Query: url.Values{"class": {d.Class}}})
}

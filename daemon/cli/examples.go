package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"engram/daemon/catalog"
	"engram/daemon/dataset"
	"engram/daemon/model"
	"engram/daemon/web"
)

type examplesCommand struct {
	subject
	List     listExamples    `cmd:"" default:"withargs" help:"List the stored examples, oldest first."`
	Suspects listSuspects    `cmd:"" help:"List the examples whose labels look wrong."`
	Nearest  nearestExamples `cmd:"" help:"Print the answer for an image, and the examples that look most like it."`
	Save     saveExamples    `cmd:"" help:"Write examples as PNG files, to look at."`
	Relabel  relabelExamples `cmd:"" help:"Move examples to a class, which may be new."`
	Remove   removeExamples  `cmd:"" help:"Remove examples, for good."`
}

type listExamples struct {
	Class *string `placeholder:"NAME" help:"List this class alone."`
	After uint64  `placeholder:"ID" help:"Start after this example."`
	Limit int     `placeholder:"N" default:"100" help:"List at most N (default: 100)."`
}

func (l *listExamples) Run(ctx context.Context, c *console, parent *examplesCommand) error {
	query := url.Values{"after": {strconv.FormatUint(l.After, 10)}, "limit": {strconv.Itoa(l.Limit)}}
	if l.Class != nil {
		query.Set("class", *l.Class)
	}
	return ask(ctx, c, &parent.subject, web.Call{Method: http.MethodGet, Path: "/examples", Query: query}, func(page web.Examples) {
		table(c, page.Examples, "no examples", "ID\tCLASS", func(e web.Example) string { return fmt.Sprintf("%d\t%s", e.ID, e.Class) })
		if page.Next != 0 {
			fmt.Fprintf(c.stderr, "%d of %d: for more, add --after %d\n", len(page.Examples), page.Total, page.Next)
		}
	})
}

type listSuspects struct{}

func (listSuspects) Run(ctx context.Context, c *console, parent *examplesCommand) error {
	return ask(ctx, c, &parent.subject, web.Call{Method: http.MethodGet, Path: "/suspects"}, func(reply web.Suspects) {
		table(c, reply.Suspects, "no label looks wrong", "ID\tCLASS\tLOOKS LIKE\tMARGIN", func(s model.Suspect) string {
			return fmt.Sprintf("%d\t%s\t%s\t%.2f", s.ID, s.Class, s.Likely, s.Margin)
		})
	})
}

type nearestExamples struct {
	Limit int    `placeholder:"N" default:"5" help:"List N examples (default: 5)."`
	File  string `arg:"" help:"An image file."`
}

func (n *nearestExamples) Run(ctx context.Context, c *console, parent *examplesCommand) error {
	item := dataset.Read(dataset.Item{Path: n.File})
	if item.Err != nil {
		return item.Err
	}
	call := web.Call{Method: http.MethodPost, Path: "/nearest", Query: url.Values{"limit": {strconv.Itoa(n.Limit)}}, Patch: item.Patch}
	return ask(ctx, c, &parent.subject, call, func(reply web.Explanation) {
		fmt.Fprintf(c.stdout, "answer: %s\n\n", phrase(reply.Answer, "  "))
		table(c, reply.Nearest, "no examples", "ID\tCLASS\tDISTANCE", func(n model.Neighbour) string {
			return fmt.Sprintf("%d\t%s\t%.2f", n.ID, n.Class, n.Distance)
		})
	})
}

type saveExamples struct{ saving }

func (s *saveExamples) Run(ctx context.Context, c *console, parent *examplesCommand) error {
	return parent.visit(ctx, c, func(v visit) error { return s.save(ctx, v, "example") })
}

// labelling holds the arguments of a command that gives examples or questions a class.
type labelling struct {
	Label string   `placeholder:"NAME" required:"" help:"The class."`
	IDs   []itemID `arg:"" name:"id" help:"Ids from the list."`
}

func (l *labelling) calls(path string) []web.Call {
	return callsFor(l.IDs, http.MethodPost, path, url.Values{"label": {l.Label}})
}

// callsFor returns a call for each id, which takes the place of the path's %d.
func callsFor(ids []itemID, method, path string, query url.Values) []web.Call {
	calls := make([]web.Call, len(ids))
	for i, id := range ids {
		calls[i] = web.Call{Method: method, Path: fmt.Sprintf(path, id), Query: query}
	}
	return calls
}

type relabelExamples struct{ labelling }

func (r *relabelExamples) Run(ctx context.Context, c *console, parent *examplesCommand) error {
	return parent.edit(ctx, c, func(e catalog.Edit) string {
		if e.From == e.To {
			return fmt.Sprintf("example %d is in %q already", e.ID, e.To)
		}
		return fmt.Sprintf("moved example %d from %q to %q", e.ID, e.From, e.To)
	}, r.calls("/examples/%d/label")...)
}

type removeExamples struct {
	IDs []itemID `arg:"" name:"id" help:"Ids from the list."`
}

func (r *removeExamples) Run(ctx context.Context, c *console, parent *examplesCommand) error {
	return parent.edit(ctx, c, func(e catalog.Edit) string {
		if e.From == "" {
			return fmt.Sprintf("removed damaged example %d", e.ID)
		}
		return fmt.Sprintf("removed example %d from %q", e.ID, e.From)
	}, callsFor(r.IDs, http.MethodDelete, "/examples/%d", nil)...)
}

package cli

import (
	"context"
	"fmt"
	"net/http"

	"engram/daemon/catalog"
	"engram/daemon/web"
)

type questionsCommand struct {
	subject
	List    listQuestions    `cmd:"" default:"1" help:"List the frames that a running daemon finds most worth labelling."`
	Save    saveQuestions    `cmd:"" help:"Write questions as PNG files, to look at."`
	Label   labelQuestions   `cmd:"" help:"Teach questions as a class."`
	Dismiss dismissQuestions `cmd:"" help:"Close questions without teaching them."`
}

type listQuestions struct{}

func (listQuestions) Run(ctx context.Context, c *console, parent *questionsCommand) error {
	const none = "no questions: a daemon gathers them from its cameras, and keeps them only while it runs"
	return ask(ctx, c, &parent.subject, web.Call{Method: http.MethodGet, Path: "/questions"}, func(reply web.Questions) {
		table(c, reply.Questions, none, "ID\tGUESS\tCONFIDENCE\t", func(q web.Question) string {
			return fmt.Sprintf("%d\t%s", q.ID, phrase(q.Answer, "\t"))
		})
	})
}

type saveQuestions struct{ saving }

func (s *saveQuestions) Run(ctx context.Context, c *console, parent *questionsCommand) error {
	return parent.visit(ctx, c, func(v visit) error { return s.save(ctx, v, "question") })
}

type labelQuestions struct{ labelling }

func (l *labelQuestions) Run(ctx context.Context, c *console, parent *questionsCommand) error {
	return parent.edit(ctx, c, func(e catalog.Edit) string {
		return fmt.Sprintf("taught %q as example %d", e.To, e.ID)
	}, l.calls("/questions/%d/label")...)
}

type dismissQuestions struct {
	IDs []itemID `arg:"" name:"id" help:"Ids from the list."`
}

func (d *dismissQuestions) Run(ctx context.Context, c *console, parent *questionsCommand) error {
	return parent.visit(ctx, c, func(v visit) error {
		_, err := each(ctx, callsFor(d.IDs, http.MethodDelete, "/questions/%d", nil), func(call web.Call) error {
			return show(ctx, v, call, func(r struct{ Dismissed uint64 }) { fmt.Fprintln(c.stdout, "dismissed question", r.Dismissed) })
		})
		return err
	})
}

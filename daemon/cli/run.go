package cli

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"engram/daemon/node"
	"engram/daemon/settings"
	"engram/daemon/web"
	"engram/internal/simd"
)

type runCommand struct {
	Config string `placeholder:"FILE" help:"The settings, in TOML."`
	Source string `placeholder:"SOURCE" help:"The camera: an http:// MJPEG address or a folder of images."`
	State  string `placeholder:"DIR" help:"The folder for what is learnt (default: the settings', or ${state})."`
}

func (r *runCommand) Run(ctx context.Context, c *console) (err error) {
	s, err := settings.Load(settings.Flags{Config: r.Config, State: r.State, Source: r.Source})
	if err != nil {
		return err
	}
	n, err := node.Open(ctx, s, c.log)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	server, err := web.Listen(n, s.HTTP.Listen, s.State, c.log)
	if err != nil {
		return err
	}

	c.log.Info("running", "node", s.Node, "http", server.URL(), "state", s.State, "cameras", len(s.Cameras), "regions", len(s.Regions), "isa", simd.Active())
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return server.Run(ctx) })
	n.Run(ctx)
	c.log.Info("stopping")
	return parts.Wait()
}

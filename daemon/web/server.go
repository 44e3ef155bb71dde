package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"engram/daemon/control"
	"engram/daemon/node"
)

const (
	maxConnections = 128 // on each listener; more wait their turn
	maxHeaderBytes = 32 << 10

	headerTimeout = 10 * time.Second
	readTimeout   = time.Minute
	writeTimeout  = 2 * time.Minute
	idleTimeout   = 30 * time.Second
	stopTimeout   = 2 * time.Second // for requests in flight
)

// A Server is a node's two listeners.
type Server struct {
	log         *slog.Logger
	tcp, socket net.Listener
	guard       guard
}

// Listen opens the TCP address, and the socket in the state folder, which the node holds.
func Listen(n *node.Node, address, state string, log *slog.Logger) (*Server, error) {
	token, err := loadToken(state)
	if err != nil {
		return nil, err
	}
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("http.listen = %q: %w: choose another address", address, err)
	}
	socket, err := control.Listen(state)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make the socket for commands: %w", err), tcp.Close())
	}
	s := &Server{log: log, tcp: tcp, socket: socket}
	s.guard = guard{loopback: isLoopback(tcp.Addr().String()), token: token, next: Handler(n)}
	if !s.guard.loopback {
		log.Info("the API needs a login on this address", "token", filepath.Join(state, tokenName))
	}
	return s, nil
}

// URL returns the TCP address, with the port that was granted.
func (s *Server) URL() string { return "http://" + s.tcp.Addr().String() }

// Run serves until ctx ends or a listener fails. When it returns, no request is still using the node.
func (s *Server) Run(ctx context.Context) error {
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return s.serve(ctx, s.tcp, s.guard) })
	both.Go(func() error { return s.serve(ctx, s.socket, s.guard.next) })
	return both.Wait()
}

func (s *Server) serve(ctx context.Context, l net.Listener, h http.Handler) error {
	var connections sync.WaitGroup // Close does not wait for handlers, so they are counted here
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				connections.Add(1)
			case http.StateClosed, http.StateHijacked:
				connections.Done()
			}
		},
	}
	serving, failed := errgroup.WithContext(ctx)
	serving.Go(func() error { return server.Serve(netutil.LimitListener(l, maxConnections)) })
	<-failed.Done()

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // its only error is the listener's, which Shutdown has closed
	}
	err := serving.Wait()
	connections.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

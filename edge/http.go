package edge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"engram/internal/redact"
)

// An httpCamera is an MJPEG stream or a snapshot address. They need no telling apart: a snapshot is a stream that
// ends after one frame, and a stream that ends in good order is asked for again when the next frame is due.
type httpCamera struct {
	pace
	address *url.URL // net/http turns its user and password into a Basic login
	shown   string
}

func newHTTPCamera(source string, rate pace) (Camera, error) {
	address, shown, err := redact.ParseURL(source)
	if err != nil {
		return nil, fmt.Errorf("source: %w", err)
	}
	return &httpCamera{rate, address, shown}, nil
}

func (c *httpCamera) String() string { return c.shown }

func (c *httpCamera) Connect(ctx context.Context) (Stream, error) {
	feed, err := c.request(ctx)
	if err != nil {
		return nil, err
	}
	return &httpStream{c, ctx, feed}, nil
}

type httpStream struct {
	camera *httpCamera
	ctx    context.Context
	*feed
}

func (s *httpStream) Next() (Frame, error) {
	frame, err := s.feed.Next()
	if !errors.Is(err, errFeedEnded) {
		return frame, err
	}
	next, err := s.camera.request(s.ctx)
	if err != nil {
		return Frame{}, err
	}
	s.Close()
	s.feed = next
	return s.feed.Next()
}

// request asks the camera for frames, and starts reading them.
func (c *httpCamera) request(ctx context.Context) (*feed, error) {
	ctx, cancel := context.WithCancel(ctx)
	response, err := c.get(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	split := newSplitter(response.Body).next
	switch mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); mediaType {
	case "image/png", "image/bmp", "image/webp":
		split = wholeBody(response.Body)
	}
	return startFeed(response.Body, split, cancel), nil
}

func (c *httpCamera) get(ctx context.Context) (*http.Response, error) {
	request := &http.Request{Method: http.MethodGet, URL: c.address, Header: http.Header{"Cache-Control": {"no-cache"}}}
	response, err := http.DefaultClient.Do(request.WithContext(ctx))
	if err != nil {
		// The outermost error quotes the address, whose query may hold a password.
		return nil, fmt.Errorf("cannot connect (%w): check the camera and its address", errors.Unwrap(err))
	}
	if err := refusal(response); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

// refusal explains a response that will hold no frames.
func refusal(response *http.Response) error {
	status := fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	challenges := strings.ToLower(strings.Join(response.Header.Values("WWW-Authenticate"), " "))
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized && strings.Contains(challenges, "digest") && !strings.Contains(challenges, "basic"):
		return fmt.Errorf("the camera wants a Digest login (%s), which is not supported: allow Basic in its settings", status)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return fmt.Errorf("the camera refused the login (%s): give it in the source, as http://user:password@host/path", status)
	case code != http.StatusOK:
		return fmt.Errorf("the camera answered %s: check the path of its stream or snapshot", status)
	}
	return nil
}

// wholeBody stands in for a splitter where the body is one image that is not a JPEG.
func wholeBody(body io.Reader) func(*bytes.Buffer) error {
	return func(frame *bytes.Buffer) error {
		frame.Reset()
		switch n, err := frame.ReadFrom(io.LimitReader(body, maxFrameBytes+1)); {
		case err != nil:
			return err
		case n > maxFrameBytes:
			return errNoFrame
		case n == 0:
			return io.EOF
		}
		return nil
	}
}

package web

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"engram/daemon/state"
)

const (
	tokenName = "token"
	minToken  = 16 // characters, for one that the owner wrote
)

// proxyHeaders are the marks that proxies leave on a request.
var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// A guard decides who may use the API over TCP.
type guard struct {
	loopback bool // whether the listener is out of the network's reach
	token    string
	next     http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	forwarded := slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header[name] != nil })
	origin := r.Header.Get("Origin")
	switch {
	case !g.loopback || forwarded:
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) != 1 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="engram"`)
			fail(w, refuse(http.StatusUnauthorized, "a login is needed: send Authorization: Bearer, with what the file %q in the state folder holds", tokenName))
			return
		}
	case !isLoopback(r.Host): // a page's own name, pointed at this machine
		fail(w, refuse(http.StatusForbidden, "host %.100q is foreign: use localhost or 127.0.0.1", r.Host))
		return
	case origin != "" && origin != "http://"+r.Host:
		fail(w, refuse(http.StatusForbidden, "origin %.100q is foreign: other sites' pages may not use this API", origin))
		return
	}
	g.next.ServeHTTP(w, r)
}

// isLoopback reports whether a host, with or without a port, is this machine by its very spelling.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return err == nil && ip.IsLoopback() || strings.EqualFold(name, "localhost")
}

// loadToken returns the state folder's token, making it at the first start.
func loadToken(folder string) (string, error) {
	path := filepath.Join(folder, tokenName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + "\n")
		err = state.WriteFile(path, text)
	}
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	if len(token) < minToken {
		return "", fmt.Errorf("the token in %s has under %d characters: delete the file to get a new one", path, minToken)
	}
	return token, nil
}

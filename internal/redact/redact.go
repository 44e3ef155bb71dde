// Package redact handles addresses that may hold a password, so that none reaches a log or an error.
package redact

import (
	"errors"
	"net/url"
	"strings"
)

// ParseURL parses an address that has a host, and returns with it the part that is safe to show: its scheme, host and
// port. Devices take passwords in the query and even the path, so neither is shown. Errors quote nothing, because in a
// malformed address any part may be the password.
func ParseURL(address string) (u *url.URL, shown string, err error) {
	u, err = url.Parse(address)
	// An @ after the host means that a / ? or # cut a password short, and that what looks like the host is part of it.
	if err != nil || u.Hostname() == "" || strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@") {
		return nil, "", errors.New("the address is malformed: write scheme://host:port or scheme://user:password@host:port, " +
			"with any other @ as %40, and any / ? # % or space in the login percent-encoded")
	}
	return u, u.Scheme + "://" + u.Host, nil
}

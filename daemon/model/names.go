package model

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what a model takes.
const (
	MaxNameBytes = 100
	MaxClasses   = 2000
)

// ErrInvalid matches, by errors.Is, every refusal that the caller's input caused.
var ErrInvalid = errors.New("invalid input")

type refusal string

func (r refusal) Error() string        { return string(r) }
func (r refusal) Is(target error) bool { return target == ErrInvalid }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// CheckName holds a name to the one rule for classes and models: 1 to MaxNameBytes bytes of UTF-8 on one line, with
// no space at either end. kind says which it names, for the error.
func CheckName(kind, name string) error {
	breaksLine := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	switch {
	case name == "":
		return refuse("the %s name is empty: give one", kind)
	case len(name) > MaxNameBytes:
		return refuse("%s name %.20q… has %d bytes: shorten it to %d", kind, name, len(name), MaxNameBytes)
	case !utf8.ValidString(name):
		return refuse("%s name %q is not UTF-8: convert it", kind, name)
	case strings.ContainsFunc(name, breaksLine):
		return refuse("%s name %q holds a control character: remove it", kind, name)
	case strings.TrimSpace(name) != name:
		return refuse("%s name %q starts or ends with a space: remove it", kind, name)
	}
	return nil
}

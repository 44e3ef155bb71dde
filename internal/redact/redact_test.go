package redact

import (
	"strings"
	"testing"
)

func TestParseURLShowsNoPassword(t *testing.T) {
	for address, want := range map[string]string{
		"http://admin:s3cret@cam:81/video":     "http://cam:81",
		"http://admin:s3@cret@cam":             "http://cam",
		"http://cam/video?user=a&pwd=s3cret":   "http://cam",
		"http://cam/password=s3cret&u=a%40b.c": "http://cam",
		"tcp://[::1]:1883":                     "tcp://[::1]:1883",
		"http://admin:s3cret/x@cam":            "",
		"http://admin:x@s3cret/x@cam":          "",
		"http://s3cret:12#34@cam":              "",
		"http://admin:s3cret%zz@cam":           "",
		"http://admin:s3cret@":                 "",
	} {
		_, shown, err := ParseURL(address)
		if shown != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %q, %v; want %q", address, shown, err, want)
		}
	}
}

// Package testenv finds what tests need from outside the project, and skips them with a reason where it is absent.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Data returns a path inside the folder of real image sets that ENGRAM_DATA names.
func Data(tb testing.TB, elem ...string) string {
	tb.Helper()
	root := os.Getenv("ENGRAM_DATA")
	if root == "" {
		tb.Skip("needs real images: set ENGRAM_DATA to the folder of image sets")
	}
	return filepath.Join(root, filepath.Join(elem...))
}

// Program returns the path of an installed program. Debian keeps servers in /usr/sbin, off a user's PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	tb.Skipf("needs %s, which is not installed", name)
	return ""
}

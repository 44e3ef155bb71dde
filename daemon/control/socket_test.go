package control

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestSocketInADeepFolder(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can shorten a socket's path")
	}
	for _, depth := range []int{1, 200} {
		state := filepath.Join(t.TempDir(), strings.Repeat("d", depth))
		path := filepath.Join(state, socketName)
		if err := os.Mkdir(state, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil { // in the way, as a dead daemon's socket is
			t.Fatal(err)
		}
		if _, err := Dial(t.Context(), state); err == nil {
			t.Fatal("connected with no listener")
		}
		l, err := Listen(state)
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("socket: %v, %v", info, err)
		}
		conn, err := Dial(t.Context(), state)
		if err != nil {
			t.Fatal(err)
		}
		conn.Close()
		l.Close()
		if _, err := os.Stat(path); err == nil {
			t.Error("Close left the socket")
		}
	}
}

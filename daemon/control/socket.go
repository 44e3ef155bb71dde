package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

const (
	socketName = "engram.sock"
	maxPath    = 103 // bytes in a socket's address on macOS; Linux and Windows take 107
)

// Listen makes the socket. The caller holds the state's lock, so a socket that is already there is a dead daemon's.
func Listen(state string) (net.Listener, error) {
	path := filepath.Join(state, socketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l, err := through(state, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	l.SetUnlinkOnClose(false) // the address may have been a passing name for the path
	socket := listener{l, path}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

type listener struct {
	net.Listener
	path string
}

func (l listener) Close() error {
	_ = os.Remove(l.path) // one left behind is harmless: nothing answers on it, and Listen replaces it
	return l.Listener.Close()
}

// Dial connects to the daemon that holds the state.
func Dial(ctx context.Context, state string) (net.Conn, error) {
	return through(state, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

// through calls use with an address for the socket that is short enough, however deep the folder lies.
func through[T any](state string, use func(address string) (T, error)) (none T, err error) {
	path := filepath.Join(state, socketName)
	if len(path) <= maxPath {
		return use(path)
	}
	if runtime.GOOS != "linux" {
		return none, fmt.Errorf("%s is over the %d bytes that a socket's path may have: choose a shorter state folder", path, maxPath)
	}
	dir, err := os.Open(state)
	if err != nil {
		return none, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socketName))
}

package state

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile gives a small private file in a locked state folder its content, wholly or not at all. It writes nothing
// if the content is there already, so a node with a full disk still starts. Calls on one folder must not overlap.
func WriteFile(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return replaceFile(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// replaceFile makes what write produces the durable content of path, or leaves the old content whole.
func replaceFile(path string, write func(io.Writer) error) error {
	folder := filepath.Dir(path)
	draft, err := os.OpenFile(filepath.Join(folder, "draft"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600) // one name, so that crashes cannot litter
	if err != nil {
		return err
	}
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		_ = os.Remove(draft.Name()) // frees a full disk; the write's error is the one to report
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return syncDir(folder)
}

// syncDir makes a directory's entries durable. Windows journals them, and has no such call.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"engram/daemon/model"
)

// partPath spells the model's name in hex, so that no name can mean anything to a file system.
func (s *store) partPath(part string) string {
	return filepath.Join(s.dir.path, derivedName, fmt.Sprintf("%x.%s", s.name, part))
}

func (s *store) Save(part string, write func(io.Writer) error) error {
	s.dir.saving.Lock()
	defer s.dir.saving.Unlock()
	folder := filepath.Join(s.dir.path, derivedName)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	draft := filepath.Join(folder, "draft") // one name, so that crashes cannot litter the folder
	if err := writeCompressed(draft, write); err != nil {
		_ = os.Remove(draft) // frees a full disk; the write's error is the one to report
		return fmt.Errorf("save the %s of model %q: %w", part, s.name, err)
	}
	if err := os.Rename(draft, s.partPath(part)); err != nil {
		return err
	}
	return syncDir(folder)
}

func writeCompressed(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	encoder, err := zstd.NewWriter(file, encoderOptions...)
	if err != nil {
		return err
	}
	if err := errors.Join(write(encoder), encoder.Close()); err != nil {
		return err
	}
	return file.Sync()
}

func (s *store) Restore(part string, read func(io.Reader) error) error {
	file, err := os.Open(s.partPath(part))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", part, model.ErrNotFound)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	decoder, err := zstd.NewReader(file, decoderOptions...)
	if err != nil {
		return err
	}
	defer decoder.Close()

	// The checksum comes last in the stream, so a first pass checks it before read sees a byte.
	if size, err := io.Copy(io.Discard, decoder); err != nil || size == 0 {
		return fmt.Errorf("%s: %w", file.Name(), model.ErrDamaged)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := decoder.Reset(file); err != nil {
		return err
	}
	return read(decoder)
}

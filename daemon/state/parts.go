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
	if err := os.MkdirAll(filepath.Join(s.dir.path, derivedName), 0o700); err != nil {
		return err
	}
	err := replaceFile(s.partPath(part), func(file io.Writer) error {
		encoder, err := zstd.NewWriter(file, encoderOptions...)
		if err != nil {
			return err
		}
		return errors.Join(write(encoder), encoder.Close())
	})
	if err != nil {
		return fmt.Errorf("save the %s of model %q: %w", part, s.name, err)
	}
	return nil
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

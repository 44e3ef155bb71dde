package corpus

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"engram/daemon/model"
)

// A CIFAR-10 record is a label byte, then a red, a green and a blue plane.
const (
	cifarSide    = 32
	cifarPlane   = cifarSide * cifarSide
	cifarRecord  = 1 + 3*cifarPlane
	cifarClasses = 10
)

var cifarPatterns = [...]string{Train: "data_batch_*.bin", Test: "test_batch.bin"}

// cifarBatches are files of records, numbered through all of them.
type cifarBatches struct {
	paths  []string
	starts []int // the number of each file's first record
}

func findCIFAR(dir string, part Part) []string {
	names, _ := fs.Glob(os.DirFS(dir), cifarPatterns[part]) // only a malformed pattern fails
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return slices.DeleteFunc(names, func(path string) bool { return !isFile(path) })
}

func holdsCIFAR(dir string) bool { return len(findCIFAR(dir, Train))+len(findCIFAR(dir, Test)) > 0 }

func openCIFAR(dir string, part Part) (*Set, error) {
	batches := &cifarBatches{paths: findCIFAR(dir, part)}
	if len(batches.paths) == 0 {
		return nil, fmt.Errorf("%s has no %s: get a whole copy of CIFAR-10's binary files", dir, cifarPatterns[part])
	}
	var labels []byte
	for _, path := range batches.paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		more, err := parseCIFAR(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w: get a fresh copy of the file", path, err)
		}
		batches.starts, labels = append(batches.starts, len(labels)), append(labels, more...)
	}
	classes, err := cifarNames(filepath.Join(dir, "batches.meta.txt"))
	if err != nil {
		return nil, err
	}
	return newSet(batches, classes, labels), nil
}

// parseCIFAR checks a batch and returns its labels.
func parseCIFAR(r io.Reader) (labels []byte, err error) {
	r = bufio.NewReaderSize(r, 1<<16)
	for record := make([]byte, cifarRecord); ; labels = append(labels, record[0]) {
		switch n, err := io.ReadFull(r, record); {
		case errors.Is(err, io.EOF) && len(labels) > 0:
			return labels, nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return nil, fmt.Errorf("record %d is cut short after %d of %d bytes", len(labels)+1, n, cifarRecord)
		case err != nil:
			return nil, err
		case record[0] >= cifarClasses:
			return nil, fmt.Errorf("record %d has the label %d, but CIFAR-10's end at %d", len(labels)+1, record[0], cifarClasses-1)
		}
	}
}

// cifarNames reads the classes' names. Without the file, they are numerals.
func cifarNames(path string) ([]string, error) {
	if !isFile(path) {
		return numerals(), nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	names := strings.Fields(string(text))
	for i, name := range names {
		if model.CheckName("class", name) != nil || slices.Contains(names[:i], name) || i == cifarClasses {
			names = nil
			break
		}
	}
	if len(names) != cifarClasses {
		return nil, fmt.Errorf("%s must hold %d different class names: mend it, or remove it", path, cifarClasses)
	}
	return names, nil
}

func (*cifarBatches) path(int) string { return "" }

func (b *cifarBatches) patch(at int) (*image.RGBA, error) {
	batch, _ := slices.BinarySearch(b.starts, at+1)
	batch--
	file, err := os.Open(b.paths[batch])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var planes [3 * cifarPlane]byte
	if _, err := file.ReadAt(planes[:], int64(at-b.starts[batch])*cifarRecord+1); err != nil {
		return nil, fmt.Errorf("%s changed while in use: %w", file.Name(), err)
	}
	return fromPlanes(cifarSide, cifarSide, planes[:], planes[cifarPlane:], planes[2*cifarPlane:]), nil
}

package corpus

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/klauspost/compress/gzip"

	"engram/edge"
)

// maxIDXBytes is twenty times MNIST's training images.
const maxIDXBytes = 1 << 30

var idxPrefixes = [...]string{Train: "train", Test: "t10k"}

// idxImages are grey images of one size, end to end.
type idxImages struct {
	pixels        []byte
	width, height int
}

// findIDX returns the file of a part's images (3 dimensions) or labels (1), under any of the names that it goes by.
// Where there is none it returns the usual name.
func findIDX(dir string, part Part, kind string, dimensions int) (path string, found bool) {
	name := func(joint, suffix string) string {
		return filepath.Join(dir, fmt.Sprintf("%s-%s%sidx%d-ubyte%s", idxPrefixes[part], kind, joint, dimensions, suffix))
	}
	for _, path := range []string{name("-", ""), name("-", ".gz"), name(".", ""), name(".", ".gz")} {
		if isFile(path) {
			return path, true
		}
	}
	return name("-", ".gz"), false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func holdsIDX(dir string) bool {
	_, train := findIDX(dir, Train, "images", 3)
	_, test := findIDX(dir, Test, "images", 3)
	return train || test
}

func openIDX(dir string, part Part) (*Set, error) {
	imagePath, _ := findIDX(dir, part, "images", 3)
	labelPath, _ := findIDX(dir, part, "labels", 1)
	shape, pixels, err := readIDX(imagePath, 3)
	if err != nil {
		return nil, err
	}
	_, labels, err := readIDX(labelPath, 1)
	switch {
	case err != nil:
		return nil, err
	case max(shape[1], shape[2]) > edge.MaxSide:
		return nil, fmt.Errorf("%s: its images are %d×%d: give at most %d pixels a side, or a folder of image files",
			imagePath, shape[2], shape[1], edge.MaxSide)
	case len(labels) != shape[0]:
		return nil, fmt.Errorf("%s has %d labels, but %s has %d images: give files that belong together",
			labelPath, len(labels), imagePath, shape[0])
	}
	return newSet(&idxImages{pixels, shape[2], shape[1]}, numerals(), labels), nil
}

// numerals names each value of a label byte.
func numerals() []string {
	names := make([]string, 256)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

func readIDX(path string, dimensions int) (shape []int, data []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if shape, data, err = parseIDX(file, dimensions); err != nil {
		return nil, nil, fmt.Errorf("%s: %w: get a fresh copy of the file", path, err)
	}
	return shape, data, nil
}

// parseIDX reads an array of bytes, plain or in gzip: a magic number, a big-endian length for each dimension, and then
// the values. Memory follows the bytes that arrive, not what the header claims.
func parseIDX(r io.Reader, dimensions int) (shape []int, data []byte, err error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if start, _ := buffered.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) { // too short a file fails below
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, nil, err
		}
	}
	header := make([]uint32, 1+dimensions)
	if err := binary.Read(r, binary.BigEndian, header); err != nil {
		return nil, nil, fmt.Errorf("its header is cut short (%w)", err)
	}
	const unsignedBytes = 0x0800
	if want := uint32(unsignedBytes + dimensions); header[0] != want {
		return nil, nil, fmt.Errorf("it starts with %#08x, not with idx's %#08x", header[0], want)
	}
	size := int64(1)
	for _, length := range header[1:] {
		if size *= int64(length); size == 0 || size > maxIDXBytes {
			return nil, nil, fmt.Errorf("its shape %v must hold from 1 to %d values", header[1:], maxIDXBytes)
		}
		shape = append(shape, int(length))
	}
	data, err = io.ReadAll(io.LimitReader(r, size+1)) // the extra byte reaches gzip's checksum
	switch got := int64(len(data)); {
	case got < size && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)):
		return nil, nil, fmt.Errorf("it is cut short after %d of %d values", got, size)
	case got > size:
		return nil, nil, fmt.Errorf("it goes on after its %d values", size)
	}
	return shape, data, err
}

func (*idxImages) path(int) string { return "" }

func (m *idxImages) patch(at int) (*image.RGBA, error) {
	grey := m.pixels[at*m.width*m.height:]
	return fromPlanes(m.width, m.height, grey, grey, grey), nil
}

func fromPlanes(width, height int, red, green, blue []byte) *image.RGBA {
	patch := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		*(*[4]byte)(patch.Pix[4*i:]) = [4]byte{red[i], green[i], blue[i], 255}
	}
	return patch
}

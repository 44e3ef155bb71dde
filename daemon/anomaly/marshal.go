package anomaly

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"engram/internal/simd"
)

// An encoded detector is the magic, whose last byte is the version, then a byte each for the columns and rows of
// cells, then the arrays as little-endian float32s.
const (
	magic      = "ANO1"
	headerSize = len(magic) + 2
)

func (d *Detector) arrays() [][]float32 {
	return [][]float32{d.centre[:], d.gain[:], d.usual, d.whiteners.Data}
}

// MarshalBinary encodes the detector.
func (d *Detector) MarshalBinary() ([]byte, error) {
	return binary.Append(append([]byte(magic), byte(d.cols), byte(d.rows)), binary.LittleEndian, slices.Concat(d.arrays()...))
}

// Unmarshal returns the detector that MarshalBinary encoded.
func Unmarshal(data []byte) (*Detector, error) {
	refuse := func(format string, args ...any) (*Detector, error) {
		return nil, fmt.Errorf("anomaly: cannot read the detector, so fit it again: "+format, args...)
	}
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return refuse("it starts with %q, not %q and a shape", data[:min(len(data), len(magic))], magic)
	}
	cols, rows := int(data[len(magic)]), int(data[len(magic)+1])
	if min(cols, rows) < minCells || max(cols, rows) > maxCells {
		return refuse("it has %d×%d cells, outside %d to %d a side", cols, rows, minCells, maxCells)
	}
	d := &Detector{layout: newLayout(cols, rows)}
	d.usual, d.whiteners = make([]float32, levels*d.cells()), simd.NewMatrix[float32](levels*len(d.zones)*dim, dimWide)
	rest := data[headerSize:]
	for _, array := range d.arrays() {
		n, err := binary.Decode(rest, binary.LittleEndian, array)
		if err != nil {
			return refuse("%d bytes are too few for %d×%d cells", len(data), cols, rows)
		}
		if slices.ContainsFunc(array, func(v float32) bool { return !(v > -1e6 && v < 1e6) }) {
			return refuse("it holds a number that no fit could have given")
		}
		rest = rest[n:]
	}
	if len(rest) > 0 {
		return refuse("it has %d bytes too many", len(rest))
	}
	return d, nil
}

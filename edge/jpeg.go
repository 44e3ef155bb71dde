package edge

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"iter"
	"slices"
	"sync"
)

// JPEG markers (ITU T.81, table B.1). Each follows a 0xff byte.
const (
	markerSOF0 = 0xc0 // start of a baseline frame, and the lowest marker in use
	markerDHT  = 0xc4 // Huffman tables
	markerRST0 = 0xd0 // the first of eight restart markers
	markerRST7 = 0xd7
	markerSOI  = 0xd8 // start of image
	markerEOI  = 0xd9 // end of image
	markerSOS  = 0xda // start of scan
	markerAPP1 = 0xe1 // EXIF, among others
)

// decodeJPEG adds two things to image/jpeg: the Huffman tables that webcams leave out, and EXIF orientation.
func decodeJPEG(data []byte) (image.Image, error) {
	hasTables, turn := false, upright
	for marker, segment := range headerSegments(data) {
		hasTables = hasTables || marker == markerDHT
		if tiff, ok := bytes.CutPrefix(segment[4:], []byte("Exif\x00\x00")); ok && marker == markerAPP1 {
			turn = exifOrientation(tiff)
		}
	}
	if !hasTables {
		data = slices.Concat(data[:2], standardTables(), data[2:])
	}
	img, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return turn.apply(img), nil
}

// headerSegments yields the segments before the first scan, each whole: 0xff, marker, two bytes of length, payload.
// It stops at anything malformed, which is the decoder's to report.
func headerSegments(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for rest := data[2:]; len(rest) >= 4 && rest[0] == 0xff && rest[1] != markerSOS; {
			if rest[1] == 0xff { // padding
				rest = rest[1:]
				continue
			}
			size := 2 + int(binary.BigEndian.Uint16(rest[2:]))
			if size < 4 || size > len(rest) || !yield(rest[1], rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// standardTables returns the Huffman tables of T.81 annex K.3, which Motion JPEG takes as read. They are the ones
// that image/jpeg writes into every colour image.
var standardTables = sync.OnceValue(func() (tables []byte) {
	var sample bytes.Buffer
	if err := jpeg.Encode(&sample, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil); err != nil {
		panic(err)
	}
	for marker, segment := range headerSegments(sample.Bytes()) {
		if marker == markerDHT {
			tables = append(tables, segment...)
		}
	}
	return tables
})

package edge

import (
	"bytes"
	"errors"
	"image"
	"math"

	"golang.org/x/image/webp"
)

var errAnimated = errors.New("it is animated")

// decodeWebP reads a still WebP image.
//
// Lossy WebP holds video levels (luma 16 to 235, chroma 16 to 240). The decoder hands them over in image.YCbCr, which
// means JPEG's full range, so left alone the picture would be washed out.
func decodeWebP(data []byte) (image.Image, error) {
	const flagsAt, animated = 20, 1 << 1 // in the extended header
	if len(data) > flagsAt && string(data[12:16]) == "VP8X" && data[flagsAt]&animated != 0 {
		return nil, errAnimated
	}
	img, err := webp.Decode(bytes.NewReader(data))
	switch lossy := img.(type) {
	case *image.YCbCr:
		toFullRange(lossy)
	case *image.NYCbCrA:
		toFullRange(&lossy.YCbCr)
	}
	return img, err
}

func toFullRange(img *image.YCbCr) {
	stretch(img.Y, 16, 0, 255.0/219)
	stretch(img.Cb, 128, 128, 255.0/224)
	stretch(img.Cr, 128, 128, 255.0/224)
}

// stretch maps each level v of a plane to (v-from)*gain + to.
func stretch(plane []byte, from, to, gain float64) {
	var table [256]byte
	for v := range table {
		table[v] = byte(min(max(math.Round((float64(v)-from)*gain+to), 0), 255))
	}
	for i, v := range plane {
		plane[i] = table[v]
	}
}

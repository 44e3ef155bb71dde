package state

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"image"

	"github.com/klauspost/compress/zstd"
	bolt "go.etcd.io/bbolt"

	"engram/daemon/model"
)

// putSealed stores a value as JSON behind its CRC-32.
func putSealed(b *bolt.Bucket, key []byte, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.Put(key, append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(text)), text...))
}

func unseal(data []byte, value any) error {
	if len(data) < crc32.Size {
		return model.ErrDamaged
	}
	sum, text := binary.BigEndian.Uint32(data), data[crc32.Size:]
	if sum != crc32.ChecksumIEEE(text) || json.Unmarshal(text, value) != nil {
		return model.ErrDamaged
	}
	return nil
}

// window bounds what zstd holds in memory, and the size of a decoded patch. Neither pixels nor weights repeat at range.
const window = 256 << 10

var (
	encoderOptions = []zstd.EOption{
		zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithAllLitEntropyCompression(true), // camera noise has few matches, but small differences
		zstd.WithEncoderCRC(true),
		zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(window),
		zstd.WithLowerEncoderMem(true),
	}
	decoderOptions = []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(window)}

	// These fail only on invalid options.
	patchEncoder, _ = zstd.NewWriter(nil, encoderOptions...)
	patchDecoder, _ = zstd.NewReader(nil, decoderOptions...)
)

const patchHeader = 4 // width and height, 16 bits each

// encodePatch packs a patch without loss. Each pixel is stored as its step from the one before: green's step, then how
// far red's and blue's differ from that.
func encodePatch(patch *image.RGBA) []byte {
	width, height := patch.Rect.Dx(), patch.Rect.Dy()
	raw := make([]byte, 0, patchHeader+3*width*height)
	raw = binary.BigEndian.AppendUint16(raw, uint16(width))
	raw = binary.BigEndian.AppendUint16(raw, uint16(height))
	var r, g, b byte
	for y := range height {
		for p := patch.Pix[y*patch.Stride:][:4*width]; len(p) > 0; p = p[4:] {
			step := p[1] - g
			raw = append(raw, step, p[0]-r-step, p[2]-b-step)
			r, g, b = p[0], p[1], p[2]
		}
	}
	return patchEncoder.EncodeAll(raw, nil)
}

func decodePatch(data []byte) (*image.RGBA, error) {
	raw, err := patchDecoder.DecodeAll(data, nil)
	if err != nil || len(raw) < patchHeader {
		return nil, model.ErrDamaged
	}
	width, height := binary.BigEndian.Uint16(raw), binary.BigEndian.Uint16(raw[2:])
	raw = raw[patchHeader:]
	if len(raw) == 0 || int64(len(raw)) != 3*int64(width)*int64(height) {
		return nil, model.ErrDamaged
	}
	patch := image.NewRGBA(image.Rect(0, 0, int(width), int(height)))
	var r, g, b byte
	for p := patch.Pix; len(p) > 0; p, raw = p[4:], raw[3:] {
		r, g, b = r+raw[0]+raw[1], g+raw[0], b+raw[0]+raw[2]
		p[0], p[1], p[2], p[3] = r, g, b, 0xff
	}
	return patch, nil
}

package node

import (
	"bytes"
	"image"
	"time"

	"engram/daemon/model"
)

const (
	// Patches are compared in squares of this many pixels a side: enough to average sensor noise down to a quarter,
	// and few enough that a lamp or a digit's stroke fills one.
	cellSide = 4
	// cellLimit is how far a square's mean may move in any channel, of 255, and count as noise. Noise with a
	// deviation of 3 stays under it in every square of a full-sized patch.
	cellLimit = 6
	// trustAlike is how long an answer stands for patches that are alike but not identical. It bounds the delay of a
	// change too faint for cellLimit, as in a dark scene.
	trustAlike = time.Second
)

// A memo is the last patch that was classified. New patches are held against it, not against the frame before, so a
// slow drift adds up until it counts.
type memo struct {
	patch    *image.RGBA
	revision uint64
	at       time.Time
	answer   model.Answer
}

// covers reports whether the memo's answer stands for a patch.
func (m *memo) covers(patch *image.RGBA, revision uint64, at time.Time) bool {
	if m.patch == nil || revision != m.revision || patch.Rect != m.patch.Rect {
		return false
	}
	return bytes.Equal(patch.Pix, m.patch.Pix) || at.Sub(m.at) < trustAlike && alike(patch, m.patch, cellLimit)
}

// alike reports whether two patches of one size differ by no more than limit levels in every square.
func alike(a, b *image.RGBA, limit int) bool {
	width, height := a.Rect.Dx(), a.Rect.Dy()
	for top := 0; top < height; top += cellSide {
		rows := min(cellSide, height-top)
		for left := 0; left < width; left += cellSide {
			cols := min(cellSide, width-left)
			var red, green, blue int
			for y := top; y < top+rows; y++ {
				p, q := a.Pix[a.PixOffset(left, y):][:4*cols], b.Pix[b.PixOffset(left, y):][:4*cols]
				for i := 0; i+2 < len(p); i += 4 {
					red += int(p[i]) - int(q[i])
					green += int(p[i+1]) - int(q[i+1])
					blue += int(p[i+2]) - int(q[i+2])
				}
			}
			if max(red, green, blue, -red, -green, -blue) > limit*rows*cols {
				return false
			}
		}
	}
	return true
}

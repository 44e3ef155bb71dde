package edge

import (
	"fmt"
	"image"
	"image/draw"
	"math"
)

// MaxSide is the longest side of a patch, in pixels: what the largest network takes.
const MaxSide = 224

// A Box is a part of a frame, in fractions of its width and height from the top left corner.
type Box struct{ Left, Top, Right, Bottom float64 }

// Whole is the box that covers a frame.
var Whole = Box{0, 0, 1, 1}

// String writes the box as the settings do.
func (b Box) String() string {
	return fmt.Sprintf("[%g, %g, %g, %g]", b.Left, b.Top, b.Right, b.Bottom)
}

// Validate reports a box that is empty or reaches outside the frame.
func (b Box) Validate() error {
	for _, v := range []float64{b.Left, b.Top, b.Right, b.Bottom} {
		if v < 0 || v > 1 || math.IsNaN(v) {
			return fmt.Errorf("box %v: %g is outside the frame: give fractions from 0 to 1, not pixels", b, v)
		}
	}
	if b.Left >= b.Right || b.Top >= b.Bottom {
		return fmt.Errorf("box %v is empty: give [left, top, right, bottom], with left < right and top < bottom", b)
	}
	return nil
}

// Pixels returns the box within a frame's bounds, with each edge at the nearest pixel boundary. It holds at least one
// pixel.
func (b Box) Pixels(frame image.Rectangle) image.Rectangle {
	span := func(from, to float64, size int) (first, end int) {
		first = min(max(int(math.Round(from*float64(size))), 0), size-1)
		return first, min(max(int(math.Round(to*float64(size))), first+1), size)
	}
	left, right := span(b.Left, b.Right, frame.Dx())
	top, bottom := span(b.Top, b.Bottom, frame.Dy())
	return image.Rect(left, top, right, bottom).Add(frame.Min)
}

// Cut copies a box out of a frame as a new patch. A side longer than [MaxSide] is shrunk to that, and the other is
// left alone. Transparent pixels are laid over white. No pixel outside the box has any effect.
func Cut(frame image.Image, box Box) *image.RGBA {
	area := box.Pixels(frame.Bounds())
	patch := image.NewRGBA(image.Rect(0, 0, min(area.Dx(), MaxSide), min(area.Dy(), MaxSide)))
	if patch.Rect.Size() == area.Size() {
		drawOpaque(patch, frame, area.Min)
		return patch
	}
	r := resamplers.Get().(*resampler)
	defer resamplers.Put(r)
	r.line = image.RGBA{Pix: sized(r.line.Pix, 4*area.Dx()), Stride: 4 * area.Dx(), Rect: image.Rect(0, 0, area.Dx(), 1)}
	r.resample(patch, area.Size(), func(y int) []byte {
		drawOpaque(&r.line, frame, area.Min.Add(image.Pt(0, y)))
		return r.line.Pix
	})
	return patch
}

// Square returns a blank square image, such as a network takes, for Resize to fill.
func Square(side int) *image.RGBA { return image.NewRGBA(image.Rect(0, 0, side, side)) }

// Resize fills dst with the opaque image src, stretched to fit, through a bilinear filter that widens as it shrinks
// and so does not alias. It allocates nothing once warm.
func Resize(dst, src *image.RGBA) {
	if dst.Rect.Size() == src.Rect.Size() {
		draw.Draw(dst, dst.Rect, src, src.Rect.Min, draw.Src)
		return
	}
	r := resamplers.Get().(*resampler)
	defer resamplers.Put(r)
	r.resample(dst, src.Rect.Size(), func(y int) []byte { return src.Pix[y*src.Stride:] })
}

// drawOpaque fills dst, which has no gaps between rows, from src at a point, over white.
func drawOpaque(dst *image.RGBA, src image.Image, at image.Point) {
	draw.Draw(dst, dst.Rect, src, at, draw.Src) // has a direct loop for each type that cameras give
	if _, ok := src.(*image.YCbCr); ok {
		return
	}
	for p := dst.Pix; len(p) >= 4; p = p[4:] {
		if white := 255 - p[3]; white != 0 { // the colours are already multiplied by alpha
			p[0], p[1], p[2], p[3] = p[0]+white, p[1]+white, p[2]+white, 255
		}
	}
}

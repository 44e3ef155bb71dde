package report

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"slices"

	"engram/sparse"
)

// atoms is a dictionary of square grey tiles.
type atoms struct{ *sparse.Dictionary }

// draw lays the atoms out in rows, oldest first, each stretched from black to white.
func (a atoms) draw(w io.Writer) error {
	const zoom, gap = 2, 2
	side := int(math.Sqrt(float64(a.Dim())))
	columns, pitch := int(math.Ceil(math.Sqrt(float64(a.Atoms())))), zoom*side+gap
	rows := (a.Atoms() + columns - 1) / columns
	sheet := image.NewGray(image.Rect(0, 0, columns*pitch+gap, rows*pitch+gap))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for j := range a.Atoms() {
		atom, left, top := a.Atom(j), gap+j%columns*pitch, gap+j/columns*pitch
		low := slices.Min(atom)
		gain := 255 / max(slices.Max(atom)-low, 1e-6)
		for y := range zoom * side {
			for x := range zoom * side {
				sheet.SetGray(left+x, top+y, color.Gray{Y: uint8((atom[y/zoom*side+x/zoom] - low) * gain)})
			}
		}
	}
	return png.Encode(w, sheet)
}

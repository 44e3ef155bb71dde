package edge_test

import (
	"fmt"
	"image"

	"engram/edge"
)

func ExampleCut() {
	frame := image.NewYCbCr(image.Rect(0, 0, 1920, 1080), image.YCbCrSubsampleRatio420)
	patch := edge.Cut(frame, edge.Box{Left: 0.1, Top: 0.2, Right: 0.4, Bottom: 0.3})

	input := image.NewRGBA(image.Rect(0, 0, 32, 32))
	edge.Resize(input, patch)
	fmt.Println(patch.Rect, input.Opaque())
	// Output: (0,0)-(224,108) true
}

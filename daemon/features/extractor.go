package features

import (
	"image"

	"engram/edge"
)

// Side is the thumbnail's width and height, in pixels.
const Side = 32

const pixels = Side * Side

// A Block is the features numbered from Start up to End, which measure one kind of thing.
type Block struct{ Start, End int }

// Of returns the block's part of a feature vector.
func (b Block) Of(features []float32) []float32 { return features[b.Start:b.End] }

func (b Block) next(width int) Block { return Block{b.End, b.End + width} }

// Width is the number of fixed features.
const Width = shapeCells*shapeCells*(edgeBins+strokeBins) + contrastWidth + colourWidth + layoutWidth

// The blocks of the fixed features, in order.
var (
	Edges       = Block{}.next(shapeCells * shapeCells * edgeBins)
	Strokes     = Edges.next(shapeCells * shapeCells * strokeBins)
	Contrast    = Strokes.next(contrastBins)
	ContrastMap = Contrast.next(contrastWidth - contrastBins)
	Colours     = ContrastMap.next(colourWidth)
	Layout      = Colours.next(layoutWidth)

	Blocks = []Block{Edges, Strokes, Contrast, ContrastMap, Colours, Layout}
)

// An Extractor computes the fixed features of one patch after another.
type Extractor struct {
	thumbnail *image.RGBA
	grey      [pixels]float32
	opponent  [pixels * 3]float32 // brightness, red less green, yellow less blue
	smooth    [2][pixels]float32
	energy    [pixels]float32
	grid      [pixels * edgeBins]float32 // one block's values at each pixel, before pooling

	shape, surround, contrast, layout *pooler
}

// NewExtractor returns an extractor with its scratch.
func NewExtractor() *Extractor {
	return &Extractor{
		thumbnail: image.NewRGBA(image.Rect(0, 0, Side, Side)),
		shape:     newPooler(Side, shapeCells, edgeBins, 1),
		surround:  newPooler(Side, shapeCells, 1, surroundReach),
		contrast:  newPooler(Side, contrastCells, contrastBins, 1),
		layout:    newPooler(Side, layoutCells, 3, 1),
	}
}

// Extract writes the patch's features to dst[:Width].
func (e *Extractor) Extract(dst []float32, patch *image.RGBA) {
	edge.Resize(e.thumbnail, patch)
	for i := range pixels {
		p := e.thumbnail.Pix[4*i:][:3]
		r, g, b := float32(p[0])/255, float32(p[1])/255, float32(p[2])/255
		e.grey[i] = 0.3*r + 0.59*g + 0.11*b
		e.opponent[3*i], e.opponent[3*i+1], e.opponent[3*i+2] = (r+g+b)/3, r-g, (r+g)/2-b
	}
	e.edges(Edges.Of(dst))
	e.contrasts(Contrast.Of(dst), ContrastMap.Of(dst))
	e.strokes(Strokes.Of(dst))
	e.colours(Colours.Of(dst))
	e.colourLayout(Layout.Of(dst))
}

// Thumbnail returns the last patch extracted at Side × Side. The next Extract overwrites it.
func (e *Extractor) Thumbnail() *image.RGBA { return e.thumbnail }

package eval

import (
	"context"
	"image"
	"image/color"

	"engram/daemon/eval/corpus"
	"engram/edge"
	"engram/sparse"
)

// The sparse coding paper's input is 100 grey images, each cut into four tiles.
const (
	sparseImages = 100
	tileSide     = 20
	tilesAside   = 2
)

// A Setting is a dictionary's first size, and the automaton that grows it, if any.
type Setting struct {
	Name    string
	atoms   int
	actions []int
	limit   float64
	// fromResiduals makes new atoms as the daemon does: from what the last image's tiles failed to code.
	fromResiduals bool
}

// Settings returns the paper's two fixed dictionaries and its three automata, and last the third of those with the
// daemon's kind of new atom.
func Settings() []Setting {
	return []Setting{
		{"fixed-50", 50, nil, 0, false},
		{"fixed-500", 500, nil, 0, false},
		{"automaton-1", 50, []int{5, 15, 20, 30, 35}, 0.5, false},
		{"automaton-2", 50, []int{5, 15, 25, 30, 35}, 0.5, false},
		{"automaton-3", 50, []int{5, 15, 25, 30, 35}, 0.3, false},
		{"residuals", 50, []int{5, 15, 25, 30, 35}, 0.3, true},
	}
}

// A SparsePoint is how a setting stands after so many images.
type SparsePoint struct {
	Setting string  `json:"setting"`
	Limit   float64 `json:"limit,omitempty"`
	Images  int     `json:"images"`
	Atoms   int     `json:"atoms"`
	Error   float64 `json:"error"` // the mean of ½‖y − Bx‖² over all tiles so far
}

// A Coding is a setting's curve, and the dictionary that it ended with.
type Coding struct {
	Curve      []SparsePoint
	Dictionary *sparse.Dictionary
}

// Sparse is the sparse coding paper's experiment. Each setting learns from the same hundred images, which are spread
// evenly through the set and then shuffled.
func Sparse(ctx context.Context, set *corpus.Set, settings []Setting, o Options) ([]Coding, error) {
	set = set.Spread(sparseImages).Shuffled(o.Seed)
	images := make([][]float32, set.Len())
	err := o.eachPatch(ctx, "", set, 0, set.Len(), func(i int, patch *image.RGBA) error {
		images[i] = greyTiles(patch)
		return nil
	})
	if err != nil {
		return nil, err
	}
	codings := make([]Coding, len(settings))
	for i, setting := range settings {
		if codings[i], err = setting.learn(ctx, images, o); err != nil {
			return nil, err
		}
	}
	return codings, nil
}

func (s Setting) learn(ctx context.Context, images [][]float32, o Options) (Coding, error) {
	options := sparse.Paper()
	options.Atoms, options.Actions, options.Limit, options.Seed = s.atoms, s.actions, s.limit, o.Seed
	if s.fromResiduals {
		options.FromResiduals, options.Batch = true, options.Period
	}
	learner, err := sparse.NewLearner(options)
	if err != nil {
		return Coding{}, err
	}
	var curve []SparsePoint
	for i, tiles := range images {
		if err := ctx.Err(); err != nil {
			return Coding{}, err
		}
		if err := learner.Learn(tiles); err != nil {
			return Coding{}, err
		}
		curve = append(curve, SparsePoint{s.Name, s.limit, i + 1, learner.Atoms(), learner.MeanError()})
		o.Progress("sparse coding: "+s.Name, i+1, len(images))
	}
	return Coding{curve, learner.Snapshot()}, nil
}

// greyTiles returns a patch's tiles end to end, with pixels from 0 to 1.
func greyTiles(patch *image.RGBA) []float32 {
	small := edge.Square(tilesAside * tileSide)
	edge.Resize(small, patch)
	var tiles []float32
	for tile := range tilesAside * tilesAside {
		for i := range tileSide * tileSide {
			pixel := small.RGBAAt(tile%tilesAside*tileSide+i%tileSide, tile/tilesAside*tileSide+i/tileSide)
			tiles = append(tiles, float32(color.GrayModel.Convert(pixel).(color.Gray).Y)/255)
		}
	}
	return tiles
}

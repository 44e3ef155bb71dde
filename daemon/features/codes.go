package features

import (
	"engram/internal/simd"
	"engram/sparse"
)

// The thumbnail is coded as overlapping grey tiles.
const (
	tileSide   = 6
	tileStride = 2
	tilesAside = (Side-tileSide)/tileStride + 1
	faintTile  = 0.003 // the energy below which a tile is noise, and is not amplified
	codeCells  = 2
	codeSteps  = 12 // of FISTA; pooling gains nothing from a more exact code

	TileWidth = tileSide * tileSide     // values in a tile
	Tiles     = tilesAside * tilesAside // tiles in a patch
	MaxAtoms  = 48
	CodeWidth = MaxAtoms * codeCells * codeCells // pooled codes; those of atoms yet to come are zero
)

// DictionaryOptions returns the settings of a sparse learner for tiles, with a budget of 1 to MaxAtoms atoms.
func DictionaryOptions(atoms int, seed uint64) sparse.Options {
	o := sparse.Defaults(TileWidth)
	o.Seed, o.Atoms, o.MaxAtoms = seed, (atoms+1)/2, atoms
	o.Lambda, o.Limit, o.Actions = 0.1, 0.03, []int{1, 2, 4}
	return o
}

// Tiles writes the tiles of the last patch extracted to dst[:Tiles*TileWidth], each with a mean of zero and a length
// under 1.
func (e *Extractor) Tiles(dst []float32) {
	var energies [Tiles]float32
	for t := range Tiles {
		tile, corner := dst[t*TileWidth:][:TileWidth], (t/tilesAside*Side+t%tilesAside)*tileStride
		for y := range tileSide {
			copy(tile[y*tileSide:][:tileSide], e.grey[corner+y*Side:])
		}
		level := mean(tile)
		for i := range tile {
			tile[i] -= level
		}
		energies[t] = simd.Dot(tile, tile)
	}
	faint := faintTile + faintShare*mean(energies[:])
	for t, energy := range &energies {
		simd.Scale(dst[t*TileWidth:][:TileWidth], 1/sqrt(energy+faint))
	}
}

// A Coder computes pooled sparse codes against one dictionary.
type Coder struct {
	coder  *sparse.Coder
	pooler *pooler
	atoms  int

	tiles, codes, errors, cells []float32
}

// NewCoder takes a dictionary learned with DictionaryOptions.
func NewCoder(dictionary *sparse.Dictionary) *Coder {
	atoms := dictionary.Atoms()
	c := &Coder{
		coder: dictionary.NewCoder(), pooler: newPooler(tilesAside, codeCells, atoms, 1), atoms: atoms,
		tiles: make([]float32, Tiles*TileWidth), codes: make([]float32, Tiles*atoms),
		errors: make([]float32, Tiles), cells: make([]float32, codeCells*codeCells*atoms),
	}
	c.coder.Iterations = codeSteps
	return c
}

// Code writes to dst[:CodeWidth] how much each cell of the patch that e last extracted uses each atom, of either
// sign. It returns the residual: the mean error of a tile, from 0 to ½.
func (c *Coder) Code(dst []float32, e *Extractor) (residual float32) {
	e.Tiles(c.tiles)
	c.coder.Code(c.codes, c.tiles)
	c.coder.Errors(c.errors, c.codes, c.tiles)
	for i, v := range c.codes {
		c.codes[i] = abs(v)
	}
	c.pooler.pool(c.cells, c.codes)
	root(c.cells, 0.8/codeCells)
	clear(dst[copy(dst, c.cells):CodeWidth])
	return mean(c.errors)
}

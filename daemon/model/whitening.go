package model

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"engram/daemon/features"
	"engram/internal/simd"
)

const (
	textureWidth  = features.TextureWidth
	textureGuess  = 0.03  // a texture feature's spread on photographs, until examples show their own
	guessWorth    = 8     // in groups of examples
	textureJitter = 0.004 // the least spread in any direction
)

// A whitening maps textures so that those of the examples vary alike in all directions. What sets another kind of
// picture apart lies mostly in the directions where they hardly vary at all.
type whitening struct {
	Mean features.Texture
	Axes [textureWidth]features.Texture
}

// newWhitening shrinks the covariance of the entries, which may be none, towards a guess: by less as they show more.
func newWhitening(entries []*entry) *whitening {
	w, share := &whitening{}, 1/float64(max(len(entries), 1))
	for _, e := range entries {
		simd.Axpy(w.Mean[:], float32(share), e.Look.Texture[:])
	}
	covariance, centred := mat.NewSymDense(textureWidth, nil), mat.NewVecDense(textureWidth, nil)
	for _, e := range entries {
		for i, v := range e.Look.Texture {
			centred.SetVec(i, float64(v-w.Mean[i]))
		}
		covariance.SymRankOne(covariance, share, centred)
	}
	floor := textureJitter*textureJitter + textureGuess*textureGuess*guessWorth/float64(guessWorth+countGroups(entries))

	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		panic("model: no eigenvectors for a finite symmetric matrix")
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	for i, variance := range eigen.Values(nil) {
		for j := range textureWidth {
			w.Axes[i][j] = float32(axes.At(j, i) / math.Sqrt(variance+floor))
		}
	}
	return w
}

func (w *whitening) apply(l *look) {
	simd.Axpy(l.Texture[:], -1, w.Mean[:])
	var white features.Texture
	for i := range white {
		white[i] = simd.Dot(w.Axes[i][:], l.Texture[:])
	}
	l.Texture = white
	l.TextureNorm = simd.Dot(l.Texture[:], l.Texture[:])
}

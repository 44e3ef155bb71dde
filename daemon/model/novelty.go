package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"engram/daemon/features"
	"engram/internal/simd"
)

const textureWidth = features.TextureWidth

// Chosen on the training parts of parking (whole spaces held out) and meter digits, against each other, Caltech-101
// and magnetic tiles.
var (
	gaugeProbes   = 512  // examples on which the limits are measured
	gaugeQuantile = 0.97 // of the probes' own distances
	lookAlike     = 0.5  // of the median distance between examples: nearer ones are the same scene, and do not count

	textureMargin, leastTextureLimit   = 1.1, 5.0
	sketchMargin, leastSketchLimit     = 1.4, 0.5
	residualMargin, leastResidualLimit = 1.5, 0.1

	textureGuess  = 0.025 // a texture feature's spread, until examples show it
	guessWorth    = 8.0   // in groups of examples
	textureJitter = 0.004 // the least spread in any direction
)

// A gauge measures novelty. A patch is unfamiliar when any of three things is past its limit: the distance to the
// nearest example's texture, which tells another kind of picture; the distance to the nearest sketch, which tells a new
// thing in a known scene; and the sparse residual, which tells detail that the dictionary has never met.
type gauge struct {
	Mean      [textureWidth]float32
	Whitening []float32 // textureWidth rows of as many; it makes the examples' texture vary alike in all directions

	TextureLimit, SketchLimit, ResidualLimit float32
}

// newGauge fits a gauge to entries, which may be none, and whitens their looks.
func newGauge(entries []*entry) gauge {
	var g gauge
	g.fitWhitening(entries)
	for _, e := range entries {
		g.whiten(&e.Look)
	}
	g.fitLimits(entries)
	return g
}

// novelty is the largest of the three measures, each over its limit. Only a taught patch, not time, makes it fall to 0.
func (g *gauge) novelty(entries []*entry, l *look, closest *entry, distance float32) float64 {
	texture := far
	for _, e := range entries {
		if d := l.textureDistance(&e.Look); d < texture {
			texture = d
		}
	}
	surplus := (l.Residual - closest.Look.Residual) / g.ResidualLimit
	return float64(max(texture/g.TextureLimit, distance/g.SketchLimit, surplus))
}

func (g *gauge) whiten(l *look) {
	centred := l.Texture
	for i := range centred {
		centred[i] -= g.Mean[i]
	}
	for i := range l.Texture {
		var v float32
		for j, w := range g.Whitening[i*textureWidth:][:textureWidth] {
			v += w * centred[j]
		}
		l.Texture[i] = v
	}
	l.TextureNorm = simd.Dot(l.Texture[:], l.Texture[:])
}

// fitWhitening shrinks the covariance towards a guess, by less as the examples show more scenes.
func (g *gauge) fitWhitening(entries []*entry) {
	share, groups := 1/float64(max(len(entries), 1)), map[uint64]bool{}
	for _, e := range entries {
		simd.Axpy(g.Mean[:], float32(share), e.Look.Texture[:])
		groups[e.Group] = true
	}
	covariance, centred := mat.NewSymDense(textureWidth, nil), mat.NewVecDense(textureWidth, nil)
	for _, e := range entries {
		for i, v := range e.Look.Texture {
			centred.SetVec(i, float64(v-g.Mean[i]))
		}
		covariance.SymRankOne(covariance, share, centred)
	}
	floor := textureJitter*textureJitter + textureGuess*textureGuess*guessWorth/(guessWorth+float64(len(groups)))

	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		panic("model: no eigenvectors for a finite symmetric matrix")
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	for i, variance := range eigen.Values(nil) {
		for j := range textureWidth {
			g.Whitening = append(g.Whitening, float32(axes.At(j, i)/math.Sqrt(variance+floor)))
		}
	}
}

// fitLimits treats stored examples as strangers: each is measured against those that do not look like it.
func (g *gauge) fitLimits(entries []*entry) {
	probes := spread(entries, gaugeProbes)
	var pairs, textures, sketches, surpluses []float32
	for i, e := range probes {
		for _, other := range spread(probes[:i], 16) {
			pairs = append(pairs, e.Look.distance(&other.Look))
		}
	}
	alike := float32(lookAlike) * quantile(pairs, 0.5)
	for _, e := range probes {
		var closest *entry
		texture, sketch := far, far
		for _, other := range entries {
			d := e.Look.distance(&other.Look)
			if other.Group == e.Group || d < alike {
				continue
			}
			if d < sketch {
				closest, sketch = other, d
			}
			texture = min(texture, e.Look.textureDistance(&other.Look))
		}
		if closest != nil {
			textures, sketches = append(textures, texture), append(sketches, sketch)
			surpluses = append(surpluses, e.Look.Residual-closest.Look.Residual)
		}
	}
	g.TextureLimit = max(float32(textureMargin)*quantile(textures, gaugeQuantile), float32(leastTextureLimit))
	g.SketchLimit = max(float32(sketchMargin)*quantile(sketches, gaugeQuantile), float32(leastSketchLimit))
	g.ResidualLimit = max(float32(residualMargin)*quantile(surpluses, gaugeQuantile), float32(leastResidualLimit))
}

// spread returns at most n of the items, evenly spaced.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[int64(i)*int64(len(items))/int64(n)]
	}
	return picked
}

// quantile sorts values, and gives 0 for none.
func quantile(values []float32, q float64) float32 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

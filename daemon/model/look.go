package model

import (
	"math"

	"engram/daemon/features"
	"engram/internal/simd"
)

// A look is what stays in memory of a patch: enough to say how like another it is.
type look struct {
	Sketch   features.Sketch
	Texture  features.Texture // whitened
	Residual float32          // what the dictionary failed to explain
	OffSpan  float32          // distance from the examples' span
	Blemish  blemish

	SketchNorm, TextureNorm float32 // squared lengths
}

// distance is between sketches: under 0.1 for two frames of a still scene, and about 1 for unrelated patches.
func (l *look) distance(other *look) float32 {
	return length(l.SketchNorm + other.SketchNorm - 2*simd.Dot(l.Sketch[:], other.Sketch[:]))
}

func (l *look) textureDistance(other *look) float32 {
	return length(l.TextureNorm + other.TextureNorm - 2*simd.Dot(l.Texture[:], other.Texture[:]))
}

// length takes the root of a squared distance, which rounding may have pushed below zero.
func length(squared float32) float32 {
	if squared < 0 {
		return 0
	}
	return float32(math.Sqrt(float64(squared)))
}

const far = float32(math.MaxFloat32)

// nearest returns the index of the entry whose sketch is closest to l, among those that pass keep, or −1.
func nearest(entries []*entry, l *look, keep func(*entry) bool) (index int, distance float32) {
	index, distance = -1, far
	for i, e := range entries {
		if !keep(e) {
			continue
		}
		if d := l.distance(&e.Look); d < distance {
			index, distance = i, d
		}
	}
	return index, distance
}

func anyEntry(*entry) bool { return true }

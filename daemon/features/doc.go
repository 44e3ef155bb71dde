// Package features describes a patch by numbers that need no labels, so that fast memory can answer from its first
// example.
//
// Everything is measured on a thumbnail of [Side] pixels square. An [Extractor] gives the fixed features: edges and
// strokes, which ignore whether a shape is dark on light or light on dark, then contrast and colour. A [Coder]
// gives pooled sparse codes against a dictionary of small tiles, and how much the dictionary failed to explain.
// Two short vectors serve to compare patches: a [Sketch] for what they show, a [Texture] for their kind of picture.
//
// Features come in [Blocks], each with a variance of the same order on photographs; weighing them against each other
// is the caller's business. Every value is finite, whatever the pixels.
//
// An Extractor or a Coder is one goroutine's scratch, and allocates nothing once warm.
package features

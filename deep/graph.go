package deep

import (
	"slices"

	"engram/internal/simd"
)

// chunkPixels is about how many output pixels one product covers in training: enough to fill the tiles on the
// smallest maps, and few enough that the filter's gradient finds its operands in the first-level cache.
const chunkPixels = 256

// A graph is a network made ready for forward and backward passes over groups of images.
// Between loads, any number of passes may share it.
type graph struct {
	net    *Network
	images int // in a group
	nodes  []node
}

// A node is a stage with its operators, each of which covers chunk images.
type node struct {
	*stage
	chunk    int
	operator operator
	toInput  []operator               // one for each phase of the stride that the window reaches
	toFilter []*simd.Product[float32] // to be summed
}

func newGraph(net *Network, images int) *graph {
	g := &graph{net: net, images: images}
	for i := range net.stages {
		s := &net.stages[i]
		n := node{stage: s, chunk: min(images, max(1, chunkPixels/(s.out.side*s.out.side)))}
		for images%n.chunk != 0 {
			n.chunk--
		}
		n.operator = s.forward(n.chunk)
		if s.input > 0 && s.Op != MaxPool {
			for phase := range s.Stride * s.Stride {
				if rows, steps := s.phase(n.chunk, phase/s.Stride, phase%s.Stride); len(rows) > 0 && len(steps) > 0 {
					n.toInput = append(n.toInput, s.linear(rows, steps, s.in.channels, s.out.channels))
				}
			}
		}
		if s.fanIn() > 0 {
			product := simd.NewChannelwise
			if s.Op == Conv {
				product = simd.NewDense[float32]
			}
			rows, steps := exchange(s.outputs(n.chunk), s.taps())
			for part := range slices.Chunk(steps, chunkPixels) {
				n.toFilter = append(n.toFilter, product(rows, part, s.out.channels))
			}
		}
		g.nodes = append(g.nodes, n)
	}
	g.load()
	return g
}

// load takes up the network's current weights.
func (g *graph) load() {
	for _, n := range g.nodes {
		filter := n.filter.of(g.net.values)
		n.operator.load(filter)
		for _, op := range n.toInput {
			op.load(filter)
		}
	}
}

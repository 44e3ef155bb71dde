package deep

import (
	"sync"
	"sync/atomic"

	"engram/internal/simd"
)

// A draw is one image of a batch.
type draw struct {
	Example
	variation
}

// A trainer takes a network through steps of training on several threads.
type trainer struct {
	*graph
	plain    bool
	batch    [Batch]draw
	workers  []worker
	grads    [groups][]float32 // summed in order, so that the threads' timing changes nothing
	velocity []float32
}

// A worker is one thread's scratch.
type worker struct {
	*pass
	muon muon
}

func newTrainer(net *Network, r Recipe) *trainer {
	t := &trainer{graph: newGraph(net, groupSize, simd.HasBF16()), plain: r.Plain, velocity: simd.Aligned[float32](len(net.values))}
	for range min(max(r.Threads, 1), groups) {
		t.workers = append(t.workers, worker{t.newPass(), newMuon(net.stages)})
	}
	for i := range t.grads {
		t.grads[i] = simd.Aligned[float32](len(net.values))
	}
	return t
}

// step learns from the batch.
func (t *trainer) step(rate float32) {
	smoothing := float32(labelSmoothing)
	if t.plain {
		smoothing = 0
	}
	t.share(groups, func(w *worker, group int) {
		var classes [groupSize]int
		for i, d := range t.batch[group*groupSize:][:groupSize] {
			d.render(w.input(i), t.nodes[0].in, d.Image)
			classes[i] = d.Class
		}
		w.gradient(t.grads[group], classes[:], smoothing)
	})
	t.share(len(t.nodes), func(w *worker, i int) {
		n := &t.nodes[len(t.nodes)-1-i] // the widest first, so that the threads end together
		t.descend(n.stage, w.muon, rate)
		n.load(t.net.values)
	})
}

// share hands jobs out to the workers, and waits for them all.
func (t *trainer) share(jobs int, do func(w *worker, job int)) {
	var taken atomic.Int32
	work := func(w *worker) {
		for job := int(taken.Add(1)) - 1; job < jobs; job = int(taken.Add(1)) - 1 {
			do(w, job)
		}
	}
	var others sync.WaitGroup
	for i := range t.workers[1:] {
		others.Go(func() { work(&t.workers[1+i]) })
	}
	work(&t.workers[0])
	others.Wait()
}

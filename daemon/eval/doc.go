// Package eval measures how well a strategy learns from a stream of labelled images.
//
// The strategy "engram" drives package model as the daemon does, so its figures are figures about the daemon. The
// others are those of Lee et al., "Dual Memory Architectures for Fast Deep Learning of Stream Data" (2015), kept so
// that each departure from that paper can be shown to pay. [Stream] runs any of them, [Split] is that paper's two-part
// experiment, and [Sparse] is the experiment of "Metalearning: Sparse Variable-Structure Automata".
//
// # Invariants
//
// Test images are only ever classified: nothing is fitted, scaled or chosen on them. A strategy's figures do not
// depend on which others run beside it. Memory follows the storage and the test set, not the stream's length, except
// for batch, svm and mhn, which are defined by keeping all past data.
//
// # Concurrency
//
// Callbacks run on one goroutine at a time, and no goroutine outlives the call that started it.
package eval

// Package fastpath is engram's fast memory: a multiplicative hypernetwork that learns from one example at a time.
//
// A [Kernel] is a constant, a feature or a product of two features, and an example's kernels form a vector φ. Each
// class has one linear regression on φ against a target of 1 for its own examples and 0 for the rest. The method is
// section 4 of Lee, Heo, Kim, Kim and Zhang, "Dual Memory Architectures for Fast Deep Learning of Stream Data via an
// Online-Incremental-Transfer Strategy" (2015).
//
// # The invariant
//
// After any series of calls, a [Memory] holds weighted ridge regression on the examples learned and not unlearned:
//
//	P = (Σ wφφᵀ + ridge·I)⁻¹      W = P Σ wφyᵀ
//
// [Memory.Learn] gets there by recursive least squares, [Fit] from a batch while it chooses the ridge, and
// [Stats.Solve] from the two sums alone. A call that returns an error changes nothing.
//
// One ridge serves all kernels, so features should be centred and of about unit spread. Classes are numbered from
// zero; their names are the caller's business.
//
// # Concurrency
//
// A Memory or a [Stats] belongs to one goroutine at a time. [Weights] and [Kernels] are never modified once made, and
// any number of goroutines may read them. The package starts no goroutines and does no I/O.
package fastpath

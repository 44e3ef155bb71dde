// Package anomaly finds what is strange in a patch, and where, having seen only good patches.
//
// A patch becomes a pyramid of four levels of log brightness and colour, so that exposure drops out. Each level is
// read as 5×5 windows. For every level and zone of the patch, the detector knows the mean and covariance of good
// windows, and a window's surprise is its Mahalanobis distance from them. Grain that runs one way is then cheap, and a
// faint mark across it is dear.
//
// Surprise is averaged over cells of 8×8 pixels, and looked at in four views: a point or a small area that stands out
// from its surroundings, a broad area that is too busy, and one that is too blank. Each view of each level is measured
// against its own spread on good patches that were held out of the fit. The score is the worst of them.
//
// The model is a summary, not a list: a patch unlike all the other good ones can be strange even after it was taught.
//
// A [Detector] is immutable, takes at most 1.5 MB however many patches it was fitted on, and may be scored from any
// number of goroutines. The same patches in the same order give the same detector on one processor.
package anomaly

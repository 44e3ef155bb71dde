// Package corpus opens labelled image sets, and puts them in the order of a stream.
//
// It reads MNIST's idx files, CIFAR-10's binary files and any folder with a subfolder for each class. A [Set] holds
// eight bytes for each image and, for a folder, its path below that folder. Pixels are read when they are asked for.
// The exception is idx, whose images are held at a byte a pixel because gzip cannot seek.
//
// A Set is immutable and safe for concurrent use. Selections and orders are new Sets over the same files, and the same
// seed always gives the same one.
package corpus

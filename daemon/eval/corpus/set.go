package corpus

import (
	"image"
	"slices"
)

// A Part is the half of an MNIST or CIFAR-10 folder to read.
type Part int

// The parts.
const (
	Train Part = iota
	Test
)

// A source reads images by their number.
type source interface {
	patch(at int) (*image.RGBA, error)
	// path is the file that holds this image alone, or empty where images share a file.
	path(at int) string
}

type item struct{ at, class int32 }

// A Set is a list of labelled images.
type Set struct {
	Classes []string // those with an image in the set, in the source's order

	source source
	items  []item
}

// Open lists the images at path. Entries of a folder that belong to no class are reported to skip, and left out.
func Open(path string, part Part, skip func(error)) (*Set, error) {
	switch {
	case holdsIDX(path):
		return openIDX(path, part)
	case holdsCIFAR(path):
		return openCIFAR(path, part)
	}
	return openFolder(path, skip)
}

// newSet takes the class of each of the source's images, as an index into classes.
func newSet[T uint8 | int32](src source, classes []string, labels []T) *Set {
	items := make([]item, len(labels))
	for at, class := range labels {
		items[at] = item{int32(at), int32(class)}
	}
	return (&Set{Classes: classes, source: src}).with(items)
}

// with returns a set of the given items of s, which it takes over. Classes left empty are dropped.
func (s *Set) with(items []item) *Set {
	used := make([]bool, len(s.Classes))
	for _, it := range items {
		used[it.class] = true
	}
	out, number := &Set{source: s.source, items: items}, make([]int32, len(s.Classes))
	for class, name := range s.Classes {
		if used[class] {
			number[class] = int32(len(out.Classes))
			out.Classes = append(out.Classes, name)
		}
	}
	for i := range items {
		items[i].class = number[items[i].class]
	}
	return out
}

// Len is the number of images.
func (s *Set) Len() int { return len(s.items) }

// Class returns the index in Classes of image i's class.
func (s *Set) Class(i int) int { return int(s.items[i].class) }

// Patch reads image i. An error names the file.
func (s *Set) Patch(i int) (*image.RGBA, error) { return s.source.patch(int(s.items[i].at)) }

// IsFolder reports whether each image is a file of its own. Only then may some be large, or turn out unreadable.
func (s *Set) IsFolder() bool {
	_, ok := s.source.(*folder)
	return ok
}

// Filter returns the images i for which keep(i) holds, in order.
func (s *Set) Filter(keep func(i int) bool) *Set {
	var items []item
	for i, it := range s.items {
		if keep(i) {
			items = append(items, it)
		}
	}
	return s.with(slices.Clip(items))
}

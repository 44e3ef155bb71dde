package corpus

import (
	"math/rand/v2"
	"slices"
)

// Shuffled returns the images in random order: a stationary stream.
func (s *Set) Shuffled(seed uint64) *Set {
	return s.inParts(seed, func(int, int, int) int { return 0 })
}

// ByClasses brings two new classes at a time, which never return.
func (s *Set) ByClasses(seed uint64) *Set {
	return s.inParts(seed, func(class, _, _ int) int { return class / 2 })
}

// driftParts gives, for each of ten classes, the part of the stream that each fifth of it goes to. Every part holds
// five fifths. Parts 0 to 7 are from section 4.3 of the dual memory paper, reading its "class 2–5" as 2–4; the last
// two, which it leaves open, mirror the first two.
var driftParts = [10][5]int{
	{0, 0, 1, 1, 2}, {0, 0, 1, 2, 3}, {0, 1, 2, 3, 4}, {1, 2, 3, 4, 5}, {2, 3, 4, 5, 6},
	{3, 4, 5, 6, 7}, {4, 5, 6, 7, 8}, {5, 6, 7, 8, 9}, {6, 7, 8, 9, 9}, {7, 8, 8, 9, 9},
}

// Drifting returns the paper's non-stationary stream, in which classes come and go over ten parts. Any number of
// classes is laid evenly along the paper's ten: with twenty, two share each of its classes; with two, each spans five.
// Where classes differ in size, so do the parts.
func (s *Set) Drifting(seed uint64) *Set {
	var dealt [len(driftParts)]int
	return s.inParts(seed, func(class, rank, size int) int {
		place, places := int64(class)*int64(size)+int64(rank), int64(len(s.Classes))*int64(size)
		row := place * int64(len(driftParts)) / places
		dealt[row]++
		return driftParts[row][(dealt[row]-1)%5]
	})
}

// inParts deals each image to a part, shuffles the parts and joins them. partOf is given the image's class, its
// random rank within that class, and the class's size.
func (s *Set) inParts(seed uint64, partOf func(class, rank, size int) int) *Set {
	rng := rand.New(rand.NewPCG(seed, forOrder))
	parts := make([][]item, max(len(s.Classes), len(driftParts)))
	for class, items := range s.byClass() {
		for rank, it := range shuffle(rng, items) {
			part := partOf(class, rank, len(items))
			parts[part] = append(parts[part], it)
		}
	}
	for _, part := range parts {
		shuffle(rng, part)
	}
	return s.with(slices.Concat(parts...))
}

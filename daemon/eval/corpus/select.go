package corpus

import (
	"bytes"
	"crypto/sha1"
	"math/rand/v2"
	"path/filepath"
	"slices"
)

// Each use of a seed draws from its own sequence, so that what is picked says nothing about the order.
const (
	forHoldout = iota
	forSample
	forOrder
)

func shuffle(rng *rand.Rand, items []item) []item {
	rng.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// byClass returns a list of each class's items, in order.
func (s *Set) byClass() [][]item {
	classes := make([][]item, len(s.Classes))
	for _, it := range s.items {
		classes[it.class] = append(classes[it.class], it)
	}
	return classes
}

// Shots returns the first n images of each class, by the SHA-1 of the file's name. Images that share a file go by
// their place in it.
func (s *Set) Shots(n int) *Set {
	digest := func(it item) []byte {
		sum := sha1.Sum([]byte(filepath.Base(s.source.path(int(it.at)))))
		return sum[:]
	}
	var items []item
	for _, class := range s.byClass() {
		slices.SortStableFunc(class, func(a, b item) int { return bytes.Compare(digest(a), digest(b)) })
		items = append(items, class[:min(n, len(class))]...)
	}
	return s.with(items)
}

// Holdout withholds a random tenth, in which each class has its share.
func (s *Set) Holdout(seed uint64) (kept, withheld *Set) {
	rng, classes := rand.New(rand.NewPCG(seed, forHoldout)), s.byClass()
	for _, class := range classes {
		shuffle(rng, class)
	}
	all := s.with(slices.Concat(classes...))
	return all.Filter(func(i int) bool { return i%10 != 9 }), all.Filter(func(i int) bool { return i%10 == 9 })
}

// Sample returns at most n images, picked at random.
func (s *Set) Sample(n int, seed uint64) *Set {
	items := shuffle(rand.New(rand.NewPCG(seed, forSample)), slices.Clone(s.items))
	return s.with(slices.Clone(items[:min(n, len(items))]))
}

// Spread returns at most n images, evenly spaced.
func (s *Set) Spread(n int) *Set {
	items := make([]item, min(n, s.Len()))
	for i := range items {
		items[i] = s.items[int64(i)*int64(s.Len())/int64(len(items))]
	}
	return s.with(items)
}

package model

import (
	"errors"
	"image"
	"io"
)

var (
	// ErrNotFound marks an example, a class or a saved part that does not exist.
	ErrNotFound = errors.New("not found")
	// ErrDamaged marks stored bytes that fail their checksum or make no sense.
	ErrDamaged = errors.New("damaged")
)

// Store keeps one model's examples, which are the truth, and the parts derived from them, which are a cache.
// Its methods must be safe to call concurrently.
type Store interface {
	// Load lists what is stored. A store that was never written gives the zero Catalogue.
	Load() (Catalogue, error)
	// Apply makes the whole change durable, or none of it.
	Apply(Change) error
	// Patch reads an example's pixels. The error wraps ErrNotFound or ErrDamaged where one of them is the cause.
	Patch(id uint64) (*image.RGBA, error)
	// Save replaces the named part with what write produces, or leaves the old one whole.
	Save(part string, write func(io.Writer) error) error
	// Restore hands read the bytes last saved under that name, or fails as Patch does.
	Restore(part string, read func(io.Reader) error) error
}

// Record describes a stored example, less its pixels.
type Record struct {
	ID     uint64 `json:"id"` // counts up from 1, so a larger ID is a newer example
	Class  string `json:"class"`
	Digest uint64 `json:"digest"` // of the pixels
	Group  uint64 `json:"group"`  // shared by near-identical examples of a class: the ID of the first of them
}

// Ledger holds the counts that outlive the examples they count.
type Ledger struct {
	Taught map[string]int `json:"taught"`  // examples taught to each class, evicted ones included
	LastID uint64         `json:"last_id"` // the newest ID given out
	Edits  uint64         `json:"edits"`   // changes that took something back, which new examples alone cannot replay
}

// Catalogue is everything that a Store holds but pixels and parts.
type Catalogue struct {
	Ledger
	Records []Record // by rising ID
	Damaged []uint64 // examples whose records cannot be read
}

// Change is one transaction. Its fields apply in order, so an example may be put and deleted by the same change.
type Change struct {
	Put     []Record               // new or replaced
	Patches map[uint64]*image.RGBA // for the new records
	Delete  []uint64
	Ledger  Ledger
}

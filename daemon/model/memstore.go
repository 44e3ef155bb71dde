package model

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"io"
	"maps"
	"slices"
	"sync"
)

// memoryStore is a Store that lasts as long as the process.
type memoryStore struct {
	mu      sync.Mutex
	ledger  Ledger
	records map[uint64]Record
	patches map[uint64]*image.RGBA
	parts   map[string][]byte
}

// NewMemoryStore returns an empty Store that touches no disk, for evaluation and tests.
func NewMemoryStore() Store {
	return &memoryStore{records: map[uint64]Record{}, patches: map[uint64]*image.RGBA{}, parts: map[string][]byte{}}
}

func (s *memoryStore) Load() (Catalogue, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	byID := func(a, b Record) int { return cmp.Compare(a.ID, b.ID) }
	return Catalogue{Ledger: s.ledger, Records: slices.SortedFunc(maps.Values(s.records), byID)}, nil
}

func (s *memoryStore) Apply(change Change) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, record := range change.Put {
		s.records[record.ID] = record
	}
	maps.Copy(s.patches, change.Patches)
	for _, id := range change.Delete {
		delete(s.records, id)
		delete(s.patches, id)
	}
	s.ledger = change.Ledger
	return nil
}

func (s *memoryStore) Patch(id uint64) (*image.RGBA, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	patch, ok := s.patches[id]
	if !ok {
		return nil, fmt.Errorf("example %d: %w", id, ErrNotFound)
	}
	return patch, nil
}

func (s *memoryStore) Save(part string, write func(io.Writer) error) error {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.parts[part] = data.Bytes()
	return nil
}

func (s *memoryStore) Restore(part string, read func(io.Reader) error) error {
	s.mu.Lock()
	data, ok := s.parts[part]
	s.mu.Unlock()
	if !ok {
		return fmt.Errorf("%s: %w", part, ErrNotFound)
	}
	return read(bytes.NewReader(data))
}

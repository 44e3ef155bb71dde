package state

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"

	bolt "go.etcd.io/bbolt"

	"engram/daemon/model"
)

var (
	recordsBucket = []byte("records")
	patchesBucket = []byte("patches")
	ledgerKey     = []byte("ledger")
)

// store is one model's share of a Dir.
type store struct {
	dir  *Dir
	name string
}

// key sorts examples by ID.
func key(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

// bucket is nil until the model's first change.
func (s *store) bucket(tx *bolt.Tx) *bolt.Bucket {
	return tx.Bucket(modelsBucket).Bucket([]byte(s.name))
}

func (s *store) Load() (model.Catalogue, error) {
	var c model.Catalogue
	err := s.dir.view(func(tx *bolt.Tx) error {
		b := s.bucket(tx)
		if b == nil {
			return nil
		}
		if err := unseal(b.Get(ledgerKey), &c.Ledger); err != nil {
			return fmt.Errorf("the ledger of model %q is %w: restore %s from a backup", s.name, err, s.dir.file())
		}
		return b.Bucket(recordsBucket).ForEach(func(k, v []byte) error {
			var record model.Record
			if unseal(v, &record) != nil {
				c.Damaged = append(c.Damaged, binary.BigEndian.Uint64(k))
			} else {
				c.Records = append(c.Records, record)
			}
			return nil
		})
	})
	return c, err
}

func (s *store) Apply(change model.Change) error {
	err := s.dir.update(func(tx *bolt.Tx) error {
		b, err := tx.Bucket(modelsBucket).CreateBucketIfNotExists([]byte(s.name))
		if err != nil {
			return err
		}
		return apply(b, change)
	})
	if err != nil && s.dir.broken.Load() == nil {
		return fmt.Errorf("write to %s: %w", s.dir.file(), err)
	}
	return err
}

func apply(b *bolt.Bucket, change model.Change) error {
	records, err := b.CreateBucketIfNotExists(recordsBucket)
	if err != nil {
		return err
	}
	patches, err := b.CreateBucketIfNotExists(patchesBucket)
	if err != nil {
		return err
	}
	for _, record := range change.Put {
		if err := putSealed(records, key(record.ID), record); err != nil {
			return err
		}
	}
	for id, patch := range change.Patches {
		if err := patches.Put(key(id), encodePatch(patch)); err != nil {
			return err
		}
	}
	for _, id := range change.Delete {
		if err := errors.Join(records.Delete(key(id)), patches.Delete(key(id))); err != nil {
			return err
		}
	}
	return putSealed(b, ledgerKey, change.Ledger)
}

func (s *store) Patch(id uint64) (patch *image.RGBA, err error) {
	err = s.dir.view(func(tx *bolt.Tx) error {
		b := s.bucket(tx)
		if b == nil {
			return model.ErrNotFound
		}
		data := b.Bucket(patchesBucket).Get(key(id))
		if data == nil && b.Bucket(recordsBucket).Get(key(id)) != nil { // they come and go in one transaction
			return s.dir.breakDown("its index has lost a patch")
		}
		if data == nil {
			return model.ErrNotFound
		}
		patch, err = decodePatch(data)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("example %d: %w", id, err)
	}
	return patch, nil
}

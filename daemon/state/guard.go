package state

import (
	"fmt"
	"path/filepath"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
)

// A brokenError says that the database's own structure is damaged. It is never a model.ErrDamaged, which a model takes
// for one bad example and sets aside.
type brokenError struct {
	path  string
	cause any
}

func (e *brokenError) Error() string {
	return fmt.Sprintf("%s is damaged (%v): check the disk, then restore the file from a backup, or move the state folder aside and teach afresh", e.path, e.cause)
}

func (d *Dir) file() string { return filepath.Join(d.path, databaseName) }

// breakDown puts the database out of use: a write on top of damage could spread it.
func (d *Dir) breakDown(cause any) error {
	d.broken.CompareAndSwap(nil, &brokenError{d.file(), cause})
	return d.broken.Load()
}

// guard runs a call into bbolt, which trusts its pages: it panics on one that makes no sense, and faults on one that
// the file lacks.
func (d *Dir) guard(call func() error) (err error) {
	if broken := d.broken.Load(); broken != nil {
		return broken
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = d.breakDown(cause)
		}
	}()
	return call()
}

func (d *Dir) view(read func(*bolt.Tx) error) error    { return d.transact(d.db.View, read) }
func (d *Dir) update(write func(*bolt.Tx) error) error { return d.transact(d.db.Update, write) }

// transact leaves none of the database resident.
func (d *Dir) transact(run func(func(*bolt.Tx) error) error, work func(*bolt.Tx) error) error {
	return d.guard(func() error {
		return run(func(tx *bolt.Tx) error {
			defer releasePages(tx)
			return work(tx)
		})
	})
}

package state

import (
	"bytes"
	"errors"
	"image"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"engram/daemon/model"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(t *testing.T, path string) *Dir {
	t.Helper()
	d, err := Open(path)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func noise(width, height int) *image.RGBA {
	rng, patch := rand.New(rand.NewPCG(uint64(width), uint64(height))), image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range patch.Pix {
		if patch.Pix[i] = uint8(rng.Uint32()); i%4 == 3 {
			patch.Pix[i] = 0xff
		}
	}
	return patch
}

// threeExamples puts three, and deletes the first.
func threeExamples() model.Change {
	return model.Change{
		Put:     []model.Record{{ID: 1, Class: "a"}, {ID: 2, Class: "é/b", Digest: 1<<64 - 1, Group: 1}, {ID: 300, Class: "a"}},
		Patches: map[uint64]*image.RGBA{1: noise(5, 3), 2: noise(224, 224), 300: noise(1, 1)},
		Delete:  []uint64{1},
		Ledger:  model.Ledger{Taught: map[string]int{"a": 2, "é/b": 1}, LastID: 300, Edits: 1},
	}
}

func save(store model.Store, data []byte) error {
	return store.Save("part", func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func restore(store model.Store) (data []byte, err error) {
	err = store.Restore("part", func(r io.Reader) error {
		data, err = io.ReadAll(r)
		return err
	})
	return data, err
}

func TestBothStoresKeepTheContract(t *testing.T) {
	for name, store := range map[string]model.Store{"disk": open(t, t.TempDir()).Model("m"), "memory": model.NewMemoryStore()} {
		t.Run(name, func(t *testing.T) {
			empty, err := store.Load()
			check(t, err)
			if _, err := restore(store); !errors.Is(err, model.ErrNotFound) || !reflect.DeepEqual(empty, model.Catalogue{}) {
				t.Errorf("a new store gave %v and %+v", err, empty)
			}
			change := threeExamples()
			check(t, store.Apply(change))
			got, err := store.Load()
			check(t, err)
			if want := (model.Catalogue{Ledger: change.Ledger, Records: change.Put[1:]}); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			for _, id := range []uint64{2, 300} {
				if patch, err := store.Patch(id); err != nil || !reflect.DeepEqual(patch, change.Patches[id]) {
					t.Errorf("patch %d changed: %v", id, err)
				}
			}
			if _, err := store.Patch(1); !errors.Is(err, model.ErrNotFound) {
				t.Errorf("a deleted patch gave %v", err)
			}

			large := bytes.Repeat(noise(224, 224).Pix, 5)
			check(t, save(store, large))
			if err := store.Save("part", func(io.Writer) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("a failed save gave %v", err)
			}
			if data, err := restore(store); err != nil || !bytes.Equal(data, large) {
				t.Errorf("got %d bytes of %d, and %v", len(data), len(large), err)
			}
		})
	}
}

func TestModelsStayApartPrivateAndInside(t *testing.T) {
	root := t.TempDir()
	path := filepath.Join(root, "state")
	d, names := open(t, path), []string{"../up", "Gate", "gate", strings.Repeat("é", model.MaxNameBytes/2)}
	for _, name := range names {
		check(t, d.Model(name).Apply(threeExamples()))
		check(t, save(d.Model(name), []byte(name)))
	}
	_, err := d.Model("only looked at").Load()
	check(t, err)
	check(t, d.Close())

	d = open(t, path)
	if got, err := d.Models(); err != nil || !slices.Equal(got, names) {
		t.Errorf("got %q and %v", got, err)
	}
	for _, name := range names {
		if data, err := restore(d.Model(name)); err != nil || string(data) != name {
			t.Errorf("%q restored %q and %v", name, data, err)
		}
	}
	check(t, filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		if err == nil && file != root && (!strings.HasPrefix(file, path) || runtime.GOOS != "windows" && info.Mode()&0o077 != 0) {
			t.Errorf("%s has mode %v", file, info.Mode())
		}
		return err
	}))
}

func TestOneProcessAtATime(t *testing.T) {
	path := t.TempDir()
	open(t, path)
	if _, err := Open(path); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v, want ErrLocked", err)
	}
}

func TestNewerStateIsRefusedUntouched(t *testing.T) {
	path := t.TempDir()
	d := open(t, path)
	check(t, d.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(versionKey, []byte("2")) }))
	check(t, d.Close())
	before, err := os.ReadFile(filepath.Join(path, databaseName))
	check(t, err)
	_, refusal := Open(path)
	after, err := os.ReadFile(filepath.Join(path, databaseName))
	check(t, err)
	if refusal == nil || !strings.Contains(refusal.Error(), "upgrade engram") || !bytes.Equal(before, after) {
		t.Errorf("got %v; untouched: %v", refusal, bytes.Equal(before, after))
	}
}

func TestDamageIsReported(t *testing.T) {
	flip := func(data []byte) []byte {
		data = bytes.Clone(data)
		data[len(data)/2] ^= 1
		return data
	}
	d := open(t, t.TempDir())
	s := &store{d, "m"}
	check(t, s.Apply(threeExamples()))
	check(t, d.db.Update(func(tx *bolt.Tx) error {
		records, patches := s.bucket(tx).Bucket(recordsBucket), s.bucket(tx).Bucket(patchesBucket)
		return errors.Join(records.Put(key(300), flip(records.Get(key(300)))), patches.Put(key(2), flip(patches.Get(key(2)))))
	}))
	if c, err := s.Load(); err != nil || len(c.Records) != 1 || !slices.Equal(c.Damaged, []uint64{300}) {
		t.Errorf("got %+v and %v", c, err)
	}
	if _, err := s.Patch(2); !errors.Is(err, model.ErrDamaged) {
		t.Errorf("a damaged patch gave %v", err)
	}

	check(t, save(s, noise(100, 100).Pix))
	whole, err := os.ReadFile(s.partPath("part"))
	check(t, err)
	for _, damaged := range [][]byte{flip(whole), whole[:len(whole)-1], nil} {
		check(t, os.WriteFile(s.partPath("part"), damaged, 0o600))
		if data, err := restore(s); !errors.Is(err, model.ErrDamaged) || data != nil {
			t.Errorf("a damaged part gave %d bytes and %v", len(data), err)
		}
	}
}

// Whatever is cut off or zeroed, the store gives all that was taught, or names one patch, or names the database.
func TestADamagedDatabaseIsNamed(t *testing.T) {
	d := open(t, t.TempDir())
	change := model.Change{Patches: map[uint64]*image.RGBA{}}
	for id := uint64(1); id <= 12; id++ {
		change.Put, change.Patches[id] = append(change.Put, model.Record{ID: id, Class: "a"}), noise(30, 30+int(id))
	}
	check(t, d.Model("m").Apply(change))
	whole, err := os.ReadFile(d.file())
	check(t, err)
	var used int
	check(t, d.view(func(tx *bolt.Tx) error { used = int(tx.Size()); return nil }))

	use := func(content []byte) error {
		path := t.TempDir()
		check(t, os.Mkdir(filepath.Join(path, derivedName), 0o700))
		check(t, os.WriteFile(filepath.Join(path, databaseName), content, 0o600))
		d, err := Open(path)
		if err != nil {
			return err
		}
		defer func() { check(t, d.Close()) }()
		s := d.Model("m")
		if c, err := s.Load(); err != nil {
			return err
		} else if len(c.Records) != len(change.Put) {
			t.Errorf("loaded %+v", c)
		}
		for id := range change.Patches {
			if _, err := s.Patch(id); err != nil && !errors.Is(err, model.ErrDamaged) {
				if s.Apply(change) == nil {
					t.Error("wrote to a damaged database")
				}
				return err
			}
		}
		return s.Apply(change)
	}
	named := func(err error) bool {
		return err != nil && strings.Contains(err.Error(), databaseName+" is damaged") && !errors.Is(err, model.ErrDamaged) && !errors.Is(err, model.ErrNotFound)
	}
	page, noticed := os.Getpagesize(), 0
	for at := 0; at < used; at += page {
		if err := use(whole[:at]); !named(err) {
			t.Errorf("cut at %d: %v", at, err)
		}
		if at < 2*page {
			continue // to bbolt a bad meta page is a commit that a power cut tore, and it goes back one
		}
		if err := use(slices.Concat(whole[:at], make([]byte, page), whole[at+page:])); named(err) {
			noticed++
		} else if err != nil {
			t.Errorf("zeroed at %d: %v", at, err)
		}
	}
	if noticed < 3 || !named(use(make([]byte, used))) {
		t.Errorf("noticed %d zeroed pages, or not a zeroed file", noticed)
	}
}

func TestWriteFileLeavesOnlyTheFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "token")
	check(t, errors.Join(WriteFile(path, []byte("old")), WriteFile(path, []byte("new"))))
	failed := replaceFile(path, func(io.Writer) error { return io.ErrShortWrite })
	content, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(folder); failed == nil || string(content) != "new" || len(left) != 1 {
		t.Errorf("got %v, %q and %v", failed, content, left)
	}
}

func FuzzDecodePatch(f *testing.F) {
	f.Add([]byte{0, 1, 0, 2, 1, 2, 3, 4, 5, 6})
	f.Add([]byte{255, 255, 255, 255})
	f.Fuzz(func(t *testing.T, raw []byte) {
		packed := patchEncoder.EncodeAll(raw, nil)
		if patch, err := decodePatch(packed); err == nil && !bytes.Equal(encodePatch(patch), packed) {
			t.Error("the patch does not encode to the bytes that it came from")
		}
	})
}

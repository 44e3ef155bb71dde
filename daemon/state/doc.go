// Package state keeps a node's models in a directory that only its owner can read.
//
//	engram.db        bbolt: the format version and, for each model, its ledger, records and patches
//	derived/M.PART   a zstd stream for each part that a model derives from its examples; M is the name in hex
//
// The database is the truth. A change to it is one transaction, synced before Apply returns. Parts are a cache: each is
// replaced by an atomic rename, and deleting them loses only training time. Everything carries a checksum, and bytes
// that fail it are reported as model.ErrDamaged, never used and never deleted. Damage to the database's own structure is
// another error, which every later read and write repeats.
//
// One process holds a directory at a time. A Dir and its stores are safe for concurrent use.
package state

//go:build !linux

package state

import bolt "go.etcd.io/bbolt"

func releasePages(*bolt.Tx) {}

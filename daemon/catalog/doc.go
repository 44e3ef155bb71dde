// Package catalog holds the open models of one state folder, and owns their background work.
//
// The daemon, its HTTP routes and the commands all reach models through a Catalog, so they cannot disagree. Models
// open on first use and stay open until Close. Every method is safe to call concurrently; Close is called last, after
// Run has returned.
package catalog

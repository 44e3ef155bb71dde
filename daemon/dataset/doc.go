// Package dataset turns the files and folders that a user names into patches.
//
// A file that cannot be used never stops the others: it travels on as an Item with an error, in its place in the
// order. Memory is bounded by the number of cores, whatever the number of files.
package dataset

// Package cli is engram's command line. docs/commands.md describes the commands.
//
// Results go to standard output, and progress and logs to standard error. The first SIGINT or SIGTERM ends the work
// cleanly; a second ends the process.
package cli

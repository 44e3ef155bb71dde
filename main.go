// Engram is a camera that you teach. Run it with --help for its commands.
package main

import (
	"os"

	"engram/daemon/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}

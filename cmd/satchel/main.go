// Satchel gives AI agents exact, safe, local tools.
// Run "satchel help" for its commands.
package main

import (
	"os"

	"satchel/internal/host/cli"
)

func main() { os.Exit(cli.Main()) }

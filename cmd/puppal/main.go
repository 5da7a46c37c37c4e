// PupPal is a self-hosted pet-care service: a photo is a check-in, and sharing is care.
// Run "puppal help" for its commands.
package main

import (
	"os"

	"satchel/internal/puppal/cli"
)

func main() { os.Exit(cli.Main()) }

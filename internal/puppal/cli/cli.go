// Package cli is the puppal command.
package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
)

// Main runs the command line and returns the exit status.
func Main() int {
	root := &cobra.Command{
		Use:   "puppal",
		Short: "Pet care on your own machine: a photo is a check-in, and sharing is care",
		Example: `  puppal serve --demo
  puppal serve`,
	}
	root.AddCommand(slices.Concat(
		serveCommands(), accountCommands(), backupCommands(), hermesCommands(), serviceCommands(), rulesCommands(),
	)...)
	root.AddCommand(mcpCommand())
	fileFlags(root)
	return cmdline.Main(root)
}

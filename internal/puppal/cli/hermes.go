package cli

import "github.com/spf13/cobra"

func hermesCommands() []*cobra.Command { return nil }

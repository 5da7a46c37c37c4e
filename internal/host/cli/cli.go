// Package cli is the satchel command.
package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/tool"
)

// shell is the ledger's name for the host of a command that a person types.
const shell = "shell"

// Main runs the command line and returns the exit status.
func Main() int {
	root := &cobra.Command{
		Use:   "satchel",
		Short: "Exact, safe, local tools for AI agents, and for you",
		Example: `  satchel image resize photo.jpg --width 800
  satchel data budget 300
  satchel ref chmod 4755
  satchel install hermes`,
	}
	root.AddCommand(
		imageCommand(), dataCommand(), refCommand(), expandCommand(), callCommand(),
		installCommand(), uninstallCommand(), doctorCommand(), configCommand(),
		mcpCommand(), hookCommand(), bridgeCommand(), workerCommand(),
	)
	return cmdline.Main(root)
}

// runTool makes one call of the named tool.
func runTool(cmd *cobra.Command, name string, call tool.Call) tool.Result {
	ctx, stop := cmdline.Interruptible(cmd)
	defer stop()
	toolbox := host.Open(shell)
	defer toolbox.Close()
	t, err := tool.Find(toolbox.Tools(ability.All()...), name)
	if err != nil {
		return tool.Refuse(err)
	}
	return t.Run(ctx, call)
}

// statusOf fails a command whose printed result holds a refusal.
func statusOf(result tool.Result) error {
	if result.Refused || result.Partial {
		return cmdline.ErrReported
	}
	return nil
}

func printRefusal(w io.Writer, refusal *tool.Refusal) { cmdline.Report(w, "satchel", refusal) }

func printLines(w io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w, line)
	}
}

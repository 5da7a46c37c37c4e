package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/datasaver/capped"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/host"
	"satchel/internal/tool"
	"satchel/internal/units"
)

func cappedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run --max SIZE -- COMMAND...", Short: "Run a command, and cut its traffic off at a size",
		Long: "Run a command behind a proxy on loopback, which cuts its traffic off at a size.\n" +
			"The exit status is the command's, and never 0 if it was cut off.",
		Example: "  satchel data run --max 200MB -- pip install -r requirements.txt",
	}
	cmd.Flags().SetInterspersed(false) // the flags after its first word are the command's
	typed := cmd.Flags().String("max", "", "The most that it may receive and send: 300, 200MB, 1.5GB.")
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		var limit units.Data
		switch err := limit.UnmarshalText([]byte(*typed)); {
		case err != nil:
			return fmt.Errorf("--max cannot be %q: %w", *typed, err)
		case limit == 0:
			return errors.New("--max must be more than 0")
		case len(words) == 0:
			return errors.New("a command must follow --")
		}
		return runCapped(cmd, words, limit)
	}
	return cmd
}

func runCapped(cmd *cobra.Command, words []string, limit units.Data) error {
	stderr := cmd.ErrOrStderr()
	command := capped.Command{Args: words, Max: int64(limit), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	for _, gap := range command.Gaps() {
		fmt.Fprintf(stderr, "satchel: %s\n", cmdline.Printable(gap))
	}
	result, err := command.Run(cmd.Context())
	if err != nil {
		return cmdline.Failed(err)
	}
	saver := host.NewSaver(shell)
	defer saver.Ledger.Close()
	settings, _ := saver.Store.Load() // status reports what is wrong with them
	row := ledger.Row{Category: ledger.Tool, Source: "satchel data run", Detail: strings.Join(requoted(words), " "), Traffic: result.Traffic}
	if err := saver.Record(cmd.Context(), settings, row); err != nil {
		printRefusal(stderr, tool.AsRefusal(err))
	}
	if result.Cut {
		fmt.Fprintf(stderr, "satchel: cut off at the cap of %v; what it was fetching is incomplete\n", limit)
		return cmdline.ExitStatus(max(result.Status, 1))
	}
	fmt.Fprintf(stderr, "satchel: used %v of %v\n", units.Data(result.Traffic.Total()), limit)
	return cmdline.ExitStatus(result.Status)
}

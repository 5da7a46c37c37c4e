package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"satchel/internal/cmdline"
	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// maxInput bounds what is read from standard input.
const maxInput = 16 << 20

func callCommand() *cobra.Command {
	tools := host.Describe(ability.All()...)
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Run a tool and print the JSON that an agent gets",
		Long:  "Run a tool and print the JSON that an agent gets.\nWithout JSON, the arguments are read from standard input.\n\nTools:",
		Example: `  satchel call image_resize '{"path": "photo.jpg", "width": 800}'
  echo '{"value": "SGVsbG8="}' | satchel call b64_decode`,
		Args: cobra.MatchAll(cobra.RangeArgs(1, 2), func(_ *cobra.Command, args []string) error {
			_, err := tool.Find(tools, args[0])
			return asUsage(err)
		}),
		RunE: cmdline.Action(func(cmd *cobra.Command, words []string) error {
			text, err := wordsOrInput(cmd, words[1:])
			if err != nil {
				return err
			}
			var result tool.Result
			if args, err := tool.ParseArgs([]byte(text)); err != nil {
				result = tool.Refuse(err)
			} else {
				result = runTool(cmd, words[0], tool.Call{Args: args})
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result.JSON)
			return statusOf(result)
		}),
	}
	for _, t := range tools {
		cmd.Long += fmt.Sprintf("\n  %-15s %s", t.Name, t.Summary())
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(t.Name, t.Summary()))
	}
	return cmd
}

// asUsage puts a refusal's two halves in one usage error.
func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", err, tool.AsRefusal(err).Fix)
}

// wordsOrInput joins words, or without any reads standard input.
func wordsOrInput(cmd *cobra.Command, words []string) (string, error) {
	if len(words) > 0 {
		return strings.Join(words, " "), nil
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Reading standard input; end it with Ctrl-D.")
	}
	text, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxInput+1))
	if len(text) > maxInput {
		return "", tool.Problemf("standard input is over the limit of %v", units.Bytes(maxInput)).Fixf("send less; a file is named by its path")
	}
	return string(text), err
}

package cli

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/ref"
)

func refCommand() *cobra.Command {
	cmd := cmdline.Group("ref", "Decode base64, a file mode or a JWT", `  satchel ref b64 SGVsbG8sIHdvcmxkIQ==
  satchel ref chmod -rwsr-xr-x
  satchel ref chmod 644 u+x,go-w
  satchel ref jwt < token.txt`)
	for _, kind := range ref.Kinds() {
		cmd.AddCommand(textCommand(kind.Prefix+" [VALUE]", kind.Description, "", func(value string) (string, error) {
			return kind.Expand(value, time.Now())
		}))
	}
	return cmd
}

func expandCommand() *cobra.Command {
	const example = `  satchel expand 'Why does @chmod:2755 matter here?'`
	return textCommand("expand [MESSAGE]", "Print a message followed by its references' expansions", example, func(message string) (string, error) {
		if context := ref.Context(message, time.Now(), math.MaxInt32); context != "" {
			message += "\n\n" + context
		}
		return message, nil
	})
}

// textCommand prints what answer makes of its words or of standard input.
// It has no flags, so that a value such as -rw-r--r-- needs no escape.
func textCommand(use, short, example string, answer func(string) (string, error)) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: example,
		Long:               strings.TrimSuffix(short, ".") + ".\nWithout words, standard input is read.",
		DisableFlagParsing: true, DisableFlagsInUseLine: true,
		RunE: cmdline.Action(func(cmd *cobra.Command, words []string) error {
			if asksForHelp(words) {
				return cmd.Help()
			}
			if len(words) > 0 && words[0] == "--" {
				words = words[1:]
			}
			text, err := wordsOrInput(cmd, words)
			if err != nil {
				return err
			}
			if text, err = answer(strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\r\n")); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), text)
			return nil
		}),
	}
}

func asksForHelp(words []string) bool {
	return len(words) == 1 && (words[0] == "-h" || words[0] == "--help")
}

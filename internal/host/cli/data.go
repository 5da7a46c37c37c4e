package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/tool"
)

func dataCommand() *cobra.Command {
	const example = `  satchel data check pip install torch
  satchel data check 'cd app && npm ci'
  satchel data check --offline < setup.sh`
	check := &cobra.Command{
		Use: "check [COMMAND...]", Short: "Say how much a command would download, without running it", Example: example,
	}
	check.Flags().SetInterspersed(false) // the flags after its first word are the command's
	workdir := check.Flags().String("workdir", "", "The folder that the command would run in.")
	offline := check.Flags().Bool("offline", false, "Send nothing: use only what is on disk.")
	asJSON := check.Flags().Bool("json", false, "Print the JSON that an agent gets.")
	check.RunE = action(func(cmd *cobra.Command, words []string) error {
		text, err := wordsOrInput(cmd, requoted(words))
		if err != nil {
			return err
		}
		args := tool.Args{}
		tool.Set(args, "command", text)
		tool.Set(args, "workdir", *workdir)
		tool.Set(args, "offline", strconv.FormatBool(*offline))
		result := runTool(cmd, "data_forecast", tool.Call{Args: args})
		if *asJSON {
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result.JSON)
			return statusOf(result)
		}
		if err := result.Err(); err != nil {
			return err
		}
		return show(result.JSON, func(f datasaver.Forecast) { printForecast(cmd.OutOrStdout(), f) })
	})
	return group("data", "Know what a command will download", example, check)
}

// requoted gives back the quotes that the user's shell took from several words.
// One word is shell text already.
func requoted(words []string) []string {
	quoted := slices.Clone(words)
	for i, word := range words {
		isOperator := strings.Trim(word, "&|;") == "" && word != ""
		if len(words) > 1 && !isOperator && (word == "" || strings.ContainsAny(word, " \t\n'\"\\$`&|;<>(){}[]*?#")) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return quoted
}

func printForecast(w io.Writer, f datasaver.Forecast) {
	if len(f.Items) == 0 {
		fmt.Fprintln(w, "No download found in this command.")
		return
	}
	for _, item := range f.Items {
		fmt.Fprintf(w, "%s: %s\n", printable(strings.TrimSpace(item.Kind+" "+item.Target)), datasaver.Amount(valueOf(item.Bytes), item.Certainty))
		if item.Files > 1 {
			for _, file := range item.Heaviest {
				fmt.Fprintf(w, "  %9s  %s\n", datasaver.Amount(file.Bytes, forecast.Exact), printable(file.Name))
			}
		}
		if more := item.Files - len(item.Heaviest); more > 0 {
			fmt.Fprintf(w, "  %9s  and %d more\n", "", more)
		}
		if item.Note != "" {
			fmt.Fprintf(w, "  - %s\n", printable(item.Note))
		}
		if item.Cheaper != "" {
			fmt.Fprintf(w, "  cheaper: %s\n", printable(item.Cheaper))
		}
	}
	fmt.Fprintf(w, "Total: %s. Finding out cost %s.\n", f.Total, datasaver.Amount(f.OverheadBytes, forecast.Exact))
}

package cli

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/datasaver"
	"satchel/internal/datasaver/console"
	"satchel/internal/host"
	"satchel/internal/tool"
)

func dataCommand() *cobra.Command {
	data := &cobra.Command{
		Use: "data", Short: "Keep agents within a data budget, and see where it went",
		Example: `  satchel data
  satchel data budget 1.5GB
  satchel data check pip install torch
  satchel data pause 60`,
	}
	asJSON := data.Flags().Bool("json", false, "Print the JSON that an agent gets.")
	data.RunE = func(cmd *cobra.Command, words []string) error {
		switch {
		case len(words) == 0 || strings.EqualFold(words[0], "status") && len(words) == 1:
			return cmdline.Action(func(*cobra.Command, []string) error { return printStatus(cmd, *asJSON) })(cmd, nil)
		case strings.EqualFold(words[0], "help"):
			return cmd.Help()
		case slices.ContainsFunc(console.Verbs(), func(v console.Verb) bool { return strings.EqualFold(v.Name, words[0]) }):
			return cmdline.Action(runConsole)(cmd, words)
		}
		return cmdline.NeedsCommand(cmd, words)
	}
	for _, verb := range console.Verbs() {
		cmd := &cobra.Command{Use: strings.TrimSpace(verb.Name + " " + verb.Args), Short: verb.Short}
		switch verb.Name {
		case "check":
			cmd = checkCommand(verb.Short)
		case "status":
			cmd.Flags().AddFlagSet(data.Flags())
			cmd.Args, cmd.RunE = cobra.NoArgs, data.RunE
		default:
			cmd.DisableFlagParsing = true // so that -5 is refused as a size
			cmd.RunE = cmdline.Action(func(cmd *cobra.Command, words []string) error {
				if asksForHelp(words) {
					return cmd.Help()
				}
				return runConsole(cmd, slices.Insert(words, 0, verb.Name))
			})
		}
		data.AddCommand(cmd)
	}
	data.AddCommand(exportCommand(), cappedCommand())
	return data
}

func runConsole(cmd *cobra.Command, words []string) error {
	saver := host.NewSaver(shell)
	defer saver.Ledger.Close()
	dir, _ := os.Getwd() // else it counts as unknown
	c := console.Console{Saver: saver, Out: cmd.OutOrStdout(), Prefix: "satchel data", Dir: dir}
	return c.Run(cmd.Context(), strings.Join(words, " "))
}

func printStatus(cmd *cobra.Command, asJSON bool) error {
	if !asJSON {
		return runConsole(cmd, nil)
	}
	result := runTool(cmd, "data_usage", tool.Call{})
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result.JSON)
	return statusOf(result)
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export [csv|json]", Short: "Print the whole ledger", Example: "  satchel data export > usage.csv",
		ValidArgs: []string{"csv", "json"},
	}
	asJSON := cmd.Flags().Bool("json", false, "Print JSON instead of CSV.")
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		format := strings.ToLower(strings.Join(words, " "))
		if format != "" && !slices.Contains(cmd.ValidArgs, format) {
			return fmt.Errorf("there is no format %q; use csv or json", format)
		}
		saver := host.NewSaver(shell)
		defer saver.Ledger.Close()
		if err := console.Export(cmd.OutOrStdout(), saver, *asJSON || format == "json"); err != nil {
			return cmdline.Failed(err)
		}
		return nil
	}
	return cmd
}

func checkCommand(short string) *cobra.Command {
	const example = `  satchel data check pip install torch
  satchel data check 'cd app && npm ci'
  satchel data check --offline < setup.sh`
	check := &cobra.Command{
		Use: "check [COMMAND...]", Short: short, Example: example,
	}
	check.Flags().SetInterspersed(false) // the flags after its first word are the command's
	workdir := check.Flags().String("workdir", "", "The folder that the command would run in.")
	offline := check.Flags().Bool("offline", false, "Send nothing: use only what is on disk.")
	asJSON := check.Flags().Bool("json", false, "Print the JSON that an agent gets.")
	check.RunE = cmdline.Action(func(cmd *cobra.Command, words []string) error {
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
		return show(result.JSON, func(f datasaver.Forecast) { console.PrintForecast(cmd.OutOrStdout(), &f) })
	})
	return check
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

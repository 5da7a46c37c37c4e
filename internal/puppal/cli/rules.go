package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"satchel/internal/cmdline"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/query"
	"satchel/internal/tool"
)

const anomalyHelp = `Score one check-in. Reads JSON on standard input and prints JSON.

  species      dog or cat
  observation  posture, expression, environment, signs, quality, confidence, pet_visible;
               what is left out is unknown, on a good photo with confidence 1
  note         what the owner or the sitter wrote
  at           the check-in's time; now if left out
  history      earlier check-ins. Each has at, date, hours_ago or days_ago, and an
               observation, a note, or happiness and energy from 0 to 1
  baseline     the usual happiness and energy, instead of a week of history

PupPal never diagnoses, and its weights are not clinically validated.`

const trendHelp = `Review a day against those before it. Reads JSON on standard input and prints JSON.

  days       each has a date and a health_score, or the terms happiness, anomaly_average,
             energy, feeding and activity, from 0 to 1. Days without dates are consecutive
  check_ins  as in the history of "rules anomaly", and also with meals (eaten, partial,
             refused), anomaly_score and active
  species    dog or cat, for check-ins that have an observation or a note
  baseline   the usual happiness, energy and active_share, instead of a week of days
  date       the date to review; the last one if left out

PupPal never diagnoses, and its weights are not clinically validated.`

func rulesCommands() []*cobra.Command {
	anomaly := engineCommand(query.Anomaly, func(a query.Assessment) []string { return a.Notes }, &cobra.Command{
		Use: "anomaly", Short: "Score one check-in", Long: anomalyHelp,
		Example: `  echo '{"species": "dog", "observation": {"posture": "hunched", "signs": ["vomit"]}}' | puppal rules anomaly`,
	})
	trend := engineCommand(query.Trend, func(r query.Review) []string { return r.Notes }, &cobra.Command{
		Use: "trend", Short: "Review a day against those before it", Long: trendHelp,
		Example: `  echo '{"days": [0.85, 0.78, 0.70, 0.62]}' | puppal rules trend`,
	})
	return []*cobra.Command{cmdline.Group("rules", "Run a rule engine on JSON", anomaly.Example+"\n"+trend.Example, anomaly, trend)}
}

// engineCommand makes cmd print an engine's answer to standard input, or its refusal.
func engineCommand[A any](engine func(io.Reader, rules.Mode, time.Time) (A, error), notes func(A) []string, cmd *cobra.Command) *cobra.Command {
	var mode modeFlag
	cmd.Flags().Var(&mode, "mode", "who looks after the pet; care lowers the thresholds (default owner)")
	cmd.Args = cobra.NoArgs
	cmd.RunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			cmd.PrintErrln("Reading JSON from the keyboard until the end of input; --help shows an example.")
		}
		out := json.NewEncoder(cmd.OutOrStdout())
		out.SetEscapeHTML(false)
		out.SetIndent("", "  ")
		answer, err := engine(cmd.InOrStdin(), rules.Mode(mode), time.Now().Truncate(time.Second))
		if err != nil {
			_ = out.Encode(tool.AsRefusal(err)) // the refusal also goes to standard error
			return err
		}
		for _, note := range notes(answer) {
			fmt.Fprintln(cmd.ErrOrStderr(), "puppal:", cmdline.Printable(note))
		}
		return out.Encode(answer)
	})
	return cmd
}

type modeFlag rules.Mode

func (m *modeFlag) String() string { return string(*m) }
func (m *modeFlag) Type() string   { return "owner|care" }

func (m *modeFlag) Set(text string) error {
	mode, err := rules.ParseLabel("the mode", rules.Mode(text), []rules.Mode{rules.Owner, rules.Care})
	*m = modeFlag(mode)
	return err
}

// Package cli is the satchel command.
//
// Results go to standard output and everything else to standard error. The exit
// status is 0 when done, 1 when refused or failed, and 2 for wrong usage.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// shell is the ledger's name for the host of a command that a person types.
const shell = "shell"

// Main runs the command line and returns the exit status.
func Main() int {
	root, stdout := rootCommand(), &checkedWriter{w: os.Stdout}
	root.SetOut(stdout)
	addCompletion(root)
	cmd, err := root.ExecuteC()
	if err == nil && stdout.err != nil && cmd.Name() != "hook" {
		err = failure{tool.Problemf("cannot print the result: %v", stdout.err).Fixf("send standard output somewhere else")}
	}
	if err == nil {
		return 0
	}
	if status, passed := errors.AsType[exitStatus](err); passed {
		return int(status)
	}
	failed, ran := errors.AsType[failure](err)
	if !ran {
		fmt.Fprintf(os.Stderr, "satchel: %s\nRun '%s --help' for usage.\n", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return 2
	}
	if !errors.Is(failed.error, errReported) {
		printRefusal(os.Stderr, tool.AsRefusal(failed.error))
	}
	return 1
}

// A checkedWriter remembers that a write failed, so that no command has to.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.err = cmp.Or(c.err, err)
	return n, err
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "satchel",
		Short: "Exact, safe, local tools for AI agents, and for you",
		Example: `  satchel image resize photo.jpg --width 800
  satchel data budget 300
  satchel ref chmod 4755
  satchel install hermes`,
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("satchel {{.Version}}\n")
	root.AddCommand(
		imageCommand(), dataCommand(), refCommand(), expandCommand(), callCommand(),
		installCommand(), uninstallCommand(), doctorCommand(), configCommand(),
		mcpCommand(), hookCommand(), bridgeCommand(), workerCommand(),
	)
	return root
}

// addCompletion adds cobra's command, which by itself answers an unknown shell with help.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Args, cmd.RunE = nil, needsCommand
	}
}

// A failure is an error from a command that was used correctly.
// Any other error that reaches Main is wrong usage.
type failure struct{ error }

// An exitStatus is that of a program which a command ran, and passes on.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// errReported fails a command that has already said why.
var errReported = errors.New("reported")

// action adapts a command's work, whose errors are failures.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// group returns a command that only holds others, and refuses any other word.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Example: example,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE:               needsCommand,
	}
	cmd.AddCommand(commands...)
	return cmd
}

func needsCommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	if len(args) > 0 {
		return fmt.Errorf("there is no command %q; use one of %s", cmd.Name()+" "+args[0], strings.Join(names, ", "))
	}
	return fmt.Errorf("%s must be followed directly by one of %s", cmd.Name(), strings.Join(names, ", "))
}

// interruptible returns a context that ends at Ctrl-C or a request to stop, so
// that a command can clean up first.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
}

// runTool makes one call of the named tool.
func runTool(cmd *cobra.Command, name string, call tool.Call) tool.Result {
	ctx, stop := interruptible(cmd)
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
		return errReported
	}
	return nil
}

func printRefusal(w io.Writer, refusal *tool.Refusal) {
	fmt.Fprintf(w, "satchel: %s\n  fix: %s\n", printable(refusal.Problem), printable(refusal.Fix))
}

// printable keeps a file's name or contents from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func printLines(w io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(w, line)
	}
}

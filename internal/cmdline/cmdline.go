// Package cmdline is what the two programs' command lines have in common.
//
// Results go to standard output and everything else to standard error. The exit
// status is 0 when done, 1 when refused or failed, and 2 for wrong usage.
package cmdline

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

	"satchel/internal/tool"
	"satchel/internal/version"
)

// Main runs a program's root command and returns the exit status.
func Main(root *cobra.Command) int {
	stdout := &checkedWriter{w: os.Stdout}
	root.SetOut(stdout)
	root.Version, root.SilenceErrors, root.SilenceUsage = version.Number, true, true
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	addCompletion(root)
	cmd, err := root.ExecuteC()
	if err == nil && stdout.err != nil && cmd.RunE != nil { // a command that cannot fail, such as a hook, never does
		err = failure{tool.Problemf("cannot print the result: %v", stdout.err).Fixf("send standard output somewhere else")}
	}
	if err == nil {
		return 0
	}
	if status, passed := errors.AsType[ExitStatus](err); passed {
		return int(status)
	}
	failed, ran := errors.AsType[failure](err)
	if !ran {
		fmt.Fprintf(os.Stderr, "%s: %s\nRun '%s --help' for usage.\n", root.Name(), strings.TrimSpace(err.Error()), cmd.CommandPath())
		return 2
	}
	if !errors.Is(failed.error, ErrReported) {
		Report(os.Stderr, root.Name(), failed.error)
	}
	return 1
}

// addCompletion adds cobra's command, which by itself answers an unknown shell with help.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Args, cmd.RunE = nil, NeedsCommand
	}
}

// Report prints a program's error, and its fix if it has one.
func Report(w io.Writer, program string, err error) {
	if refusal, ok := errors.AsType[*tool.Refusal](err); ok {
		fmt.Fprintf(w, "%s: %s\n  fix: %s\n", program, Printable(refusal.Problem), Printable(refusal.Fix))
	} else {
		fmt.Fprintf(w, "%s: %s\n", program, Printable(err.Error()))
	}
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

// A failure is an error from a command that was used correctly.
// Any other error that reaches Main is wrong usage.
type failure struct{ error }

// Failed marks an error as a failure, for a command that also reports wrong usage.
func Failed(err error) error { return failure{err} }

// An ExitStatus is that of a program which a command ran, and passes on.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// ErrReported fails a command that has already said why.
var ErrReported = errors.New("reported")

// Action adapts a command's work, whose errors are failures.
func Action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// Group returns a command that only holds others, and refuses any other word.
func Group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Example: example,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE:               NeedsCommand,
	}
	cmd.AddCommand(commands...)
	return cmd
}

// NeedsCommand is the work of a command that is wrong usage without one of its own.
func NeedsCommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	if len(args) > 0 {
		return fmt.Errorf("there is no command %q; use one of %s", cmd.Name()+" "+args[0], strings.Join(names, ", "))
	}
	return fmt.Errorf("%s must be followed directly by one of %s", cmd.Name(), strings.Join(names, ", "))
}

// Interruptible returns a context that ends at Ctrl-C or a request to stop, so
// that a command can clean up first.
func Interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
}

// Printable keeps a file's name or contents from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Package capped runs a command whose traffic is cut off at a limit.
package capped

import (
	"context"
	"errors"
	"io"

	"satchel/internal/datasaver/meter"
)

// A Command is a program to run under a cap.
type Command struct {
	Args []string // the program and its arguments; no shell reads them
	Max  int64    // bytes received plus sent; must be positive
	Env  []string // nil means this process's environment
	Dir  string   // empty means this process's working directory

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Result says how a command ended.
type Result struct {
	// Traffic is what the proxy exchanged with the network, at most Max.
	Traffic meter.Traffic
	// Cut reports that the command wanted more than Max.
	Cut bool
	// Status is the exit status, or 128 plus the signal that ended the command.
	// It can be 0 although Cut is set.
	Status int
	// Gaps are sentences that say what the cap did not cover for this command.
	Gaps []string
}

// Run runs the command and waits for it, passing on the signals that this
// process gets. Ending ctx ends the command, so ctx should not itself be tied
// to those signals. An error is a [tool.Refusal] and means that nothing ran.
func (c Command) Run(ctx context.Context) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// Gaps returns what [Result.Gaps] will hold, to show before the command runs.
func (c Command) Gaps() []string { return nil }

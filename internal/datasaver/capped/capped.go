// Package capped runs a command whose traffic is cut off at a limit.
//
// The command's proxy variables point at a proxy on loopback, with a password
// made for this run. The proxy forwards plain HTTP and tunnels HTTPS without
// reading it. At the cap it breaks every connection and refuses new ones; the
// command is left to fail in its own way, and keeps what it has downloaded.
//
// The user's own HTTP, HTTPS or SOCKS5 proxy stays in the chain. A host in
// NO_PROXY is reached without that proxy, but is still capped. Only the
// loopback entries of NO_PROXY, or "*", let traffic to this machine go free.
//
// The limits:
//
//   - It is a budget, not a sandbox. SSH, daemons such as Docker and Ollama,
//     commands under sudo, and programs that ignore proxy variables or have a
//     proxy in their own configuration are neither counted nor cut.
//   - It counts what TCP carries, both ways. Packet headers add about 5%, and what
//     is on its way at the cut, at worst a few MB for each connection, is lost.
//   - FTP is refused.
//   - The proxy ends with the command, so a program that it leaves running loses the network.
package capped

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"time"

	"satchel/internal/datasaver/meter"
	"satchel/internal/tool"
)

// grace is how long a cancelled command has to end by itself.
const grace = 5 * time.Second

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
	if len(c.Args) == 0 {
		return Result{}, &tool.Refusal{Problem: "There is no command to run.", Fix: "Give one after --, such as: -- pip install numpy"}
	}
	if c.Max <= 0 {
		return Result{}, &tool.Refusal{Problem: fmt.Sprintf("A cap of %d bytes lets nothing through.", c.Max), Fix: "Give a size such as 200MB."}
	}
	env := c.environment()
	p, err := newProxy(c.Max, env)
	if err != nil {
		return Result{}, err
	}
	address, err := p.start()
	if err != nil {
		return Result{}, &tool.Refusal{Problem: fmt.Sprintf("The proxy cannot start: %v.", err), Fix: "Allow satchel to listen on 127.0.0.1."}
	}
	result := Result{Gaps: c.Gaps()}
	result.Status, err = c.execute(ctx, env.through(address))
	result.Traffic, result.Cut = p.stop()
	return result, err
}

func (c Command) environment() environment {
	if c.Env == nil {
		return (&exec.Cmd{Dir: c.Dir}).Environ()
	}
	return c.Env
}

func (c Command) execute(ctx context.Context, env []string) (status int, err error) {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, c.Dir, c.Stdin, c.Stdout, c.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return terminate(cmd.Process) }, grace

	signals := make(chan os.Signal, 8)
	defer close(signals)
	defer signal.Stop(signals)
	for _, s := range relayed() {
		if !signal.Ignored(s) { // as under nohup, which the command should inherit
			signal.Notify(signals, s)
		}
	}
	if err := cmd.Start(); err != nil {
		refusal := &tool.Refusal{Problem: fmt.Sprintf("%q cannot be run: %v.", c.Args[0], err), Fix: "Check its path and permissions."}
		if errors.Is(err, exec.ErrNotFound) {
			refusal.Problem = fmt.Sprintf("There is no program %q on PATH.", c.Args[0])
			refusal.Fix = "Give the program and each argument as separate words, or run shell text with sh -c."
		}
		return 0, refusal
	}
	go func() {
		for s := range signals {
			relay(cmd.Process, s)
		}
	}()
	_ = cmd.Wait() // the state says how it ended
	return exitStatus(cmd.ProcessState), nil
}

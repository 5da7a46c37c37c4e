//go:build unix

package capped

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func relayed() []os.Signal {
	return []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}
}

// relay passes a signal on, unless it is taken to come from the keyboard. The
// command has had that one too, and to many programs a second means "stop now".
func relay(p *os.Process, s os.Signal) {
	if s != unix.SIGINT && s != unix.SIGQUIT || !inForeground() {
		_ = p.Signal(s)
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

func terminate(p *os.Process) error { return p.Signal(unix.SIGTERM) }

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

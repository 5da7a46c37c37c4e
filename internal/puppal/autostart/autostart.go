// Package autostart has the system keep a command running, across crashes and restarts.
//
// The command runs as the user who installs it, so it finds their data and their
// Hermes: under systemd's user manager, as a launchd agent, or as a scheduled task.
// Libraries for this make system-wide services on Windows, and keep variables where
// every user can read them.
package autostart

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// A Job is a command to keep running. Its arguments are no secret.
type Job struct {
	Name, Description string
	Command           []string
}

// A Manager is one system's way of keeping jobs running.
type Manager struct {
	// Journal is the command that shows a job's output, with %s for its name.
	// If it is empty the system keeps none, and the job should write a log.
	Journal string

	path   func(name string) string // of the definition
	define func(Job) []byte
	// Each of these returns commands for a job's name.
	start, stop func(name string) []step
	running     func(name string) step
}

// A step is a command. If it has a fix it must succeed; if it has a warning it
// should; otherwise it may fail, as stopping does when nothing runs.
type step struct {
	command      []string
	fix, warning string
	expect       string // in the output of a step that asks
}

// Here returns this system's manager.
func Here() (Manager, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Manager{}, tool.Problemf("cannot find the home folder: %v", err).Fixf("set HOME")
	}
	switch runtime.GOOS {
	case "darwin":
		return launchd(home, os.Getuid()), nil
	case "windows":
		me, err := user.Current()
		if err != nil {
			return Manager{}, err
		}
		return scheduler(filepath.Join(home, "AppData", "Roaming", "puppal"), me.Username), nil
	}
	config, err := os.UserConfigDir()
	return systemd(config), err
}

// Path returns the file that defines a job.
func (m Manager) Path(name string) string { return m.path(name) }

// Install defines a job, or defines it anew, and starts it. It returns warnings.
func (m Manager) Install(ctx context.Context, job Job) ([]string, error) {
	for _, arg := range job.Command {
		if strings.ContainsFunc(arg, func(r rune) bool { return r < ' ' }) {
			return nil, tool.Problemf("%q has a control character, which a service's command cannot", arg).Fixf("use another folder")
		}
	}
	path, existed := m.path(job.Name), m.Installed(job.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	if err := publish.WriteFile(path, m.define(job), 0o644); err != nil {
		return nil, err
	}
	warnings, err := run(ctx, m.start(job.Name))
	if err != nil && !existed {
		err = errors.Join(err, os.Remove(path))
	}
	return warnings, err
}

// Uninstall stops a job and removes its definition.
func (m Manager) Uninstall(ctx context.Context, name string) error {
	if _, err := run(ctx, m.stop(name)); err != nil {
		return err
	}
	if err := os.Remove(m.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Installed reports whether a job is defined.
func (m Manager) Installed(name string) bool {
	_, err := os.Stat(m.path(name))
	return err == nil
}

// Running reports whether the system says that a job is running.
func (m Manager) Running(ctx context.Context, name string) bool {
	question := m.running(name)
	answer, err := question.output(ctx)
	return err == nil && strings.Contains(answer, question.expect)
}

func (s step) output(ctx context.Context) (string, error) {
	output, err := exec.CommandContext(ctx, s.command[0], s.command[1:]...).CombinedOutput()
	return strings.Join(strings.Fields(string(output)), " "), err
}

func run(ctx context.Context, steps []step) (warnings []string, err error) {
	for _, s := range steps {
		switch output, err := s.output(ctx); {
		case err == nil:
		case s.fix != "":
			return warnings, tool.Problemf("%s failed: %s", strings.Join(s.command, " "), strings.TrimSpace(err.Error()+" "+output)).Fixf("%s", s.fix)
		case s.warning != "":
			warnings = append(warnings, s.warning)
		}
	}
	return warnings, nil
}

package lookup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	maxOutput = 16_000_000
	// maxComplaint is as much of a program's error as a reason quotes.
	maxComplaint = 200
)

// Ask runs an installed client and returns its standard output, even if it
// fails. The program is a bare name, found on satchel's own PATH but never in
// the project; a missing one is [exec.ErrNotFound]. It runs without a shell, in
// an empty folder, with env ("NAME=value") added to satchel's environment. The
// caller builds the arguments, and sees to it that they fetch and change nothing.
func (s *Session) Ask(ctx context.Context, program string, env []string, args ...string) ([]byte, error) {
	environ := s.config.Environ
	if environ == nil {
		environ = os.Environ()
	}
	dirs := s.searchPath(environ)
	path, err := s.find(program, dirs)
	if err != nil {
		return nil, err
	}
	if isBatchFile(path) && strings.ContainsAny(strings.Join(args, ""), "\"%^&|<>!\r\n") {
		return nil, fmt.Errorf("%s is a batch file, which cannot be given these arguments safely", program)
	}
	empty, err := os.MkdirTemp("", "satchel-ask-")
	if err != nil {
		return nil, fmt.Errorf("asking %s: %w", program, err)
	}
	defer os.RemoveAll(empty)

	ctx, cancel := s.bound(ctx)
	defer cancel()
	var stdout, stderr boundedBuffer
	cmd := exec.CommandContext(ctx, path, args...)
	// A script finds its interpreter by PATH, so that must avoid the project too.
	cmd.Env = slices.Concat(environ, []string{"PATH=" + strings.Join(dirs, string(os.PathListSeparator)), "PWD=" + empty}, env)
	cmd.Dir, cmd.Stdout, cmd.Stderr = empty, &stdout, &stderr
	cmd.WaitDelay = 100 * time.Millisecond // a grandchild may hold the pipes open
	err = cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.data, nil
	case ctx.Err() != nil:
		return nil, s.whyEnded(ctx)
	case stdout.overflowed:
		return nil, fmt.Errorf("%s printed more than the limit of %d MB", program, maxOutput/1_000_000)
	}
	return stdout.data, fmt.Errorf("%s failed (%w)%s", program, err, complaint(stderr.data))
}

// searchPath returns the folders of PATH that the project cannot have filled.
func (s *Session) searchPath(environ []string) []string {
	var path string
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if name == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			path = value
		}
	}
	return slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool {
		return !filepath.IsAbs(dir) || s.inProject(dir)
	})
}

func (s *Session) find(program string, dirs []string) (string, error) {
	if program == filepath.Base(program) {
		for _, dir := range dirs {
			if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && !s.inProject(path) {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("cannot ask %s: %w", program, exec.ErrNotFound)
}

// inProject reports whether a path, or what it links to, is in the project. It
// compares files, not names, which links and letter case can disguise. The root
// of the file system, where containers often start, is nobody's project.
func (s *Session) inProject(path string) bool {
	project, err := os.Stat(s.config.Project)
	if err != nil {
		return false
	}
	within := func(path string) bool {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			if info, err := os.Stat(path); err == nil && os.SameFile(info, project) {
				return true
			}
		}
		return false
	}
	target, err := filepath.EvalSymlinks(path)
	return within(path) || err == nil && target != path && within(target)
}

// isBatchFile reports whether Windows would run a program through its shell.
func isBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".bat" || extension == ".cmd"
}

// complaint returns the last line that a program printed, ready to follow an error.
func complaint(stderr []byte) string {
	stderr = bytes.TrimSpace(stderr)
	line := redactText(string(stderr[bytes.LastIndexByte(stderr, '\n')+1:]))
	if line == "" {
		return ""
	}
	return fmt.Sprintf(": %.*s", maxComplaint, line)
}

type boundedBuffer struct {
	data       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxOutput {
		b.overflowed = true
		return 0, bytes.ErrTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

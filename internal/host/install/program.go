// Package install puts satchel into Hermes Agent and takes it out again.
// Its subpackage agent does the same for other agent programs.
package install

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// Program returns a path of this program that hosts can go on using, and what
// the user should know about it. A program that is about to vanish, as under
// `go run`, is first copied to one of the user's own folders, unless dryRun.
func Program(dryRun bool) (path string, lines []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", nil, tool.Problemf("cannot find the home folder: %v", err).Fixf("set HOME")
	}
	if !isTemporary(self, home) {
		return nameOnPath(self), nil, nil
	}
	folder, onPath := binFolder(home)
	path = filepath.Join(folder, programName())
	if dryRun {
		return path, []string{"Would copy the program to " + path + "."}, nil
	}
	if err := copyProgram(self, path); err != nil {
		return "", nil, tool.Problemf("cannot copy the program to %s: %v", path, err).
			Fixf("install it with `go install ./cmd/satchel` and run that copy instead")
	}
	lines = []string{"Copied the program to " + path + "."}
	if !onPath {
		lines = append(lines, pathAdvice(folder))
	}
	return path, lines, nil
}

func programName() string {
	if runtime.GOOS == "windows" {
		return "satchel.exe"
	}
	return "satchel"
}

func isTemporary(program, home string) bool {
	if strings.Contains(filepath.ToSlash(program), "/go-build") {
		return true
	}
	return isInside(program, os.TempDir()) && !isInside(program, home)
}

func isInside(path, folder string) bool {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// nameOnPath prefers the link on PATH, which outlives a package manager's upgrade.
func nameOnPath(program string) string {
	found, err := exec.LookPath(programName())
	if err != nil {
		return program
	}
	a, _ := os.Stat(found)
	b, _ := os.Stat(program)
	if filepath.IsAbs(found) && os.SameFile(a, b) {
		return found
	}
	return program
}

// binFolder returns the first of the user's own program folders on PATH, or
// else the one in which Hermes's installer puts its command.
func binFolder(home string) (folder string, onPath bool) {
	own := []string{filepath.Join(home, ".local", "bin"), filepath.Join(home, "bin"), filepath.Join(home, "go", "bin")}
	for _, entry := range filepath.SplitList(os.Getenv("PATH")) {
		if entry = filepath.Clean(entry); slices.Contains(own, entry) {
			return entry, true
		}
	}
	return own[0], false
}

func pathAdvice(folder string) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("To type `satchel` yourself, add %s to PATH.", folder)
	}
	return `To type "satchel" yourself, add this to your shell's profile: export PATH="$HOME/.local/bin:$PATH"`
}

func copyProgram(from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if old, err := os.ReadFile(to); err == nil && bytes.Equal(old, program) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return publish.WriteFile(to, program, 0o755)
}

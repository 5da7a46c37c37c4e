// Package program finds a lasting path for the running program, for whatever
// will start it later: an agent, or the system.
package program

import (
	"bytes"
	"debug/buildinfo"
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

// A Place is where the program is, or will be, to stay.
type Place struct {
	Path string
	name string
	// from is where it runs now, if that is about to vanish, as under `go run`.
	from   string
	onPath bool
}

// Find chooses the named program's place. For a temporary program that is in one of the
// user's own folders, where it is not until [Place.Settle].
func Find(name string) (Place, error) {
	self, err := os.Executable()
	if err != nil {
		return Place{}, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return Place{}, tool.Problemf("cannot find the home folder: %v", err).Fixf("set HOME")
	}
	if !isTemporary(self, home) {
		return Place{Path: nameOnPath(name, self)}, nil
	}
	folder, onPath := binFolder(home)
	place := Place{Path: filepath.Join(folder, fileName(name)), name: name, from: self, onPath: onPath}
	if _, err := os.Lstat(place.Path); err == nil && mainPackageOf(place.Path) != mainPackageOf(self) {
		return place, tool.Problemf("%s is in the way, and is not %s", place.Path, name).
			Fixf("move it away, or install it with `go install ./cmd/%s` and run that copy", name)
	}
	return place, nil
}

func mainPackageOf(program string) string {
	if info, err := buildinfo.ReadFile(program); err == nil {
		return info.Path
	}
	return ""
}

// Settle copies a temporary program to its path, and says so.
func (p Place) Settle(dryRun bool) (lines []string, err error) {
	switch {
	case p.from == "":
		return nil, nil
	case dryRun:
		return []string{"Would copy the program to " + p.Path + "."}, nil
	}
	if err := copyProgram(p.from, p.Path); err != nil {
		return nil, tool.Problemf("cannot copy the program to %s: %v", p.Path, err).
			Fixf("install it with `go install ./cmd/%s` and run that copy instead", p.name)
	}
	lines = []string{"Copied the program to " + p.Path + "."}
	if !p.onPath {
		lines = append(lines, pathAdvice(p.name, filepath.Dir(p.Path)))
	}
	return lines, nil
}

func fileName(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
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
func nameOnPath(name, program string) string {
	found, err := exec.LookPath(fileName(name))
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

func pathAdvice(name, folder string) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("To type `%s` yourself, add %s to PATH.", name, folder)
	}
	return fmt.Sprintf(`To type %q yourself, add this to your shell's profile: export PATH="$HOME/.local/bin:$PATH"`, name)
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

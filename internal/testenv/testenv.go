// Package testenv finds the real programs and files that tests compare with.
//
// A test that lacks a program is skipped and says which. Under CI=true it fails
// instead, because scripts/test has installed them all.
package testenv

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Installed returns the path of something that scripts/setup installs, given
// relative to its folder.
func Installed(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(toolsDir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(tb, path)
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name)
	}
	return path
}

// Missing ends a test that cannot run without the named thing.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("%s is missing; scripts/setup should have installed it", what)
	}
	tb.Skipf("needs %s; scripts/setup installs it", what)
}

// Run runs a program on PATH, which must succeed, and returns its standard output.
func Run(tb testing.TB, program string, args ...string) []byte {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), Program(tb, program), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", filepath.Base(program), err, out, &stderr)
	}
	return out
}

// Python runs a script in a Python that has Pillow, NumPy and the MCP SDK, and
// returns its standard output.
func Python(tb testing.TB, script string, args ...string) []byte {
	tb.Helper()
	return Run(tb, Installed(tb, "python/bin/python"), append([]string{"-I", "-c", script}, args...)...)
}

// Repo returns the path of a file of this repository.
func Repo(name string) string {
	here, _ := os.Getwd()
	for _, dir := range []string{packageDir, here} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if Exists(filepath.Join(dir, "internal", "testenv")) {
				return filepath.Join(dir, filepath.FromSlash(name))
			}
		}
	}
	panic("the test does not run in the repository")
}

// packageDir is where go test started the test, which may since have gone elsewhere.
// The working directory cannot be read yet: the image codecs leave it while they start.
var packageDir = os.Getenv("PWD")

// Released returns the path of a file that scripts/release has built.
func Released(tb testing.TB, name string) string {
	tb.Helper()
	if !Exists(Repo("dist/SHA256SUMS")) {
		if os.Getenv("CI") == "true" {
			tb.Fatal("scripts/release has not run")
		}
		tb.Skip("needs the files that scripts/release builds")
	}
	return Repo("dist/" + name)
}

// Corpus returns the path of a public test image, or of their folder if name is
// empty. They are other people's files, so they live outside the repository,
// and the test is skipped without them even under CI.
func Corpus(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Repo("../shared/images"), name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("needs the public test images at %s", path)
	}
	return path
}

// Read returns the contents of a file that must exist.
func Read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Write saves data in a new temporary folder and returns the file's path.
func Write(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		tb.Fatal(err)
	}
	return path
}

// WantFiles checks that dir holds exactly the named entries, hidden ones included.
func WantFiles(tb testing.TB, dir string, want ...string) {
	tb.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		tb.Fatal(err)
	}
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		tb.Errorf("the folder holds %q, want %q", got, want)
	}
}

// Exists reports whether there is anything at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Eventually waits for something that another process or goroutine brings about.
func Eventually(tb testing.TB, what string, happened func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Satchel returns the path of that program, built from this repository.
// Tests share the file, so one that changes it must work on a copy.
func Satchel(tb testing.TB) string {
	tb.Helper()
	return built(tb, buildSatchel)
}

// Puppal is [Satchel] for the other program.
func Puppal(tb testing.TB) string {
	tb.Helper()
	return built(tb, buildPuppal)
}

func built(tb testing.TB, build func() (string, error)) string {
	tb.Helper()
	path, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

var buildSatchel, buildPuppal = builder("satchel"), builder("puppal")

// builder uses a folder for each test package, since they run side by side.
func builder(program string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		path := filepath.Join(Repo(".build"), strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), program)
		if runtime.GOOS == "windows" {
			path += ".exe"
		}
		cmd := exec.Command("go", "build", "-o", path, "./cmd/"+program)
		cmd.Dir, cmd.Env = Repo("."), startEnv
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", program, err, out)
		}
		return path, nil
	})
}

var startEnv = append(os.Environ(), "CGO_ENABLED=0")

// Golden compares text with a file of the repository that is generated from it.
// With SATCHEL_UPDATE=1 it rewrites the file instead.
func Golden(tb testing.TB, name string, text []byte) {
	tb.Helper()
	if os.Getenv("SATCHEL_UPDATE") == "1" {
		if err := os.WriteFile(Repo(name), text, 0o644); err != nil {
			tb.Fatal(err)
		}
	} else if !bytes.Equal(Read(tb, Repo(name)), text) {
		tb.Errorf("%s is stale; run this test with SATCHEL_UPDATE=1", name)
	}
}

// toolsDir is fixed at start, before any test changes HOME.
var toolsDir = func() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("SATCHEL_DEV_TOOLS"), filepath.Join(home, ".cache", "satchel-dev"))
}()

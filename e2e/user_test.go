//go:build linux

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

// A user has a new home folder, an environment of their own and their own
// copy of satchel on PATH. Nothing of this machine's settings reaches them.
type user struct {
	*testing.T
	home string
	env  []string
	// through, if set, is a command that is given each of the user's commands to run.
	through []string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	u := &user{T: t, home: t.TempDir()}
	u.env = []string{"HOME=" + u.home, "PATH=" + u.path("bin") + ":/usr/bin:/bin", "LANG=C.UTF-8"}
	// A hard link, because a copy that another test's fork holds open cannot be run.
	u.must(os.MkdirAll(u.path("bin"), 0o755))
	if os.Link(testenv.Satchel(t), u.path("bin/satchel")) != nil {
		testenv.Run(t, "cp", testenv.Satchel(t), u.path("bin/satchel"))
	}
	u.write("sample.jpg", string(testenv.Read(t, testenv.Repo("docs/sample.jpg"))))
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.home, name) }

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, text string) {
	u.Helper()
	u.must(os.MkdirAll(filepath.Dir(u.path(name)), 0o755))
	u.must(os.WriteFile(u.path(name), []byte(text), 0o644))
}

func (u *user) read(name string) string { return string(testenv.Read(u.T, u.path(name))) }

// command prepares a program, which is in the user's bin unless it has a path.
func (u *user) command(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = u.path("bin/" + program)
	}
	line := slices.Concat(u.through, []string{program}, args)
	cmd := exec.CommandContext(u.Context(), line[0], line[1:]...)
	cmd.Dir, cmd.Env = u.home, u.env
	return cmd
}

// run returns all that a program printed, after checking its exit status.
func (u *user) run(status int, program string, args ...string) string {
	u.Helper()
	cmd := u.command(program, args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		u.Fatalf("%s %q: %v, want status %d\n%s", program, args, err, status, out)
	}
	return string(out)
}

// want checks that text has each of the phrases.
func (u *user) want(text string, phrases ...string) {
	u.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			u.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

// slowJob gives the user a picture, and returns arguments for image_convert
// that keep a hidden file open in the folder "slow" for many seconds.
func (u *user) slowJob() string {
	u.must(os.Mkdir(u.path("slow"), 0o755))
	return `{"path": "sample.jpg", "format": "avif", "effort": 9, "output_dir": "slow"}`
}

// slowJobIs waits until the slow job's hidden file is there, or is gone.
func (u *user) slowJobIs(running bool) {
	u.Helper()
	testenv.Eventually(u.T, "the slow job is running: "+strconv.FormatBool(running), func() bool {
		entries, _ := os.ReadDir(u.path("slow"))
		return running == (len(entries) > 0)
	})
}

// processes returns the ids of this user's own satchel processes that run the given command.
func (u *user) processes(command string) (ids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		line, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		if id, err := strconv.Atoi(entry.Name()); err == nil && bytes.Equal(line, []byte(u.path("bin/satchel")+"\x00"+command+"\x00")) {
			ids = append(ids, id)
		}
	}
	return ids
}

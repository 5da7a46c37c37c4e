//go:build unix

package lookup_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

// install puts a shell script named "client" in a folder.
func install(t *testing.T, dir, script string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "client"), []byte("#!/bin/sh\n"+script), 0o755)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func withClient(t *testing.T, script string) lookup.Config {
	t.Helper()
	return lookuptest.Config(t, map[string]string{"PATH": install(t, t.TempDir(), script), "OWN": "own", "BOTH": "own"})
}

func TestAskRunsInAnEmptyFolderWithoutAShell(t *testing.T) {
	s := lookuptest.Open(t, withClient(t, `echo * "$OWN" "$BOTH" "$@"`))
	if out, err := s.Ask(t.Context(), "client", []string{"BOTH=added"}, "$OWN; x"); string(out) != "* own added $OWN; x\n" {
		t.Errorf("%q, %v", out, err)
	}
}

func TestAskNeverFindsAProgramInTheProject(t *testing.T) {
	project, links := t.TempDir(), t.TempDir()
	bin := install(t, filepath.Join(project, "bin"), "echo project")
	own := install(t, t.TempDir(), `echo "$PATH"`)
	if err := errors.Join(os.Symlink(bin, filepath.Join(links, "dir")), os.Symlink(filepath.Join(bin, "client"), filepath.Join(links, "client"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(bin)
	config := lookuptest.Config(t, map[string]string{"PATH": strings.Join([]string{"", ".", bin, filepath.Join(links, "dir"), links, own}, ":")})
	config.Project = project
	s := lookuptest.Open(t, config)
	if out, err := s.Ask(t.Context(), "client", nil); string(out) != links+":"+own+"\n" {
		t.Errorf("%q, %v", out, err)
	}
	for _, program := range []string{"absent", "./client", filepath.Join(own, "client")} {
		if _, err := s.Ask(t.Context(), program, nil); !errors.Is(err, exec.ErrNotFound) {
			t.Errorf("%s: %v", program, err)
		}
	}
}

func TestAskFailures(t *testing.T) {
	for script, want := range map[string]string{
		"echo first >&2; echo no https://me:pw@h.test/ >&2; exit 3": "client failed (exit status 3): no https://h.test/",
		"exec " + testenv.Program(t, "yes"):                         "client printed more than the limit of 16 MB",
	} {
		if _, err := lookuptest.Open(t, withClient(t, script)).Ask(t.Context(), "client", nil); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	config := withClient(t, "exec "+testenv.Program(t, "sleep")+" 600")
	config.Timeout = 50 * time.Millisecond
	if _, err := lookuptest.Open(t, config).Ask(t.Context(), "client", nil); !errors.Is(err, lookup.ErrTimeout) {
		t.Error(err)
	}
}

func TestReadFile(t *testing.T) {
	s := lookuptest.Session(t, nil)
	small, large, pipe := testenv.Write(t, "small", []byte("text")), testenv.Write(t, "large", nil), filepath.Join(t.TempDir(), "pipe")
	if err := errors.Join(os.Truncate(large, 64_000_001), syscall.Mkfifo(pipe, 0o600)); err != nil {
		t.Fatal(err)
	}
	if data, err := s.ReadFile(small); string(data) != "text" {
		t.Errorf("%q, %v", data, err)
	}
	for path, want := range map[string]string{large: "64 MB", pipe: "not a regular file", t.TempDir(): "not a regular file"} {
		if _, err := s.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := s.ReadFile(small + ".absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	if _, err := s.Away().ReadFile(small); !errors.Is(err, lookup.ErrRemote) || s.Remote() {
		t.Error(err)
	}
}

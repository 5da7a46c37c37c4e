//go:build unix

package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"satchel/internal/testenv"
)

func draftOf(t *testing.T, path, text string, options Options) *Draft {
	t.Helper()
	target, err := Resolve(path)
	if err != nil {
		t.Fatal(err)
	}
	options.Mode = 0o644
	draft, err := target.Begin(options)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := draft.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return draft
}

func TestOneOfManyRivalsWins(t *testing.T) {
	for name, linker := range map[string]func(string, string) error{
		"hard links":    os.Link,
		"no hard links": func(string, string) error { return syscall.EPERM },
	} {
		t.Run(name, func(t *testing.T) {
			link = linker
			t.Cleanup(func() { link = os.Link })
			dir := t.TempDir()
			path := filepath.Join(dir, "out")
			drafts := make([]*Draft, 20)
			for i := range drafts {
				drafts[i] = draftOf(t, path, fmt.Sprint(i), Options{})
			}
			winners := make(chan string, len(drafts))
			var rivals sync.WaitGroup
			for i, draft := range drafts {
				rivals.Go(func() {
					defer draft.Discard()
					if _, err := draft.Publish(); err == nil {
						winners <- fmt.Sprint(i)
					} else if !errors.Is(err, fs.ErrExist) {
						t.Error(err)
					}
				})
			}
			rivals.Wait()
			if len(winners) != 1 || <-winners != string(testenv.Read(t, path)) {
				t.Errorf("want one winner, whose text is in the file; the file has %q", testenv.Read(t, path))
			}
			testenv.WantFiles(t, dir, "out")
		})
	}
}

func TestReplacingKeepsTheModeAndFollowsLinks(t *testing.T) {
	path := testenv.Write(t, "real", []byte("old"))
	alias := filepath.Join(filepath.Dir(path), "alias")
	if err := errors.Join(os.Chmod(path, 0o460), os.Symlink("real", alias)); err != nil {
		t.Fatal(err)
	}
	draft := draftOf(t, alias, "new", Options{Replace: true})
	if got, err := draft.ReadBack(); err != nil || string(got) != "new" || string(testenv.Read(t, path)) != "old" {
		t.Fatalf("before publishing: read back %q, %v", got, err)
	}
	replaced, err := draft.Publish()
	draft.Discard()
	info, _ := os.Lstat(path)
	if err != nil || !replaced || info.Mode() != 0o460 || string(testenv.Read(t, path)) != "new" {
		t.Errorf("replaced: %v, %v; mode %v", replaced, err, info.Mode())
	}
	testenv.WantFiles(t, filepath.Dir(path), "alias", "real")
}

func TestADraftOverItsLimitLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	var announced string
	draft := draftOf(t, filepath.Join(dir, "out"), "1234", Options{MaxSize: 4, Announce: func(path string) { announced = path }})
	testenv.WantFiles(t, dir, filepath.Base(announced))
	if _, err := draft.Write([]byte("5")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	draft.Discard()
	testenv.WantFiles(t, dir)
}

func TestResolve(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(filepath.Dir(testenv.Write(t, "file", nil)))
	t.Chdir(dir)
	if err := errors.Join(syscall.Mkfifo("fifo", 0o600), os.Symlink("later", "dangling"), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
	if target, err := Resolve("dangling"); err != nil || target.Path != filepath.Join(dir, "later") || target.Existing != nil {
		t.Errorf("a dangling link gave %+v, %v", target, err)
	}
	if _, err := Resolve("loop"); err == nil {
		t.Error("a loop of links was resolved")
	}
	for path, want := range map[string]error{
		"absent/out": ErrNoFolder, "absent/": ErrNoFolder, "file/out": ErrNoFolder, "fifo": ErrNotRegular, ".": ErrNotRegular, "./": ErrNotRegular,
	} {
		if _, err := Resolve(path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

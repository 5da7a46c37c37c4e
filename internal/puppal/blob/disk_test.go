package blob_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"satchel/internal/puppal/blob"
	"satchel/internal/testenv"
)

// childDir names the store's folder to a test that runs itself in another process.
const childDir = "BLOB_TEST_DIR"

// again returns the command that runs the test in another process, under wrapper if there is one.
func again(t *testing.T, dir string, wrapper ...string) *exec.Cmd {
	args := slices.Concat(wrapper, []string{os.Args[0], "-test.run=^" + t.Name() + "$"})
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = append(os.Environ(), childDir+"="+dir)
	return cmd
}

func TestFilesArePrivateAndLeaveNoFolders(t *testing.T) {
	t.Parallel()
	parent := filepath.Join(t.TempDir(), "new")
	root := filepath.Join(parent, "photos")
	store := open(t, root)
	put(t, store, "home/rex/ab/1.jpg", []byte("photo"))
	err := filepath.Walk(parent, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	})
	if err := errors.Join(err, store.Delete(t.Context(), "home/rex/ab/1.jpg")); err != nil {
		t.Fatal(err)
	}
	testenv.WantFiles(t, root, ".drafts")
}

func TestAnAbsentDiskIsNotAMissingPhoto(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	store := open(t, root)
	if err := os.Remove(filepath.Join(root, ".drafts")); err != nil {
		t.Fatal(err)
	}
	var listErr error
	for _, err := range store.Keys(t.Context(), "") {
		listErr = err
	}
	_, readErr := store.Get(t.Context(), "a")
	for i, err := range []error{listErr, readErr, store.Put(t.Context(), "a", nil), store.Delete(t.Context(), "a"), store.Ping(t.Context())} {
		if !strings.Contains(fmt.Sprint(err), "is gone") || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("call %d gives %v", i, err)
		}
	}
	testenv.WantFiles(t, root)
}

func TestBadLocations(t *testing.T) {
	t.Parallel()
	for location, want := range map[string]string{
		" ": "name a folder", "https://me:hunter22@s3.example/pets": "s3://bucket", testenv.Write(t, "file", nil): "cannot keep photos",
	} {
		if _, err := blob.Open(t.Context(), location); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%q gives %v", location, err)
		}
	}
}

func TestAKilledPutLeavesTheOldPhoto(t *testing.T) {
	const key, size = "home/rex/1.jpg", 4 << 20
	if dir := os.Getenv(childDir); dir != "" {
		for store, i := open(t, dir), 0; i < 1000; i++ {
			put(t, store, key, bytes.Repeat([]byte{byte(i)}, size))
		}
		return
	}
	t.Parallel()
	dir := t.TempDir()
	store := open(t, dir)
	put(t, store, key, make([]byte, size))
	drafting := func() bool {
		drafts, _ := os.ReadDir(filepath.Join(dir, ".drafts"))
		return len(drafts) > 0
	}
	for !drafting() {
		child := again(t, dir)
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		testenv.Eventually(t, "a draft is being written", drafting)
		_ = child.Process.Kill()
		_ = child.Wait()
	}
	wantKeys(t, store, "", key)
	if data, err := open(t, dir).Get(t.Context(), key); err != nil || len(data) != size || bytes.Count(data, data[:1]) != size || drafting() {
		t.Errorf("read %d bytes and %v; a draft is left: %v", len(data), err, drafting())
	}
}

func TestOpeningAStoreInUseFailsNoPut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store := open(t, dir)
	for range 20 {
		done := make(chan error)
		go func() { done <- store.Put(t.Context(), "a.jpg", make([]byte, 100_000)) }()
		runtime.Gosched()
		open(t, dir)
		if err := <-done; err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFullDisk(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		store := open(t, dir)
		put(t, store, "home/rex/1.jpg", []byte("kept"))
		for _, key := range []string{"home/rex/1.jpg", "home/tom/2.jpg", strings.Repeat("deep/", 20) + "3.jpg"} {
			data := make([]byte, 2<<20)
			if strings.HasPrefix(key, "deep") { // runs out of inodes instead
				data = nil
			}
			if err := store.Put(t.Context(), key, data); !errors.Is(err, blob.ErrFull) {
				t.Errorf("%s gives %v", key, err)
			}
		}
		if data, err := store.Get(t.Context(), "home/rex/1.jpg"); string(data) != "kept" {
			t.Errorf("the old photo is %q: %v", data, err)
		}
		testenv.WantFiles(t, dir, ".drafts", "home")
		testenv.WantFiles(t, filepath.Join(dir, "home"), "rex")
		testenv.WantFiles(t, filepath.Join(dir, ".drafts"))
		put(t, store, "home/tom/2.jpg", make([]byte, 900<<10))
		return
	}
	t.Parallel()
	dir := t.TempDir()
	mounted := []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=1m,nr_inodes=16 tmpfs "$0" && exec "$@"`, dir}
	if exec.Command(mounted[0], append(mounted[1:], "true")...).Run() != nil {
		t.Skip("needs leave to mount a small disk in a namespace")
	}
	if out, err := again(t, dir, mounted...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestPutSyncsTheFileThenItsFolders watches the system calls, since no test can cut the power.
func TestPutSyncsTheFileThenItsFolders(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		put(t, open(t, dir), "home/rex/1.jpg", []byte("photo"))
		return
	}
	t.Parallel()
	dir, log := t.TempDir(), filepath.Join(t.TempDir(), "calls")
	if out, err := again(t, dir, testenv.Program(t, "strace"), "-f", "-y", "-o", log, "-e", "trace=/fsync|rename").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	calls := string(testenv.Read(t, log))
	rest := calls
	for _, want := range []string{"<" + dir + "/.drafts/", "rename", dir + "/home/rex>", dir + "/home>", dir + ">"} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is not in its place among\n%s", want, calls)
		}
	}
}

package wasm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

// The codecs depend on the details of these builds. After an upgrade, read the
// modules' lib/*.c again before changing a digest.
func TestBinariesArePinned(t *testing.T) {
	for module, want := range map[*Module]string{
		AVIFDecoder: "1ee2423413384d54b3fa4e2882424d60a2a05f5fe7ec573535fdb6b531071a9b",
		AVIFEncoder: "af09b7698dc6034049cb8cd09378f5fd8f34de6079443bfb0240c208b1f3b670",
		WebP:        "bbcf68343d79d80ba4ce7bb29215b2943711bd0787f68ff31785c6e2bb044459",
	} {
		if got := fmt.Sprintf("%x", sha256.Sum256(*module.gzipped)); got != want {
			t.Errorf("%s has %d bytes with the digest %s", module.name, len(*module.gzipped), got)
		}
	}
}

// start loads the smallest module as a new process would.
func start(t *testing.T) *Instance {
	t.Helper()
	in, err := (&Module{name: WebP.name, gzipped: WebP.gzipped}).Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	if _, _, err := in.Alloc(1); err != nil {
		t.Fatal(err)
	}
	return in
}

func TestInstance(t *testing.T) {
	t.Setenv("SATCHEL_HOME", t.TempDir())
	in := start(t)

	address, first, err := in.Alloc(5)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := in.Alloc(256 << 20); err != nil {
		t.Fatal(err)
	}
	copy(first, "still")
	if got, _ := in.Bytes(address, 5); string(got) != "still" {
		t.Errorf("growing moved the memory: read %q", got)
	}

	for _, size := range []int{addressSpace - 1<<20, addressSpace, -1} {
		if _, _, err := in.Alloc(size); !errors.Is(err, errNoMemory) {
			t.Errorf("Alloc(%d): %v", size, err)
		}
	}
	if _, err := in.Bytes(1<<31, 1); err == nil {
		t.Error("read outside the memory")
	}
	_, err = in.Call("free", 1<<31)
	if err == nil || strings.Contains(err.Error(), "\n") {
		t.Errorf("a trap should be an error of one line, not %q", err)
	}
}

func TestCloseGivesMemoryBack(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads Linux's account of the address space")
	}
	t.Setenv("SATCHEL_HOME", t.TempDir())
	mapped := func() (pages int) {
		if _, err := fmt.Sscan(string(testenv.Read(t, "/proc/self/statm")), &pages); err != nil {
			t.Fatal(err)
		}
		return pages * os.Getpagesize()
	}
	in := start(t)
	before := mapped()
	in.Close()
	if freed := before - mapped(); freed < addressSpace*9/10 {
		t.Errorf("closing freed %d bytes", freed)
	}
}

func TestCancelledStart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := WebP.Start(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCache(t *testing.T) {
	home := t.TempDir()
	t.Setenv("SATCHEL_HOME", home)
	start(t)
	entries, _ := filepath.Glob(filepath.Join(home, "cache", "wasm", "webp", "*", "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache holds %q", entries)
	}
	entry := entries[0]
	reused := func() bool {
		// The link keeps a replaced file's identity from passing to its successor.
		link := filepath.Join(t.TempDir(), "link")
		if err := os.Link(entry, link); err != nil {
			t.Fatal(err)
		}
		start(t)
		before, _ := os.Stat(link)
		after, _ := os.Stat(entry)
		return os.SameFile(before, after)
	}
	if !reused() {
		t.Error("a sound entry was compiled again")
	}

	code := testenv.Read(t, entry)
	copy(code[40:], strings.Repeat("\x55", 2000)) // the table of entry points
	if err := os.WriteFile(entry, code, 0o600); err != nil {
		t.Fatal(err)
	}
	if reused() {
		t.Error("a damaged entry was kept")
	}
	if !reused() {
		t.Error("the repaired entry was compiled again")
	}
}

func TestUnwritableCache(t *testing.T) {
	t.Setenv("SATCHEL_HOME", testenv.Write(t, "a-file", nil))
	start(t)
}

func TestNoPlaceForACache(t *testing.T) {
	for _, name := range []string{"SATCHEL_HOME", "HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, "")
	}
	dir := t.TempDir()
	t.Chdir(dir)
	start(t)
	testenv.WantFiles(t, dir)
}

//go:build unix

package simdtest

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// beforeGuardPage returns at least n bytes that an unreadable page follows.
func beforeGuardPage(tb testing.TB, n int) []byte {
	tb.Helper()
	page := os.Getpagesize()
	size := (n/page + 1) * page
	memory, err := unix.Mmap(-1, 0, size+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		tb.Fatalf("mapping %d bytes: %v", size+page, err)
	}
	tb.Cleanup(func() {
		if err := unix.Munmap(memory); err != nil {
			tb.Errorf("freeing a guarded buffer: %v", err)
		}
	})
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		tb.Fatalf("protecting the guard page: %v", err)
	}
	return memory[:size]
}

package hermes

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapCode lets go of the program's code, most of which ran only at start or
// never. What runs again is mapped again from the file.
func unmapCode() {
	self, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		var from, to uintptr
		if _, err := fmt.Sscanf(line, "%x-%x r-xp", &from, &to); err == nil && strings.HasSuffix(line, " "+self+"\n") {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED) // else it stays mapped
		}
	}
}

//go:build unix

package publish

import (
	"io/fs"
	"os"
	"syscall"
)

// inheritOwner gives path the old file's group and owner, as far as we may.
func inheritOwner(path string, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, -1, int(stat.Gid))
		_ = os.Chown(path, int(stat.Uid), -1)
	}
}

// inUse is false: an open file can be renamed here.
func inUse(error) bool { return false }

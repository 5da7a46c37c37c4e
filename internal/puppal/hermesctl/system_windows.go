package hermesctl

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lockedByte is the one that Hermes locks, far past the file's text.
const lockedByte = 1 << 20

func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	err = windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &windows.Overlapped{Offset: lockedByte})
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

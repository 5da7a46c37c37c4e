package blob

import (
	"errors"
	"syscall"

	"golang.org/x/sys/windows"
)

func isFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) ||
		errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// syncFolder does nothing: NTFS journals names, and the next flush of any file commits them.
func syncFolder(string) error { return nil }

// removeFolder removes an empty folder, and never a file.
func removeFolder(path string) error { return syscall.Rmdir(path) }

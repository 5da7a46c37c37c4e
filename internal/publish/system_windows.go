package publish

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/windows"
)

// inheritOwner does nothing: a file takes its folder's access list here.
func inheritOwner(string, fs.FileInfo) {}

// inUse reports whether err may mean that another program has the file open.
func inUse(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// Package publish writes files so that a reader, a rival writer or a crash
// finds either the old file or the whole new one.
//
// [Resolve] checks the destination. A [Draft] collects the bytes in a hidden
// file beside it, and appears under the real name only when it is published.
package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The reasons why a destination cannot be written.
var (
	ErrNoFolder   = errors.New("its folder does not exist")
	ErrNotRegular = errors.New("it is not a regular file")
	ErrTooLarge   = errors.New("the file is over its size limit")
)

// A Target is a checked destination.
type Target struct {
	// Path is absolute and has no symbolic link in it.
	Path string
	// Existing describes the file that is there now, or is nil.
	Existing fs.FileInfo
}

// Resolve follows path, and a symbolic link at its end even if that dangles, to
// a regular file or to a free name in a folder that exists.
func Resolve(path string) (Target, error) {
	const maxLinks = 40
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := realFolder(dir)
		if err != nil {
			return Target{}, err
		}
		path = filepath.Join(dir, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return Target{Path: path}, nil
		case err != nil:
			return Target{}, err
		case info.Mode().IsRegular():
			return Target{Path: path, Existing: info}, nil
		case info.Mode()&fs.ModeSymlink == 0:
			return Target{}, ErrNotRegular
		}
		if path, err = os.Readlink(path); err != nil {
			return Target{}, err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return Target{}, fmt.Errorf("it leads through more than %d symbolic links", maxLinks)
}

func realFolder(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir + ".")
	if errors.Is(err, fs.ErrPermission) {
		return "", err
	}
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return "", ErrNoFolder
	}
	return filepath.Abs(dir)
}

// WriteFile is os.WriteFile done safely: a file that is there keeps its mode,
// and a new one gets mode less the umask.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	target, err := Resolve(path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	draft, err := target.Begin(Options{Mode: mode, Replace: true})
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	_, err = draft.Publish()
	return err
}

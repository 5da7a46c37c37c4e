package publish

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Options say how a draft is made and published.
type Options struct {
	Mode    fs.FileMode // of a new file, less the umask
	Replace bool        // whether a file at the target may be replaced
	MaxSize int64       // in bytes; zero means no limit
	// Announce, if set, is told the hidden file's name before it is made,
	// so that another process can remove it should this one be killed.
	Announce func(path string)
}

// A Draft is a file being written under a hidden name. Always call Discard.
type Draft struct {
	target  Target
	options Options
	path    string
	file    *os.File // nil once sealed
	buffer  *bufio.Writer
	size    int64
}

// Begin starts a draft in the target's folder.
func (t Target) Begin(options Options) (*Draft, error) {
	path := filepath.Join(filepath.Dir(t.Path), ".satchel-"+rand.Text()[:12]+".tmp")
	if options.Announce != nil {
		options.Announce(path)
	}
	mode := options.Mode
	if t.Existing != nil {
		mode = 0o600 // the old file may be private
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	return &Draft{target: t, options: options, path: path, file: file, buffer: bufio.NewWriterSize(file, 1<<16)}, nil
}

// Write appends to the draft, or fails with [ErrTooLarge].
func (d *Draft) Write(p []byte) (int, error) {
	if d.size += int64(len(p)); d.options.MaxSize > 0 && d.size > d.options.MaxSize {
		return 0, ErrTooLarge
	}
	return d.buffer.Write(p)
}

// ReadBack ends the writing and returns what the file system now holds.
func (d *Draft) ReadBack() ([]byte, error) {
	if err := d.seal(); err != nil {
		return nil, err
	}
	return os.ReadFile(d.path)
}

func (d *Draft) seal() error {
	if d.file == nil {
		return nil
	}
	file := d.file
	d.file = nil
	return errors.Join(d.buffer.Flush(), file.Sync(), file.Close())
}

// Publish gives the draft its real name and reports whether that replaced a
// file. Without [Options.Replace], a name that is taken, however recently,
// gives an error that matches [fs.ErrExist].
func (d *Draft) Publish() (replaced bool, err error) {
	if err := d.seal(); err != nil {
		return false, err
	}
	old, err := os.Lstat(d.target.Path)
	if replaced = err == nil && d.options.Replace; replaced {
		err = d.replace(old)
	} else {
		err = d.claim()
	}
	if errors.Is(err, fs.ErrExist) && d.options.Replace { // a rival came first
		replaced, err = true, rename(d.path, d.target.Path)
	}
	if err != nil {
		return false, err
	}
	syncFolder(filepath.Dir(d.path))
	return replaced, nil
}

func (d *Draft) replace(old fs.FileInfo) error {
	if !old.Mode().IsRegular() {
		return ErrNotRegular
	}
	inheritOwner(d.path, old)
	// A file system without modes, such as FAT, refuses; it has none to lose.
	_ = os.Chmod(d.path, old.Mode())
	return rename(d.path, d.target.Path)
}

// link is a variable so that tests can be a file system without hard links.
var link = os.Link

// claim takes the target's name only if it is free.
func (d *Draft) claim() error {
	err := link(d.path, d.target.Path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// No hard links here: win the name with an empty file, then move onto it.
	placeholder, err := os.OpenFile(d.target.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(placeholder.Close(), rename(d.path, d.target.Path)); err != nil {
		_ = os.Remove(d.target.Path)
	}
	return err
}

// Discard removes the hidden file, whether or not it was published.
func (d *Draft) Discard() {
	if d.file != nil {
		_ = d.file.Close()
	}
	_ = os.Remove(d.path)
}

// rename tries four times where a virus scanner or indexer may hold a file open.
func rename(from, to string) error {
	for attempt := 1; ; attempt++ {
		err := os.Rename(from, to)
		if attempt == 4 || !inUse(err) {
			return err
		}
		time.Sleep(time.Duration(attempt) * 50 * time.Millisecond)
	}
}

// syncFolder makes a new name survive a power cut, where the system can.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"satchel/internal/tool"
)

const (
	// maxFile leaves room for a .claude.json that has kept years of history.
	maxFile       = 256 << 20
	backupSuffix  = ".satchel-backup"
	byteOrderMark = "\uFEFF"
)

// An entry is one thing that satchel keeps in a settings file.
type entry interface {
	noun() string
	// share returns what read gives once s has been written.
	share(s State) State
	// command returns the command line that the entry holds for s.
	command(s State) string
	// read checks text and returns what the entry says, if it is there.
	read(text []byte) (State, error)
	// write adds, updates or removes the entry so that it says s.
	write(text []byte, s State) ([]byte, error)
}

// A file is a settings file as it was found.
type file struct {
	path    string
	entries []entry
	// rejectsMark is set if the host cannot read the file with a byte order mark.
	rejectsMark bool
	content
}

// content is a file's text, apart from its byte order mark.
type content struct {
	exists bool
	marked bool
	text   []byte
}

func (f *file) load() (err error) {
	if f.content, err = readContent(f.path); err != nil {
		return tool.Problemf("cannot read %s: %v", f.path, cause(err)).Fixf("correct that or move the file away; nothing was changed")
	}
	return nil
}

func readContent(path string) (content, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return content{}, nil
	case err != nil:
		return content{}, err
	case !info.Mode().IsRegular():
		return content{}, errors.New("it is not a regular file")
	case info.Size() > maxFile:
		return content{}, fmt.Errorf("its %d bytes are over the limit of %d MiB", info.Size(), maxFile>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return content{}, err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return content{}, errors.New("it is UTF-16 or binary, and settings must be saved as UTF-8")
	}
	text, marked := bytes.CutPrefix(data, []byte(byteOrderMark))
	return content{exists: true, marked: marked, text: text}, nil
}

func (c content) bytes() []byte {
	if c.marked {
		return append([]byte(byteOrderMark), c.text...)
	}
	return c.text
}

// edit returns c with the file's entries saying s.
func (f *file) edit(c content, s State) (_ content, err error) {
	for _, e := range f.entries {
		if c.text, err = e.write(c.text, s); err != nil {
			return content{}, err
		}
	}
	c.exists = c.exists || len(c.text) > 0
	return c, nil
}

// original returns the file as it was before satchel first changed it, provided
// that nobody has changed it since: either the backup, or no file at all.
func (f *file) original(now State) (content, bool) {
	gives := func(from content, s State, want content) bool {
		got, err := f.edit(from, s)
		return err == nil && bytes.Equal(got.bytes(), want.bytes())
	}
	if gives(f.content, State{}, f.content) {
		return content{}, false // it has nothing of satchel's
	}
	backup, err := readContent(f.path + backupSuffix)
	if err == nil && backup.exists && gives(backup, State{}, backup) && gives(backup, now, f.content) {
		return backup, true
	}
	if _, err := os.Readlink(f.path); err == nil {
		return content{}, false // deleting the file would break the user's link
	}
	return content{}, gives(content{}, now, f.content)
}

// refuse reports a fault in the file's text.
func (f *file) refuse(err error) error {
	if refusal, ok := errors.AsType[*tool.Refusal](err); ok {
		return tool.Problemf("in %s, %s", f.path, refusal.Problem).Fixf("%s; nothing was changed", refusal.Fix)
	}
	return tool.Problemf("cannot parse %s: %v", f.path, err).
		Fixf("correct %s and run this again; nothing was changed", filepath.Base(f.path))
}

// cause drops the path from an error, for a message that names the file itself.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// lineEnd returns the line end that text uses first.
func lineEnd(text []byte) string {
	if line, _, found := bytes.Cut(text, []byte("\n")); found && bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// lineStart returns the offset of the line that holds text[at].
func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// splice returns a copy of text with insert in place of text[from:to].
func splice(text []byte, from, to int, insert string) []byte {
	return bytes.Join([][]byte{text[:from], []byte(insert), text[to:]}, nil)
}

// Package frontend holds what the forecasts of uv, poetry and pipx share: the
// variables and files that such a client would see, a script's inline metadata,
// and the adding up of an installation's steps.
package frontend

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"

	"github.com/pelletier/go-toml/v2"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup"
)

// A Process is a client as it would start: what the command has set up for it,
// laid over the terminal's variables and files.
type Process struct {
	command.Invocation
	Session *lookup.Session
}

// Lookup returns a variable, and whether it is the user's own rather than the command's.
func (p Process) Lookup(name string) (value command.Word, own bool) {
	if word, ok := p.Env[name]; ok {
		return word, false
	}
	return command.Word{Text: p.Session.Getenv(name)}, true
}

// Getenv returns a variable for use on this machine, or "" if it cannot be known.
func (p Process) Getenv(name string) string {
	if word, _ := p.Lookup(name); !word.Unknown {
		return word.Text
	}
	return ""
}

// Folder returns the folder that a variable names, or else the given one in the user's home.
func (p Process) Folder(variable string, inHome ...string) string {
	if value := p.Getenv(variable); value != "" {
		if dir, ok := p.Resolve(value); ok {
			return dir
		}
	}
	return filepath.Join(append([]string{p.Session.Home()}, inHome...)...)
}

// A Base is a kind of folder in which programs keep the user's files.
type Base int

// The bases, as Python's platformdirs knows them.
const (
	Cache Base = iota
	Config
	Data
)

// AppFolder returns where a Python application keeps its files of one kind.
func (p Process) AppFolder(base Base, app string) string {
	var dir string
	switch runtime.GOOS {
	case "windows":
		local := filepath.Join(p.Folder("LOCALAPPDATA", "AppData", "Local"), app)
		return [...]string{filepath.Join(local, "Cache"), filepath.Join(p.Folder("APPDATA", "AppData", "Roaming"), app), local}[base]
	case "darwin":
		dir = [...]string{"Library/Caches", "Library/Application Support", "Library/Application Support"}[base]
	default:
		dir = [...]string{".cache", ".config", ".local/share"}[base]
	}
	return filepath.Join(p.Folder([...]string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}[base], dir), app)
}

// Abs returns the absolute path that a word names.
func (p Process) Abs(word command.Word) (string, error) {
	if word.Unknown {
		return "", NotKnown(word)
	}
	path, ok := p.Resolve(word.Text)
	if !ok {
		return "", errors.New("the working directory is known only once the command runs")
	}
	return path, nil
}

// ReadFile returns a file as it will be when the client starts.
func (p Process) ReadFile(path string) ([]byte, error) {
	word, written := p.Files[path]
	switch {
	case !filepath.IsAbs(path):
		return nil, fs.ErrNotExist
	case !written:
		return p.Session.ReadFile(path)
	case word.Unknown || word.Inherited:
		return nil, fmt.Errorf("%s is written only once the command runs", filepath.Base(path))
	}
	return []byte(word.Text), nil
}

// ReadTOML decodes a file into v.
func (p Process) ReadTOML(path string, v any) error {
	data, err := p.ReadFile(path)
	if err != nil {
		return err
	}
	return DecodeTOML(filepath.Base(path), data, v)
}

// DecodeTOML decodes data into v. An error gives the line but not its text, which may be secret.
func DecodeTOML(name string, data []byte, v any) error {
	err := toml.Unmarshal(data, v)
	if err == nil {
		return nil
	}
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := at.Position()
		return fmt.Errorf("%s is not valid at line %d", name, line)
	}
	return fmt.Errorf("%s is not valid", name)
}

// Stat describes a file or folder on the terminal's disk, if that is this machine's.
func (p Process) Stat(path string) (fs.FileInfo, bool) {
	if !p.isHere(path) {
		return nil, false
	}
	info, err := os.Stat(path)
	return info, err == nil
}

// isHere refuses a relative path, as one under an unknown home is: it would start from satchel's own folder.
func (p Process) isHere(path string) bool { return filepath.IsAbs(path) && !p.Session.Remote() }

// Exists reports whether anything is known to be at path when the client starts.
func (p Process) Exists(path string) bool {
	_, written := p.Files[path]
	_, onDisk := p.Stat(path)
	return written || onDisk
}

// Glob returns the paths in dir that match a pattern written with slashes.
func (p Process) Glob(dir, pattern string) []string {
	if !p.isHere(dir) {
		return nil
	}
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // a malformed pattern matches nothing
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// Nearest returns the closest folder, from dir upwards, that holds name.
func (p Process) Nearest(dir, name string) (string, bool) {
	for folder := range Upwards(dir) {
		if p.Exists(filepath.Join(folder, name)) {
			return folder, true
		}
	}
	return "", false
}

// Upwards yields dir and each folder above it, or nothing if dir is empty.
func Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for last := ""; dir != last && yield(dir); {
			last, dir = dir, filepath.Dir(dir)
		}
	}
}

// Package command reads shell text and says which programs it would run.
// It executes nothing and uses no network.
//
// mvdan.cc/sh parses the text and works out braces, arithmetic, patterns and
// formats. Field splitting and control flow are done here, because its expander
// and interpreter have no notion of a value or a branch that is not known.
package command

import (
	"path/filepath"
	"strings"
)

// An Invocation is one program that the text would run, after wrappers such as
// sudo and env are taken off. Everything in it is untrusted.
type Invocation struct {
	// Program is the base name in lower case, without ".exe": "pip3".
	// It is empty if the name is known only once the command runs.
	Program string
	// Path is the name as it was written: ".venv/bin/pip3".
	Path Word
	Args []Word
	// Dir is the absolute working directory, or empty if that cannot be known.
	Dir string
	// Env holds the variables that the text itself sets for this program.
	// One that it unsets is empty. Activating an environment sets VIRTUAL_ENV,
	// which is Unknown if only a tool such as conda knows the folder.
	Env map[string]Word
	// Files holds what the text has written by now with redirections or tee, by
	// absolute path. It overrules the disk. A file that a program filled, or that
	// was only appended to, is Unknown. Invocations share the map.
	Files map[string]Word
	// Input is the here-document or string on standard input, if there is one.
	// It is Unknown if it comes from a program or from a file on disk.
	Input *Word
	// Output is the file that standard output is redirected to, if any.
	Output *Word
	// FeedsShell reports that the output is run as a script, as in curl | sh.
	FeedsShell bool
	// Repeats reports that it runs a number of times that cannot be known.
	Repeats bool
	// Elsewhere names the container or machine that runs it, if not the terminal's.
	Elsewhere string
	// Opaque reports that it runs a shell script that could not be read, and
	// that no invocation with FeedsShell accounts for.
	Opaque bool
}

// Resolve returns the absolute form of a path that the program is given. It
// reports false if that depends on a working directory that is not known.
func (inv Invocation) Resolve(path string) (string, bool) {
	return resolve(inv.Dir, path)
}

func resolve(dir, path string) (string, bool) {
	switch {
	case filepath.IsAbs(path) || strings.HasPrefix(path, "/"):
		return filepath.Clean(path), true
	case dir == "":
		return "", false
	}
	return filepath.Join(dir, path), true
}

// A Word is an argument or a value after expansion.
type Word struct {
	Text string
	// Unknown means that part of it is known only once the command runs.
	// Text then has that part as it was written.
	Unknown bool
	// Inherited means that part of it came from the terminal's environment. It
	// may be a secret, so it is never sent anywhere, and is shown as Written.
	Inherited bool
	// Written is the word with such parts as they were written, if it has any.
	Written string
}

// String returns the word as it may be shown.
func (w Word) String() string {
	if w.Unknown || w.Inherited {
		return w.Written
	}
	return w.Text
}

// from returns the word without its first n bytes.
func (w Word) from(n int) Word {
	w.Written = strings.TrimPrefix(w.Written, w.Text[:n])
	w.Text = w.Text[n:]
	return w
}

// A Terminal is where shell text would run.
type Terminal struct {
	Dir string // absolute
	// Getenv and ReadFile may be nil. ReadFile is used only for a script that
	// the text runs.
	Getenv   func(name string) (string, bool)
	ReadFile func(path string) ([]byte, error)
}

package datasaver

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/apt"
	"satchel/internal/datasaver/forecast/cargo"
	"satchel/internal/datasaver/forecast/git"
	"satchel/internal/datasaver/forecast/gomod"
	"satchel/internal/datasaver/forecast/huggingface"
	"satchel/internal/datasaver/forecast/npm"
	"satchel/internal/datasaver/forecast/oci"
	"satchel/internal/datasaver/forecast/ollama"
	"satchel/internal/datasaver/forecast/python/pip"
	"satchel/internal/datasaver/forecast/python/pipx"
	"satchel/internal/datasaver/forecast/python/poetry"
	"satchel/internal/datasaver/forecast/python/uv"
	"satchel/internal/datasaver/forecast/unsized"
	"satchel/internal/datasaver/forecast/url"
	"satchel/internal/datasaver/lookup"
)

var ecosystems = []*forecast.Ecosystem{
	&pip.Ecosystem, &uv.Ecosystem, &poetry.Ecosystem, &pipx.Ecosystem, &npm.Ecosystem,
	&apt.Ecosystem, &gomod.Ecosystem, &cargo.Ecosystem, &git.Ecosystem, &url.Ecosystem,
	&oci.Ecosystem, &huggingface.Ecosystem, &ollama.Ecosystem, &unsized.Ecosystem,
}

// A Script is shell text that has been read, without any request.
type Script struct {
	// Invocations are the programs that it would run.
	Invocations []command.Invocation

	text, dir string
	found     []sighting
	unread    bool
}

// A sighting is a download, and how the command comes to make it.
type sighting struct {
	forecast.Download
	repeats   bool
	outdated  bool   // the command first changes files that its size depends on
	elsewhere string // the machine or container that makes it, if not this one
}

// Read finds the downloads in shell text that would run in dir, on this machine
// or elsewhere. What cannot be read counts as one of unknown size, because it
// may hide any.
func Read(text, dir, elsewhere string) Script {
	terminal := command.Terminal{Dir: dir}
	if elsewhere == "" {
		terminal.Getenv, terminal.ReadFile = os.LookupEnv, lookup.ReadFile
	}
	invocations, err := parse(text, terminal, maxCaps)
	script := Script{Invocations: invocations, text: text, dir: dir, unread: err != nil}
	var earlier changes
	for _, invocation := range invocations {
		for _, ecosystem := range ecosystems {
			for _, download := range ecosystem.Recognize(invocation) {
				script.found = append(script.found, sighting{
					Download: download, repeats: invocation.Repeats, elsewhere: cmp.Or(invocation.Elsewhere, elsewhere),
					outdated: earlier.outdate(download),
				})
			}
		}
		earlier.add(invocation)
	}
	if err != nil {
		unread := forecast.Download{Ecosystem: forecast.Other, Kind: "shell", Target: "the rest of the command", Note: err.Error()}
		script.found = append(script.found, sighting{Download: unread})
	}
	return script
}

// Downloads reports whether the script may download anything.
func (s Script) Downloads() bool { return len(s.found) > 0 }

// Unread returns the text if some of it could not be followed, and else "".
func (s Script) Unread() string {
	if s.unread {
		return s.text
	}
	return ""
}

// UsesDaemon reports whether a program that is already running would do the downloading.
func (s Script) UsesDaemon() bool {
	return slices.ContainsFunc(s.found, func(f sighting) bool {
		return f.Ecosystem == forecast.OCI || f.Ecosystem == forecast.Ollama || f.Kind == "snap"
	}) || slices.ContainsFunc(s.Invocations, func(i command.Invocation) bool { return i.Program == "docker" && s.Downloads() })
}

// SatchelArgs returns the arguments of an invocation that may be satchel itself.
func SatchelArgs(i command.Invocation) []command.Word {
	if i.Program == "" || strings.Contains(i.Program, "satchel") {
		return i.Args
	}
	if at := slices.IndexFunc(i.Args, func(w command.Word) bool { return strings.Contains(w.Text, "cmd/satchel") }); at >= 0 && i.Program == "go" {
		return i.Args[at+1:]
	}
	return nil
}

// maxCaps is how many `satchel data run` commands may be inside one another.
const maxCaps = 3

// parse also sees through `satchel data run`, whose cap does not hold every download.
func parse(text string, terminal command.Terminal, caps int) (all []command.Invocation, err error) {
	invocations, err := command.Parse(text, terminal)
	for _, outer := range invocations {
		args := SatchelArgs(outer)
		if all = append(all, outer); caps == 0 || len(args) < 2 || args[0].Text != "data" || args[1].Text != "run" {
			continue
		}
		terminal.Dir = outer.Dir
		inner, innerErr := parse(respell(command.Options{Valued: "--max"}.Split(args[2:]).Operands), terminal, caps-1)
		for _, i := range inner {
			env := map[string]command.Word{}
			maps.Copy(env, outer.Env)
			maps.Copy(env, i.Env)
			i.Env, i.Repeats, i.Elsewhere = env, i.Repeats || outer.Repeats, cmp.Or(i.Elsewhere, outer.Elsewhere)
			all = append(all, i)
		}
		err = cmp.Or(err, innerErr)
	}
	return all, err
}

// respell turns words back into shell text, with what was not known still unknown.
func respell(words []command.Word) string {
	var text strings.Builder
	for _, w := range words {
		if w.Unknown || w.Inherited {
			text.WriteString(`"` + w.Written + `" `)
		} else {
			text.WriteString("'" + strings.ReplaceAll(w.Text, "'", `'\''`) + "' ")
		}
	}
	return text.String()
}

// Package agent registers satchel with Claude Code, Codex and Gemini CLI: a hook
// for the prompt and tool events, and the MCP server.
//
// The settings files are the user's, so nothing is decoded and written anew.
// Libraries parse them, and this package splices its own entries into the text
// at the offsets that they report: none of them edits in the file's own style.
package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/host/ability"
	"satchel/internal/tool"
)

// Options say what to register.
type Options struct {
	// Program is a lasting absolute path of satchel. Uninstall does not need it.
	Program string
	// Abilities are all of them if empty.
	Abilities ability.Set
	// DryRun describes the changes and makes none.
	DryRun bool
}

// A State is what an agent program's settings say of satchel.
type State struct {
	Installed bool
	Program   string
	Abilities ability.Set
}

// Names returns the agent programs that satchel can be installed in.
func Names() []string { return []string{"claude", "codex", "gemini"} }

// Install registers satchel in the user's settings, or brings its entries up to
// date. It returns what the user should know, also with an error.
func Install(name string, o Options) ([]string, error) {
	if err := checkProgram(o.Program); err != nil {
		return nil, err
	}
	h, err := load(name)
	if err != nil {
		return nil, err
	}
	want := State{Installed: true, Program: o.Program, Abilities: o.Abilities}
	if len(want.Abilities) == 0 {
		want.Abilities = ability.All()
	}
	lines, err := h.change(want, o.DryRun)
	switch {
	case err != nil:
		return lines, err
	case len(lines) == 0:
		lines = []string{"satchel is already set up in " + h.title + "; nothing changed."}
	case !o.DryRun:
		lines = append(lines, "Restart "+h.title+" to load satchel.")
		if h.approval != "" && (hooks{}).share(want).Installed {
			lines = append(lines, h.approval)
		}
	}
	if refusal := cmp.Or(h.checkMarks(), h.checkSwitches(want)); refusal != nil {
		lines = append(lines, fmt.Sprintf("Warning: %s; %s.", refusal.Problem, refusal.Fix))
	}
	return lines, nil
}

// Uninstall removes what [Install] added.
// It returns what the user should know, also with an error.
func Uninstall(name string, o Options) ([]string, error) {
	h, err := load(name)
	if err != nil {
		return nil, err
	}
	lines, err := h.change(State{}, o.DryRun)
	switch {
	case err != nil:
		return lines, err
	case len(lines) == 0:
		return []string{"satchel is not installed in " + h.title + "; nothing changed."}, nil
	case o.DryRun:
		return lines, nil
	}
	return append(lines, "Restart "+h.title+" to unload satchel."), nil
}

// Inspect reads the user's settings. If satchel is in them but cannot work as a
// whole, it returns the state together with a refusal that says why.
func Inspect(name string) (State, error) {
	h, err := load(name)
	if err != nil || !h.state.Installed {
		return State{}, err
	}
	for _, f := range h.files {
		for _, e := range f.entries {
			if got, _ := e.read(f.text); !got.equal(e.share(h.state)) {
				return h.state, tool.Problemf("satchel's %s in %s is missing or out of date", e.noun(), f.path).
					Fixf("run `satchel install %s`", name)
			}
		}
	}
	if refusal := cmp.Or(h.checkMarks(), h.checkSwitches(h.state)); refusal != nil {
		return h.state, refusal
	}
	return h.state, nil
}

func (s State) equal(other State) bool {
	return s.Installed == other.Installed && s.Program == other.Program && slices.Equal(s.Abilities, other.Abilities)
}

func checkProgram(path string) error {
	if !filepath.IsAbs(path) {
		return tool.Problemf("the program's path %q is not absolute", path).Fixf("run satchel by its full path")
	}
	if !isSatchel(path) {
		return tool.Problemf("the program is named %q, so its entries could not be told from others later", filepath.Base(path)).
			Fixf("rename it to satchel")
	}
	// Claude Code and Gemini CLI expand variables in their settings, with no way to escape one.
	if strings.Contains(path, "$") || strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path) {
		return tool.Problemf("the program's path %q has a $ or an unprintable character, which settings files cannot hold", path).
			Fixf("move satchel to a folder with a plainer name and run it from there")
	}
	return nil
}

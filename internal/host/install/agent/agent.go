// Package agent registers satchel with Claude Code, Codex and Gemini CLI: a hook
// for the prompt event, and the MCP server.
//
// The settings files are the user's, so nothing is decoded and written anew.
// Libraries parse them, and this package splices its own entries into the text
// at the offsets that they report: none of them edits in the file's own style.
package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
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
		return []string{"satchel is already set up in " + h.title + "; nothing changed."}, nil
	case o.DryRun:
		return lines, nil
	}
	lines = append(lines, "Restart "+h.title+" to load satchel.")
	if h.approval != "" && want.Abilities.Has(ability.Refs) {
		lines = append(lines, h.approval)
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

// Inspect reads the user's settings. If they hold only half of an installation,
// it returns the state together with a refusal that names the other half.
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

// A host is an agent program and its user-level settings.
type host struct {
	title    string
	approval string // what the user must do before the hook runs
	files    []*file
	state    State
}

// locate describes the named host as it is laid out on the system goos.
func locate(name, goos string) (*host, error) {
	home, _ := os.UserHomeDir()
	hook := promptHook{host: name, event: "UserPromptSubmit", timeout: 10, windows: goos == "windows"}
	var h host
	switch name {
	case "claude":
		dir := os.Getenv("CLAUDE_CONFIG_DIR")
		hook.takesArgs = true
		h = host{title: "Claude Code", files: []*file{
			newFile(filepath.Join(cmp.Or(dir, inside(home, ".claude")), "settings.json"), hook),
			newFile(filepath.Join(cmp.Or(dir, home), ".claude.json"), jsonServer{kind: "stdio"}),
		}}
		home = cmp.Or(dir, home)
	case "codex":
		home = cmp.Or(os.Getenv("CODEX_HOME"), inside(home, ".codex"))
		h = host{title: "Codex", files: []*file{
			newFile(filepath.Join(home, "hooks.json"), hook),
			newFile(filepath.Join(home, "config.toml"), tomlServer{}),
		}}
		h.approval = "Codex runs a new or changed hook only once you trust it: type /hooks there and approve satchel's."
	case "gemini":
		home = cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home)
		hook.event, hook.timeout, hook.name, hook.syntax = "BeforeAgent", 10_000, serverName, commented
		h = host{title: "Gemini CLI", files: []*file{
			newFile(filepath.Join(home, ".gemini", "settings.json"), hook, jsonServer{syntax: commented}),
		}}
		h.approval = "Gemini CLI loads satchel only in folders that you have told it to trust."
	default:
		return nil, tool.Problemf("there is no agent program named %q", name).Fixf("choose from %s", strings.Join(Names(), ", "))
	}
	if home == "" {
		return nil, tool.Problemf("cannot find the home folder").Fixf("set HOME")
	}
	return &h, nil
}

// inside is filepath.Join, except that an unknown folder stays unknown.
func inside(folder, name string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, name)
}

// load reads and checks all of the named host's files.
func load(name string) (*host, error) {
	h, err := locate(name, runtime.GOOS)
	if err != nil {
		return nil, err
	}
	for _, f := range h.files {
		if err := f.load(); err != nil {
			return nil, err
		}
		for _, e := range f.entries {
			state, err := e.read(f.text)
			if err != nil {
				return nil, f.refuse(err)
			}
			// The server comes last and says the most.
			if state.Installed {
				h.state = state
			}
		}
	}
	return h, nil
}

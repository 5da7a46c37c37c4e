package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"satchel/internal/tool"
)

// A host is an agent program and its user-level settings.
type host struct {
	title    string
	approval string // what the user must do before the hook runs
	files    []*file
	switches []offSwitch
	state    State
}

const (
	// hookSeconds is above a forecast and every wait for the ledger together,
	// because a hook that is cut off lets its call through.
	hookSeconds = 30
	onWindows   = runtime.GOOS == "windows"
)

func claude(home string) *host {
	dir := os.Getenv("CLAUDE_CONFIG_DIR")
	hook := hooks{eventHook{host: "claude", timeout: hookSeconds, windows: onWindows, takesArgs: true}}
	settings := filepath.Join(cmp.Or(dir, filepath.Join(home, ".claude")), "settings.json")
	return &host{
		title: "Claude Code",
		files: []*file{
			{path: settings, entries: []entry{hook}},
			{path: filepath.Join(cmp.Or(dir, home), ".claude.json"), entries: []entry{jsonServer{kind: "stdio"}}},
		},
		switches: []offSwitch{{hook, settings, "disableAllHooks", isTrue, removeSetting}},
	}
}

func codex(home string) *host {
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	hook := hooks{eventHook{host: "codex", timeout: hookSeconds, windows: onWindows}}
	config, server := filepath.Join(dir, "config.toml"), tomlServer{}
	return &host{
		title:    "Codex",
		approval: "Codex runs a new or changed hook only once you trust it: approve satchel's when Codex starts, or under /hooks.",
		files: []*file{
			{path: filepath.Join(dir, "hooks.json"), entries: []entry{hook}, rejectsMark: true},
			{path: config, entries: []entry{server}},
		},
		switches: []offSwitch{
			{server, config, "mcp_servers.satchel.enabled", isFalse, removeSetting},
			{hook, config, "features.hooks", isFalse, removeSetting},
			{hook, config, "features.codex_hooks", isFalse, removeSetting},
		},
	}
}

func gemini(home string) *host {
	dir := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
	settings, server := filepath.Join(dir, "settings.json"), jsonServer{syntax: commented}
	hook := hooks{eventHook{host: "gemini", name: serverName, timeout: hookSeconds * 1000, windows: onWindows, syntax: commented}}
	return &host{
		title:    "Gemini CLI",
		approval: "Gemini CLI offers satchel's tools only in folders that you have told it to trust.",
		files:    []*file{{path: settings, entries: []entry{hook, server}, rejectsMark: true}},
		switches: []offSwitch{
			{hook, settings, "hooksConfig.enabled", isFalse, removeSetting},
			{hook, settings, "hooksConfig.disabled", listsUs, removeName},
			{server, settings, "mcp.excluded", listsUs, removeName},
			{server, settings, "mcp.allowed", listsOnlyOthers, "add satchel to that list"},
			{server, filepath.Join(dir, "mcp-server-enablement.json"), "satchel.enabled", isFalse, "run `gemini mcp enable satchel`"},
		},
	}
}

// load reads and checks all of the named host's files.
func load(name string) (*host, error) {
	describe, ok := map[string]func(home string) *host{"claude": claude, "codex": codex, "gemini": gemini}[name]
	if !ok {
		return nil, tool.Problemf("there is no agent program named %q", name).Fixf("choose from %s", strings.Join(Names(), ", "))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, tool.Problemf("cannot find the home folder: %v", err).Fixf("set HOME")
	}
	h := describe(home)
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

// checkMarks finds a byte order mark that makes the host reject a whole file.
func (h *host) checkMarks() *tool.Refusal {
	for _, f := range h.files {
		if f.marked && f.rejectsMark {
			return tool.Problemf("%s cannot read %s, which starts with a byte order mark", h.title, f.path).
				Fixf("save it as UTF-8 without one")
		}
	}
	return nil
}

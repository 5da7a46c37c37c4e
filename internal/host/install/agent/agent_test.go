//go:build unix

package agent

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"satchel/internal/host/ability"
	"satchel/internal/testenv"
	"satchel/internal/tool"
)

const program = "/opt/bin/satchel"

var everything = Options{Program: program, Abilities: ability.All()}

// A tree maps the names of the files in a home folder to their text.
type tree map[string]string

func newHome(t *testing.T, files tree) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"} {
		t.Setenv(name, "")
	}
	files.write(t, home)
	return home
}

func (files tree) write(t *testing.T, home string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(home, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func readTree(t *testing.T, home string) tree {
	t.Helper()
	files := tree{}
	must(t, fs.WalkDir(os.DirFS(home), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[name] = string(testenv.Read(t, filepath.Join(home, name)))
		}
		return err
	}))
	return files
}

func wantTree(t *testing.T, home string, want tree) {
	t.Helper()
	got := readTree(t, home)
	if a, b := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)); !slices.Equal(a, b) {
		t.Fatalf("the home holds %q, want %q", a, b)
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s is\n%s\nwant\n%s", name, got[name], want[name])
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, verb func(string, Options) ([]string, error), name string, o Options) string {
	t.Helper()
	lines, err := verb(name, o)
	must(t, err)
	return strings.Join(lines, "\n")
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from\n%s", part, got)
		}
	}
}

func wantRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	refusal, ok := errors.AsType[*tool.Refusal](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	wantText(t, refusal.Problem+"; "+refusal.Fix, parts...)
}

func wantState(t *testing.T, name string, o Options) {
	t.Helper()
	got, err := Inspect(name)
	if want := (State{o.Program != "", o.Program, o.Abilities}); err != nil || !got.equal(want) {
		t.Errorf("Inspect = %v, %v; want %v", got, err, want)
	}
}

// eachSample runs a test on every testdata/HOST-*.txtar, with both line ends.
func eachSample(t *testing.T, test func(t *testing.T, name string, before, after tree)) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		name, _, _ := strings.Cut(filepath.Base(path), "-")
		for style, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			sides := map[string]tree{"before": {}, "after": {}}
			for _, f := range archive.Files {
				side, file, _ := strings.Cut(f.Name, "/")
				sides[side][file] = string(f.Data)
				if sides["before"][file] != "" {
					sides[side][file] = strings.ReplaceAll(string(f.Data), "\n", newline)
				}
			}
			t.Run(filepath.Base(path)+"/"+style, func(t *testing.T) { test(t, name, sides["before"], sides["after"]) })
		}
	}
}

func TestLifeCycle(t *testing.T) {
	eachSample(t, func(t *testing.T, name string, before, after tree) {
		home := newHome(t, before)
		wantState(t, name, Options{})
		wantText(t, run(t, Uninstall, name, Options{}), "not installed")
		wantText(t, run(t, Install, name, Options{Program: program, DryRun: true}),
			"Would add the hook `"+program+" hook "+name+"`", "Would add the MCP server `"+program+" mcp`")
		wantTree(t, home, before)

		for file, text := range before {
			after[file+backupSuffix] = text
		}
		wantText(t, run(t, Install, name, everything), "Added the hook", "Added the MCP server", "Restart")
		wantTree(t, home, after)
		wantState(t, name, everything)
		wantText(t, run(t, Install, name, everything), "nothing changed")
		wantText(t, run(t, Uninstall, name, Options{DryRun: true}), "Would remove the hook", "Would remove the MCP server")
		wantTree(t, home, after)

		for _, o := range []Options{
			{Program: `/Ann's "tools" & more/satchel-2`, Abilities: ability.Set{ability.Refs}},
			{Program: program, Abilities: ability.Set{ability.Data}},
			{Program: program, Abilities: ability.Set{ability.Images}},
			everything,
		} {
			run(t, Install, name, o)
			wantState(t, name, o)
		}
		wantTree(t, home, after)
		run(t, Uninstall, name, Options{})
		wantTree(t, home, before)
	})
}

func TestLaterEditsSurvive(t *testing.T) {
	const added = `[{"hooks":[{"name":"satchel","type":"command","command":"/opt/bin/satchel hook gemini","timeout":30000}]}]`
	for name, c := range map[string]struct{ file, edited, moved, removed string }{
		"gemini": {
			file:    ".gemini/settings.json",
			edited:  `{"hooks": {"BeforeAgent": [{"hooks": [{"command": "/old/satchel hook gemini", "timeout": 5}, {"command": "mine"}]}, {"matcher": "*", "hooks": [{"command": "satchel hook gemini"}]}]}, "mcpServers": {"satchel": {"command": "/old/satchel", "args": ["mcp", "--only=refs"], "trust": true},"b": {}}}`,
			moved:   `{"hooks": {"BeforeAgent": [{"hooks": [{"command": "/opt/bin/satchel hook gemini", "timeout": 5}, {"command": "mine"}]}],"BeforeTool":` + added + `,"AfterTool":` + added + `}, "mcpServers": {"satchel": {"command": "/opt/bin/satchel", "args": ["mcp"], "trust": true},"b": {}}}`,
			removed: `{"hooks": {"BeforeAgent": [{"hooks": [{"command": "mine"}]}]}, "mcpServers": {"b": {}}}`,
		},
		"codex": {
			file:    ".codex/config.toml",
			edited:  "a = 1\n\n[mcp_servers.'satchel']\ncommand='/old/satchel' # why\nargs = [\n  'mcp', '--only', 'refs',\n]\n\n# Mine\n[b]\nargs = 1\n\n[mcp_servers.satchel.env]\nargs = 'x'",
			moved:   "a = 1\n\n[mcp_servers.'satchel']\ncommand=\"/opt/bin/satchel\" # why\nargs = [\"mcp\"]\n\n# Mine\n[b]\nargs = 1\n\n[mcp_servers.satchel.env]\nargs = 'x'",
			removed: "a = 1\n\n# Mine\n[b]\nargs = 1\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t, tree{c.file: c.edited, c.file + backupSuffix: "\n"})
			wantText(t, run(t, Install, name, everything), "Changed the MCP server", "Saved a backup")
			if got := readTree(t, home); got[c.file] != c.moved || got[c.file+backupSuffix] != c.edited {
				t.Errorf("after the move: %q", got)
			}
			run(t, Uninstall, name, Options{})
			wantTree(t, home, tree{c.file: c.removed, c.file + backupSuffix: c.moved})
		})
	}
}

func TestOtherPeoplesEntriesStay(t *testing.T) {
	files := tree{".gemini/settings.json": `{"mcpServers": {"satchel": {"url": "http://localhost:1"}}, "hooks": {"BeforeAgent": [{"hooks": [
		{"command": "/bin/other hook gemini"}, {"command": "tee log | /bin/satchel hook gemini"}, {"command": "/bin/satchel hook gemini | tee log"}, 7]}, null]}}`}
	home := newHome(t, files)
	wantText(t, run(t, Uninstall, "gemini", Options{}), "not installed")
	_, err := Install("gemini", everything)
	wantRefusal(t, err, `another MCP server is named "satchel"`, "settings.json")
	wantTree(t, home, files)
}

func TestBadFileStopsEverything(t *testing.T) {
	for _, c := range []struct{ name, file, text, want string }{
		{"claude", ".claude.json", "{\n\"a\": tru}", "line 2"},
		{"claude", ".claude.json", `{"a": 1`, "unexpected EOF"},
		{"claude", ".claude.json", "[]", "not a JSON object"},
		{"claude", ".claude.json", `{"mcpServers": []}`, `"mcpServers" is not an object`},
		{"claude", ".claude.json", "{\n\n// note\n}", "line 3: the agent program allows no comments"},
		{"claude", ".claude.json", "{} // note", "line 1: the agent program allows no comments"},
		{"claude", ".claude.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"claude", ".claude.json/inside", "", "not a regular file"},
		{"claude", ".claude/settings.json", `{"hooks": {"UserPromptSubmit": {}}}`, `"UserPromptSubmit" is not an array`},
		{"gemini", ".gemini/settings.json", "{\"a\": [\n1,\n]}", "line 2: a comma follows"},
		{"codex", ".codex/config.toml", "a = 1\nb = \n", "line 2"},
		{"codex", ".codex/config.toml", "a = 1\na = 2\n", "already defined"},
		{"codex", ".codex/config.toml", "mcp_servers = 1\n", "not a table"},
		{"codex", ".codex/config.toml", "mcp_servers = {a = {command = 'a'}}\n", "inline table"},
		{"codex", ".codex/config.toml", "[mcp_servers.satchel]\ncommand = 'npx'\n", "another MCP server"},
	} {
		t.Run(c.want, func(t *testing.T) {
			files := tree{c.file: c.text}
			home := newHome(t, files)
			_, err := Install(c.name, everything)
			wantRefusal(t, err, c.want, strings.TrimSuffix(c.file, "/inside"), "nothing was changed")
			wantTree(t, home, files)
		})
	}
}

func TestUnwritableFileStopsEverything(t *testing.T) {
	home := newHome(t, nil)
	must(t, os.Symlink("absent/claude.json", filepath.Join(home, ".claude.json")))
	_, err := Install("claude", everything)
	wantRefusal(t, err, "cannot write", ".claude.json")
	testenv.WantFiles(t, filepath.Join(home, ".claude"))
}

func TestRivalWriterWins(t *testing.T) {
	home := newHome(t, tree{".gemini/settings.json": "{}"})
	h, err := load("gemini")
	must(t, err)
	tree{".gemini/settings.json": `{"a": 1}`}.write(t, home)
	_, err = h.change(State{true, program, ability.All()}, false)
	wantRefusal(t, err, "another program changed it")
	wantText(t, readTree(t, home)[".gemini/settings.json"], `{"a": 1}`)
}

func TestBadOptions(t *testing.T) {
	home := newHome(t, nil)
	for path, want := range map[string]string{
		"satchel": "not absolute", "/$HOME/satchel": "has a $", "/a\nb/satchel": "unprintable", "/bin/bag": `named "bag"`,
	} {
		_, err := Install("claude", Options{Program: path})
		wantRefusal(t, err, want)
	}
	_, err := Install("cursor", everything)
	wantRefusal(t, err, "claude, codex, gemini")
	wantTree(t, home, nil)
}

func TestLinksAndModes(t *testing.T) {
	home := newHome(t, tree{"dotfiles/claude.json": "{}\n", ".claude.json" + backupSuffix: "public"})
	link, target := filepath.Join(home, ".claude.json"), filepath.Join(home, "dotfiles/claude.json")
	must(t, os.Symlink("dotfiles/claude.json", link))
	must(t, os.Chmod(target, 0o664))
	run(t, Install, "claude", everything)
	wantText(t, string(testenv.Read(t, target)), program)
	testenv.WantFiles(t, filepath.Dir(target), "claude.json")
	for path, want := range map[string]fs.FileMode{
		target: 0o664, link + backupSuffix: 0o600, filepath.Join(home, ".claude/settings.json"): 0o600,
	} {
		if info, err := os.Lstat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
		}
	}
	run(t, Uninstall, "claude", Options{})
	if _, err := os.Readlink(link); err != nil {
		t.Error(err)
	}
	wantTree(t, home, tree{".claude.json": "{}\n", "dotfiles/claude.json": "{}\n"})
}

func TestLinkMadeLaterKeepsItsTarget(t *testing.T) {
	home := newHome(t, nil)
	run(t, Install, "gemini", everything)
	link, target := filepath.Join(home, ".gemini/settings.json"), filepath.Join(home, "dotfile")
	must(t, os.Rename(link, target))
	must(t, os.Symlink(target, link))
	run(t, Uninstall, "gemini", Options{})
	if got := string(testenv.Read(t, link)); got != "{}\n" {
		t.Errorf("the settings are %q", got)
	}
}

func TestOddFilesComeBackWhole(t *testing.T) {
	for _, text := range []string{"", " \n", "{}", byteOrderMark, byteOrderMark + "{}\r\n", `{"mcpServers": {}, "hooks": {"UserPromptSubmit": [ ]}}`} {
		files := tree{".claude.json": text, ".claude/settings.json": text}
		home := newHome(t, files)
		run(t, Install, "claude", everything)
		wantState(t, "claude", everything)
		if got := readTree(t, home)[".claude.json"]; strings.HasPrefix(got, byteOrderMark) != strings.HasPrefix(text, byteOrderMark) {
			t.Errorf("%q became %q", text, got)
		}
		run(t, Uninstall, "claude", Options{})
		wantTree(t, home, files)
	}
}

func TestInspectFindsWhatCannotWork(t *testing.T) {
	home := newHome(t, tree{".codex/hooks.json": byteOrderMark + "{}"})
	wantText(t, run(t, Install, "codex", everything), "Warning: Codex cannot read", "byte order mark")
	_, err := Inspect("codex")
	wantRefusal(t, err, "byte order mark")

	must(t, os.Remove(filepath.Join(home, ".codex/hooks.json")))
	state, err := Inspect("codex")
	wantRefusal(t, err, "hook in", "is missing", "satchel install codex")
	if state.Program != program {
		t.Errorf("state = %v", state)
	}
}

func TestAnInstallationWithoutAToolEventIsOutOfDate(t *testing.T) {
	home := newHome(t, nil)
	run(t, Install, "claude", everything)
	tree{".claude/settings.json": strings.Replace(readTree(t, home)[".claude/settings.json"], "PostToolUseFailure", "Stop", 1)}.write(t, home)
	state, err := Inspect("claude")
	wantRefusal(t, err, "out of date")
	wantText(t, run(t, Install, "claude", Options{Program: program, Abilities: state.Abilities}), "Changed the hook")
	wantState(t, "claude", everything)
}

func TestSwitchedOff(t *testing.T) {
	const gemini, codex = ".gemini/settings.json", ".codex/config.toml"
	for _, c := range []struct{ name, file, text, want string }{
		{"claude", ".claude/settings.json", `{"disableAllHooks": true}`, "hook is turned off by disableAllHooks"},
		{"claude", ".claude/settings.json", `{"disableAllHooks": false}`, ""},
		{"codex", codex, "[mcp_servers.satchel]\ncommand = 'satchel'\nargs = ['mcp']\nenabled = false\n", "server is turned off by mcp_servers.satchel.enabled"},
		{"codex", codex, "[features]\nhooks = false\n", "hook is turned off by features.hooks"},
		{"codex", codex, "features.codex_hooks = false\n", "hook is turned off by features.codex_hooks"},
		{"codex", codex, "[mcp_servers.other]\nenabled = false\n", ""},
		{"gemini", gemini, `{"hooksConfig": {/* for now */ "enabled": false}}`, "hook is turned off by hooksConfig.enabled"},
		{"gemini", gemini, `{"hooksConfig": {"disabled": ["satchel"]}}`, "hook is turned off by hooksConfig.disabled"},
		{"gemini", gemini, `{"mcp": {"excluded": ["satchel"]}}`, "server is turned off by mcp.excluded"},
		{"gemini", gemini, `{"mcp": {"allowed": ["other"]}}`, "server is turned off by mcp.allowed"},
		{"gemini", gemini, `{"mcp": {"allowed": ["satchel"], "excluded": ["other"]}, "hooksConfig": {"enabled": {}}}`, ""},
		{"gemini", ".gemini/mcp-server-enablement.json", `{"satchel": {"enabled": false}}`, "server is turned off by satchel.enabled"},
	} {
		t.Run(c.text, func(t *testing.T) {
			newHome(t, tree{c.file: c.text})
			said := run(t, Install, c.name, everything)
			if c.want == "" {
				wantState(t, c.name, everything)
				return
			}
			wantText(t, said, "Warning: ", c.want)
			_, err := Inspect(c.name)
			wantRefusal(t, err, c.want, c.file)
			if strings.HasPrefix(c.want, "hook") {
				withoutHook := Options{Program: program, Abilities: ability.Set{ability.Images}}
				run(t, Install, c.name, withoutHook)
				wantState(t, c.name, withoutHook)
			}
		})
	}
}

func TestHandWrittenHookIsOurs(t *testing.T) {
	const file = ".claude/settings.json"
	for _, word := range []string{
		`~/bin/satchel`, `$HOME/bin/satchel`, `${HOME}/bin/satchel`, `"$HOME/bin/satchel"`, `"$HOME"/bin/satchel`, ` ~/'bin'/s\atchel `,
	} {
		settings := `{"hooks": {"UserPromptSubmit": [{"hooks": [{"command": ` + encodeJSON(word+" hook claude", "", "") + `}]}]}}`
		home := newHome(t, tree{file: settings})
		same := Options{Program: filepath.Join(home, "bin/satchel"), Abilities: ability.Set{ability.Refs}}
		run(t, Install, "claude", same)
		wantState(t, "claude", same)
		if got := readTree(t, home)[file]; got != settings {
			t.Errorf("%s became %s", settings, got)
		}
		run(t, Install, "claude", everything)
		wantState(t, "claude", everything)
		if got := readTree(t, home)[file]; strings.Count(got, "hook claude") != 4 || strings.Count(got, program) != 4 {
			t.Errorf("after a move, %s became %s", settings, got)
		}
	}
}

func TestServerAbilities(t *testing.T) {
	for args, want := range map[string]string{
		"mcp": "images,data,refs", "mcp --only=refs": "refs", "mcp --only refs --only=images": "images,refs", "mcp --only other": "",
	} {
		if got := (server{Command: program, Args: strings.Fields(args)}).state().Abilities.String(); got != want {
			t.Errorf("%s gives %q, want %q", args, got, want)
		}
	}
}

func TestFolderVariables(t *testing.T) {
	home := newHome(t, nil)
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, "a"))
	t.Setenv("CODEX_HOME", filepath.Join(home, "b"))
	t.Setenv("GEMINI_CLI_HOME", filepath.Join(home, "c"))
	for _, name := range Names() {
		run(t, Install, name, everything)
	}
	want := []string{"a/.claude.json", "a/settings.json", "b/config.toml", "b/hooks.json", "c/.gemini/settings.json"}
	if got := slices.Sorted(maps.Keys(readTree(t, home))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

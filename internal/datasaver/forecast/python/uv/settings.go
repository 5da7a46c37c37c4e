package uv

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
)

// values holds settings by the name that uv's options and files share: "index-url".
type values map[string][]command.Word

func (v values) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(v[name]) > 0 })
}

// A layer is one source of settings.
type layer struct {
	values
	table   frontend.Table // the whole of a file's settings
	dir     string         // that relative paths start from
	trusted bool           // the user's own, not the command's or a project's
}

// settings are layers, the strongest first.
type settings []layer

// commandLayers is the number of layers before the files': options, and two of variables.
const commandLayers = 3

// word returns the strongest value of a setting.
func (s settings) word(name string) (command.Word, bool) {
	for _, l := range s {
		if words := l.values[name]; len(words) > 0 {
			return words[len(words)-1], true
		}
	}
	return command.Word{}, false
}

func (s settings) text(name string) string {
	word, _ := s.word(name)
	return word.Text
}

// on reports whether any of the named switches is on.
func (s settings) on(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return isTrue(s.text(name)) })
}

// all returns every value of a list, which uv joins across layers.
func (s settings) all(name string) []command.Word {
	var words []command.Word
	for _, l := range s {
		words = append(words, l.values[name]...)
	}
	return words
}

// names returns a list of packages, extras or groups, normalised.
func (s settings) names(setting string) []string {
	var names []string
	for _, word := range s.all(setting) {
		for name := range strings.SplitSeq(word.Text, ",") {
			if r, err := pep.ParseRequirement(name); err == nil {
				names = append(names, r.Name)
			}
		}
	}
	return names
}

func isTrue(text string) bool {
	return slices.Contains([]string{"1", "true", "t", "yes", "y", "on"}, strings.ToLower(text))
}

// variables are those that stand in for an option. A list has spaces between its items.
var variables = [...]struct {
	name, setting string
	list          bool
}{
	{"UV_CACHE_DIR", "cache-dir", false},
	{"UV_CONFIG_FILE", "config-file", false},
	{"UV_CONSTRAINT", "constraints", true},
	{"UV_DEFAULT_INDEX", "default-index", false},
	{"UV_EXCLUDE_NEWER", "exclude-newer", false},
	{"UV_EXTRA_INDEX_URL", "extra-index-url", true},
	{"UV_FIND_LINKS", "find-links", true},
	{"UV_FROZEN", "frozen", false},
	{"UV_INDEX", "index", true},
	{"UV_INDEX_STRATEGY", "index-strategy", false},
	{"UV_INDEX_URL", "index-url", false},
	{"UV_ISOLATED", "isolated", false},
	{"UV_LOCKED", "locked", false},
	{"UV_MANAGED_PYTHON", "managed-python", false},
	{"UV_NO_BUILD_ISOLATION", "no-build-isolation", false},
	{"UV_NO_CACHE", "no-cache", false},
	{"UV_NO_CONFIG", "no-config", false},
	{"UV_NO_DEFAULT_GROUPS", "no-default-groups", false},
	{"UV_NO_DEV", "no-dev", false},
	{"UV_NO_GROUP", "no-group", true},
	{"UV_NO_MANAGED_PYTHON", "no-managed-python", false},
	{"UV_NO_SOURCES", "no-sources", false},
	{"UV_NO_SYNC", "no-sync", false},
	{"UV_OFFLINE", "offline", false},
	{"UV_OVERRIDE", "overrides", true},
	{"UV_PRERELEASE", "prerelease", false},
	{"UV_PROJECT", "project", false},
	{"UV_PYTHON", "python", false},
	{"UV_PYTHON_DOWNLOADS", "python-downloads", false},
	{"UV_PYTHON_PREFERENCE", "python-preference", false},
	{"UV_RESOLUTION", "resolution", false},
	{"UV_SYSTEM_PYTHON", "system", false},
	{"UV_TORCH_BACKEND", "torch-backend", false},
	{"UV_TORCH_BACKEND_INDEX", "torch-backend-index", false},
	{"UV_WORKING_DIR", "directory", false},
}

// configure gathers the settings from options, variables and files. pip's play no part.
func (c *client) configure() error {
	commands, users := c.variables()
	c.settings = settings{{values: c.flags}, {values: commands}, {values: users, trusted: true}}
	if word, ok := c.settings.word("directory"); ok {
		c.Dir, _ = c.Abs(word) // empty if it cannot be known
	}
	for i := range c.settings {
		c.settings[i].dir = c.Dir
	}
	if word, ok := c.settings.word("config-file"); ok {
		path, err := c.Abs(word)
		if err != nil {
			return err
		}
		return c.addSettingsFile(path, users.has("config-file") && filepath.IsAbs(word.Text))
	}
	if c.settings.on("no-config") {
		return nil
	}
	if !strings.HasPrefix(c.name, "tool ") {
		if err := c.addProjectSettings(); err != nil {
			return err
		}
	}
	return c.addUserSettings()
}

// variables returns the settings in the command's variables and in the user's.
// An option replaces its variable, even in a list.
func (c *client) variables() (commands, users values) {
	commands, users = values{}, values{}
	for _, variable := range variables {
		word, own := c.Lookup(variable.name)
		if word.Text == "" || c.flags.has(variable.setting) {
			continue
		}
		words := []command.Word{word}
		if variable.list && !word.Unknown && !word.Inherited {
			words = frontend.Words(strings.Fields(word.Text)...)
		}
		if own {
			users[variable.setting] = words
		} else {
			commands[variable.setting] = words
		}
	}
	return commands, users
}

// addProjectSettings adds the nearest uv.toml or [tool.uv], from the workspace's root upwards.
func (c *client) addProjectSettings() error {
	start := c.projectDir()
	if w, err := c.findWorkspace(start); err == nil {
		start = w.root.dir
	}
	for dir := range frontend.Upwards(start) {
		if path := filepath.Join(dir, "uv.toml"); c.Exists(path) {
			return c.addSettingsFile(path, false)
		}
		var file frontend.Table
		// uv passes over a pyproject.toml that it cannot read.
		if c.ReadTOML(filepath.Join(dir, "pyproject.toml"), &file) == nil && file.Table("tool", "uv") != nil {
			c.addSettings(file.Table("tool", "uv"), dir, false)
			break
		}
	}
	return nil
}

// addUserSettings adds the user's uv.toml and the system's.
func (c *client) addUserSettings() error {
	variable, system := "XDG_CONFIG_HOME", "/etc"
	if runtime.GOOS == "windows" {
		variable, system = "APPDATA", c.Session.Getenv("PROGRAMDATA")
	}
	_, own := c.Lookup(variable)
	for _, dir := range []string{c.Folder(variable, ".config"), system} {
		if path := filepath.Join(dir, "uv", "uv.toml"); c.Exists(path) {
			if err := c.addSettingsFile(path, own || dir == system); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *client) addSettingsFile(path string, trusted bool) error {
	var file frontend.Table
	if err := c.ReadTOML(path, &file); err != nil {
		return err
	}
	_, written := c.Files[path]
	c.addSettings(file, filepath.Dir(path), trusted && !written)
	return nil
}

// addSettings adds a file's settings. Those under [pip] come first, and only for uv pip.
func (c *client) addSettings(table frontend.Table, dir string, trusted bool) {
	if pip := table.Table("pip"); pip != nil && strings.HasPrefix(c.name, "pip ") {
		c.addSettings(pip, dir, trusted)
	}
	l := layer{values: values{}, table: table, dir: dir, trusted: trusted}
	for key := range table {
		l.values[key] = frontend.Words(table.Texts(key)...)
	}
	c.settings = append(c.settings, l)
}

// overrule adds a script's or tool's settings, after options and variables but before the files'.
func (c *client) overrule(table frontend.Table, dir string) {
	files := c.settings[commandLayers:]
	c.settings = slices.Clone(c.settings[:commandLayers])
	c.addSettings(table, dir, false)
	c.settings = append(c.settings, files...)
}

// options returns the command line's layer alone, for names that mean something else in a file.
func (c *client) options() settings { return c.settings[:1] }

// dataDir returns the folder that a variable names, or else one of uv's own: "tools", "python".
func (c *client) dataDir(variable, name string) string {
	if c.Getenv(variable) != "" {
		return c.Folder(variable)
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(c.Folder("APPDATA", "AppData", "Roaming"), "uv", name)
	}
	return filepath.Join(c.Folder("XDG_DATA_HOME", ".local", "share"), "uv", name)
}

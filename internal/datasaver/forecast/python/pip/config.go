package pip

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup"
)

// A setting is an option that the environment or a configuration file may give.
type setting struct {
	name string
	kind settingKind
}

type settingKind int

const (
	single settingKind = iota
	list               // separated by white space
	toggle
	// inverted toggles store their value in a positive option, so pip takes
	// no-build-isolation=false to turn isolation off.
	inverted
	// present toggles are on whatever their value.
	present
)

var settings = []setting{
	{"index-url", single},
	{"extra-index-url", list},
	{"find-links", list},
	{"no-index", toggle},
	{"requirement", list},
	{"constraint", list},
	{"no-binary", single},
	{"only-binary", single},
	{"prefer-binary", toggle},
	{"pre", toggle},
	{"no-deps", toggle},
	{"upgrade", toggle},
	{"upgrade-strategy", single},
	{"force-reinstall", toggle},
	{"ignore-installed", toggle},
	{"ignore-requires-python", toggle},
	{"no-build-isolation", inverted},
	{"uploaded-prior-to", single},
	{"target", single},
	{"cache-dir", single},
	{"no-cache-dir", present},
	{"trusted-host", list},
}

func (s setting) namesIndex() bool { return strings.HasSuffix(s.name, "index-url") }

// options returns the command-line options that a value stands for.
func (s setting) options(value command.Word) []command.Option {
	name := "--" + s.name
	on := slices.Contains([]string{"1", "y", "yes", "t", "true", "on"}, strings.ToLower(value.Text))
	switch {
	case value.Text == "", s.kind == toggle && !on, s.kind == inverted && on:
		return nil
	case s.kind != list || value.Unknown:
		return []command.Option{{Name: name, Value: value}}
	}
	var all []command.Option
	for field := range strings.FieldsSeq(value.Text) {
		value.Text = field
		all = append(all, command.Option{Name: name, Value: value})
	}
	return all
}

// configured returns the run's arguments behind the options that its environment
// and configuration files give, and trusts the hosts that the user's own name.
func (r run) configured(s *lookup.Session, prefix string) command.Parsed {
	values := map[string]string{} // by "section.name"
	for _, file := range r.configFiles(s, prefix) {
		data, _ := s.ReadFile(file.path) // most do not exist
		found := parseConfig(string(data))
		maps.Copy(values, found)
		for key, value := range found {
			if _, name, _ := strings.Cut(key, "."); file.own {
				trust(s, name, value)
			}
		}
	}
	var defaults []command.Option
	for _, setting := range settings {
		value := command.Word{Text: cmp.Or(values[r.subcommand+"."+setting.name], values["global."+setting.name])}
		variable, own := r.getenv(s, "PIP_"+strings.ToUpper(strings.ReplaceAll(setting.name, "-", "_")))
		// Of this machine's variables, another's run takes only the indexes: they
		// are the best guess at its own, and keep private names from the default.
		if variable.Text != "" && !r.args.Has("--isolated") && (!own || !s.Remote() || setting.namesIndex()) {
			if value = variable; own {
				trust(s, setting.name, value.Text)
			}
		}
		defaults = append(defaults, setting.options(value)...)
	}
	return command.Parsed{Operands: r.args.Operands, Options: append(defaults, r.args.Options...)}
}

func trust(s *lookup.Session, name, value string) {
	if name == "index-url" || name == "extra-index-url" || name == "find-links" {
		for address := range strings.FieldsSeq(value) {
			if strings.Contains(address, "://") {
				s.Trust(address)
			}
		}
	}
}

// getenv returns a variable, and whether it is the user's own rather than the command's.
func (r run) getenv(s *lookup.Session, name string) (value command.Word, own bool) {
	if value, ok := r.Env[name]; ok {
		return value, false
	}
	return command.Word{Text: s.Getenv(name)}, true
}

// A configFile is the user's own unless the command or the project could have written it.
type configFile struct {
	path string
	own  bool
}

// configFiles lists pip's files, each overruling those before it.
func (r run) configFiles(s *lookup.Session, prefix string) []configFile {
	named, own := r.getenv(s, "PIP_CONFIG_FILE")
	if named.Text == os.DevNull || s.Remote() {
		return nil
	}
	namedPath, _ := r.Resolve(named.Text)
	global, user := configDirs(s)
	if _, err := os.Stat(namedPath); r.args.Has("--isolated") || named.Text != "" && err == nil {
		user = nil
	}
	name := "pip.conf"
	if runtime.GOOS == "windows" {
		name = "pip.ini"
	}
	var files []configFile
	for _, dir := range append(global, user...) {
		if filepath.IsAbs(dir) {
			files = append(files, configFile{filepath.Join(dir, name), true})
		}
	}
	if prefix != "" {
		files = append(files, configFile{filepath.Join(prefix, name), false})
	}
	if named.Text != "" {
		files = append(files, configFile{namedPath, own && filepath.IsAbs(named.Text)})
	}
	return files
}

func configDirs(s *lookup.Session) (global, user []string) {
	home := s.Home()
	switch runtime.GOOS {
	case "windows":
		return []string{filepath.Join(s.Getenv("ProgramData"), "pip")},
			[]string{filepath.Join(home, "pip"), filepath.Join(s.Getenv("APPDATA"), "pip")}
	case "darwin":
		const support = "/Library/Application Support/pip"
		current := filepath.Join(home, support)
		if _, err := os.Stat(current); err != nil {
			current = filepath.Join(home, ".config", "pip")
		}
		return []string{support}, []string{filepath.Join(home, ".pip"), current}
	default:
		for _, dir := range filepath.SplitList(cmp.Or(s.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg")) {
			global = append(global, filepath.Join(dir, "pip"))
		}
		current := cmp.Or(s.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		return append(global, "/etc"), []string{filepath.Join(home, ".pip"), filepath.Join(current, "pip")}
	}
}

// parseConfig reads Python's INI format, and returns values by "section.name".
func parseConfig(text string) map[string]string {
	lines := map[string][]string{}
	var section, key string
	var keyIndent int
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line = strings.TrimSpace(line)
		switch delimiter := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			lines[key] = append(lines[key], line)
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			key = ""
		case delimiter > 0:
			name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(line[:delimiter])), "_", "-")
			key, keyIndent = section+"."+strings.TrimPrefix(name, "--"), indent
			lines[key] = []string{line[delimiter+1:]}
		}
	}
	values := map[string]string{}
	for key, parts := range lines {
		values[key] = strings.TrimSpace(strings.Join(parts, "\n"))
	}
	return values
}

package npm

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/purl"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup"
)

// settings are a client's configuration, under npm's keys.
type settings struct {
	*request
	session *lookup.Session
	layers  []layer // the first that has a key decides
	err     error   // from a file that exists but cannot be read
}

// A layer is one source of settings.
type layer struct {
	get func(key string) (command.Word, bool)
	// trusted means that it is the user's own, not the command's or a project's.
	trusted bool
}

// loadSettings reads the sources that the client would, for a project in dir.
// Dir is empty if no project counts.
func loadSettings(r *request, session *lookup.Session, dir string) (*settings, error) {
	s := &settings{request: r, session: session}
	s.layers = []layer{
		{get: s.fromOptions},
		s.environment(false, func(name string) (command.Word, bool) {
			value, ok := r.Env[name]
			return value, ok
		}),
		s.environment(true, func(name string) (command.Word, bool) {
			value := session.Getenv(name)
			return command.Word{Text: value}, value != ""
		}),
	}
	if session.Remote() {
		return s, nil
	}
	switch r.client {
	case berry:
		s.addFiles(ancestors(dir), ".yarnrc.yml", parseYarnYAML)
		return s, s.err
	case bun:
		s.addFiles([]string{dir}, "bunfig.toml", parseBunfig)
		s.addFile(within(session.Home(), ".bunfig.toml"), true, parseBunfig)
	case pnpm:
		s.addFile(within(dir, "pnpm-workspace.yaml"), false, parsePNPMYAML)
	}
	s.addNPMFiles(dir)
	if r.client == yarn {
		s.addFiles(ancestors(dir), ".yarnrc", parseYarnrc)
	}
	return s, s.err
}

// addNPMFiles adds the files of npmrc(5): the project's, the user's, the global and npm's own.
func (s *settings) addNPMFiles(dir string) {
	home, projectDirs := s.session.Home(), []string{dir}
	if s.client == yarn {
		projectDirs = ancestors(dir)
	}
	for _, dir := range projectDirs {
		if dir != home {
			s.addFile(within(dir, ".npmrc"), false, parseNpmrc)
		}
	}
	s.addFile(s.path("userconfig", within(home, ".npmrc")), s.trusts("userconfig"), parseNpmrc)
	if s.client == pnpm {
		s.addFile(s.pnpmConfig("config.yaml"), true, parsePNPMYAML)
		s.addFile(s.pnpmConfig("rc"), true, parseNpmrc)
	}
	s.addFile(within(s.installation("npm"), "npmrc"), true, parseNpmrc)
	builtinAt := len(s.layers) - 1
	global := s.path("globalconfig", within(s.globalPrefix(), "etc", "npmrc"))
	s.addFile(global, s.trusts("globalconfig") && s.trusts("prefix"), parseNpmrc)
	slices.Reverse(s.layers[builtinAt:]) // npm's own file says where the global one is, but yields to it
}

// addFiles adds the files of a name in a project's folders, and then the user's.
func (s *settings) addFiles(dirs []string, name string, parse configParser) {
	for _, dir := range dirs {
		if dir != s.session.Home() {
			s.addFile(within(dir, name), false, parse)
		}
	}
	s.addFile(within(s.session.Home(), name), true, parse)
}

func (s *settings) addFile(path string, trusted bool, parse configParser) {
	var values map[string]string
	data, err := readFile(s.session, path)
	if err == nil {
		values, err = parse(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		// It may name a private registry. The parser's words could quote a token.
		s.err = fmt.Errorf("%s cannot be read", filepath.Base(path))
	}
	s.layers = append(s.layers, layer{trusted: trusted, get: func(key string) (command.Word, bool) {
		value := values[key]
		return command.Word{Text: value, Inherited: strings.Contains(value, "$")}, value != ""
	}})
}

func (s *settings) fromOptions(key string) (command.Word, bool) {
	value, ok := s.options.Value("--" + key)
	if ok && value == (command.Word{}) {
		value.Text = "true"
	}
	// Without --global, --prefix names the project.
	return value, ok && (key != "prefix" || s.global())
}

func (s *settings) environment(trusted bool, getenv func(string) (command.Word, bool)) layer {
	return layer{trusted: trusted, get: func(key string) (command.Word, bool) {
		for _, name := range s.variables(key) {
			for _, spelling := range []string{name, strings.ToUpper(name)} {
				if value, ok := getenv(spelling); ok {
					return value, true
				}
			}
		}
		return command.Word{}, false
	}}
}

// variables returns the names that a key has in the client's environment.
func (s *settings) variables(key string) []string {
	name := key
	if !strings.HasPrefix(key, "@") {
		name = strings.ReplaceAll(key, "-", "_")
	}
	switch {
	case key == "node-env":
		return []string{name}
	case s.client == berry && key == "registry":
		return []string{"yarn_npm_registry_server"}
	case s.client == berry:
		return []string{"yarn_" + name}
	case s.client == bun && key == "cache-dir":
		return []string{"bun_install_cache_dir"}
	case s.client == bun:
		return []string{"bun_config_" + name, "npm_config_" + name}
	case s.client == yarn:
		return []string{"yarn_" + name, "npm_config_" + name}
	case s.client == pnpm:
		return []string{"pnpm_config_" + name, "npm_config_" + name}
	default:
		return []string{"npm_config_" + name}
	}
}

func (s *settings) find(key string) (value command.Word, trusted, ok bool) {
	for _, l := range s.layers {
		if value, ok := l.get(key); ok {
			return value, l.trusted, true
		}
	}
	return command.Word{}, true, false
}

func (s *settings) trusts(key string) bool {
	_, trusted, _ := s.find(key)
	return trusted
}

// text returns a setting, or "" if it has no value that may be used.
func (s *settings) text(key string) string {
	if value, _, _ := s.find(key); !hidden(value) {
		return value.Text
	}
	return ""
}

// path returns the file or folder that a setting names, or "" if that cannot be known.
func (s *settings) path(key, fallback string) string {
	value, _, ok := s.find(key)
	if !ok {
		return fallback
	}
	for _, home := range []string{"~/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(value.Text, home); ok {
			return within(s.session.Home(), rest)
		}
	}
	if path, ok := s.Resolve(value.Text); ok && !value.Unknown {
		return path
	}
	return ""
}

// registry returns the address, without a final slash, of the registry that
// holds a package. A scope's own registry never falls back to another.
func (s *settings) registry(name string) (string, error) {
	keys := []string{"registry"}
	if scope, _, scoped := strings.Cut(name, "/"); scoped {
		keys = []string{scope + ":registry", "registry"}
	}
	for _, key := range keys {
		s.trustUsers(key)
		value, _, ok := s.find(key)
		switch {
		case !ok:
		case hidden(value):
			return "", errors.New("the registry's address comes from a variable, so it was not contacted")
		case lookup.HasSecret(value.Text):
			return "", lookup.ErrSecret
		default:
			return strings.TrimRight(value.Text, "/"), nil
		}
	}
	return defaultRegistry(), nil
}

// trustUsers trusts the registries that the user's own settings give for a key,
// also where a project repeats or overrules them.
func (s *settings) trustUsers(key string) {
	for _, l := range s.layers {
		if value, ok := l.get(key); ok && l.trusted && !hidden(value) {
			s.session.Trust(value.Text)
		}
	}
}

func defaultRegistry() string { return strings.TrimRight(purl.DefaultRegistry("npm"), "/") }

// hidden reports whether a word may not be sent anywhere.
func hidden(w command.Word) bool { return w.Unknown || w.Inherited }

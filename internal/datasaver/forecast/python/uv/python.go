package uv

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

var (
	errPythonBuild = errors.New("fetches a build of Python, whose size is not looked up")
	errElsewhere   = errors.New("what is installed on the other machine or in the container cannot be read")
)

// A pythonRequest says which interpreters will do.
type pythonRequest struct {
	command.Word                // a path, a name or versions, as --python takes them; empty for any
	bounds       pep.Specifiers // the project's requires-python
}

// parsePython reads "3.12", "python3.12", "cpython@3.12.1", "3.13t" or ">=3.10,<3.13".
// It returns the version that is named, if one is.
func parsePython(text string) (version string, versions pep.Specifiers) {
	text = strings.TrimLeft(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz@-")
	if versions, err := pep.ParseSpecifiers(text); err == nil {
		return "", versions
	}
	version = text[:len(text)-len(strings.TrimLeft(text, "0123456789."))]
	if len(version) > 1 && !strings.Contains(version, ".") {
		version = version[:1] + "." + version[1:] // 312
	}
	versions, _ = pep.ParseSpecifiers("==" + version + ".*") // none for what is no version
	return version, versions
}

func (r pythonRequest) isPath() bool {
	return strings.ContainsAny(r.Text, `/\`) || strings.HasPrefix(r.Text, ".")
}

func (r pythonRequest) accepts(version pep.Version) bool {
	if r.Text == "" {
		return r.bounds.Contains(version)
	}
	_, versions := parsePython(r.Text)
	return versions.Contains(version)
}

// globalPython returns the request in the options and variables.
func (c *client) globalPython() pythonRequest {
	word, _ := c.settings.word("python")
	return pythonRequest{Word: word}
}

// localPython is globalPython, or else the nearest .python-version.
func (c *client) localPython() pythonRequest {
	r := c.globalPython()
	if dir, ok := c.Nearest(c.projectDir(), ".python-version"); ok && r.Text == "" {
		data, _ := c.ReadFile(filepath.Join(dir, ".python-version")) // uv passes over one that it cannot read
		for line := range strings.Lines(string(data)) {
			if line = strings.TrimSpace(line); r.Text == "" && !strings.HasPrefix(line, "#") {
				r.Text = line
			}
		}
	}
	return r
}

// environment returns the virtual environment at dir if it meets the request,
// and otherwise the empty one that uv would make. dir may be "".
func (c *client) environment(ctx context.Context, dir string, r pythonRequest) (resolve.Target, error) {
	if dir != "" && !r.Unknown {
		if target, err := resolve.VirtualEnv(ctx, c.Session, dir); err == nil && (r.isPath() || r.accepts(target.Version)) {
			return c.crossCompile(target)
		}
	}
	target := c.interpreter(ctx, r)
	target.Installed = nil
	return c.crossCompile(target)
}

// interpreter finds a Python as uv does: its own builds first, then PATH. If
// there is none, the total records that uv will fetch one.
func (c *client) interpreter(ctx context.Context, r pythonRequest) resolve.Target {
	if r.Unknown {
		return resolve.Guess(c.Session, "")
	}
	if path, ok := c.Resolve(r.Text); ok && r.Text != "" && (r.isPath() || c.Exists(path)) {
		return c.interpreterAt(ctx, path)
	}
	version, _ := parsePython(r.Text)
	if c.Session.Remote() {
		return resolve.Guess(c.Session, version)
	}
	preference := c.settings.text("python-preference")
	managed, hasManaged := c.managedPython(r)
	hasManaged = hasManaged && preference != "only-system" && !c.settings.on("no-managed-python")
	if (!hasManaged || preference == "system") && preference != "only-managed" && !c.settings.on("managed-python") {
		if target, ok := c.systemPython(ctx, r); ok {
			return target
		}
	}
	if hasManaged {
		return resolve.Guess(c.Session, managed.String())
	}
	if downloads := c.settings.text("python-downloads"); downloads != "never" && downloads != "manual" && !c.settings.on("no-python-downloads") {
		c.total.Omit(errPythonBuild)
	}
	return resolve.Guess(c.Session, version)
}

// interpreterAt describes a Python that is named by its path, without running it.
func (c *client) interpreterAt(ctx context.Context, path string) resolve.Target {
	for _, dir := range []string{path, filepath.Dir(filepath.Dir(path))} {
		if target, err := resolve.VirtualEnv(ctx, c.Session, dir); err == nil {
			return target
		}
	}
	version, _ := parsePython(filepath.Base(path))
	return resolve.Guess(c.Session, version)
}

// managedPython returns the newest of uv's own builds that meets the request.
func (c *client) managedPython(r pythonRequest) (newest pep.Version, found bool) {
	for _, dir := range c.Glob(c.dataDir("UV_PYTHON_INSTALL_DIR", "python"), "*-*-*") {
		key := strings.Split(filepath.Base(dir), "-") // cpython-3.12.1-linux-x86_64-gnu
		number, variant, _ := strings.Cut(key[1], "+")
		version, err := pep.ParseVersion(number)
		alike := strings.HasPrefix(r.Text, "pypy") == (key[0] == "pypy") && strings.HasSuffix(r.Text, "t") == (variant == "freethreaded")
		if err == nil && alike && r.accepts(version) && version.Compare(newest) > 0 {
			newest, found = version, true
		}
	}
	return newest, found
}

// systemPython returns the first Python on PATH that meets the request.
func (c *client) systemPython(ctx context.Context, r pythonRequest) (resolve.Target, bool) {
	const oldest, newest = 8, 16 // the minor versions that are looked for by name
	programs := []string{"python3", "python"}
	for minor := newest; minor >= oldest; minor-- {
		programs = append(programs, fmt.Sprintf("python3.%d", minor))
	}
	wanted, _ := parsePython(r.Text)
	for _, program := range programs {
		// Starting an interpreter takes time, so one whose name rules it out is passed over.
		if named, _ := parsePython(program); strings.Contains(named, ".") {
			latest, _ := pep.ParseVersion(named + ".99")
			if !r.accepts(latest) && !strings.HasPrefix(wanted, named+".") {
				continue
			}
		}
		if target, err := resolve.OnPath(ctx, c.Session, program); err == nil && r.accepts(target.Version) {
			return target, true
		}
	}
	return resolve.Target{}, false
}

// projectTarget returns the environment that a workspace is synced into.
func (c *client) projectTarget(ctx context.Context, w *workspace) (resolve.Target, error) {
	r := c.localPython()
	for _, member := range w.members {
		r.bounds = append(r.bounds, member.RequiresPython...)
	}
	dir := filepath.Join(w.root.dir, ".venv")
	switch custom, _ := c.Lookup("UV_PROJECT_ENVIRONMENT"); {
	case c.flags.has("active") && c.Getenv("VIRTUAL_ENV") != "":
		dir = c.Folder("VIRTUAL_ENV")
	case w.script || c.settings.on("isolated") || custom.Unknown || w.root.dir == "":
		dir = ""
	case filepath.IsAbs(custom.Text):
		dir = custom.Text
	case custom.Text != "":
		dir = filepath.Join(w.root.dir, custom.Text)
	}
	return c.environment(ctx, dir, r)
}

// activeEnvironment returns the folder of the environment that is activated or nearest, or "".
func (c *client) activeEnvironment() string {
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if word, _ := c.Lookup(variable); word.Text != "" {
			dir, _ := c.Abs(word) // empty if it cannot be known
			return dir
		}
	}
	if dir, ok := c.Nearest(c.Dir, ".venv"); ok {
		return filepath.Join(dir, ".venv")
	}
	return ""
}

// looseTarget returns the environment of a uv run outside any project.
func (c *client) looseTarget(ctx context.Context) (resolve.Target, error) {
	return c.environment(ctx, c.activeEnvironment(), c.localPython())
}

// pipTarget returns the environment that uv pip installs into. Where there is
// none, uv would stop, so an earlier part of the command is taken to make it.
func (c *client) pipTarget(ctx context.Context) (resolve.Target, error) {
	r := c.globalPython()
	var target resolve.Target
	var err error
	if path, _ := c.Resolve(r.Text); c.settings.on("system") || r.isPath() || r.Text != "" && c.Exists(path) {
		c.flags["python-preference"] = frontend.Words("system")
		target, err = c.crossCompile(c.interpreter(ctx, r))
	} else {
		target, err = c.environment(ctx, c.activeEnvironment(), r)
		target.Guessed = target.Guessed || target.Installed == nil
	}
	if word, ok := c.settings.word("target"); ok {
		dir, _ := c.Abs(word)
		target.Installed = resolve.InstalledIn(c.Session, dir)
	} else if word, ok := c.settings.word("prefix"); ok {
		dir, _ := c.Abs(word)
		target.Installed = resolve.InstalledIn(c.Session, c.Glob(dir, "lib/*/site-packages")...)
	}
	return target, err
}

// venv sizes uv venv: a Python that must be fetched, and the packages of --seed.
func (c *client) venv(ctx context.Context) error {
	target, err := c.environment(ctx, "", c.localPython())
	if err != nil || !c.flags.has("seed") {
		return err
	}
	r := c.request(target)
	r.Requirements = []pep.Requirement{{Name: "pip"}}
	if target.Version.Segment(1) < 12 {
		r.Requirements = append(r.Requirements, pep.Requirement{Name: "setuptools"}, pep.Requirement{Name: "wheel"})
	}
	c.install(ctx, r)
	return nil
}

// installPythons sizes uv python install, which does nothing for a build that is there.
func (c *client) installPythons(context.Context) error {
	requests := []pythonRequest{c.localPython()}
	if len(c.operands) > 0 {
		requests = nil
		for _, word := range c.operands {
			requests = append(requests, pythonRequest{Word: word})
		}
	}
	if c.flags.has("reinstall", "r", "upgrade", "install-dir", "index-url") || slices.ContainsFunc(requests, func(r pythonRequest) bool {
		_, found := c.managedPython(r)
		return !found || r.Unknown
	}) {
		return errPythonBuild
	}
	return nil
}

// lacks returns a test for requirements that an environment does not meet by itself.
func lacks(target resolve.Target) func(pep.Requirement) bool {
	return func(r pep.Requirement) bool {
		installed, ok := target.Installed[r.Name]
		return !ok || !r.Specifiers.Contains(installed.Version)
	}
}

func versions(installed map[string]resolve.Installed) map[string]pep.Version {
	all := map[string]pep.Version{}
	for name, distribution := range installed {
		all[name] = distribution.Version
	}
	return all
}

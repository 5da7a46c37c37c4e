package pipx

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/pep"
)

const (
	day = 24 * time.Hour
	// runLifetime is how long pipx run keeps an environment.
	runLifetime = 14 * day
	// sharedLifetime is how long pipx goes without upgrading the pip that its environments share.
	sharedLifetime = 30 * day
)

// An environment is one of pipx's, as its pipx_metadata.json describes it.
// Without a folder it is one that pipx has yet to make.
type environment struct {
	dir      string
	Backend  string
	Main     installed            `json:"main_package"`
	Injected map[string]installed `json:"injected_packages"`
}

type installed struct {
	Spec    string   `json:"package_or_url"`
	PipArgs []string `json:"pip_args"`
	Pinned  bool
}

func (e environment) packages(injected bool) []installed {
	all := []installed{e.Main}
	for _, name := range slices.Sorted(maps.Keys(e.Injected)) {
		if injected {
			all = append(all, e.Injected[name])
		}
	}
	return all
}

func (c *client) home() string {
	switch legacy := filepath.Join(c.Session.Home(), ".local", "pipx"); {
	case c.args.Has("--global") && c.Getenv("PIPX_GLOBAL_HOME") != "":
		return c.Folder("PIPX_GLOBAL_HOME")
	case c.args.Has("--global"):
		return "/opt/pipx"
	case c.Getenv("PIPX_HOME") != "":
		return c.Folder("PIPX_HOME")
	case c.Exists(legacy):
		return legacy
	case runtime.GOOS == "windows" && c.Exists(filepath.Join(c.Session.Home(), "pipx")):
		return filepath.Join(c.Session.Home(), "pipx")
	}
	return c.AppFolder(frontend.Data, appName())
}

// appName is doubled on Windows, where platformdirs adds a folder for the author.
func appName() string {
	if runtime.GOOS == "windows" {
		return filepath.Join("pipx", "pipx")
	}
	return "pipx"
}

// app returns the environment of an installed app, or else a new one.
func (c *client) app(name string) environment {
	return c.readEnvironment(filepath.Join(c.home(), "venvs", pep.Normalize(name)))
}

func (c *client) readEnvironment(dir string) environment {
	env := environment{dir: dir}
	data, err := c.Session.ReadFile(filepath.Join(dir, "pipx_metadata.json"))
	if err != nil || json.Unmarshal(data, &env) != nil {
		return environment{}
	}
	return env
}

func (c *client) environments(parent string) []environment {
	var all []environment
	for _, dir := range c.Glob(parent, "*") {
		if env := c.readEnvironment(dir); env.dir != "" {
			all = append(all, env)
		}
	}
	return all
}

// cachedRun returns the environment that an earlier pipx run left for a package, or else a new one.
func (c *client) cachedRun(spec string) environment {
	if c.args.Has("--no-cache", "--refresh") {
		return environment{}
	}
	cached := c.environments(filepath.Join(c.home(), ".cache"))
	for _, env := range append(cached, c.environments(c.AppFolder(frontend.Cache, appName()))...) {
		if env.Main.Spec == spec && c.younger(env.dir, runLifetime) && !c.Exists(filepath.Join(env.dir, "pipx_expired_venv")) {
			return env
		}
	}
	return environment{}
}

// upgradesSharedPip reports whether pipx first fetches the pip that its environments share.
func (c *client) upgradesSharedPip() bool {
	if c.args.Has("--skip-maintenance") || c.Getenv("PIPX_DISABLE_SHARED_LIBS_AUTO_UPGRADE") == "1" {
		return false
	}
	return !slices.ContainsFunc(c.Glob(c.home(), "shared/*/pip*"), func(pip string) bool { return c.younger(pip, sharedLifetime) })
}

func (c *client) younger(path string, age time.Duration) bool {
	info, ok := c.Stat(path)
	return ok && time.Since(info.ModTime()) < age
}

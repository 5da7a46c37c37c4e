package poetry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// configure reads the project's poetry.toml and the user's config.toml, either of which may be absent.
func (c *client) configure() {
	variable, dir := "POETRY_CONFIG_DIR", c.AppFolder(frontend.Config, "pypoetry")
	if c.Getenv(variable) != "" {
		dir = c.Folder(variable)
	}
	path := filepath.Join(dir, "config.toml")
	_ = c.ReadTOML(filepath.Join(c.project.dir, "poetry.toml"), &c.localConfig)
	_ = c.ReadTOML(path, &c.userConfig)

	_, ownDir := c.Lookup(variable)
	_, ownBase := c.Lookup("XDG_CONFIG_HOME")
	_, ownAppData := c.Lookup("APPDATA")
	if _, written := c.Files[path]; ownDir && ownBase && ownAppData && !written {
		for name := range c.userConfig.Table("repositories") {
			c.Session.Trust(c.userConfig.Table("repositories", name).Text("url"))
		}
	}
}

// setting returns the value of a key such as "virtualenvs.in-project", or "".
func (c *client) setting(key string) string {
	variable := "POETRY_" + strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(key))
	path := strings.Split(key, ".")
	tables, name := path[:len(path)-1], path[len(path)-1]
	return cmp.Or(c.Getenv(variable), c.localConfig.Table(tables...).Text(name), c.userConfig.Table(tables...).Text(name))
}

func (c *client) isOff(key string) bool {
	value := strings.ToLower(c.setting(key))
	return value == "false" || value == "0"
}

func (c *client) cacheDir() string {
	return cmp.Or(c.setting("cache-dir"), c.AppFolder(frontend.Cache, "pypoetry"))
}

// target returns the environment that Poetry installs into, which may be one that it has yet to make.
func (c *client) target(ctx context.Context) resolve.Target {
	if c.Session.Remote() {
		return resolve.Guess(c.Session, "")
	}
	home := cmp.Or(strings.ReplaceAll(c.setting("virtualenvs.path"), "{cache-dir}", c.cacheDir()), filepath.Join(c.cacheDir(), "virtualenvs"))
	name := environmentName(c.project)
	var chosen frontend.Table
	_ = c.ReadTOML(filepath.Join(home, "envs.toml"), &chosen) // there only after poetry env use
	series := chosen.Table(name).Text("minor")

	dir := ""
	if active := cmp.Or(c.Getenv("VIRTUAL_ENV"), c.Getenv("CONDA_PREFIX")); active != "" && series == "" && c.Getenv("CONDA_DEFAULT_ENV") != "base" {
		dir, _ = c.Resolve(active)
	} else if inProject := filepath.Join(c.project.dir, ".venv"); c.Exists(inProject) && !c.isOff("virtualenvs.in-project") {
		dir = inProject
	}
	if dir != "" {
		if target, err := resolve.VirtualEnv(ctx, c.Session, dir); err == nil {
			return target
		}
	}
	base := c.python(ctx, series)
	if c.isOff("virtualenvs.create") {
		return base
	}
	if target, err := resolve.VirtualEnv(ctx, c.Session, filepath.Join(home, name+"-py"+base.Environment()["python_version"])); err == nil && dir == "" {
		return target
	}
	base.Installed = nil
	return base
}

// python describes the interpreter on PATH: that of a series such as "3.12", or the usual one.
func (c *client) python(ctx context.Context, series string) resolve.Target {
	programs := []string{"python", "python3"}
	if series != "" && strings.Trim(series, "0123456789.") == "" {
		programs = []string{"python" + series}
	}
	for _, program := range programs {
		if target, err := resolve.OnPath(ctx, c.Session, program); err == nil {
			return target
		}
	}
	return resolve.Guess(c.Session, series)
}

// environmentName returns how the names of a project's environments start.
func environmentName(p *project) string {
	const longest = 42
	dir, err := filepath.EvalSymlinks(p.dir)
	if err != nil {
		dir = p.dir
	}
	if runtime.GOOS == "windows" {
		dir = strings.ToLower(dir)
	}
	digest := sha256.Sum256([]byte(dir))
	return p.Name[:min(len(p.Name), longest)] + "-" + base64.URLEncoding.EncodeToString(digest[:])[:8]
}

// cached reports whether the artifact cache holds a file. Its folder is named
// by the digest of a JSON object with the file's hash and URL.
func (c *client) cached(d resolve.Distribution) bool {
	keys := []string{fmt.Sprintf(`{"sha256":%q,"url":%q}`, d.SHA256, d.URL), fmt.Sprintf(`{"url":%q}`, d.URL)}
	return slices.ContainsFunc(keys, func(key string) bool {
		digest := sha256.Sum256([]byte(key))
		name := hex.EncodeToString(digest[:])
		return c.Exists(filepath.Join(c.cacheDir(), "artifacts", name[:2], name[2:4], name[4:6], name[6:], d.Filename))
	})
}

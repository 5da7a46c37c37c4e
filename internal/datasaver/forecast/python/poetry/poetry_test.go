package poetry

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast/python/frontend/frontendtest"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/testenv"
)

func TestRecognize(t *testing.T) {
	frontendtest.Targets(t, Ecosystem, map[string]string{
		"poetry add torch":                         "torch",
		"poetry add -G dev pytest ruff":            "pytest ruff",
		"poetry add --source cpu torch@^2":         "torch@^2",
		"poetry add --python '<3.11' tomli":        "tomli",
		"poetry add -E socks requests":             "requests",
		"poetry add git+https://me:pw@git.test/x":  "git+https://git.test/x",
		"poetry add --lock numpy":                  "numpy",
		"poetry -C api install --with docs":        "install",
		"poetry install --no-root --only main":     "install",
		"python3 -m poetry install":                "install",
		"cd app && poetry sync --without dev 2>&1": "sync",
		"poetry update numpy":                      "update numpy",
		"poetry lock":                              "lock",
		"poetry self add poetry-plugin-export":     "self add poetry-plugin-export",
		"poetry python install 3.13":               "python install 3.13",

		"poetry": "", "poetry add": "", "poetry --version": "", "poetry install --help": "",
		"poetry install --dry-run": "", "poetry install --only-root": "", "poetry show --tree": "",
		"poetry run pytest install": "", "poetry remove numpy": "", "poetry check --lock": "", "poetry self show": "",
		"poetry python list": "", "poetry -C install env info": "", "echo poetry install": "",
	})
}

var catalogue = []indextest.Package{
	{Name: "web", Version: "1.4", Requires: []string{"core", "tls; extra == 'secure'", "console; sys_platform == 'win32'"}},
	{Name: "web", Version: "2.0"},
	{Name: "core", Version: "1.0"},
	{Name: "tls", Version: "1.0"},
	{Name: "console", Version: "1.0"},
	{Name: "check", Version: "0.2.5"},
	{Name: "check", Version: "0.3.0"},
	{Name: "docs", Version: "1.0"},
	{Name: "db", Version: "1.0"},
	{Name: "db", Version: "2.0"},
}

const source = "[[tool.poetry.source]]\nname = 'local'\nurl = '{INDEX}'\n"

const ownTables = `[tool.poetry]
name = "My_App"
version = "1"
package-mode = false
[tool.poetry.dependencies]
python = "^3.9"
web = {version = "^1.2", extras = ["secure"]}
console = {version = "*", platform = "win32"}
db = [{version = "~1.0", python = ">=3.10", optional = true}, {version = "2.0", python = "<3.10", optional = true}]
[tool.poetry.extras]
store = ["db"]
[tool.poetry.group.dev.dependencies]
check = "^0.2"
[tool.poetry.group.docs]
optional = true
dependencies = {docs = "*"}
` + source

func TestAgainstPoetry(t *testing.T) {
	t.Parallel()
	m := frontendtest.New(t, Ecosystem, catalogue...).Install("poetry")
	m.Env["POETRY_KEYRING_ENABLED"], m.Env["POETRY_VIRTUALENVS_OPTIONS_NO_PIP"] = "false", "true"
	m.Write("pyproject.toml", ownTables)
	m.Check("poetry", "cold", "poetry install --without dev", 3)
	m.Want("poetry install --only main", "exact", "3 already installed")
	m.Add(indextest.Package{Name: "core", Version: "1.1"}, indextest.Package{Name: "check", Version: "0.2.9"})
	m.Check("poetry", "half", "poetry sync --with docs -E store", 3)
	m.Remove("~/.cache/pypoetry/virtualenvs")
	m.Want("poetry install", "exact", "4 in poetry's cache")
	m.Want("poetry install --only main --no-cache", "exact: core 1.0, tls 1.0, web 1.4")
	m.Check("poetry", "update", "poetry update core", 1)
	m.Check("poetry", "add", "poetry add -G dev check@latest", 1)
}

func TestProjects(t *testing.T) {
	m := frontendtest.New(t, Ecosystem, catalogue...)
	m.Want("poetry install", "unknown", "pyproject.toml")

	m.Write("api/pyproject.toml", `[project]
name = "api"
dependencies = ["web (>=1,<2)"]
optional-dependencies = {store = ["db"]}
[dependency-groups]
dev = ["check"]
[tool.poetry.dependencies]
web = {source = "local"}
`+source)
	m.Want("poetry -C api install", "estimate: check 0.3.0, core 1.0, web 1.4")
	m.Want("poetry -C api install --only main --all-extras", "estimate: core 1.0, db 2.0, web 1.4")
	m.Want("poetry -C api add 'web[secure]@~1.4' db=1.0 $(cat more)", "at_least: check 0.3.0, core 1.0, db 1.0, tls 1.0, web 1.4", "$(cat more)")
	m.Want("poetry -C api add --source private secret", "unknown", `no source "private"`)

	// A lock from before groups were recorded still pins.
	m.Write("api/poetry.lock", "[[package]]\nname = 'check'\nversion = '0.2.5'\n")
	m.Want("poetry -C api install --only dev", "estimate: check 0.2.5")
	m.Want("poetry -C api update --only dev", "estimate: check 0.3.0")
	m.Write("api/poetry.lock", "[[package]\n")
	m.Want("poetry -C api install", "unknown", "poetry.lock is not valid at line 1")
}

func TestOnlyTheUsersRepositoriesAreTrusted(t *testing.T) {
	m := frontendtest.New(t, Ecosystem, catalogue...)
	m.Trusted = nil
	const repository = "[repositories.local]\nurl = '{INDEX}'\n"
	m.Write("pyproject.toml", ownTables)
	m.Write("poetry.toml", repository)
	m.Write("mine/config.toml", repository)
	m.Want("POETRY_CONFIG_DIR=mine poetry install --only dev", "none")
	if requests := m.Traffic.Requests(); len(requests) > 0 {
		t.Errorf("the project's index was asked for %q", requests)
	}
	m.Env["POETRY_CONFIG_DIR"] = m.Dir + "/mine"
	m.Want("poetry install --only dev", "estimate: check 0.2.5")
}

func TestConstraintsAgainstPoetry(t *testing.T) {
	t.Parallel()
	constraints := []string{
		"^1.2.3", "^1.2", "^1", "^0.2.3", "^0.0.3", "^0.0", "^0", "~1.2.3", "~1.2", "~1", "~=1.2", "*", "1.*", "1.2.*",
		"1.2.3", "=1.2.3", "==1.2", ">= 1.2, < 2", ">=1.2 <1.3", "!=1.2.3", "^0.2 || ^2", "^1.2rc1",
	}
	versions := strings.Fields("0.0.2 0.0.3 0.0.4 0.1 0.2.3 0.2.9 0.3 1 1.2 1.2.3 1.2.9 1.3 1.9 2 2.1 3")
	out := testenv.Run(t, testenv.Installed(t, "clients/bin/python"), append([]string{"-I", "-c", `
import sys
from poetry.core.constraints.version import Version, parse_constraint
for text in sys.argv[2:]:
    print([v for v in sys.argv[1].split() if parse_constraint(text).allows(Version.parse(v))])
`, strings.Join(versions, " ")}, constraints...)...)
	lines := strings.Split(strings.NewReplacer("'", "", ",", "").Replace(string(out)), "\n")
	for i, text := range constraints {
		c, err := parseConstraint(text)
		var allowed []string
		for _, number := range versions {
			if version, _ := pep.ParseVersion(number); c.allows(version) {
				allowed = append(allowed, number)
			}
		}
		if err != nil || fmt.Sprint(allowed) != lines[i] {
			t.Errorf("%s allows %v (%v), but in Poetry %s", text, allowed, err, lines[i])
		}
	}
}

func FuzzConstraint(f *testing.F) {
	for _, seed := range []string{"^1.2", "~0.0.3 || >= 2, <3", "web[a]@^1", "db=1.*"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseAddition(text, "/project")
		if c, err := parseConstraint(text); err == nil {
			if _, err := pep.ParseSpecifiers(c.around(pep.Version{}).String()); err != nil {
				t.Errorf("%q became specifiers that cannot be read: %v", text, err)
			}
		}
	})
}

func FuzzProjectAndLock(f *testing.F) {
	f.Add(ownTables)
	f.Add("[[package]]\nname = 'A'\nversion = '1'\ngroups = ['main']\nmarkers = {main = 'extra == \"x\"'}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parseProject("/project", []byte(text)); err == nil {
			groups, _ := p.groups()
			r := reading{project: p, extras: p.extras(), sources: map[string]string{}}
			_ = r.read(groups)
			_, _ = p.indexes(r.sources)
		}
		if lock, err := parseLock([]byte(text)); err == nil && len(lock.selected(nil, nil, nil)) > 0 {
			t.Error("packages were selected without any group")
		}
	})
}

package uv

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast/python/frontend/frontendtest"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/testenv"
)

var catalogue = []indextest.Package{
	{Name: "web", Version: "1.0", Requires: []string{"core<2"}},
	{Name: "web", Version: "2.0", Requires: []string{"core>=1", "tls; extra == 'secure'", "console; sys_platform == 'win32'"}},
	{Name: "core", Version: "1.0"},
	{Name: "core", Version: "2.0"},
	{Name: "core", Version: "3.0rc1"},
	{Name: "tls", Version: "1.0"},
	{Name: "console", Version: "1.0"},
	{Name: "native", Version: "1.0", Tag: "py3-none-win_amd64", Bytes: 90_000},
	{Name: "native", Version: "1.0"},
	{Name: "lint", Version: "1.0", Script: "lint"},
	{Name: "lint", Version: "2.0", Script: "lint", Requires: []string{"core"}},
	{Name: "docs", Version: "1.0"},
	{Name: "check", Version: "1.0"},
}

func machine(t *testing.T) *frontendtest.Machine {
	t.Parallel()
	m := frontendtest.New(t, Ecosystem, catalogue...)
	m.Env["UV_DEFAULT_INDEX"] = m.URL
	return m
}

func TestHermesAgainstUV(t *testing.T) {
	m := machine(t).Install("uv")
	m.AddHermes()
	compare := func(client, state, text string) int {
		size := m.Forecast(text)
		indextest.Compare(t, client, state, size, m.Run(text))
		return len(size.Files)
	}
	removeHalf := func() {
		m.Run(`for pin in $(uv pip freeze); do [ $((i = 1 - i)) = 0 ] && half="$half ${pin%%==*}"; done; uv pip uninstall $half`)
		m.Remove("~/.cache")
	}
	m.Run("uv venv")
	all := compare("uv-pip", "hermes-cold", "uv pip install hermes-agent")
	removeHalf()
	if half := compare("uv-pip", "hermes-half", "uv pip install hermes-agent"); all < 50 || half != all/2 {
		t.Errorf("got %d files and then %d, want over 50 and then half", all, half)
	}

	// The index has only this platform's wheels, so the lock is made for it alone.
	m.Write("pyproject.toml", `[project]
name = "app"
version = "1"
requires-python = "==3.11.*"
dependencies = ["hermes-agent"]
[tool.uv]
environments = ["sys_platform == 'linux'"]
`)
	m.Run("uv lock")
	removeHalf()
	compare("uv-sync", "hermes-half", "uv sync")
	m.Remove(".venv", "~/.cache")
	compare("uv-sync", "hermes-cold", "uv sync")
}

func TestPipAgainstUV(t *testing.T) {
	m := machine(t).Install("uv")
	m.Run("uv venv")
	m.Check("uv-pip", "cold", "uv pip install 'web[secure]' native", 4)
	m.Check("uv-pip", "installed", "uv pip install web", 0)
	m.Check("uv-pip", "downgrade", "uv pip install 'web<2'", 2)
	m.Run("uv venv --clear")
	m.Check("uv-pip", "cached", "uv pip install web lint", 1)
	m.Check("uv-pip", "no-cache", "uv pip install -n --reinstall-package web web", 1)
	m.Check("uv-pip", "prerelease", "uv pip install -U --prerelease=allow core", 1)
	m.Check("uv-pip", "platform", "uv pip install --target win --python-platform windows native web", 2)

	m.Remove(".venv", "~/.cache")
	m.Run("uv venv")
	m.Write("requirements.txt", "web==1.0\ndocs\n")
	m.Check("uv-pip", "sync", "uv pip sync requirements.txt", 2)
	m.Write("overrides.txt", "core==2.0\n")
	m.Check("uv-pip", "override", "uv pip install -r requirements.txt --override overrides.txt", 1)
	m.Write("pyproject.toml", appProject)
	m.Check("uv-pip", "project", "uv pip install -r pyproject.toml --extra secure --group dev", 4)
	m.Run("uv export -o pylock.toml --no-dev")
	m.Remove(".venv", "~/.cache")
	m.Run("uv venv")
	m.Check("uv-pip", "pylock", "uv pip sync pylock.toml", 3)
}

func TestCachedSourceArchiveAgainstUV(t *testing.T) {
	m := machine(t).Install("uv")
	m.Add(indextest.Package{Name: "legacy", Version: "1.0", Source: true})
	m.Run("uv venv")
	m.Want("uv pip install legacy docs", "at_least: docs 1.0, legacy 1.0", "source archive")
	m.Run("uv pip install legacy && uv venv --clear")
	indextest.Compare(t, "uv-pip", "cached-source", m.Forecast("uv pip install legacy docs"), m.Run("uv pip install legacy docs"))
}

func TestIndexOrderAgainstUV(t *testing.T) {
	m := machine(t).Install("uv")
	private := indextest.New(t, indextest.Options{})
	private.Add(indextest.Package{Name: "core", Version: "0.5"}, indextest.Package{Name: "torch", Version: "2.0+cpu"})
	m.Trusted = append(m.Trusted, private.Host)
	m.Env["PIP_INDEX_URL"] = private.URL
	check := func(state, text string) {
		m.Remove(".venv", "~/.cache")
		m.Run("uv venv")
		size := m.Forecast(text)
		private.Downloads()
		downloads := m.Run(text)
		maps.Copy(downloads, private.Downloads())
		indextest.Compare(t, "uv-pip", state, size, downloads)
	}
	check("pip-ignored", "uv pip install core")
	check("first-index", "uv pip install --extra-index-url "+private.URL+" core docs")
	check("best-match", "uv pip install --index "+private.URL+" --index-strategy unsafe-best-match core")
	check("option-over-variable", "uv pip install --index-url "+private.URL+" core")

	delete(m.Env, "UV_DEFAULT_INDEX")
	m.Write("~/.config/uv/uv.toml", "[[index]]\nurl = '{INDEX}'\ndefault = true\n")
	check("option-over-file", "uv pip install --index-url "+private.URL+" core")
	m.Write("uv.toml", "[[index]]\nurl = '{INDEX}'\n")
	check("extra-over-file", "uv pip install --extra-index-url "+private.URL+" core")
	m.Remove("uv.toml")
	m.Write("pyproject.toml", `[project]
name = "app"
version = "1"
dependencies = ["torch", "core"]
[tool.uv.sources]
torch = [{index = "cpu", marker = "sys_platform != 'emscripten'"}]
[[tool.uv.index]]
name = "cpu"
explicit = true
url = "`+private.URL+`"
`)
	check("explicit", "uv pip install -r pyproject.toml")
}

const appProject = `[project]
name = "app"
version = "1"
requires-python = ">=3.9"
dependencies = ["web>=2", "native"]
[project.optional-dependencies]
secure = ["web[secure]"]
[dependency-groups]
dev = ["check"]
docs = ["docs", {include-group = "dev"}]
`

func TestSyncAgainstUV(t *testing.T) {
	m := machine(t).Install("uv")
	m.Write("pyproject.toml", appProject)
	m.Check("uv-sync", "unlocked", "uv sync", 4)
	for options, files := range map[string]int{
		"": 4, "--no-dev": 3, "--frozen --all-extras": 5, "--only-group docs": 2, "--all-groups --no-install-package core": 4,
		"--python-platform windows --no-default-groups": 4,
	} {
		m.Remove(".venv", "~/.cache")
		m.Traffic.Reset()
		if m.Forecast("uv sync " + options); m.Traffic.Total() > 0 {
			t.Errorf("uv sync %s: the lock has sizes, yet the forecast asked for %q", options, m.Traffic.Requests())
		}
		m.Check("uv-sync", "cold", "uv sync "+options, files)
	}
	m.Remove(".venv", "~/.cache")
	m.Run("uv sync --only-group docs")
	m.Remove("~/.cache")
	m.Check("uv-sync", "half", "uv sync --group docs", 3)
	m.Want("uv run python -V", "none")
	m.Want("uv lock", "none")

	m.Add(indextest.Package{Name: "core", Version: "2.5"})
	m.Check("uv-add", "pins-kept", "uv add lint", 1)
	m.Check("uv-sync", "upgrade", "uv sync --upgrade-package core", 1)
	m.Write("pyproject.toml", strings.Replace(appProject, "web>=2", "web<2", 1))
	m.Want("uv lock", "unknown", "metadata")
	m.Check("uv-run", "stale-lock", "uv run python -V", 2)
	m.Check("uv-run", "with", "uv run --with tls,web python -V", 1)
}

func TestWorkspaceAgainstUV(t *testing.T) {
	m := machine(t).Install("uv")
	m.Write("pyproject.toml", `[tool.uv.workspace]
members = ["packages/*"]
exclude = ["packages/old"]
[tool.uv.sources]
lib = {workspace = true}
[dependency-groups]
dev = ["check"]
`)
	m.Write("packages/old/pyproject.toml", "[project]\nname = 'old'\nversion = '1'\ndependencies = ['console']\n")
	m.Write("packages/site/pyproject.toml", "[project]\nname = 'site'\nversion = '1'\ndependencies = ['docs']\n")
	m.Write("packages/api/pyproject.toml", "[project]\nname = 'api'\nversion = '1'\ndependencies = ['lib[secure]']\n")
	m.Write("packages/lib/pyproject.toml", `[project]
name = "lib"
version = "1"
dependencies = ["core"]
optional-dependencies = {secure = ["tls"]}
[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
`)
	m.Write("packages/lib/src/lib/__init__.py", "")
	for text, files := range map[string]int{"uv sync": 4, "uv sync --package site": 1, "cd packages/api && uv sync": 2} {
		m.Remove("uv.lock")
		for _, state := range []string{"workspace-unlocked", "workspace-locked"} {
			m.Remove(".venv", "~/.cache")
			m.Check("uv-sync", state, text, files)
		}
	}
}

func TestConflictingExtrasAgainstUV(t *testing.T) {
	m := machine(t).Install("uv")
	m.Write("pyproject.toml", `[project]
name = "app"
version = "1"
dependencies = ["lint"]
optional-dependencies = {old = ["core<2"], new = ["core>=2"]}
[tool.uv]
conflicts = [[{extra = "old"}, {extra = "new"}]]
`)
	m.Run("uv lock")
	m.Check("uv-sync", "conflict", "uv sync --extra old", 2)
	m.Check("uv-sync", "conflict", "uv sync --extra new", 1)
}

const script = "# /// script\n# dependencies = [\n#   'web<2',\n# ]\n# ///\nimport web\n"

func TestScriptsAndToolsAgainstUV(t *testing.T) {
	m := machine(t).Install("uv", "uvx")
	m.Write("pyproject.toml", appProject)
	m.Write("job.py", script)
	m.Check("uv-run", "script", "uv run job.py --with docs", 2)
	m.Run("uv lock --script job.py")
	m.Remove(".venv", "~/.cache")
	m.Add(indextest.Package{Name: "core", Version: "1.5"})
	m.Check("uv-run", "script-locked", "uv run --with docs job.py", 3)
	m.Check("uv-run", "script-input", "uv run - <<'EOF'\n"+script+"EOF", 1)

	m.Remove(".venv", "~/.cache")
	m.Check("uvx", "cold", "uvx --with tls lint --from docs", 3)
	m.Check("uvx", "half", "uvx --from 'lint==2' --with docs lint", 1)
	m.Want("uvx lint", "none")
	m.Check("uv-tool", "install", "uv tool install 'lint<2'", 1)
	m.Add(indextest.Package{Name: "lint", Version: "1.5", Script: "lint"}, indextest.Package{Name: "lint", Version: "3.0", Script: "lint"})
	m.Check("uvx", "installed", "uvx lint", 0)
	m.Check("uvx", "latest", "uvx lint@latest", 1)
	m.Check("uv-tool", "upgrade", "uv tool upgrade --all", 1)
}

func TestOptionsAgainstUV(t *testing.T) {
	option := regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)(?:\.\.\.)?( <)?`)
	for _, subcommand := range []string{
		"run", "add", "remove", "sync", "lock", "build", "venv", "python install",
		"pip install", "pip sync", "pip compile", "tool run", "tool install", "tool upgrade",
	} {
		help := testenv.Run(t, testenv.Installed(t, "clients/bin/uv"), strings.Fields(subcommand+" --help")...)
		found := option.FindAllStringSubmatch(string(help), -1)
		if len(found) < 10 {
			t.Fatalf("uv %s lists only %d options", subcommand, len(found))
		}
		ours := strings.Fields(options(subcommand).Valued)
		for _, match := range found {
			for _, name := range match[1:3] {
				if takesValue := match[3] != ""; name != "" && slices.Contains(ours, name) != takesValue {
					t.Errorf("uv %s %s: takes a value is %t", subcommand, name, takesValue)
				}
			}
		}
	}
}

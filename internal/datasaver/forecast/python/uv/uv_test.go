package uv

import (
	"fmt"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/frontend/frontendtest"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/datasaver/forecast/python/pep"
)

func TestRecognize(t *testing.T) {
	frontendtest.Targets(t, Ecosystem, map[string]string{
		"uv pip install torch numpy 2>&1":                     "torch numpy",
		"uv -q --cache-dir pip pip install -p 3.12 torch":     "torch",
		"uv pip install --no-binary :all: -c c.txt lxml":      "lxml",
		"uv pip install -r requirements.txt -e .":             "requirements.txt .",
		"uv pip install --group dev":                          "pip install",
		"uv pip install --no-index -f https://files.test/ x":  "x",
		"uv pip install 'x @ https://me:pw@files.test/x.whl'": "x @ https://files.test/x.whl",
		"uv pip install a b c d e f g":                        "a b c d e and 2 more",
		"uv pip sync requirements.txt":                        "requirements.txt",
		"uv pip compile requirements.in -o requirements.txt":  "pip compile requirements.in",
		"python3 -m uv pip install rich":                      "rich",
		"uv add --dev pytest":                                 "pytest",
		"uv add --editable ../lib --optional gpu":             "../lib",
		"uv add --no-binary lxml -m 'os_name == \"nt\"'":      "lxml",
		"uv remove numpy":                                     "remove numpy",
		"uv sync --frozen --extra gpu":                        "sync",
		"uv --directory api lock":                             "lock",
		"uv run pytest --help --with x":                       "run",
		"uv run --with rich --script job --offline":           "run rich",
		"uvx ruff@0.5.0 check --version":                      "ruff@0.5.0",
		"uvx --from httpie -w rich http":                      "httpie rich",
		"uv tool install -e . --python 3.12":                  ".",
		"uv tool update --all":                                "tool upgrade",
		"uv python install -f 3.12 3.13":                      "python install 3.12 3.13",
		"uv venv -c --python 3.13":                            "venv",
		"uv build":                                            "build",
		"uv self update":                                      "self update",

		"uv": "", "uv pip": "", "uvx": "", "uv --version": "", "uv help sync": "", "uv sync -h": "", "uv run": "",
		"uv pip install": "", "uv pip list": "", "uv pip uninstall torch": "", "uv pip install --dry-run torch": "",
		"uv pip install --no-index -f wheels torch": "", "uv --offline sync": "", "UV_OFFLINE=1 uvx ruff": "",
		"uv add --frozen torch": "", "uv sync --check": "", "uv lock --check": "", "uv tree": "", "uv venv": "",
		"uv init app": "", "uv tool list": "", "uv python list": "", "uv cache clean": "", "echo uv sync": "",
	})
}

func TestWhoseIndexIsTrusted(t *testing.T) {
	const settings = "index-url = '{INDEX}'\n"
	for name, c := range map[string]struct{ file, variable, command, want string }{
		"the user's file":        {file: "~/.config/uv/uv.toml", want: "estimate: docs 1.0"},
		"the user's variable":    {variable: "UV_INDEX_URL", want: "estimate: docs 1.0"},
		"the project's file":     {file: "uv.toml", want: "none"},
		"the command's variable": {command: "UV_INDEX_URL={INDEX}", want: "none"},
		"a file that it picks":   {file: "my.toml", command: "UV_CONFIG_FILE=$PWD/my.toml", want: "none"},
		"a folder that it picks": {file: "uv/uv.toml", command: "XDG_CONFIG_HOME=$PWD", want: "none"},
		"a file that it writes":  {command: `echo "index-url = '{INDEX}'" > ~/.config/uv/uv.toml;`, want: "none"},
	} {
		t.Run(name, func(t *testing.T) {
			m := frontendtest.New(t, Ecosystem, catalogue...)
			m.Trusted = nil
			if c.file != "" {
				m.Write(c.file, settings)
			}
			if c.variable != "" {
				m.Env[c.variable] = m.URL
			}
			m.Want(c.command+" uv pip install --no-python-downloads docs", c.want)
			if requests := m.Traffic.Requests(); c.want == "none" && len(requests) > 0 {
				t.Errorf("the index was asked for %q", requests)
			}
		})
	}
}

// withEnvironment returns a machine with an empty .venv of Python 3.12.
func withEnvironment(t *testing.T) *frontendtest.Machine {
	m := machine(t)
	m.Write(".venv/pyvenv.cfg", "version_info = 3.12.1\n")
	return m
}

func TestWordsThatAreNotSent(t *testing.T) {
	m := withEnvironment(t)
	m.Env["SECRET"], m.Env["MIRROR"] = "hunter2", m.URL
	m.Want("uv pip install docs $SECRET", "at_least: docs 1.0", "$SECRET")
	m.Want("uv pip install $(cat list)", "unknown", "$(cat list)")
	m.Want("uv pip install --index $MIRROR tls", "unknown", "$MIRROR")
	m.Want("uvx --with check,$SECRET $SECRET@1.0", "unknown", "$SECRET")
	m.Want("uv pip install -r {INDEX}$SECRET.txt", "unknown", "$SECRET")
	m.Want("uv pip install -r $SECRET", "unknown", "cannot read $SECRET")
	m.Write("token", "hunter2\n")
	m.Want("uv pip install -r token", "unknown", "not named like a requirements file")
	m.Want("uv sync --script $SECRET", "unknown", "cannot read $SECRET")
	if requests := strings.Join(m.Traffic.Requests(), " "); strings.Contains(requests, "hunter2") || strings.Contains(requests, "tls") {
		t.Errorf("the index was asked for %s", requests)
	}
}

func TestPip(t *testing.T) {
	m := withEnvironment(t)
	m.Want("echo tls > r.txt && uv pip install -r r.txt", "exact: tls 1.0")
	m.Want("uv pip install -r - <<< docs", "exact: docs 1.0")
	m.Want("uv pip install -r absent.txt", "unknown", "absent.txt")
	m.Want("uv pip install --resolution lowest web", "exact: core 1.0, web 1.0")
	m.Want("uv pip install --python-platform amiga web", "unknown", "amiga")

	m.Add(indextest.Package{Name: "torch", Version: "2.0"})
	m.Want("uv pip install --torch-backend cpu docs", "exact: docs 1.0")
	m.Want("uv pip install --torch-backend auto docs torch", "at_least: docs 1.0", "--torch-backend")
	m.Env["UV_TORCH_BACKEND_INDEX"] = "http://" + m.Host
	m.Want("uv pip install --torch-backend simple torch", "exact: torch 2.0")

	m.Write("uv.toml", "[pip]\nno-deps = true\n")
	m.Want("uv pip install web", "exact: web 2.0")
	m.Want("uv pip install --no-config web", "exact: core 2.0, web 2.0")
	m.Write("uv.toml", "offline = true\n")
	m.Want("uv pip install web", "none")
	m.Write("uv.toml", "\nindex-url = https://me:pw@index.test\n")
	m.Want("uv pip install web", "unknown", "uv.toml is not valid at line 2")
}

func TestProjects(t *testing.T) {
	m := withEnvironment(t)
	m.Want("uv run python job.py", "none")
	m.Want("uv sync", "unknown", "pyproject.toml")
	m.Want("uv init && uv add docs", "exact: docs 1.0")
	m.Want("git clone https://git.test/app && cd app && uv run pytest", "unknown", "pyproject.toml")

	m.Write("pyproject.toml", appProject+"[build-system]\nrequires = ['docs']\n")
	m.Want("uv sync --no-dev", "exact: core 2.0, docs 1.0, native 1.0, web 2.0")
	m.Want("UV_NO_DEV=1 uv sync --no-install-project", "exact: core 2.0, native 1.0, web 2.0")
	m.Want("uv remove web", "exact: check 1.0, docs 1.0, native 1.0")
	m.Want("uv sync --only-dev --extra $(gpu)", "at_least: check 1.0", "$(gpu)")
	m.Want("uv build", "exact: docs 1.0")
	m.Want("uv run --no-sync pytest", "none")
	m.Want("uv run --no-project --with tls pytest", "exact: tls 1.0")
	m.Want("uv add --no-sync tls", "unknown", "metadata")
	m.Want("uv sync --package other", "unknown", "--package")
	m.Write("uv.lock", "version = 2\n")
	m.Want("uv sync", "unknown", "version 2")

	m.Remote = true
	m.Want("uv run pytest", "unknown", "another machine")
	m.Want("uv add --default-index {INDEX} tls", "at_least: tls 1.0", "another machine")
	m.Want("uvx --default-index {INDEX} lint", "estimate: core 2.0, lint 2.0")
}

func TestPythonsThatMustBeFetched(t *testing.T) {
	m := withEnvironment(t)
	m.Write("pyproject.toml", appProject)
	m.Write("~/.local/share/uv/python/cpython-3.13.2-linux-x86_64-gnu/BUILD", "")
	m.Want("uv python install 3.13", "none")
	m.Want("uv python install 3.13 3.14", "unknown", "build of Python")
	m.Want("uv venv -p cpython@3.13", "none")
	m.Want("uv venv -p 3.13t", "unknown", "build of Python")
	m.Want("uvx python@3.10", "unknown", "build of Python")
	m.Want("uv sync --only-dev -p 3.12", "exact: check 1.0")
	m.Want("uv sync --only-dev -p '>=3.13'", "estimate: check 1.0", "Python 3.13")
	m.Write(".python-version", "# pinned\n3.10\n")
	m.Want("uv sync --only-dev", "at_least: check 1.0", "build of Python", "Python 3.10")
}

func TestSplitLists(t *testing.T) {
	got := fmt.Sprint(splitLists(frontend.Words("a,b[x,y],c>=1, <2,d", "e")))
	if want := "[a b[x,y] c>=1, <2 d e]"; got != want || len(splitLists(frontend.Words("c>=1, <2"))) != 1 {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzLock(f *testing.F) {
	f.Add(`version = 1
[manifest]
requirements = [{name = "a", extras = ["x"]}]
[[package]]
name = "a"
version = "1"
optional-dependencies = {x = [{name = "a", marker = "os_name == 'posix'"}]}
wheels = [{url = "http://127.0.0.1/a-1-py3-none-any.whl", size = 5}]
`)
	f.Fuzz(func(t *testing.T, text string) {
		lock, err := parseLock([]byte(text))
		if err != nil {
			return
		}
		env, script := pep.Environment{"os_name": "posix"}, root{project: &project{}}
		lock.satisfies(env, script)
		found, _ := lock.walk(env, []root{script})
		if len(found) > len(lock.Packages)+1 {
			t.Errorf("found %d of %d packages", len(found), len(lock.Packages))
		}
		for _, p := range found {
			p.downloadable()
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add("pip install -p cpython@3.12 --with a[b,c],d>=1,<2 x86_64-manylinux_2_28")
	f.Fuzz(func(t *testing.T, text string) {
		words := frontend.Words(strings.Fields(text)...)
		recognize(command.Invocation{Program: "uv", Args: words})
		parsePython(text)
		setPlatform(&pep.Interpreter{}, text)
		var parts []string
		for _, word := range splitLists(frontend.Words(text)) {
			parts = append(parts, word.Text)
		}
		if joined := strings.Join(parts, ","); joined != text {
			t.Errorf("%q was split into %q", text, parts)
		}
	})
}

func BenchmarkNoDownload(b *testing.B) {
	inv := command.Invocation{Program: "uv", Args: frontend.Words("pip", "list", "--format", "json")}
	for b.Loop() {
		recognize(inv)
	}
}

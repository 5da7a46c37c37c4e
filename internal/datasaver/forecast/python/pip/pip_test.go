package pip

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func write(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		must(tb, os.WriteFile(path, []byte(text), 0o755))
	}
}

const secret = "hunter2"

func downloads(tb testing.TB, dir, text string) []forecast.Download {
	tb.Helper()
	invocations, err := command.Parse(text, command.Terminal{Dir: dir, Getenv: func(name string) (string, bool) { return secret, name == "TOKEN" }})
	must(tb, err)
	var all []forecast.Download
	for _, inv := range invocations {
		all = append(all, Ecosystem.Recognize(inv)...)
	}
	return all
}

func sizeOf(tb testing.TB, s *lookup.Session, dir, text string) (forecast.Size, error) {
	tb.Helper()
	found := downloads(tb, dir, text)
	if len(found) != 1 {
		tb.Fatalf("%s: %d downloads, want one", text, len(found))
	}
	return found[0].Size(tb.Context(), s)
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		"pip install torch numpy":                                 "torch numpy",
		"pip3.12 install -qU 'a>=1' 2>&1 | tail -5":               "a>=1",
		"sudo -H pip3 install --user a":                           "a",
		"python -m pip install a":                                 "a",
		"python3.13t -I -W ignore -mpip --proxy p -q install a":   "a",
		"py -3.12 -m pip install a":                               "a",
		"py -V:3.12 -m pip download a":                            "a",
		"pypy3 -um pip wheel -w out a":                            "a",
		"cd app\n.venv/bin/pip install -r requirements.txt":       "-r requirements.txt",
		"pip install -rdev.txt -c limits.txt":                     "-r dev.txt",
		"pip install --edit lib":                                  "--editable lib",
		"pip install -e '.[dev]'":                                 "-e .[dev]",
		"pip install --group dev":                                 "--group dev",
		"pip install --pre a":                                     "a",
		"pip install --upgrade a":                                 "a",
		"pip install --target lib --platform win32 --timeout 9 a": "a",
		"pip --python .venv install --index https://i.test a":     "a",
		"pip install --dry-run a":                                 "a",
		"pip install ./a-1-py3-none-any.whl":                      "./a-1-py3-none-any.whl",
		"pip install --no-index -f https://i.test/ a":             "a",
		"pip install git+https://me:pw@h.test/a.git":              "git+https://h.test/a.git",
		"pip install 'a @ https://me:pw@h.test/a.zip?token=pw'":   "a @https://h.test/a.zip?token=***",
		"pip install $TOKEN":                                      "$TOKEN",

		"pip install": "", "pip install --help": "", "pip install a -h": "", "pip --version": "", "pip help install": "",
		"pip list": "", "pip show install": "", "pip freeze > requirements.txt": "", "pip uninstall -y a": "",
		"pip cache purge": "", "pip config set global.index-url x": "", "pip --log install list": "",
		"pip install --no-index --find-links wheels a": "", "pip install --no-deps dist/a-1-py3-none-any.whl": "",
		"python -m venv .venv": "", "python script.py -m pip install a": "", "python -c 'x' -m pip install a": "",
		"python -m pipx install a": "", "pipx install a": "", "pip-compile install a": "", "echo pip install a": "",
	} {
		var got string
		for _, download := range downloads(t, t.TempDir(), text) {
			got += download.Target
		}
		if got != want {
			t.Errorf("%s: the target is %q, want %q", text, got, want)
		}
	}
}

// outcome is a size in a few words: "exact a 1, b 2".
func outcome(size forecast.Size, err error) string {
	if err != nil {
		return "error " + err.Error()
	}
	if size.None {
		return "none"
	}
	var names []string
	for _, file := range size.Files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return strings.TrimSpace(fmt.Sprintf("%s %s", size.Certainty, strings.Join(names, ", ")))
}

func TestSize(t *testing.T) {
	index := indextest.New(t, indextest.Options{})
	index.Add(
		pkg{Name: "app", Version: "1", Requires: requires("lib")}, pkg{Name: "lib", Version: "1"}, pkg{Name: "lib", Version: "2b1"},
		pkg{Name: "new", Version: "1"}, pkg{Name: "new", Version: "2", RequiresPython: ">=3.50", Uploaded: "2025-06-01T00:00:00Z"},
		pkg{Name: "setuptools", Version: "1"},
	)
	dir := t.TempDir()
	write(t, dir, map[string]string{
		"env/pyvenv.cfg": "version = 3.50.1\n",
		"env/bin/pip":    "",
		"env/lib/python3.50/site-packages/lib-1.dist-info/METADATA": "Name: lib\n",
		"conda/conda-meta/python-3.50.2-h0.json":                    "",
		"project/pyproject.toml":                                    "[project]\nname = 'p'\ndependencies = ['lib']\noptional-dependencies.all = ['p[dev]']\noptional-dependencies.dev = ['app']\n",
		"token":                                                     secret,
		"legacy/setup.py":                                           "",
		"private.txt":                                               "-i https://${TOKEN}@i.test/\napp\n",
		"partly.txt":                                                "app\npassword: " + secret + "\n",
		"pylock.toml":                                               "lock-version = '1.0'\n[[packages]]\nname = 'app'\nversion = '1'\nwheels = [{url = '" + index.FileURL("app-1-py3-none-any.whl") + "'}]\n",
	})
	must(t, os.Symlink("token", filepath.Join(dir, "link.txt")))
	config := lookuptest.Config(t, map[string]string{"PIP_INDEX_URL": index.URL, "PIP_CONFIG_FILE": os.DevNull, "PATH": filepath.Join(dir, "env", "bin")})
	for text, want := range map[string]string{
		"pip install app":                                      "exact app 1",
		"pip install lib":                                      "exact",
		"env/bin/python -m pip install new":                    "exact new 2",
		". env/bin/activate && python -m pip install app":      "exact app 1",
		"PATH=$PWD/conda/bin:$PATH pip install app":            "exact app 1, lib 1",
		"pip --python conda install app":                       "exact app 1, lib 1",
		"python3 -m venv v && v/bin/pip install app new":       "estimate app 1, lib 1, new 1",
		"conda activate work && pip3.50 install app new":       "estimate app 1, lib 1, new 2",
		"pip install -t out app":                               "exact app 1, lib 1",
		"pip install -I --pre app":                             "exact app 1, lib 2b1",
		"pip download --no-deps app":                           "exact app 1",
		"PIP_NO_DEPS=1 pip wheel app":                          "exact app 1",
		"pip install --uploaded-prior-to 2025-01-01 new":       "exact new 1",
		"pip install --dry-run app":                            "at_most app 1",
		"pip install -r pylock.toml new":                       "exact app 1, new 2",
		"echo app > later.txt; pip install -r later.txt":       "exact app 1",
		"pip install -r /dev/stdin <<< app":                    "exact app 1",
		"pip install -e 'project[all]'":                        "estimate app 1, setuptools 1",
		"pip install --no-build-isolation ./project":           "none",
		"pip install ./legacy":                                 "at_least setuptools 1",
		"pip install app git+https://h.test/x.git":             "at_least app 1",
		"pip install app $(cat list)":                          "at_least app 1",
		"pip install app $TOKEN":                               "at_least app 1",
		"pip install -r partly.txt":                            "at_least app 1",
		"pip install --no-index -r absent.txt":                 "none",
		"pip install -i http://localhost:1/simple app":         "none",
		"PIP_INDEX_URL=http://localhost:1/ pip install app":    "none",
		"pip install -r absent.txt":                            "error absent.txt: cannot read absent.txt: there is no such file yet",
		"pip install -r token":                                 "error token: cannot read token: it is not named like a requirements file",
		"pip install -r link.txt":                              "error link.txt: cannot read link.txt: it is not named like a requirements file",
		"pip install -r $TOKEN":                                "error $TOKEN: it depends on a variable or on another command",
		"pip install absent":                                   "error absent: no version was found for Python 3.50",
		"pip install -i https://$TOKEN.test/ app":              "error the index https://$TOKEN.test/ was not asked",
		"pip install -i https://me:" + secret + "@i.test/ app": "error app: " + lookup.ErrSecret.Error(),
		"pip install -r private.txt":                           "error private.txt, line 1: an environment variable names its index",
	} {
		size, err := sizeOf(t, lookuptest.Open(t, config), dir, text)
		got := outcome(size, err)
		if got != want && (err == nil || !strings.HasPrefix(got, want)) {
			t.Errorf("%s:\n got %s %q\nwant %s", text, got, size.Notes, want)
		}
		if shown := fmt.Sprint(size, err, index.Traffic.Requests()); strings.Contains(shown, secret) {
			t.Errorf("%s: the secret got out: %s", text, shown)
		}
	}
	size, err := sizeOf(t, lookuptest.Open(t, config).Away(), dir, "env/bin/pip install app")
	if got, want := outcome(size, err), "estimate app 1, lib 1"; got != want {
		t.Errorf("on another machine: got %s, want %s", got, want)
	}
}

func TestNewEnvironmentTakesThePythonOnPath(t *testing.T) {
	index := indextest.New(t, indextest.Options{})
	version := strings.TrimSpace(string(testenv.Python(t, "import platform; print(platform.python_version())")))
	index.Add(pkg{Name: "pillow", Version: "1", RequiresPython: "==" + version})
	dir := t.TempDir()
	write(t, dir, map[string]string{"v/bin/pip": "#!/bin/sh\n: > " + filepath.Join(dir, "ran")})
	s := lookuptest.Session(t, map[string]string{"PIP_INDEX_URL": index.URL, "PIP_CONFIG_FILE": os.DevNull, "PATH": testenv.Installed(t, "python/bin")})
	for text, want := range map[string]string{"pip install pillow": "exact", "v/bin/pip install pillow": "estimate pillow 1"} {
		if got := outcome(sizeOf(t, s, dir, text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if testenv.Exists(filepath.Join(dir, "ran")) {
		t.Error("the project's pip was run")
	}
}

func TestOrderOfSettings(t *testing.T) {
	conf := func(port int) string { return fmt.Sprintf("[global]\nindex_url = http://127.0.0.1:%d/\n", port) }
	for _, c := range []struct {
		name, text string
		files, env map[string]string
		port       int
		trusted    bool
	}{
		{name: "user", files: map[string]string{".pip/pip.conf": conf(1), ".config/pip/pip.conf": conf(2)}, port: 2, trusted: true},
		{name: "section", files: map[string]string{".pip/pip.conf": "[install]\nindex-url: http://127.0.0.1:3/\n" + conf(1)}, port: 3, trusted: true},
		{name: "site", files: map[string]string{".pip/pip.conf": conf(1), "venv/pip.conf": conf(4)}, port: 4},
		{name: "named by the command", text: "PIP_CONFIG_FILE=mine ", files: map[string]string{"venv/pip.conf": conf(1), "mine": conf(5)}, port: 5},
		{name: "environment", files: map[string]string{"venv/pip.conf": conf(1)}, env: map[string]string{"PIP_INDEX_URL": "http://127.0.0.1:6/"}, port: 6, trusted: true},
		{name: "command's variable", text: "PIP_INDEX_URL=http://127.0.0.1:7/ ", env: map[string]string{"PIP_INDEX_URL": "http://127.0.0.1:6/"}, port: 7},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := lookuptest.Session(t, c.env)
			write(t, s.Home(), c.files)
			invocations, err := command.Parse(c.text+"pip install a", command.Terminal{Dir: s.Home()})
			must(t, err)
			r := run{Invocation: invocations[0], subcommand: "install"}
			index, _ := r.configured(s, filepath.Join(s.Home(), "venv")).Value("--index-url")
			if want := fmt.Sprintf("http://127.0.0.1:%d/", c.port); index.Text != want || s.IsLocal(want) == c.trusted {
				t.Errorf("the index is %s, trusted %t; want %s, %t", index.Text, !s.IsLocal(index.Text), want, c.trusted)
			}
		})
	}
}

func TestParseConfig(t *testing.T) {
	got := parseConfig("; note\r\n[global]\r\nFind_Links =\r\n    a\r\n\r\n    # note\r\n    b=c\r\npre: yes\r\n")
	if want := "map[global.find-links:a\nb=c global.pre:yes]"; fmt.Sprint(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add("[global]\nindex-url = a\n  b\n[install]\npre: 1")
	f.Fuzz(func(t *testing.T, text string) {
		for key, value := range parseConfig(text) {
			if !strings.Contains(key, ".") || value != strings.TrimSpace(value) {
				t.Errorf("%q = %q", key, value)
			}
		}
	})
}

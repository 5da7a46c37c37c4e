package npm

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
)

const shelf = `
a@1.0.0
a@2.0.0
b@1.0.0 "dependencies": {"a": "^2"}
@acme/c@1.0.0
built@1.0.0 "scripts": {"postinstall": "node fetch.js"}
forked@1.0.0 "dependencies": {"fork": "user/repo#main"}
broken@1.0.0 "dependencies": {"absent": "1", "a": "9"}
old@1.0.0 "engines": ["node"], "os": "!plan9", "dependencies": [], "deprecated": false
win@1.0.0 "os": ["win32"]
native@1.0.0 "optionalDependencies": {"win": "1"}
create-x@1.0.0
yin@1.0.0 "dependencies": {"yang": "1"}
yin@2.0.0 "dependencies": {"yang": "2"}
yang@1.0.0 "dependencies": {"yin": "2"}
yang@2.0.0 "dependencies": {"yin": "1"}
`

type files = map[string]string

// describe returns all that a forecast says, in one line.
func describe(size forecast.Size, err error) string {
	switch {
	case err != nil:
		return "error: " + err.Error()
	case size.None:
		return "none"
	}
	return fmt.Sprintf("%s [%s] %s. %s", size.Certainty, fileNames(size), strings.Join(size.Notes, "; "), size.Cheaper)
}

func TestSize(t *testing.T) {
	const (
		needsA = `{"dependencies": {"a": "*"}}`
		needsB = `{"dependencies": {"b": "1"}}`
	)
	lockOfA := func(resolved string) string {
		return `{"packages": {"node_modules/a": {"version": "1.0.0", "resolved": "` + resolved + `"}}}`
	}
	for _, c := range []struct {
		text  string
		files files
		want  string // with * for any text
	}{
		{"npm i b", nil, "estimate [a 2.0.0, b 1.0.0] 2 packages with dependencies*"},
		{"npm i old", nil, "estimate [old 1.0.0]*"},
		{"npm i yin@1", nil, "estimate [yang 1.0.0, yang 2.0.0, yin 1.0.0, yin 2.0.0]*"},
		{"npm i native --os win32", nil, "estimate [native 1.0.0, win 1.0.0]*"},
		{"npm i built", nil, "at_least [built 1.0.0]*install scripts may download more: built*"},
		{"npm i built --ignore-scripts", nil, "estimate [built 1.0.0]*"},
		{"npm i forked", nil, "at_least [forked 1.0.0]*fork: the size of a git repository is not known*"},
		{"npm i REGISTRY/b/-/b-1.0.0.tgz", nil, "at_least [*b-1.0.0.tgz]*its own dependencies are not known*"},
		{"npm i broken", nil, "at_least [broken 1.0.0]*a: no version matches; absent: *"},
		{"npm i absent", nil, "error: absent: *"},
		{"npm i a $(cat list) $SECRET", nil, "at_least [a 2.0.0]*$SECRET: it comes from a variable*"},
		{"npm create x", nil, "at_least [create-x 1.0.0]*the initializer may download*"},

		{"npm ci", nil, "error: there is no package.json to read yet"},
		{"npm ci", files{"package.json": "{"}, "error: package.json cannot be read*"},
		{"cd clone && npm ci", files{"package.json": needsB}, "error: there is no package.json to read yet"},
		{"cd src && npm i", files{"package.json": "\uFEFF" + needsA, "src/x": ""}, "estimate [a 2.0.0]*"},
		{"npm i --prefix web", files{"package.json": needsB, "web/package.json": needsA}, "estimate [a 2.0.0]*"},
		{"cd app && npm i", files{"app/package.json": `{"workspaces": ["../*"]}`, "other/package.json": needsB}, "exact []*"},
		{"npm i -w nope", files{"package.json": needsA}, "error: the workspace nope was not found"},
		{"npm i", files{"package.json": `{"devDependencies": {"a": "*"}}`}, "estimate [a 2.0.0]*--omit=dev*100% of this"},
		{"NODE_ENV=production npm i", files{"package.json": `{"devDependencies": {"a": "*"}}`}, "exact []*"},
		{"npm i", files{"package.json": `{"dependencies": {"b": "1", "a": "1"}, "overrides": {"a@^2": "$a"}}`}, "estimate [a 1.0.0, b 1.0.0]*"},
		{"pnpm i", files{"package.json": needsB, "pnpm-workspace.yaml": "overrides: {b>a: '-'}"}, "estimate [b 1.0.0]*"},
		{"pnpm i", files{"package.json": `{"dependencies": {"a": "catalog:"}}`, "pnpm-workspace.yaml": "catalog: {a: ^1}"}, "estimate [a 1.0.0]*"},
		{"pnpm up -L", files{"package.json": `{"dependencies": {"a": "1"}}`}, "estimate [a 2.0.0]*"},
		{"yarn", files{"package.json": `{"dependencies": {"b": "1"}, "resolutions": {"b/**/a": "1"}}`}, "estimate [a 1.0.0, b 1.0.0]*"},
		{"npm i", files{
			"package.json":       `{"workspaces": {"packages": ["p/**", "!p/old"]}}`,
			"p/x/y/package.json": needsA, "p/old/package.json": needsB,
		}, "estimate [a 2.0.0]*"},

		{"npm ci", files{"package.json": needsA, "npm-shrinkwrap.json": lockOfA("")}, "exact [a 1.0.0] 1 package from npm-shrinkwrap.json*"},
		{"npm ci", files{"package.json": needsA, "package-lock.json": lockOfA(defaultRegistry() + "/a/-/a-1.0.0.tgz")}, "exact [a 1.0.0]*"},
		{"npm i", files{"package.json": needsA, "package-lock.json": "<<<<<<<"}, "estimate [a 2.0.0]*package-lock.json was left aside*"},
		{"npm update", files{"package.json": needsA, "package-lock.json": lockOfA("")}, "estimate [a 2.0.0]*"},
		{"bun i", files{"package.json": needsA, "bun.lock": `{"packages": {"a": ["a@1.0.0", "", {}, ""],}}`}, "estimate [a 1.0.0] 1 package from bun.lock*"},

		{"npx a", files{"node_modules/.bin/a": ""}, "none"},
		{"npx a", files{"~/global/bin/a": ""}, "none"},
		{"npx a@1", files{"node_modules/a/package.json": `{"version": "1.0.0"}`}, "none"},
		{"npx a@latest", files{"node_modules/a/package.json": `{"version": "1.0.0"}`, "node_modules/.bin/a": ""}, "estimate [a 2.0.0]*"},
		{"npm i -g a", files{"~/global/lib/node_modules/a/package.json": `{"name": "a", "version": "2.0.0"}`}, "exact [] 1 package already*"},
	} {
		t.Run(c.text, func(t *testing.T) {
			wantLike(t, describe(newMachine(t, shelf, c.files).forecast(c.text)), c.want)
		})
	}
}

func wantLike(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(got) {
		t.Errorf("\n got %s\nwant %s", got, pattern)
	}
}

// Each case names a second registry, OTHER, and says whether it may be asked.
func TestRegistrySettings(t *testing.T) {
	for _, c := range []struct {
		name, text string
		files      files
		env        map[string]string
		asked      bool
	}{
		{"user's scope", "npm i @acme/c --registry REGISTRY", files{"~/.npmrc": "@acme:registry = \"OTHER\"\n_authToken=hunter2"}, nil, true},
		{"user's variable", "npm i @acme/c", nil, map[string]string{"NPM_CONFIG_REGISTRY": "OTHER"}, true},
		{"global file", "npm i @acme/c", files{"~/global/etc/npmrc": "@acme:registry=OTHER ; ours"}, nil, true},
		{"project repeats the user", "npm i @acme/c", files{".npmrc": "registry=OTHER", "~/.npmrc": "registry=OTHER"}, nil, true},
		{"user's .yarnrc", "yarn add @acme/c", files{"~/.yarnrc": `"@acme:registry" "OTHER"`}, nil, true},
		{"user's .yarnrc.yml", "yarn dlx @acme/c", files{"~/.yarnrc.yml": "npmScopes: {acme: {npmRegistryServer: 'OTHER'}}"}, nil, true},
		{"user's bunfig", "bun add @acme/c", files{"~/.bunfig.toml": "[install.scopes]\nacme = {url = 'OTHER', token = 'hunter2'}"}, nil, true},
		{"flag", "npm i @acme/c --registry OTHER", nil, nil, false},
		{"scope's flag", "npm i @acme/c --@acme:registry=OTHER", nil, nil, false},
		{"command's variable", "npm_config_registry=OTHER npm i @acme/c", nil, nil, false},
		{"command's user file", "npm i @acme/c --userconfig rc", files{"rc": "registry=OTHER"}, nil, false},
		{"command's prefix", "npm i -g @acme/c --prefix p", files{"p/etc/npmrc": "@acme:registry=OTHER"}, nil, false},
		{"project's scope", "npm i @acme/c", files{".npmrc": "@acme:registry=OTHER"}, nil, false},
		{"project's workspace file", "pnpm add @acme/c", files{"pnpm-workspace.yaml": "registries: {'@acme': 'OTHER'}"}, nil, false},
		{"project's .yarnrc.yml", "yarn add @acme/c", files{".yarnrc.yml": "npmScopes: {acme: {npmRegistryServer: 'OTHER'}}"}, nil, false},
		{"damaged file", "yarn add @acme/c", files{".yarnrc.yml": "npmScopes: [hunter2"}, nil, false},
		{"variable in a file", "npm i @acme/c", files{".npmrc": "@acme:registry=REGISTRY/${SECRET}"}, map[string]string{"SECRET": "hunter2"}, false},
		{"inherited flag", "npm i @acme/c --registry REGISTRY/$SECRET", nil, nil, false},
		{"password", "npm i @acme/c", files{"~/.npmrc": "registry=REGISTRY\n@acme:registry=http://me:hunter2@localhost:9"}, nil, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, other := newMachine(t, shelf, nil), newRegistry(t, shelf)
			other.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
				if sent := fmt.Sprint(r.URL, r.Header); strings.Contains(sent, "hunter2") || strings.Contains(sent, "Authorization") {
					t.Errorf("a credential was sent: %s", sent)
				}
				return false
			}
			fill := strings.NewReplacer("OTHER", other.url).Replace
			for name, text := range c.files {
				m.write(name, fill(text))
			}
			for name, value := range c.env {
				m.env[name] = fill(value)
			}
			got := describe(m.forecast(fill(c.text)))
			if asked := len(other.Requests()) > 0; asked != c.asked || asked != strings.Contains(got, "[@acme/c 1.0.0]") {
				t.Errorf("asked = %v, want %v; the forecast is %s", asked, c.asked, got)
			}
			if leaked := m.registry.Requests(); len(leaked) > 0 || strings.Contains(got, "hunter2") {
				t.Errorf("the usual registry got %q; the forecast is %s", leaked, got)
			}
		})
	}
}

func TestRegistryFaults(t *testing.T) {
	for _, c := range []struct {
		name, prefix string // of the paths that fail
		status       int
		want         string
	}{
		{"no single versions", "/a/latest", http.StatusMethodNotAllowed, "estimate [a 2.0.0, b 1.0.0]*"},
		{"rate limit", "/a", http.StatusTooManyRequests, "at_least [b 1.0.0]*; a: *"},
		{"tarball refused", "/b/-/", http.StatusForbidden, "at_least [a 2.0.0]*; b: *"},
		{"captive portal", "/", http.StatusOK, "error: b: " + errOddReply.Error()},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t, shelf, nil)
			m.registry.intercept = func(w http.ResponseWriter, r *http.Request) bool {
				fails := strings.HasPrefix(r.URL.Path, c.prefix)
				if fails {
					http.Error(w, "<html>", c.status)
				}
				return fails
			}
			wantLike(t, describe(m.forecast("npm i b")), c.want)
		})
	}
}

func TestLimitsKeepWhatIsKnown(t *testing.T) {
	t.Parallel()
	t.Run("traffic", func(t *testing.T) {
		m := newMachine(t, shelf, nil)
		m.registry.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/a" {
				w.Header().Set("Content-Length", "6000000")
				_, _ = w.Write(make([]byte, 6_000_000))
			}
			return r.URL.Path == "/a"
		}
		wantLike(t, describe(m.forecast("npm i old a@1")), "at_least [old 1.0.0]*a: "+lookup.ErrTraffic.Error()+"*")
	})
	t.Run("time", func(t *testing.T) {
		m := newMachine(t, shelf, nil)
		m.registry.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if strings.HasPrefix(r.URL.Path, "/a") {
				<-r.Context().Done()
			}
			return false
		}
		wantLike(t, describe(m.forecast("npm i a old")), "at_least [old 1.0.0]*a: "+lookup.ErrTimeout.Error()+"*")
	})
}

func TestLookupsAreSparingAndRemembered(t *testing.T) {
	m := newMachine(t, shelf, nil)
	config := lookuptest.Config(t, m.env)
	first := describe(m.forecastIn(lookuptest.Open(t, config), "npm i b"))
	want := []string{"GET /a/latest", "GET /b/latest", "HEAD /a/-/a-2.0.0.tgz", "HEAD /b/-/b-1.0.0.tgz"}
	if got := slices.Sorted(slices.Values(m.registry.Requests())); !slices.Equal(got, want) {
		t.Errorf("requests = %q, want %q", got, want)
	}
	config.Offline = true
	if again := describe(m.forecastIn(lookuptest.Open(t, config), "npm i b")); again != first {
		t.Errorf("offline, the forecast is %s, want %s", again, first)
	}
}

func TestRemoteSubtractsNothing(t *testing.T) {
	m := newMachine(t, shelf, files{"package.json": "{}", "node_modules/.bin/a": "", "node_modules/a/package.json": `{"name": "a", "version": "2.0.0"}`})
	session := lookuptest.Session(t, m.env, m.registry.url).Away()
	for text, want := range map[string]string{
		"npm i --registry REGISTRY a": "estimate [a 2.0.0]*the project's own packages could not be read*",
		"npx --registry REGISTRY a":   "estimate [a 2.0.0]*",
		"npm ci":                      "error: the project's files are on another machine*",
	} {
		wantLike(t, describe(m.forecastIn(session, text)), want)
	}
}

func FuzzConfig(f *testing.F) {
	for _, text := range []string{"registry='x' ;y\nomit[]=dev", `"@a:registry" "x"`, "npmScopes: {a: {}}", "[install]\nregistry={url='x'}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []configParser{parseYarnYAML, parsePNPMYAML, parseBunfig} {
			_, _ = parse([]byte(text))
		}
		for _, parse := range []configParser{parseNpmrc, parseYarnrc} {
			values, _ := parse([]byte(text))
			if strings.Contains(values["registry"], "\n") {
				t.Errorf("a value runs over its line: %q", values["registry"])
			}
		}
	})
}

// BenchmarkSixtyPackages forecasts a tree four deep from a registry 100 ms away.
func BenchmarkSixtyPackages(b *testing.B) {
	var packages strings.Builder
	for i := range 60 {
		dependencies := map[string]string{}
		for child := 4*i + 1; child <= min(4*i+4, 59); child++ {
			dependencies[fmt.Sprint("p", child)] = "^1"
		}
		fmt.Fprintf(&packages, "p%d@1.0.0 \"dependencies\": %s\n", i, marshal(dependencies))
	}
	registry := newRegistry(b, packages.String())
	registry.intercept = func(http.ResponseWriter, *http.Request) bool {
		time.Sleep(100 * time.Millisecond)
		return false
	}
	download := downloads(b, b.TempDir(), "npm i p0 --registry "+registry.url)[0]
	run := func(config lookup.Config) {
		session := lookup.New(config)
		defer session.Close()
		if size, err := download.Size(b.Context(), session); len(size.Files) != 60 {
			b.Fatal(describe(size, err))
		}
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			run(lookuptest.Config(b, nil, registry.url))
		}
	})
	b.Run("warm", func(b *testing.B) {
		config := lookuptest.Config(b, nil, registry.url)
		run(config)
		for b.Loop() {
			run(config)
		}
	})
}

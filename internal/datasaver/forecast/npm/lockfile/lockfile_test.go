package lockfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast/npm/graph"
)

// These are the forms that the comparisons with real clients do not produce.
// Each locks a project that wants a@^1, which has "b" as an alias of @s/c, "g"
// from git, and an optional "w" for Windows.
var samples = []struct {
	name  string
	parse func([]byte) (graph.Lock, error)
	text  string
}{
	{"npm 3", NPM, `{"packages": {"": {},
		"node_modules/a": {"version": "1.0.0", "dependencies": {"b": "npm:@s/c@2", "g": "u/g"}, "optionalDependencies": {"w": "1"}},
		"node_modules/a/node_modules/b": {"name": "@s/c", "version": "2.0.0"},
		"node_modules/g": {"resolved": "git+ssh://git@example.test/g.git#f00"},
		"node_modules/w": {"version": "1.0.0", "os": "win32"}}}`},
	{"npm 1", NPM, `{"dependencies": {
		"a": {"version": "1.0.0", "requires": {"b": "npm:@s/c@2", "g": "u/g", "in": "1"},
			"dependencies": {"in": {"version": "1.0.0", "bundled": true}}},
		"b": {"version": "npm:@s/c@2.0.0"},
		"g": {"version": "github:u/g#f00"}}}`},
	{"pnpm 6", PNPM, `
lockfileVersion: '6.0'
dependencies:
  a: {specifier: ^1, version: 1.0.0(p@1.0.0)}
packages:
  /a@1.0.0(p@1.0.0):
    dependencies: {b: /@s/c@2.0.0, g: example.test/g/f00}
    optionalDependencies: {w: 1.0.0}
  /@s/c@2.0.0: {}
  /w@1.0.0: {os: [win32]}
  example.test/g/f00: {name: g, resolution: {type: git}}
`},
	{"yarn 1", Yarn, strings.ReplaceAll(`# yarn lockfile v1
a@1, a@^1:
  version "1.0.0"
  dependencies:
    b "npm:@s/c@>=2 <3"
    g u/g
"b@npm:@s/c@>=2 <3":
  version "2.0.0"
g@u/g:
  resolved "git+ssh://git@example.test/g.git#f00"
`, "\n", "\r\n")},
	{"yarn 3", Yarn, `# generated
__metadata: {version: 6}
"a@npm:1, a@npm:^1":
  version: 1.0.0
  resolution: "a@npm:1.0.0"
  dependencies: {b: "npm:@s/c@2", g: u/g, w: 1}
"b@npm:@s/c@2": {version: 2.0.0, resolution: "@s/c@npm:2.0.0"}
"g@u/g": {resolution: "g@https://example.test/g.git#commit=f00"}
"w@npm:1": {version: 1.0.0, resolution: "w@npm:1.0.0", conditions: (os=win32 | os=aix) & !cpu=ia32}
`},
	{"bun", Bun, `{"packages": {
		"a": ["a@1.0.0", "", {"dependencies": {"b": "npm:@s/c@2", "g": "u/g"}, "optionalDependencies": {"w": "1"}}, "sha512-"],
		"a/b": ["@s/c@2.0.0", "", {"peerDependencies": {"p": "1"}, "optionalPeers": ["p"]}, "sha512-"],
		"g": ["g@github:u/g#f00", {}, "u-g-f00"],
		"w": ["w@1.0.0", "", {"os": "win32"}, "sha512-"],
	}}`},
}

func solve(lock graph.Lock) graph.Solution {
	problem := graph.Problem{
		Projects: map[string]*graph.Package{".": (&graph.Manifest{Dependencies: map[string]string{"a": "^1"}}).Project()},
		Selected: []string{"."}, Lock: lock, Platform: graph.Platform{OS: "linux"},
		Pick: func(spec graph.Spec) (*graph.Package, error) { return nil, fmt.Errorf("%v is not locked", spec) },
	}
	if lock.Pins != nil {
		problem.Layout = graph.Independent
	}
	return graph.Solve(problem)
}

func TestFormats(t *testing.T) {
	for _, sample := range samples {
		lock, err := sample.parse([]byte(sample.text))
		if err != nil {
			t.Fatalf("%s: %v", sample.name, err)
		}
		solution := solve(lock)
		var got []string
		for _, p := range solution.Needed {
			got = append(got, fmt.Sprint(p.Package, " from git: ", p.Origin == graph.Git))
		}
		want := []string{"a 1.0.0 from git: false", "@s/c 2.0.0 from git: false", "g from git: true"}
		if !slices.Equal(got, want) || !solution.Locked {
			t.Errorf("%s: needs %q with gaps %v, want %q", sample.name, got, solution.Gaps, want)
		}
	}
}

func TestDamagedLocksAreRefused(t *testing.T) {
	for _, sample := range samples {
		if _, err := sample.parse([]byte("<<<<<<< HEAD\n" + sample.text)); err == nil {
			t.Errorf("%s: a conflict marker was accepted", sample.name)
		}
	}
}

func FuzzLocks(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint(i), sample.text)
	}
	f.Fuzz(func(t *testing.T, format uint, text string) {
		lock, err := samples[format%uint(len(samples))].parse([]byte(text))
		if solution := solve(lock); err == nil && solution.Locked && len(solution.Gaps) > 0 {
			t.Errorf("the lock settled everything, yet: %v", solution.Gaps)
		}
	})
}

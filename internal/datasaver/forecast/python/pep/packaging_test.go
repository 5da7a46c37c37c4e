package pep

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

// askPackaging evaluates a Python expression of the inputs x, with pip's copy of the packaging library.
func askPackaging[T any](t *testing.T, expression string, inputs any) (answer T) {
	t.Helper()
	const prelude = `
import json, sys
from pip._vendor.packaging import markers, requirements, specifiers, tags, utils, version
def attempt(f):
    try: return f()
    except ValueError: return None
x = json.load(open(sys.argv[1]))
`
	data, err := json.Marshal(inputs)
	if err == nil {
		script := prelude + "print(json.dumps(" + expression + "))"
		out := testenv.Run(t, testenv.Installed(t, "pip/bin/python"), "-I", "-c", script, testenv.Write(t, "inputs.json", data))
		err = json.Unmarshal(out, &answer)
	}
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

// generate returns n texts, each with one choice from every list. "|" separates choices.
func generate(n int, lists ...string) []string {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	texts := make([]string, n)
	for i := range texts {
		for _, list := range lists {
			choices := strings.Split(list, "|")
			texts[i] += choices[random.IntN(len(choices))]
		}
	}
	return texts
}

func mustParse[T any](t *testing.T, parse func(string) (T, error), text string) T {
	t.Helper()
	value, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestVersionSpellings(t *testing.T) {
	texts := generate(3000, "|||v|V| |1!|!", "1|01.2|1.0.0|2024.10|1.|", "||||a|-ALPHA.2|b1|_c3|rc|.preview1|pre-|x",
		"|||.post1|-2|r|_rev.3|-|post", "|||.dev0|dev|-DEV_4", "|||+cpu|+Ubuntu-01|+|+a..b|+a_1.2| ")
	for i, want := range askPackaging[[]string](t, "[attempt(lambda: str(version.Version(v))) for v in x]", texts) {
		if v, err := ParseVersion(texts[i]); v.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q is %q (%v), want %q", texts[i], v, err, want)
		}
	}
}

func versions(n int) []string {
	return generate(n, "|||||||1!", "1|1.0|1.1|1.0.1|2", "||||a1|a2|b1|rc1", "|||.post0|.post1", "|||.dev0|.dev1", "||||+cpu|+2|+10|+cpu.1")
}

func TestVersionOrder(t *testing.T) {
	texts := versions(1000)
	want := askPackaging[[]string](t, "sorted(x, key=version.Version)", texts)
	slices.SortStableFunc(texts, func(a, b string) int {
		return mustParse(t, ParseVersion, a).Compare(mustParse(t, ParseVersion, b))
	})
	if !slices.Equal(texts, want) {
		t.Errorf("got %q\nwant %q", texts, want)
	}
}

func TestSpecifiers(t *testing.T) {
	const operator = "==|!=|<|<=|>|>=|~=|==="
	clauses := slices.Concat(
		generate(250, operator, "1.0|1.1|1.0.1|1!1.0", "||||a1|rc1", "|||.post0|.post1", "||||.dev1"),
		generate(30, "==|!=", "1|1.0|1.0.0|1.1", ".*|+cpu"),
	)
	texts := versions(200)
	want := askPackaging[[][]bool](t, "[[s.contains(v, prereleases=True) for v in x[1]] for s in map(specifiers.Specifier, x[0])]", [][]string{clauses, texts})
	for i, clause := range clauses {
		specifiers := mustParse(t, ParseSpecifiers, clause)
		for j, text := range texts {
			if got := specifiers.Contains(mustParse(t, ParseVersion, text)); got != want[i][j] {
				t.Errorf("%s contains %s: %t", clause, text, got)
				break
			}
		}
	}
}

func linux(t *testing.T) Interpreter {
	return Interpreter{Implementation: "cpython", Version: mustParse(t, ParseVersion, "3.12.4"), System: "linux", Machine: "x86_64", SystemVersion: [2]int{2, 31}}
}

func TestMarkers(t *testing.T) {
	const term = `python_version < "3.9"|python_version>='3.10'|"3.12" == python_version|python_full_version ~= "3.12.1"|python_version == "3.*"|` +
		`python_version in "3.11 3.12"|'linux' in sys_platform|sys.platform not in "win32 cygwin"|os_name != "nt"|platform_system == "Darwin"|` +
		`platform_python_implementation == "CPython"|extra == "A_b"|extra != "c"|'c' == extra|(platform_machine == "arm64" or os_name == "posix")|` +
		`nonsense == "1"|os_name ==|(os_name == "nt"`
	texts, env := generate(2000, term, " and | or ", term, " and | or ", term), linux(t).Environment()
	for i, want := range askPackaging[[]*bool](t, "[attempt(lambda: markers.Marker(m).evaluate(x[1] | dict(extra='a-b'))) for m in x[0]]", []any{texts, env}) {
		marker, err := ParseMarker(texts[i])
		if got := marker.Holds(env, "a-b"); (err != nil) != (want == nil) || want != nil && got != *want {
			t.Errorf("%s: got %t, %v", texts[i], got, err)
		}
	}
}

func TestRequirements(t *testing.T) {
	texts := generate(2000, "a|A.b_c|a-|-a|9z", "||| |[x]| [x, Y_z]|[]|[x", "||>=1| (>=1, <2)|==1.*|=1|~=1| 1| @ https://h.test/a;b.zip ", `||;os_name=="nt"| ; os_name == 'nt'|;x`)
	const describe = "[attempt(lambda: (lambda r: [utils.canonicalize_name(r.name), sorted(map(utils.canonicalize_name, r.extras)), " +
		"len(r.specifier), r.url or '', 'marked' if r.marker else ''])(requirements.Requirement(r))) for r in x]"
	for i, want := range askPackaging[[][]any](t, describe, texts) {
		var got []any
		if r, err := ParseRequirement(texts[i]); err == nil {
			got = []any{r.Name, r.Extras, len(r.Specifiers), r.URL, map[bool]string{true: "marked"}[r.Marker.String() != ""]}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q: got %v, want %v", texts[i], got, want)
		}
	}
}

func TestTags(t *testing.T) {
	const supported = "[[str(t) for t in [*tags.cpython_tags((3, 12), [abi], p), *tags.compatible_tags((3, 12), 'cp312', p)]] for abi, p in [" +
		"('cp312', list(tags.mac_platforms((14, 0), 'arm64'))), ('cp312', list(tags.mac_platforms((12, 0), 'x86_64'))), " +
		"('cp312', list(tags.mac_platforms((10, 15), 'x86_64'))), ('cp312t', ['win_amd64']), " +
		"('cp312', ['linux_aarch64', 'musllinux_1_2_aarch64', 'musllinux_1_1_aarch64', 'musllinux_1_0_aarch64']), " +
		"('cp312', ['linux_aarch64', 'manylinux_2_18_aarch64', 'manylinux_2_17_aarch64', 'manylinux2014_aarch64'])]]"
	want := askPackaging[[][]string](t, supported, nil)
	for n, i := range []Interpreter{
		{System: "darwin", Machine: "arm64", SystemVersion: [2]int{14, 5}},
		{Platforms: []string{"macosx_12_0_x86_64"}},
		{System: "darwin", Machine: "x86_64", SystemVersion: [2]int{10, 15}},
		{System: "win32", Machine: "AMD64", FreeThreaded: true},
		{System: "linux", Machine: "aarch64", Musl: true, SystemVersion: [2]int{1, 2}},
		{System: "linux", Machine: "aarch64", SystemVersion: [2]int{2, 18}},
	} {
		i.Version = linux(t).Version
		ranks := i.Tags().ranks
		got := slices.SortedFunc(maps.Keys(ranks), func(a, b string) int { return ranks[a] - ranks[b] })
		if !slices.Equal(got, want[n]) {
			t.Errorf("%+v:\n got %q\nwant %q", i, got, want[n])
		}
	}
}

package semver

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

type generator struct{ *rand.Rand }

func (g generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) version() string {
	return fmt.Sprintf("%d.%d.%d%s", g.IntN(3), g.IntN(3), g.IntN(3),
		g.oneOf("", "", "", "", "", "-0", "-beta", "-beta.2", "-beta.10", "-rc.1", "+build.5"))
}

func (g generator) partial() string {
	return g.oneOf(g.version(), g.version(), g.version(), "v"+g.version(), g.oneOf("*", "x"),
		fmt.Sprint(g.IntN(3), g.oneOf("", ".x", ".*", ".X.X")),
		fmt.Sprint(g.IntN(3), ".", g.IntN(3), g.oneOf("", ".x")))
}

func (g generator) comparator() string {
	return g.oneOf("", "", "^", "^", "~", "~>", "=", "<", "<=", ">", ">=", ">= ", "^ ", "< ") + g.partial()
}

func (g generator) alternative() string {
	return g.oneOf(g.comparator(), g.comparator(), g.comparator()+" "+g.comparator(), g.partial()+" - "+g.partial())
}

func (g generator) ranges(n int) []string {
	ranges := []string{"", " ", "latest", "next", "beta-1", "1.2.3beta", "1.2.3.4", "^1 || ", ">=1 and <2", "01.1.0", "v1", "x-ray", "1.", "^", "2024-01"}
	for len(ranges) < n {
		ranges = append(ranges, g.oneOf(g.alternative(), g.alternative(), g.alternative()+g.oneOf("||", " || ")+g.alternative()))
	}
	return ranges
}

const askSemver = `
const semver = require(require.resolve("semver", {paths: [process.argv[1]]}))
const {Ranges, Versions} = require(process.argv[2])
const loose = {loose: true}
console.log(JSON.stringify({
	Matches: Ranges.map(r => semver.validRange(r, loose) === null ? "tag" : Versions.map(v => +semver.satisfies(v, r, loose)).join("")),
	Order: Versions.map(a => Versions.map(b => semver.compare(a, b))),
}))`

func TestAgreesWithNPM(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	cases := struct{ Ranges, Versions []string }{Ranges: g.ranges(2000)}
	var versions []Version
	for range 100 {
		text := g.version()
		v, ok := Parse(text)
		if !ok {
			t.Fatalf("Parse(%q) failed", text)
		}
		cases.Versions, versions = append(cases.Versions, text), append(versions, v)
	}
	npm, err := filepath.EvalSymlinks(testenv.Program(t, "npm"))
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(cases)
	var want struct {
		Matches []string
		Order   [][]int
	}
	out := testenv.Run(t, "node", "-e", askSemver, filepath.Dir(npm), testenv.Write(t, "cases.json", input))
	if err := json.Unmarshal(out, &want); err != nil {
		t.Fatal(err)
	}

	for i, text := range cases.Ranges {
		if got := matches(text, versions); got != want.Matches[i] {
			t.Errorf("range %q:\n got %s\nwant %s", text, got, want.Matches[i])
		}
	}
	for i, a := range versions {
		for j, b := range versions {
			if got := a.Compare(b); got != want.Order[i][j] {
				t.Errorf("%v.Compare(%v) = %d, want %d", a, b, got, want.Order[i][j])
			}
		}
	}
}

func matches(text string, versions []Version) string {
	r, ok := ParseRange(text)
	if !ok {
		return "tag"
	}
	var row strings.Builder
	for _, v := range versions {
		row.WriteString(map[bool]string{false: "0", true: "1"}[r.Contains(v)])
	}
	return row.String()
}

func TestOverlaps(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"^1.2.0", "<1.5", true},
		{"^1.2.0", "<1.2", false},
		{">1.0.0", "<1.0.2", true},
		{">1.0.0", "<1.0.1", false},
		{"*", "<3", true},
		{"1 || 3", "2", false},
		{"1 || 3", ">=2.5", true},
	} {
		a, _ := ParseRange(c.a)
		b, _ := ParseRange(c.b)
		if a.Overlaps(b) != c.want || b.Overlaps(a) != c.want {
			t.Errorf("%q overlaps %q: want %v", c.a, c.b, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range (generator{rand.New(rand.NewPCG(3, 4))}).ranges(40) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, isRange := ParseRange(text)
		v, isVersion := Parse(text)
		if !isVersion {
			return
		}
		if again, ok := Parse(v.String()); !ok || again != v {
			t.Errorf("%q prints as %q, which reads as %v", text, v, again)
		}
		if !isRange || !r.Contains(v) {
			t.Errorf("the version %q does not satisfy itself", text)
		}
	})
}

package huggingface

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"satchel/internal/testenv"
)

func TestPatternsMatchAsInPython(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(alphabet string, longest int) string {
		var b strings.Builder
		for letters, n := []rune(alphabet), 1+random.IntN(longest); n > 0; n-- {
			b.WriteRune(letters[random.IntN(len(letters))])
		}
		return b.String()
	}
	var pairs [][2]string
	for range 5000 {
		pattern := word(`ab/*?[]!-^\é`, 4)
		if random.IntN(2) == 0 {
			// No ! follows a range: Python drops a backwards one, and then takes the ! for a negation.
			pattern = "[" + word(`a!`, 1)[:random.IntN(2)] + word(`abc]-^\`, 4) + "]*"
		}
		pairs = append(pairs, [2]string{pattern, word(`abc/]!-^\é`, 3)})
	}
	input, _ := json.Marshal(pairs)
	var want []bool
	out := testenv.Python(t, `
import fnmatch, json, sys
pairs = json.load(open(sys.argv[1]))
print(json.dumps([fnmatch.fnmatchcase(n, p + "*" if p.endswith("/") else p) for p, n in pairs]))`, testenv.Write(t, "pairs.json", input))
	if err := json.Unmarshal(out, &want); err != nil {
		t.Fatal(err)
	}
	for i, pair := range pairs {
		if got := matcher(pair[:1])(pair[1]); got != want[i] {
			t.Errorf("%q on %q: %t, but Python says %t", pair[0], pair[1], got, want[i])
		}
	}
}

// FuzzFilter checks that the folder that is listed holds every file that can match.
func FuzzFilter(f *testing.F) {
	f.Add("data/*.json", "data/[a-c]/x", "data/b/x")
	f.Add("a/b/", "a/b/c", "a/b/d/e")
	f.Fuzz(func(t *testing.T, first, second, path string) {
		if _, err := regexp.Compile(translate(first)); err != nil {
			t.Fatalf("%q: %v", first, err)
		}
		chosen := filter{include: []string{first, second}}
		if !utf8.ValidString(first+" "+second+" "+path) || strings.HasPrefix(path, "/") || !matcher(chosen.include)(path) {
			return
		}
		folder, recursive := chosen.scope()
		below, ok := strings.CutPrefix(path, strings.TrimPrefix(folder+"/", "/"))
		if !ok || !recursive && strings.Contains(below, "/") {
			t.Errorf("%q matches %q, outside %q (recursive: %t)", chosen.include, path, folder, recursive)
		}
	})
}

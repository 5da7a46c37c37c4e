package ref

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

func TestFind(t *testing.T) {
	for message, want := range map[string][]Reference{
		"a@b64:x /@b64:x é@b64:x @B64:x @b64: x @b64 @ @b645:x": nil,
		`@file:"a @b64:x" @other:(@b64:x)`:                      nil,

		"(see @b64:SGk=).":                {{"@b64:SGk=).", "b64", "SGk="}},
		"@chmod:-rw-r--r--. @jwt:a.b.":    {{"@chmod:-rw-r--r--.", "chmod", "-rw-r--r--"}, {"@jwt:a.b.", "jwt", "a.b"}},
		`@chmod:"644 u+x", ok`:            {{`@chmod:"644 u+x"`, "chmod", "644 u+x"}},
		"@chmod:\"644\nu+x\"":             {{`@chmod:"644`, "chmod", `"644`}},
		"@b64:f(x))\u00a0@b64:`a.`@b64:?": {{"@b64:f(x))", "b64", "f(x)"}, {"@b64:`a.`", "b64", "a."}, {"@b64:?", "b64", ""}},
	} {
		if got := Find(message); !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %q, want %q", message, got, want)
		}
	}
}

// TestFindAgainstHermes has Hermes parse each message with @url: for @b64:. Its
// own references follow the same rules as a plugin's, in every version.
func TestFindAgainstHermes(t *testing.T) {
	python := testenv.Installed(t, "hermes/bin/python")
	pieces := strings.Split("@b64:|@b64:|@b64:| @b64:| @b64:\"|@file:|@| | |\n|\r|\x1c|\u00a0|\u200b|\"|'|`|(|)|]|{|}|.|,|!|?|=|/|_|-|:1|-2|:٣|9|é|²|\u0301|😀", "|")
	rng := rand.New(rand.NewPCG(9, 10))
	messages := make([]string, 20_000)
	for i := range messages {
		for range 1 + rng.IntN(14) {
			messages[i] += pieces[rng.IntN(len(pieces))]
		}
	}
	input, _ := json.Marshal(messages)
	path := testenv.Write(t, "messages.json", input)
	t.Setenv("HERMES_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	out := testenv.Run(t, python, "-I", "-B", "-c", `
import json, sys
from agent.context_references import parse_context_references

def find(message):
    found = parse_context_references(message.replace("b64", "url"))
    return [{"Raw": r.raw.replace("url", "b64"), "Prefix": "b64", "Value": r.target.replace("url", "b64")} for r in found if r.kind == "url"]

json.dump([find(message) for message in json.load(open(sys.argv[1], encoding="utf-8"))], sys.stdout)`, path)
	var want [][]Reference
	if err := json.Unmarshal(out, &want); err != nil {
		t.Fatal(err)
	}
	if n := len(slices.Concat(want...)); n < len(messages)/2 {
		t.Fatalf("Hermes found only %d references", n)
	}
	for i, message := range messages {
		if got := Find(message); !slices.Equal(got, want[i]) {
			t.Errorf("Find(%q) = %q, but Hermes finds %q", message, got, want[i])
		}
	}
}

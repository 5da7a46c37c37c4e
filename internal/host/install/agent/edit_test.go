package agent

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"satchel/internal/host/ability"
)

var (
	jsonEntries = []entry{hooks{eventHook{host: "gemini", syntax: commented}}, jsonServer{syntax: commented}}
	installed   = State{true, "/a b/satchel", ability.All()}
	moved       = State{true, "/c/satchel", ability.Set{ability.Refs}}
)

// roundTrip installs, moves and removes an entry. It checks that adding one only
// inserts bytes, and returns nil if the entry refuses the text.
func roundTrip(t *testing.T, e entry, text []byte) []byte {
	t.Helper()
	had, _ := e.read(text)
	for i, want := range []State{installed, moved, {}} {
		next, err := e.write(text, want)
		if err != nil && (i == 0 || had.Installed) {
			return nil
		}
		if got, readErr := e.read(next); err != nil || readErr != nil || !got.equal(e.share(want)) {
			t.Fatalf("writing %v to\n%s\ngave\n%s\nwhich reads as %v: %v, %v", want, text, next, got, err, readErr)
		}
		if i == 0 && !had.Installed && !isSubsequence(bytes.TrimSpace(text), next) {
			t.Fatalf("part of\n%s\nis missing from\n%s", text, next)
		}
		text = next
	}
	return text
}

func isSubsequence(part, whole []byte) bool {
	for _, b := range whole {
		if len(part) > 0 && part[0] == b {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// randomSettings scatters blanks and comments between the tokens of a settings file.
func randomSettings(random *rand.Rand) string {
	members := []string{
		`"big" : 123456789012345678901234567890.10`,
		`"hooks" : { "BeforeAgent" : [ { "hooks" : [ { "command" : "mine" } ] } ] }`,
		`"mcpServers" : { "b" : { "args" : [ "\u00e9//" ] } }`,
		`"hook" : { "x" : [ ] }`,
	}
	random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	gaps := []string{"", "", " ", "\n", "\n\t", "\r\n    ", "\n\n  ", " // c%d }\n", "/* c%d\n */", "\n  // c%d\n  "}
	var text strings.Builder
	for i, token := range strings.Fields("{ " + strings.Join(members[:1+random.IntN(len(members))], " , ") + " }") {
		text.WriteString(token + strings.ReplaceAll(gaps[random.IntN(len(gaps))], "%d", fmt.Sprint(i)))
	}
	return text.String()
}

func TestRemovalUndoesAddition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		text := randomSettings(random)
		for _, e := range jsonEntries {
			if got := roundTrip(t, e, []byte(text)); string(got) != text {
				t.Fatalf("the %s turned\n%q\ninto\n%q", e.noun(), text, got)
			}
		}
	}
}

func FuzzJSON(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 8 {
		f.Add(randomSettings(random))
	}
	f.Add(`{"mcpServers": {"satchel": {"command": "satchel", "args": ["mcp"]}, "a": 1}, "mcpServers": {}}`)
	f.Add(`{"mcpServers": {"satchel": {"Command": "satchel", "command": "satchel", "ARGS": ["mcp"]}}}`)
	f.Add(`{"hooks": {"BeforeAgent": [{"hooks": [{"command": "a", "Command": "satchel hook gemini"}]}]}}`)
	f.Add(`{"hooks": {"BeforeAgent": [{"hooks": [{"command": "satchel", "args": ["hook", "gemini"]}, 1]}]}} // end`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, e := range append([]entry{jsonServer{}}, jsonEntries...) {
			roundTrip(t, e, []byte(text))
		}
	})
}

func FuzzTOML(f *testing.F) {
	f.Add("a = '''\n[mcp_servers.satchel]\n'''\n[mcp_servers.b] # c\ncommand = 'b'")
	f.Add("mcp_servers.satchel.command = 'satchel'\r\nmcp_servers.satchel.args = ['mcp']\r\n")
	f.Add("[mcp_servers]\nsatchel = {command = 'satchel', args = ['mcp']}\n[[x]]\n")
	f.Fuzz(func(t *testing.T, text string) { roundTrip(t, tomlServer{}, []byte(text)) })
}

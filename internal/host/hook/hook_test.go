package hook

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf16"

	"satchel/internal/datasaver"
	"satchel/internal/host/ability"
	"satchel/internal/tool"
)

var (
	now          = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	promptEvents = map[string]string{"claude": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent"}
)

func saverOf(host string) *datasaver.Saver {
	return &datasaver.Saver{Host: host, Now: func() time.Time { return now }}
}

func eventText(name, prompt string) string {
	text, _ := json.Marshal(map[string]any{"session_id": "s", "hook_event_name": name, "prompt": prompt})
	return string(text)
}

func respond(t *testing.T, host, event string, abilities ability.Set) string {
	t.Helper()
	var out bytes.Buffer
	if err := Run(t.Context(), strings.NewReader(event), &out, abilities, saverOf(host)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// contextFor checks the reply's whole shape, since Codex rejects unknown keys.
func contextFor(t *testing.T, host, event string) string {
	t.Helper()
	text := respond(t, host, event, ability.All())
	var got map[string]map[string]string
	err := json.Unmarshal([]byte(text), &got)
	output := got["hookSpecificOutput"]
	if err != nil || len(got) != 1 || len(output) != 2 || output["hookEventName"] != promptEvents[host] {
		t.Fatalf("%s got %s (%v)", host, text, err)
	}
	return output["additionalContext"]
}

func TestPromptGainsExpansionsAndWarnings(t *testing.T) {
	for _, host := range Hosts() {
		for _, mark := range []string{"", "\uFEFF"} {
			got := contextFor(t, host, mark+eventText(promptEvents[host], "is @chmod:750 like @chmod:999?")+"\r\n")
			if !strings.Contains(got, "rwxr-x---") || !strings.Contains(got, "- @chmod:999") {
				t.Errorf("%s got %q", host, got)
			}
		}
	}
}

func TestSilence(t *testing.T) {
	for host, name := range promptEvents {
		for why, got := range map[string]string{
			"no reference":   respond(t, host, eventText(name, "write to me@b64:x"), ability.All()),
			"another event":  respond(t, host, eventText("PreToolUse", "@chmod:750"), ability.All()),
			"references off": respond(t, host, eventText(name, "@chmod:750"), ability.Set{ability.Images}),
		} {
			if got != "" {
				t.Errorf("%s, %s: got %s", host, why, got)
			}
		}
	}
}

func TestLongTextFillsTheHostsLimit(t *testing.T) {
	for _, words := range [][]string{{"plain"}, {"日本語"}, {"🎒"}, {"plain", "日本語"}} {
		var prompt strings.Builder
		for i := range 12 {
			content := strconv.Itoa(i) + strings.Repeat(words[i%len(words)], 500)
			prompt.WriteString(" @b64:" + base64.StdEncoding.EncodeToString([]byte(content)))
		}
		for host, name := range promptEvents {
			got := contextFor(t, host, eventText(name, prompt.String()))
			size := len(utf16.Encode([]rune(got)))
			if host == "codex" {
				size = len(got)
			}
			if size > 10_000 || size < 7_000 {
				t.Errorf("%s got a text of size %d for %q", host, size, words)
			}
		}
	}
}

func TestCallsWithoutAnIDAreToldApartByTheirFolder(t *testing.T) {
	idOf := func(folder string) string {
		call, _ := event{Tool: "run_shell_command", Input: []byte(`{"command": "npm ci", "dir_path": "` + folder + `"}`)}.asCall()
		return call.ID
	}
	if first, again, other := idOf("web"), idOf("web"), idOf("api"); first != again || first == other {
		t.Errorf("got %s, %s and %s", first, again, other)
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a fault") }

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		host string
		in   io.Reader
		want string
	}{
		{"cursor", strings.NewReader("{}"), `no hooks for "cursor"`},
		{"claude", strings.NewReader(""), "cannot parse"},
		{"claude", strings.NewReader(`{"prompt": 1}`), "cannot parse"},
		{"claude", strings.NewReader("null"), "no hook_event_name"},
		{"claude", iotest.ErrReader(io.ErrClosedPipe), "closed pipe"},
		{"claude", bytes.NewReader(make([]byte, maxEvent+1)), "64 MiB"},
		{"claude", panicking{}, "a fault"},
	} {
		var out bytes.Buffer
		err := Run(t.Context(), c.in, &out, ability.All(), saverOf(c.host))
		if refusal, ok := errors.AsType[*tool.Refusal](err); !ok || !strings.Contains(refusal.Problem, c.want) || out.Len() > 0 {
			t.Errorf("got %v and %q, want a refusal with %q", err, &out, c.want)
		}
	}
}

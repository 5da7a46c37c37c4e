// Package hook answers the hook events of Claude Code, Codex and Gemini CLI.
//
// Each of them starts a process for an event, writes one JSON object to it and
// reads one back. No output leaves the event as it was.
package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"satchel/internal/host/ability"
	"satchel/internal/ref"
	"satchel/internal/tool"
)

const (
	// maxEvent is far above the prompt that any model can take.
	maxEvent = 64 << 20
	// maxContext is the size above which a host shows the model only a preview.
	// Claude Code counts UTF-16 code units, and Codex 2,500 tokens of four bytes.
	// Gemini CLI has no limit, and gets what Claude Code gets.
	maxContext = 10_000
)

// A dialect is what sets one host's hooks apart.
type dialect struct {
	host        string
	promptEvent string
	countsBytes bool
}

var dialects = []dialect{
	{host: "claude", promptEvent: "UserPromptSubmit"},
	{host: "codex", promptEvent: "UserPromptSubmit", countsBytes: true},
	{host: "gemini", promptEvent: "BeforeAgent"},
}

// Hosts returns the names that [Run] takes.
func Hosts() []string {
	names := make([]string, len(dialects))
	for i, d := range dialects {
		names[i] = d.host
	}
	return names
}

type event struct {
	Name   string `json:"hook_event_name"`
	Prompt string `json:"prompt"`
}

type reply struct {
	Output output `json:"hookSpecificOutput"`
}

type output struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// Run reads one event from in, and writes a reply to out if it has anything to
// add. It never panics, since these hosts take a panic's exit status for "block".
func Run(host string, in io.Reader, out io.Writer, abilities ability.Set, now time.Time) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = tool.Crashed("the hook", fmt.Sprint(cause))
		}
	}()
	i := slices.IndexFunc(dialects, func(d dialect) bool { return d.host == host })
	if i < 0 {
		return tool.Problemf("there are no hooks for %q", host).Fixf("choose from %s", strings.Join(Hosts(), ", "))
	}
	e, err := readEvent(in)
	if err != nil {
		return err
	}
	if r := dialects[i].answer(e, abilities, now); r != nil {
		return json.NewEncoder(out).Encode(r)
	}
	return nil
}

func readEvent(in io.Reader) (event, error) {
	const fix = `send one JSON object, such as {"hook_event_name": "UserPromptSubmit", "prompt": "@chmod:755"}`
	text, err := io.ReadAll(io.LimitReader(in, maxEvent+1))
	if err != nil {
		return event{}, tool.Problemf("cannot read the hook event: %v", err).Fixf(fix)
	}
	if len(text) > maxEvent {
		return event{}, tool.Problemf("the hook event is over the limit of %d MiB", maxEvent>>20).Fixf("send a shorter prompt")
	}
	var e event
	// Windows PowerShell may put a byte order mark before what it pipes.
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &e); err != nil {
		return event{}, tool.Problemf("cannot parse the hook event: %v", err).Fixf(fix)
	}
	if e.Name == "" {
		return event{}, tool.Problemf("the hook event has no hook_event_name").Fixf(fix)
	}
	return e, nil
}

// answer returns nil to leave the event alone.
func (d dialect) answer(e event, abilities ability.Set, now time.Time) *reply {
	if e.Name == d.promptEvent && abilities.Has(ability.Refs) {
		if text := d.expand(e.Prompt, now); text != "" {
			return &reply{output{Event: e.Name, Context: text}}
		}
	}
	return nil
}

// expand returns the expansions of the prompt's references, within the host's limit.
func (d dialect) expand(prompt string, now time.Time) string {
	text := ref.Context(prompt, now, maxContext)
	for d.countsBytes && len(text) > maxContext {
		// What is kept may be denser than what is cut, so aim a little low.
		const aim = maxContext * 98 / 100
		units := len(utf16.Encode([]rune(text)))
		text = ref.Context(prompt, now, units*aim/len(text))
	}
	return text
}

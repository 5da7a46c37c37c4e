// Package hook answers the hook events of Claude Code, Codex and Gemini CLI.
//
// Each of them starts a process for an event, writes one JSON object to it and
// reads one back. No output leaves the event as it was.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/gate"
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
	beforeTool  string
	afterTool   []string
}

var dialects = []dialect{
	{host: "claude", promptEvent: "UserPromptSubmit", beforeTool: "PreToolUse", afterTool: []string{"PostToolUse", "PostToolUseFailure"}},
	{host: "codex", promptEvent: "UserPromptSubmit", countsBytes: true, beforeTool: "PreToolUse", afterTool: []string{"PostToolUse"}},
	{host: "gemini", promptEvent: "BeforeAgent", beforeTool: "BeforeTool", afterTool: []string{"AfterTool"}},
}

// Events returns the events of a host that an ability needs.
func Events(host string, a ability.Ability) []string {
	switch d, known := dialectOf(host); {
	case known && a == ability.Refs:
		return []string{d.promptEvent}
	case known && a == ability.Data:
		return append([]string{d.beforeTool}, d.afterTool...)
	default:
		return nil
	}
}

func dialectOf(host string) (dialect, bool) {
	if i := slices.IndexFunc(dialects, func(d dialect) bool { return d.host == host }); i >= 0 {
		return dialects[i], true
	}
	return dialect{}, false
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

	Session        string          `json:"session_id"`
	Dir            string          `json:"cwd"`
	PermissionMode string          `json:"permission_mode"`
	Tool           string          `json:"tool_name"`
	Input          json.RawMessage `json:"tool_input"`
	CallID         string          `json:"tool_use_id"`
	Milliseconds   float64         `json:"duration_ms"`
}

type reply struct {
	Output output `json:"hookSpecificOutput,omitzero"`
	// These are Gemini CLI's.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Message  string `json:"systemMessage,omitempty"`
}

type output struct {
	Event    string `json:"hookEventName"`
	Context  string `json:"additionalContext,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Run reads one event from in, and writes a reply to out if it has anything to
// add. It may do so and still return an error to report. It never panics, since
// these hosts take a panic's exit status for "block".
func Run(ctx context.Context, in io.Reader, out io.Writer, abilities ability.Set, saver *datasaver.Saver) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = tool.Crashed("the hook", fmt.Sprint(cause))
		}
	}()
	d, known := dialectOf(saver.Host)
	if !known {
		return tool.Problemf("there are no hooks for %q", saver.Host).Fixf("choose from %s", strings.Join(Hosts(), ", "))
	}
	e, err := readEvent(in)
	if err != nil {
		return err
	}
	var r reply
	switch g := (gate.Gate{Saver: saver}); {
	case e.Name == d.promptEvent && abilities.Has(ability.Refs):
		if text := d.expand(e.Prompt, saver.Now()); text != "" {
			r.Output = output{Event: e.Name, Context: text}
		}
	case !abilities.Has(ability.Data) || isLocal(e.Tool):
	case e.Name == d.beforeTool:
		r, err = d.before(ctx, g, e)
	case slices.Contains(d.afterTool, e.Name):
		err = after(g, e)
	}
	if r == (reply{}) {
		return err
	}
	return cmp.Or(json.NewEncoder(out).Encode(r), err)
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

package agent

import (
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A eventHook is the entry hooks.EVENT[].hooks[], which all three hosts share.
// It has no matcher, since any tool may use the network.
type eventHook struct {
	host, event string
	name        string // for a host that lists hooks by name
	timeout     int    // in the host's unit
	syntax      syntax
	windows     bool
	// takesArgs is set for a host that can start a hook without a shell.
	takesArgs bool
}

type handler struct {
	Name    string   `json:"name,omitempty"`
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout int      `json:"timeout"`
}

// handler returns the hook that starts program. On Windows, Codex and Gemini CLI
// use PowerShell. Claude Code uses that or Git Bash, which share only bare words.
func (h eventHook) handler(program string) handler {
	ours := handler{Name: h.name, Type: "command", Timeout: h.timeout}
	word := quotePOSIX(program)
	if h.windows {
		word = strings.ReplaceAll(program, `\`, "/")
		if !isBareWord(word) && h.takesArgs {
			ours.Command, ours.Args = word, []string{"hook", h.host}
			return ours
		}
		word = quotePowerShell(word)
	}
	ours.Command = word + " hook " + h.host
	return ours
}

// program returns the program of a hook that is `PROGRAM hook HOST` and no more,
// if that is satchel. A user's own wrapper around it is not ours to change.
func (h eventHook) program(v *hujson.Value) (string, bool) {
	program, ok := get[string](v, "command"), slices.Equal(get[[]string](v, "args"), []string{"hook", h.host})
	if word, found := strings.CutSuffix(strings.TrimSpace(program), " hook "+h.host); found && member(v, "args") == nil {
		program, ok = unquote(strings.TrimSpace(word))
	}
	ok = ok && isSatchel(program)
	if h.windows {
		program = strings.ReplaceAll(program, "/", `\`)
	}
	return program, ok
}

// isSatchel allows for names such as satchel.exe and satchel-linux-amd64.
func isSatchel(program string) bool {
	return strings.Contains(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), "satchel")
}

// A hookSearch is what a document has on the way to satchel's hooks.
type hookSearch struct {
	events, groups *hujson.Value
	// ours has a chain from the root for each hook.
	ours    [][]*hujson.Value
	program string // of the first
}

func (h eventHook) search(d *document) (found hookSearch, err error) {
	if found.events, err = d.container(&d.root, "hooks", '{'); err != nil {
		return found, err
	}
	if found.groups, err = d.container(found.events, h.event, '['); err != nil {
		return found, err
	}
	for _, group := range items(found.groups) {
		handlers := member(group.value, "hooks")
		for _, it := range items(handlers) {
			program, ok := h.program(it.value)
			if !ok {
				continue
			}
			if found.ours == nil {
				found.program = program
			}
			found.ours = append(found.ours, []*hujson.Value{found.events, found.groups, group.value, handlers, it.value})
		}
	}
	return found, nil
}

// read returns the program that the event starts, or "".
func (h eventHook) read(text []byte) (string, error) {
	d, err := parseJSON(text, h.syntax)
	if err != nil {
		return "", err
	}
	found, err := h.search(d)
	return found.program, err
}

// write makes the event start program, or if that is empty, not start satchel.
func (h eventHook) write(text []byte, program string) ([]byte, error) {
	wanted, ours := program != "", h.handler(program)
	return settle(text, h.syntax, func(d *document) ([]byte, error) {
		found, err := h.search(d)
		switch n := len(found.ours); {
		case err != nil:
			return nil, err
		case n > 1 || n == 1 && !wanted:
			return removeHook(d, found.ours[n-1]), nil
		case n == 1 && found.program == program:
			// The user's own spelling of the path, such as ~/bin/satchel, stays.
			return d.text, nil
		case n == 1:
			return updateHook(d, found.ours[0], ours), nil
		case wanted:
			return h.add(d, found, ours), nil
		}
		return d.text, nil
	})
}

// add puts the hook last: Codex ties its trust in a hook to the hook's position.
func (h eventHook) add(d *document, found hookSearch, ours handler) []byte {
	group := map[string]any{"hooks": []handler{ours}}
	switch {
	case found.events == nil:
		return d.add(&d.root, "hooks", map[string]any{h.event: []any{group}})
	case found.groups == nil:
		return d.add(found.events, h.event, []any{group})
	}
	return d.add(found.groups, "", group)
}

// updateHook keeps whatever else the user has set on the hook, such as its timeout.
func updateHook(d *document, chain []*hujson.Value, ours handler) []byte {
	hook := chain[len(chain)-1]
	if (member(hook, "args") != nil) != (ours.Args != nil) {
		// Half-way between the shell's form and the other, it would not be known as ours.
		return d.replace(hook, ours)
	}
	if get[string](hook, "command") != ours.Command {
		return d.replace(member(hook, "command"), ours.Command)
	}
	return d.text
}

// removeHook takes the group too if it has no other hook, even if it has a matcher.
func removeHook(d *document, chain []*hujson.Value) []byte {
	if n := len(chain); d.holdsOnly(chain[n-2], chain[n-1]) {
		chain = chain[:n-2]
	}
	return d.remove(chain...)
}

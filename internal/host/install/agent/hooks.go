package agent

import (
	"slices"
	"strings"

	"satchel/internal/host/ability"
	"satchel/internal/host/hook"
)

// hooked are the abilities that need events.
var hooked = ability.Set{ability.Data, ability.Refs}

// hooks is one entry for the same hook on every event that the abilities need.
type hooks struct{ pattern eventHook }

func (hooks) noun() string { return "hook" }

func (hooks) share(s State) State {
	needed := slices.DeleteFunc(slices.Clone(hooked), func(a ability.Ability) bool { return !s.Abilities.Has(a) })
	if len(needed) == 0 {
		return State{}
	}
	return State{Installed: true, Program: s.Program, Abilities: needed}
}

func (h hooks) command(s State) string {
	ours := h.pattern.handler(s.Program)
	return strings.Join(append([]string{ours.Command}, ours.Args...), " ")
}

func (h hooks) on(event string) eventHook {
	h.pattern.event = event
	return h.pattern
}

// read counts an ability only if all of its events start the same program.
func (h hooks) read(text []byte) (s State, err error) {
	for _, a := range hooked {
		whole := true
		for _, event := range hook.Events(h.pattern.host, a) {
			program, err := h.on(event).read(text)
			if err != nil {
				return State{}, err
			}
			if program != "" && !s.Installed {
				s.Installed, s.Program = true, program
			}
			whole = whole && program != "" && program == s.Program
		}
		if whole {
			s.Abilities = append(s.Abilities, a)
		}
	}
	return s, nil
}

// write removes in the reverse order of adding, so that the one undoes the other.
func (h hooks) write(text []byte, s State) (_ []byte, err error) {
	var unwanted []string
	for _, a := range slices.Backward(hooked) {
		if !s.Abilities.Has(a) {
			unwanted = append(unwanted, hook.Events(h.pattern.host, a)...)
			continue
		}
		for _, event := range hook.Events(h.pattern.host, a) {
			if text, err = h.on(event).write(text, s.Program); err != nil {
				return nil, err
			}
		}
	}
	for _, event := range slices.Backward(unwanted) {
		if text, err = h.on(event).write(text, ""); err != nil {
			return nil, err
		}
	}
	return text, nil
}

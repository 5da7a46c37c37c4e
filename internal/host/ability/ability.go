// Package ability names the parts of satchel that a host can be given.
package ability

import (
	"fmt"
	"slices"
	"strings"
)

// An Ability is a part of satchel that is switched on or off as a whole.
type Ability string

// The abilities.
const (
	Images Ability = "images"
	Data   Ability = "data"
	Refs   Ability = "refs"
)

// Describe says what the ability gives, for a person.
func (a Ability) Describe() string {
	switch a {
	case Images:
		return "the six image tools"
	case Data:
		return "data_forecast and data_usage, and a gate and a meter on tool calls"
	default:
		return "@b64:, @chmod: and @jwt: references, and their three tools"
	}
}

// A Set is some abilities, in the order of [All]. It is the value of --only.
type Set []Ability

// All returns every ability.
func All() Set { return Set{Images, Data, Refs} }

// Has reports whether a is in the set.
func (s Set) Has(a Ability) bool { return slices.Contains(s, a) }

// String returns the set as --only takes it.
func (s Set) String() string {
	names := make([]string, len(s))
	for i, a := range s {
		names[i] = string(a)
	}
	return strings.Join(names, ",")
}

// Set adds the abilities named in list.
func (s *Set) Set(list string) error {
	var named Set
	for name := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(list, ",", " "))) {
		if named = append(named, Ability(name)); !All().Has(Ability(name)) {
			return fmt.Errorf("there is no ability named %q; choose from %v", name, All())
		}
	}
	if len(named) == 0 {
		return fmt.Errorf("name at least one of %v", All())
	}
	*s = slices.DeleteFunc(All(), func(a Ability) bool { return !named.Has(a) && !s.Has(a) })
	return nil
}

// Type names the flag's value in help.
func (*Set) Type() string { return "list" }

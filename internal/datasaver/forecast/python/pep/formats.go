package pep

import (
	"maps"
	"strings"
)

// Formats records --only-binary and --no-binary. The zero value allows both.
// A copy is independent of its original.
type Formats struct {
	// choices is keyed by normalised name, or everything.
	choices map[string]format
}

type format int

const (
	wheelsOnly format = iota + 1
	sourcesOnly

	everything = ":all:"
)

// OnlyBinary applies a value of --only-binary: "a,b", ":all:" or ":none:".
func (f *Formats) OnlyBinary(list string) { f.choose(list, wheelsOnly) }

// NoBinary applies a value of --no-binary.
func (f *Formats) NoBinary(list string) { f.choose(list, sourcesOnly) }

func (f *Formats) choose(list string, choice format) {
	choices := map[string]format{}
	maps.Copy(choices, f.choices)
	for name := range strings.SplitSeq(list, ",") {
		switch name {
		case ":none:":
			maps.DeleteFunc(choices, func(_ string, old format) bool { return old == choice })
		case everything:
			choices = map[string]format{everything: choice}
		default:
			choices[Normalize(name)] = choice
		}
	}
	f.choices = choices
}

// Allow reports which kinds of file a project may be installed from.
func (f *Formats) Allow(name string) (wheels, sources bool) {
	choice, ok := f.choices[name]
	if !ok {
		choice = f.choices[everything]
	}
	return choice != sourcesOnly, choice != wheelsOnly
}

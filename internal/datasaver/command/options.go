package command

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Options describes a program's options well enough to tell them from its
// operands, in the manner of getopt_long. An option that is not listed takes no
// value, unless it is given one with "=".
type Options struct {
	// Valued lists the options that take a value, with spaces between:
	// "-r --requirement". A long name may have a single dash: "-modfile".
	Valued string
	// Optional lists those whose value must be attached: "--color=never", "-i{}".
	// Naming a plain flag here keeps it from being read as a cluster ("-json")
	// or as an abbreviation ("--pre", beside "--prefix").
	Optional string
	// Interspersed lets options follow operands. Without it the first operand
	// and everything after it are operands.
	Interspersed bool
	// Abbreviated accepts the start of a listed long option, if no other starts
	// that way. The option is reported under its full name.
	Abbreviated bool
}

// Parsed is a program's arguments, sorted out. Both lists keep their order.
type Parsed struct {
	Operands []Word
	Options  []Option
}

// An Option is one use of an option.
type Option struct {
	Name  string // with its dashes: "-r"
	Value Word   // zero if it has none
}

// Split sorts arguments into options and operands. It reads clusters (-yq),
// attached values (-rFILE, --requirement=FILE), and "--" as the end of the options.
func (o Options) Split(args []Word) Parsed {
	var p Parsed
	for len(args) > 0 {
		switch arg := args[0]; {
		case arg.Text == "--":
			p.Operands = append(p.Operands, args[1:]...)
			return p
		case len(arg.Text) > 1 && arg.Text[0] == '-':
			var wantsValue bool
			p.Options, wantsValue = o.appendOptions(p.Options, arg)
			if wantsValue && len(args) > 1 {
				args = args[1:]
				p.Options[len(p.Options)-1].Value = args[0]
			}
		case o.Interspersed:
			p.Operands = append(p.Operands, arg)
		default:
			p.Operands = slices.Clip(args)
			return p
		}
		args = args[1:]
	}
	return p
}

// appendOptions adds the options in one argument, and reports whether the last
// of them takes the next argument as its value.
func (o Options) appendOptions(options []Option, arg Word) (_ []Option, wantsValue bool) {
	name, _, attached := strings.Cut(arg.Text, "=")
	if strings.HasPrefix(name, "--") || len(name) > 2 && o.knows(name) {
		option := Option{Name: o.fullName(name)}
		if attached {
			option.Value = arg.from(len(name) + 1)
		}
		return append(options, option), !attached && listed(o.Valued, option.Name)
	}
	for end := 1; end < len(arg.Text); {
		letter, size := utf8.DecodeRuneInString(arg.Text[end:])
		end += size
		option := Option{Name: "-" + string(letter)}
		switch rest := arg.Text[end:]; {
		case rest == "":
			return append(options, option), listed(o.Valued, option.Name)
		case rest[0] == '=':
			option.Value = arg.from(end + 1)
			return append(options, option), false
		case o.knows(option.Name):
			option.Value = arg.from(end)
			return append(options, option), false
		}
		options = append(options, option)
	}
	return options, false
}

func (o Options) knows(name string) bool {
	return listed(o.Valued, name) || listed(o.Optional, name)
}

// fullName returns the option that name abbreviates, or else name.
func (o Options) fullName(name string) string {
	if !o.Abbreviated || o.knows(name) {
		return name
	}
	full := name
	for candidate := range strings.FieldsSeq(o.Valued + " " + o.Optional) {
		if strings.HasPrefix(candidate, name) {
			if full != name {
				return name
			}
			full = candidate
		}
	}
	return full
}

// listed reports whether name is one of the words of list.
func listed(list, name string) bool {
	if !strings.Contains(list, name) { // much quicker, and nearly always the answer
		return false
	}
	for word := range strings.FieldsSeq(list) {
		if word == name {
			return true
		}
	}
	return false
}

// Has reports whether any of the named options was given.
func (p Parsed) Has(names ...string) bool {
	_, ok := p.Value(names...)
	return ok
}

// Value returns the value of whichever of the named options was given last.
func (p Parsed) Value(names ...string) (Word, bool) {
	for _, option := range slices.Backward(p.Options) {
		if slices.Contains(names, option.Name) {
			return option.Value, true
		}
	}
	return Word{}, false
}

// Values returns the value of every use of the named options.
func (p Parsed) Values(names ...string) []Word {
	var values []Word
	for _, option := range p.Options {
		if slices.Contains(names, option.Name) {
			values = append(values, option.Value)
		}
	}
	return values
}

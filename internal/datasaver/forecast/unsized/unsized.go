// Package unsized recognises the downloads whose size cannot be worked out
// beforehand, so that they are reported as unknown and not as nothing.
package unsized

import (
	"cmp"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises conda, brew and the many other clients that have no sizer.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

// A client is a program, or several that take the same arguments, and the uses of
// it that download. Its lists have spaces between their entries.
type client struct {
	programs  string
	ecosystem forecast.Name // Other if empty
	valued    string        // the options that take a value
	flags     string        // those that could be taken for a cluster of letters
	inert     string        // those with which nothing is downloaded
	subject   string        // the option that names what is fetched, if the operands do not

	// fetching lists the subcommands that download, with commas between. "*" stands
	// for any operand, and "." for the end of the operands.
	fetching string
	// reading lists the exceptions to fetching, in the same form.
	reading string
	// fetches decides instead, where subcommands do not tell.
	fetches func(command.Invocation, command.Parsed) bool

	note    string
	cheaper string
	lean    string // the options that show that the cheaper way is taken already
}

func recognize(inv command.Invocation) []forecast.Download {
	if inv.Opaque || inv.Program == "" {
		return unreadable(inv)
	}
	program, args := launched(inv)
	for i := range clients {
		if c := &clients[i]; listed(c.programs, program) {
			if download, ok := c.download(inv, program, args); ok {
				return []forecast.Download{download}
			}
		}
	}
	return nil
}

func (c *client) download(inv command.Invocation, program string, args []command.Word) (forecast.Download, bool) {
	p := command.Options{Valued: c.valued, Optional: c.flags, Interspersed: true}.Split(args)
	if hasAny(p, "--help") || hasAny(p, c.inert) || matchesAny(c.reading, p.Operands) {
		return forecast.Download{}, false
	}
	if !matchesAny(c.fetching, p.Operands) && (c.fetches == nil || !c.fetches(inv, p)) {
		return forecast.Download{}, false
	}
	if named := p.Values(c.subject); len(named) > 0 {
		p.Operands = named
	}
	download := forecast.Download{
		Ecosystem: cmp.Or(c.ecosystem, forecast.Other), Kind: program,
		Target: cmp.Or(target(p.Operands), program), Note: c.note,
	}
	if !hasAny(p, c.lean) {
		download.Cheaper = c.cheaper
	}
	return download, true
}

// unreadable reports a script that cannot be read, and a program that cannot be
// named but is told to fetch something.
func unreadable(inv command.Invocation) []forecast.Download {
	download := forecast.Download{Ecosystem: forecast.Other, Kind: "shell"}
	operands := command.Options{Valued: "-m -c", Interspersed: true}.Split(inv.Args).Operands
	switch {
	case inv.Opaque:
		download.Note = "the script cannot be read before it runs, so it may download anything"
	case matchesAny("install, download, clone, pull, add, sync", operands):
		download.Note = "which program runs is known only once the command does"
	default:
		return nil
	}
	download.Target = target(slices.Concat([]command.Word{inv.Path}, operands))
	return []forecast.Download{download}
}

// matchesAny reports whether operands start with one of the phrases.
func matchesAny(phrases string, operands []command.Word) bool {
	if phrases == "" {
		return false
	}
	for phrase := range strings.SplitSeq(phrases, ",") {
		if matches(phrase, operands) {
			return true
		}
	}
	return false
}

func matches(phrase string, operands []command.Word) bool {
	for word := range strings.FieldsSeq(phrase) {
		if word == "." {
			return len(operands) == 0
		}
		if len(operands) == 0 || word != "*" && word != operands[0].Text {
			return false
		}
		operands = operands[1:]
	}
	return true
}

// target shows the first few operands, without what may be secret.
func target(operands []command.Word) string {
	const maxShown = 6
	var shown []string
	for _, operand := range operands[:min(len(operands), maxShown)] {
		text := operand.String()
		if i := strings.Index(text, "$("); i >= 0 {
			text = text[:i] + "$(…)"
		}
		name, value, assigns := strings.Cut(text, "=")
		switch {
		case strings.Contains(name, "/"):
			text = lookup.Redact(text)
		case assigns && !isVersion(value):
			text = name + "=…"
		case lookup.HasSecret("?" + text): // perhaps the value of an option that is not listed
			text = "…"
		}
		shown = append(shown, text)
	}
	if len(operands) > maxShown {
		shown = append(shown, "…")
	}
	return strings.Join(shown, " ")
}

func isVersion(text string) bool {
	return strings.Contains(text, ".") && strings.Trim(text, "=0123456789.*") == ""
}

func listed(list, name string) bool {
	return strings.Contains(list, name) && slices.Contains(strings.Fields(list), name)
}

func hasAny(p command.Parsed, options string) bool { return p.Has(strings.Fields(options)...) }

package command

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) expandParameter(e *expansion, pe *syntax.ParamExp, q quoting) {
	if pe.Param == nil || pe.Excl {
		e.addResult(w.unknown(w.sourceOf(pe)), q)
		return
	}
	values, all := w.parameter(pe)
	switch {
	case pe.Length:
		values, all = []string{w.length(pe, values, all != "")}, ""
	case pe.Slice != nil && all != "":
		values = w.sliceList(pe, values)
	case pe.Exp != nil && listed("- :- = := + :+ ? :?", pe.Exp.Op.String()):
		if w.expandAlternative(e, pe, values, q) {
			return
		}
	case pe.Slice != nil || pe.Repl != nil || pe.Exp != nil:
		values = w.edit(pe, values)
	}
	if !e.splits || all == "" || all == "*" && q >= inDoubleQuotes {
		separator := " "
		if ifs := w.ifs(); all == "*" {
			separator = ifs[:min(1, len(ifs))]
		}
		values = []string{strings.Join(values, separator)}
	}
	for i, value := range values {
		if w.spendOn(value); i > 0 {
			e.endField()
		}
		e.addResult(value, q)
	}
}

// parameter returns the values that an expansion starts from, which are none if
// it is unset. If it asks for a whole list, all is "@" or "*".
func (w *walker) parameter(pe *syntax.ParamExp) (values []string, all string) {
	name := pe.Param.Value
	if name == "@" || name == "*" {
		return w.values("@"), name
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		return w.element(pe, w.values("@"), n-1), ""
	}
	values = w.values(name)
	if pe.Index == nil {
		return values[:min(1, len(values))], ""
	}
	if index, ok := pe.Index.(*syntax.Word); ok && (index.Lit() == "@" || index.Lit() == "*") {
		return values, index.Lit()
	}
	i, known := w.integer(pe.Index)
	if !known {
		return []string{w.unknown(w.sourceOf(pe))}, ""
	}
	if i < 0 {
		i += len(values)
	}
	return w.element(pe, values, i), ""
}

// countKnown reports whether a list's length is known. An unknown element may be any number of them.
func (w *walker) countKnown(values []string) bool {
	w.spend(len(values) / bytesPerStep)
	return !slices.ContainsFunc(values, func(value string) bool {
		_, unknown := w.loneUnknown(value)
		return unknown
	})
}

func (w *walker) element(pe *syntax.ParamExp, values []string, i int) []string {
	switch {
	case 0 <= i && i < len(values):
		return values[i : i+1]
	case w.countKnown(values):
		return nil
	}
	return []string{w.unknown(w.sourceOf(pe))}
}

func (w *walker) length(pe *syntax.ParamExp, values []string, ofList bool) string {
	if ofList {
		return w.count(values, w.sourceOf(pe))
	}
	return w.derive(w.sourceOf(pe), func(texts []string) (string, bool) {
		return strconv.Itoa(utf8.RuneCountInString(strings.Join(texts, ""))), true
	}, values...)
}

func (w *walker) count(values []string, written string) string {
	if !w.countKnown(values) {
		return w.unknown(written)
	}
	return strconv.Itoa(len(values))
}

// bounds returns the numbers of ${name:offset:length}.
func (w *walker) bounds(slice *syntax.Slice) (offset, length int, known bool) {
	offset, length, known = 0, maxText, true
	if slice.Offset != nil {
		offset, known = w.integer(slice.Offset)
	}
	if slice.Length != nil && known {
		length, known = w.integer(slice.Length)
	}
	return offset, length, known
}

func (w *walker) sliceList(pe *syntax.ParamExp, values []string) []string {
	offset, length, known := w.bounds(pe.Slice)
	if !known || !w.countKnown(values) {
		return []string{w.unknown(w.sourceOf(pe))}
	}
	if pe.Index == nil {
		values = append([]string{w.value("0")}, values...)
	}
	return slice(values, offset, length)
}

// slice cuts a list as bash does: a negative number counts from the end.
func slice[E any](list []E, offset, length int) []E {
	if offset < 0 {
		offset += len(list)
	}
	if offset < 0 || offset > len(list) {
		return nil
	}
	list = list[offset:]
	if length < 0 {
		length = max(0, length+len(list))
	}
	return list[:min(length, len(list))]
}

// expandAlternative handles ${name:-word} and its kin. It reports false if the
// result is the parameter's own value.
func (w *walker) expandAlternative(e *expansion, pe *syntax.ParamExp, values []string, q quoting) bool {
	name := pe.Param.Value
	operator, orEmpty := strings.CutPrefix(pe.Exp.Op.String(), ":")
	joined := strings.Join(values, "")
	w.spendOn(joined)
	missing := len(values) == 0 || orEmpty && joined == "" || w.absent(name)
	if _, unknown := w.loneUnknown(joined); unknown && !missing {
		w.literal(pe.Exp.Word) // for the commands in it
		e.addResult(w.unknown(w.sourceOf(pe)), q)
		return true
	}
	e.open = e.open || q >= inDoubleQuotes && (pe.Index == nil && name != "@")
	switch {
	case operator == "+" && missing:
	case operator == "+", operator == "-" && missing:
		w.expandWord(e, pe.Exp.Word, max(q, inOperand))
	case operator == "=" && missing:
		w.set(name, w.literal(pe.Exp.Word))
		e.addResult(w.value(name), q)
	default:
		return false
	}
	return true
}

// edit applies an expansion's slice, replacement, trim or change of case to each value.
func (w *walker) edit(pe *syntax.ParamExp, values []string) []string {
	var glob, replacement string
	var apply func(texts []string) (string, bool)
	switch {
	case pe.Slice != nil:
		offset, length, known := w.bounds(pe.Slice)
		apply = func(texts []string) (string, bool) {
			return string(slice([]rune(texts[0]), offset, length)), known
		}
	case pe.Repl != nil:
		glob, replacement = w.pattern(pe.Repl.Orig), w.literal(pe.Repl.With)
		apply = func(texts []string) (string, bool) { return w.replace(texts[0], texts[1], texts[2], pe.Repl.All) }
	default:
		glob = w.pattern(pe.Exp.Word)
		apply = func(texts []string) (string, bool) {
			w.spendOnMatching(texts[1], texts[0])
			return applyTo(texts[0], syntax.ParamExp{Exp: &syntax.Expansion{Op: pe.Exp.Op, Word: quotedWord(texts[1])}})
		}
	}
	edited := make([]string, len(values))
	for i, value := range values {
		edited[i] = w.derive(w.sourceOf(pe), apply, value, glob, replacement)
	}
	return edited
}

func (w *walker) replace(text, glob, replacement string, all bool) (string, bool) {
	w.spendOnMatching(glob+replacement, text)
	// Package expand knows neither anchors nor & for the match.
	if strings.IndexAny(glob, "#%") == 0 || strings.Contains(replacement, "&") {
		return "", false
	}
	return applyTo(text, syntax.ParamExp{Repl: &syntax.Replace{All: all, Orig: literalWord(glob), With: quotedWord(replacement)}})
}

// applyTo has package expand work out pe for a parameter that holds text.
func applyTo(text string, pe syntax.ParamExp) (string, bool) {
	pe.Param = &syntax.Lit{Value: "text"}
	config := expand.Config{Env: expand.ListEnviron("text=" + text)}
	return guarded(func() (string, error) {
		return expand.Literal(&config, &syntax.Word{Parts: []syntax.WordPart{&pe}})
	})
}

func quotedWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: text}}}
}

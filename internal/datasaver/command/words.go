package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// Limits on brace expansion. A word beyond them is unknown.
const (
	maxBraceWords = 1024
	maxBraces     = 64
)

// A quoting is the context that a part of a word stands in.
type quoting int

const (
	unquoted       quoting = iota
	inOperand              // unquoted, after the operator of ${name:-word}
	inDoubleQuotes         // this and the next are quoted
	inDocument
)

// An expansion collects the fields that words expand to.
type expansion struct {
	splits    bool // at ifs; otherwise there is one field
	isPattern bool // quoted text is escaped
	ifs       string

	fields     []string
	current    []byte
	open       bool // current is a field, even if it is empty
	afterSpace bool // white space ended the last field
}

// add appends text that is not split.
func (e *expansion) add(text string, quoted bool) {
	if e.isPattern && quoted {
		text = pattern.QuoteMeta(text, 0)
	}
	e.current = append(e.current, text...)
	e.open = e.open || quoted || text != ""
}

// addResult appends the result of an expansion, with field splitting (POSIX 2.6.5).
func (e *expansion) addResult(value string, q quoting) {
	if q >= inDoubleQuotes || !e.splits {
		e.add(value, q >= inDoubleQuotes)
		return
	}
	for {
		i := strings.IndexAny(value, e.ifs)
		if i < 0 {
			e.add(value, false)
			return
		}
		e.add(value[:i], false)
		if strings.IndexByte(defaultIFS, value[i]) >= 0 {
			e.afterSpace = e.afterSpace || e.open
		} else {
			e.open, e.afterSpace = e.open || !e.afterSpace, false
		}
		e.endField()
		value = value[i+1:]
	}
}

func (e *expansion) endField() {
	if e.open {
		e.fields = append(e.fields, string(e.current))
		e.current, e.open = e.current[:0], false
	}
}

// fields expands words as the arguments of a command. A wildcard stays as it is,
// as it does in bash when no file matches.
func (w *walker) fields(words ...*syntax.Word) []string {
	e := expansion{splits: true, ifs: w.ifs(), fields: make([]string, 0, len(words))}
	for _, word := range words {
		for _, word := range w.braces(word) {
			w.expandWord(&e, word, unquoted)
			e.endField()
			e.afterSpace = false
		}
	}
	w.spend(len(e.fields))
	return e.fields
}

// literal expands a word to one value, as in an assignment.
func (w *walker) literal(word *syntax.Word) string {
	var e expansion
	w.expandWord(&e, word, unquoted)
	return string(e.current)
}

// pattern expands a word to a pattern, in which quoted text stands for itself.
func (w *walker) pattern(word *syntax.Word) string {
	e := expansion{isPattern: true}
	w.expandWord(&e, word, unquoted)
	return string(e.current)
}

func (w *walker) braces(word *syntax.Word) []*syntax.Word {
	count := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	split := syntax.Word{Parts: word.Parts}
	if count == 0 || count <= maxBraces && !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	if count <= maxBraces {
		for expanded, err := range expand.BracesSeq(&expand.Config{}, &split) {
			w.spend(len(word.Parts))
			if words = append(words, expanded); err != nil || len(words) > maxBraceWords {
				words = nil
				break
			}
		}
	}
	if words == nil {
		w.literal(word) // for the commands in it
		return []*syntax.Word{literalWord(w.unknown(w.sourceOf(word)))}
	}
	return words
}

func (w *walker) expandWord(e *expansion, word *syntax.Word, q quoting) {
	if word == nil {
		return
	}
	parts := word.Parts
	if q < inDoubleQuotes {
		parts = w.expandTilde(parts)
	}
	w.expandParts(e, parts, q)
}

// expandTilde replaces a leading ~ in a word, or in the value of NAME=value.
func (w *walker) expandTilde(parts []syntax.WordPart) []syntax.WordPart {
	if len(parts) == 0 {
		return parts
	}
	lit, ok := parts[0].(*syntax.Lit)
	if !ok {
		return parts
	}
	before, after, found := strings.Cut(lit.Value, "~")
	name, isAssignment := strings.CutSuffix(before, "=")
	user, _, hasSlash := strings.Cut(after, "/")
	if !found || before != "" && (!isAssignment || !syntax.ValidName(name)) ||
		user != "" && !syntax.ValidName(user) || !hasSlash && len(parts) > 1 {
		return parts
	}
	home := w.value("HOME")
	if user != "" {
		home = w.unknown("~" + user)
	}
	return slices.Concat([]syntax.WordPart{
		&syntax.SglQuoted{Value: before + home}, &syntax.Lit{Value: after[len(user):]},
	}, parts[1:])
}

func (w *walker) expandParts(e *expansion, parts []syntax.WordPart, q quoting) {
	w.descend()
	defer w.ascend()
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			w.spendOn(part.Value)
			e.addLiteral(part.Value, q)
		case *syntax.SglQuoted:
			w.spendOn(part.Value)
			e.add(w.singleQuoted(part, q), true)
		case *syntax.DblQuoted:
			e.open = e.open || len(part.Parts) == 0
			w.expandParts(e, part.Parts, inDoubleQuotes)
		case *syntax.ParamExp:
			w.expandParameter(e, part, q)
		case *syntax.CmdSubst:
			e.addResult(w.commandSubstitution(part), q)
		case *syntax.ProcSubst:
			e.add(w.processSubstitution(part), true)
		case *syntax.ArithmExp:
			e.addResult(w.arithmetic(part.X), q)
		default:
			e.add(w.unknown(w.sourceOf(part)), false)
		}
	}
}

// addLiteral appends text from the source, less the backslashes that quote in it.
func (e *expansion) addLiteral(text string, q quoting) {
	escapable := [...]string{inDoubleQuotes: "$`\\\"", inDocument: "$`\\"}[q]
	for {
		before, after, found := strings.Cut(text, `\`)
		if q == unquoted {
			e.add(before, false)
		} else {
			e.addResult(before, q)
		}
		switch {
		case !found:
			return
		case after != "" && (escapable == "" || strings.Contains(escapable, after[:1])):
			e.add(after[:1], true)
			text = after[1:]
		default:
			e.add(`\`, true)
			text = after
		}
	}
}

func (w *walker) singleQuoted(part *syntax.SglQuoted, q quoting) string {
	switch {
	case part.Dollar:
		return w.unescape(part.Value)
	case q >= inDoubleQuotes: // as in "${name:-'word'}"
		return "'" + part.Value + "'"
	}
	return part.Value
}

// unescape interprets the backslashes of $'text' and echo -e.
func (w *walker) unescape(text string) string {
	result, ok := guarded(func() (string, error) {
		result, _, err := expand.Format(&expand.Config{}, text, nil)
		return result, err
	})
	if !ok {
		return w.unknown(text)
	}
	return result
}

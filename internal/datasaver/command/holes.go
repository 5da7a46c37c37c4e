package command

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inside the walker every value is a plain string, in which one reserved rune, a
// mark, stands for each part that is unknown or inherited. So such a part keeps
// its nature through variables, pipes, files and a second parse by eval or sh -c.
// Marks come from planes 12 and 13, in which Unicode assigns nothing.
const (
	firstMark    = 0xC0000
	lastMark     = 0xDFFFF
	markLeadByte = 0xF3
	maxWritten   = 300 // bytes of source kept for a hole
)

// A hole is what a mark stands for.
type hole struct {
	kind    holeKind
	text    string // unless it is unknown
	written string

	// Where an unknown hole comes from, as far as that is known.
	producer *Invocation // the program that prints it
	input    string      // what that program reads
	file     string      // the file on disk that holds it
}

type holeKind int

const (
	unknownHole holeKind = iota
	inheritedHole
	// A placeHole is the home or working directory. It is no secret at the start
	// of a path, but counts as inherited anywhere else, as in a URL.
	placeHole
	// A literalHole is a character of the text that could be taken for a mark.
	literalHole
)

func isMark(r rune) bool { return firstMark <= r && r <= lastMark }

func mayHaveMarks(s string) bool { return strings.IndexByte(s, markLeadByte) >= 0 }

// mark returns the string that stands for h.
func (w *walker) mark(h hole) string {
	if len(w.holes) > lastMark-firstMark {
		panic(limitError("it has too many values that are not known"))
	}
	if len(h.written) > maxWritten {
		h.written = strings.ToValidUTF8(h.written[:maxWritten], "") + "…"
	}
	h.written = w.word(h.written).String()
	w.holes = append(w.holes, h)
	return string(rune(firstMark + len(w.holes) - 1))
}

func (w *walker) unknown(written string) string {
	return w.mark(hole{written: written})
}

// inherit hides a value behind marks, one for each word so that it can still be split.
func (w *walker) inherit(value, written string) string {
	var b strings.Builder
	for value != "" {
		n := strings.IndexFunc(value, func(r rune) bool { return unicode.IsSpace(r) || w.holeAt(r) != nil })
		switch n {
		case 0:
			_, n = utf8.DecodeRuneInString(value)
			b.WriteString(value[:n])
		case -1:
			n = len(value)
			fallthrough
		default:
			b.WriteString(w.mark(hole{kind: inheritedHole, text: value[:n], written: written}))
			written = "…"
		}
		value = value[n:]
	}
	return b.String()
}

// hideMarks makes text from outside safe to use as a value.
func (w *walker) hideMarks(text string) string {
	if !mayHaveMarks(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if isMark(r) {
			r, _ = utf8.DecodeRuneInString(w.mark(hole{kind: literalHole, text: string(r)}))
		}
		return r
	}, text)
}

func (w *walker) holeAt(r rune) *hole {
	if i := int(r - firstMark); 0 <= i && i < len(w.holes) {
		return &w.holes[i]
	}
	return nil
}

// loneUnknown returns the unknown hole that is the whole of a value.
func (w *walker) loneUnknown(value string) (hole, bool) {
	r, size := utf8.DecodeRuneInString(value)
	if h := w.holeAt(r); h != nil && h.kind == unknownHole && size == len(value) {
		return *h, true
	}
	return hole{}, false
}

// holesIn yields a value's holes with their offsets.
func (w *walker) holesIn(value string) iter.Seq2[int, hole] {
	return func(yield func(int, hole) bool) {
		for i, r := range value {
			if h := w.holeAt(r); h != nil && !yield(i, *h) {
				return
			}
		}
	}
}

// word fills in a value's holes.
func (w *walker) word(value string) Word {
	w.spend(len(value) / bytesPerStep)
	if !mayHaveMarks(value) {
		return Word{Text: value}
	}
	var word Word
	var text, written strings.Builder
	done := 0
	for i, h := range w.holesIn(value) {
		switch {
		case h.kind == unknownHole:
			word.Unknown, h.text = true, h.written
		case h.kind == literalHole, h.kind == placeHole && i == 0:
			h.written = h.text
		default:
			word.Inherited = true
		}
		w.spendOn(h.text)
		text.WriteString(value[done:i] + h.text)
		written.WriteString(value[done:i] + h.written)
		done = i + utf8.RuneLen(firstMark)
	}
	word.Text = text.String() + value[done:]
	if word.Unknown || word.Inherited {
		word.Written = written.String() + value[done:]
	}
	return word
}

// reveal returns a value's text, and whether all of it is known.
func (w *walker) reveal(value string) (string, bool) {
	word := w.word(value)
	return word.Text, !word.Unknown
}

func (w *walker) isKnown(value string) bool { return !w.word(value).Unknown }

// derive returns a value that f works out from the texts of others. It is
// unknown if one of them is, or if f fails, and inherited if one of them is.
func (w *walker) derive(written string, f func(texts []string) (string, bool), values ...string) string {
	texts := make([]string, len(values))
	hidden := false
	for i, value := range values {
		text, known := w.reveal(value)
		if !known {
			return w.unknown(written)
		}
		texts[i], hidden = text, hidden || text != value
	}
	result, ok := f(texts)
	w.spendOn(result)
	switch {
	case !ok:
		return w.unknown(written)
	case hidden:
		return w.inherit(result, written)
	}
	return result
}

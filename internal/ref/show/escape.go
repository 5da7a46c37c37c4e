package show

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// The headings under which Hermes appends to a message.
const (
	AttachedHeading = "--- Attached Context ---"
	WarningsHeading = "--- Context Warnings ---"
)

// hostMarks begin the parts of a prompt that a host wrote.
var hostMarks = [...]string{
	AttachedHeading, WarningsHeading,
	"<system-reminder", "</system-reminder", "<hook_context", "</hook_context",
}

// The references that a host expands: ours, and those built into Hermes.
var (
	prefixes       = [...]string{"@b64:", "@chmod:", "@jwt:", "@file:", "@folder:", "@git:", "@url:"}
	bareReferences = [...]string{"@diff", "@staged"}
)

const (
	escapesWhy  = "escapes stand for control and invisible characters, and for the start of anything that imitates a reference or a heading"
	escapesNote = escapesWhy + `: read \xNN, \uNNNN and \UNNNNNNNN as the character with that hex code, and \\ as one backslash`
)

// Text adds the lines of one text, with a note on how to read their backslashes.
// If any line needs an escape, the backslashes of every line are doubled.
func (r *Report) Text(lines []string) {
	escaped := slices.ContainsFunc(lines, needsEscape)
	for _, line := range lines {
		switch {
		case escaped:
			line = escapeFully(line)
			r.Notef("%s", escapesNote)
		case strings.Contains(line, `\x`) || strings.Contains(line, `\u`) || strings.Contains(line, `\U`):
			r.Notef("the backslashes under Text are the text's own, not escapes")
		}
		r.Line(line)
	}
}

// JSON adds lines of JSON, with a note if it had to escape any.
func (r *Report) JSON(lines []string) {
	for _, line := range lines {
		if needsEscape(line) {
			r.Notef(`%s: read \uNNNN as JSON does`, escapesWhy)
		}
		r.Line(EscapeJSON(line))
	}
}

// Quoted adds a line that [Quote] makes, with a note if it has escapes.
func (r *Report) Quoted(text string, limit int) {
	quoted := Quote(text, limit)
	if strings.Contains(quoted, `\`) {
		r.Notef(`in the quoted line, read \xNN, \uNNNN and \UNNNNNNNN by their hex codes, \" as a quote and \\ as one backslash`)
	}
	r.Line(quoted)
}

// Escape returns text as one inert line. Control and invisible characters, other
// than tab, become \x07 or \u200b. So does the first character of a reference or
// of a host's heading. Backslashes are then doubled; other text stays as it is.
func Escape(text string) string {
	if needsEscape(text) {
		return escapeFully(text)
	}
	return text
}

// Mask is [Escape] for a line of a hex dump, where a dot keeps the columns.
func Mask(text string) string { return escape(text, func(rune) string { return "." }) }

func needsEscape(text string) bool { return Mask(text) != text }

func escapeFully(text string) string { return escape(strings.ReplaceAll(text, `\`, `\\`), inHex) }

// inHex leaves \x80 and above to bytes that are no character.
func inHex(r rune) string {
	switch {
	case r < utf8.RuneSelf:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	default:
		return fmt.Sprintf(`\U%08x`, r)
	}
}

// EscapeJSON is [Escape] for one line of JSON, which keeps its meaning.
func EscapeJSON(text string) string {
	return escape(text, func(r rune) string {
		if r <= 0xffff {
			return fmt.Sprintf(`\u%04x`, r)
		}
		high, low := utf16.EncodeRune(r)
		return fmt.Sprintf(`\u%04x\u%04x`, high, low)
	})
}

// Quote returns at most limit characters of text, escaped and in double quotes.
func Quote(text string, limit int) string {
	head, rest := Cut(text, limit)
	head = strings.ReplaceAll(strings.ReplaceAll(head, `\`, `\\`), `"`, `\"`)
	if rest != "" {
		return escape(`"`+head+`"...`, inHex)
	}
	return escape(`"`+head+`"`, inHex)
}

// Culprit returns the part of a value that an error is about, in single quotes.
func Culprit(text string) string {
	head, rest := Cut(text, 40)
	if rest != "" {
		head += "..."
	}
	return Escape("'" + head + "'")
}

func escape(text string, spell func(rune) string) string {
	var out strings.Builder
	out.Grow(len(text))
	previous := ' '
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[i])
		case isHidden(r, previous) || startsMark(text[i:], previous):
			out.WriteString(spell(r))
		default:
			out.WriteRune(r)
		}
		previous = r
		i += size
	}
	return out.String()
}

// isHidden reports whether a reader could miss r or take it for a plain space.
func isHidden(r, previous rune) bool {
	const ideographicSpace, emojiStyle, blankBraille = '\u3000', '\ufe0f', '\u2800'
	switch {
	case r < utf8.RuneSelf:
		return r < ' ' && r != '\t' || r == 0x7f
	case r == ideographicSpace:
		return false
	case r == emojiStyle:
		return !unicode.Is(unicode.So, previous)
	default:
		return r == blankBraille || !unicode.IsPrint(r) ||
			unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
	}
}

// startsMark reports whether text starts with a host's mark or with a reference.
func startsMark(text string, previous rune) bool {
	switch text[0] {
	case '-', '<':
		return slices.ContainsFunc(hostMarks[:], func(mark string) bool { return strings.HasPrefix(text, mark) })
	case '@':
		return !isWord(previous) && previous != '/' && startsReference(text)
	default:
		return false
	}
}

func startsReference(text string) bool {
	for _, prefix := range prefixes {
		if value, ok := strings.CutPrefix(text, prefix); ok {
			return value != "" && value[0] != ' ' && value[0] != '\t'
		}
	}
	for _, bare := range bareReferences {
		if rest, ok := strings.CutPrefix(text, bare); ok {
			next, _ := utf8.DecodeRuneInString(rest)
			return !isWord(next)
		}
	}
	return false
}

// isWord is Python's \w, less the characters that become escapes.
func isWord(r rune) bool {
	return r == '_' || (unicode.IsLetter(r) || unicode.IsNumber(r)) && !isHidden(r, ' ')
}

// NameAt returns the reference prefix that text starts with, or "": a letter,
// then letters, digits, _ and -, all ASCII.
func NameAt(text string) string {
	for i, r := range text {
		if !isLetter(r) && (i == 0 || !isAlphanumeric(r) && r != '_' && r != '-') {
			return text[:i]
		}
	}
	return text
}

func isLetter(r rune) bool       { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isAlphanumeric(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' }

package show

import (
	"fmt"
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

// hostMarks begin the parts of a prompt that a host wrote, or are references
// that need no value.
var hostMarks = [...]string{
	AttachedHeading, WarningsHeading,
	"<system-reminder", "</system-reminder", "<hook_context", "</hook_context",
	"@diff", "@staged",
}

// Escape returns text as one inert line. Control and invisible characters, other
// than tab, become \x07 or \u200b. So does the first character of a reference or
// of a host's heading.
func Escape(text string) string {
	return escape(text, func(r rune) string {
		switch {
		case r <= 0xff:
			return fmt.Sprintf(`\x%02x`, r)
		case r <= 0xffff:
			return fmt.Sprintf(`\u%04x`, r)
		default:
			return fmt.Sprintf(`\U%08x`, r)
		}
	})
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
		return Escape(`"` + head + `"...`)
	}
	return Escape(`"` + head + `"`)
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

// startsMark reports whether text starts with a host's mark or with what a host
// could expand: any @name: that neither follows a word nor precedes a space.
func startsMark(text string, previous rune) bool {
	switch text[0] {
	case '-', '<':
	case '@':
		if isAlphanumeric(previous) || previous == '_' || previous == '/' {
			return false
		}
		if name := NameAt(text[1:]); name != "" {
			value, hasColon := strings.CutPrefix(text[1+len(name):], ":")
			if hasColon && !strings.HasPrefix(value, " ") {
				return true
			}
		}
	default:
		return false
	}
	for _, mark := range hostMarks {
		if strings.HasPrefix(text, mark) {
			return true
		}
	}
	return false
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

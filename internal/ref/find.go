package ref

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/ref/show"
)

const quotes = "\"'`"

// A Reference is one mention of a [Kind] in a message.
type Reference struct {
	// Raw is the text as written, from the @ to any punctuation that clings to it.
	Raw    string
	Prefix string
	// Value has lost its quotes and that punctuation.
	Value string
}

// Find returns the references in message, in order and with any repeats. It reads
// them as Hermes does in agent/context_references.py, so that a message means the
// same on every host.
func Find(message string) []Reference {
	var found []Reference
	for at := 0; ; {
		next := strings.IndexByte(message[at:], '@')
		if next < 0 {
			return found
		}
		at += next
		before, _ := utf8.DecodeLastRuneInString(message[:at])
		if before == '/' || before == '_' || unicode.IsLetter(before) || unicode.IsNumber(before) {
			at++
			continue
		}
		// The value of another plugin's reference hides any of ours inside it.
		r := referenceAt(message[at:])
		at += max(len(r.Raw), 1)
		if r.Raw == "" {
			continue
		}
		if _, ours := Lookup(r.Prefix); ours {
			found = append(found, r)
		}
	}
}

// referenceAt reads the @name:value that text starts with, whatever the name.
// It returns the zero value if there is none.
func referenceAt(text string) Reference {
	name := show.NameAt(strings.TrimPrefix(text, "@"))
	if name == "" || text[0] != '@' || !strings.HasPrefix(text[1+len(name):], ":") {
		return Reference{}
	}
	start := len(name) + len("@:")
	value := valueAt(text[start:])
	if value == "" {
		return Reference{}
	}
	return Reference{Raw: text[:start+len(value)], Prefix: name, Value: unquote(trimPunctuation(value))}
}

// valueAt returns a quoted string on one line, else everything up to white space.
func valueAt(text string) string {
	if text != "" && isQuote(text[0]) {
		if n := strings.IndexAny(text[1:], text[:1]+"\n"); n > 0 && text[1+n] == text[0] {
			// Hermes lets a range of lines follow any quoted value, as for @file:.
			end := n + 2
			if first := numberAfter(text[end:], ":"); first > 0 {
				end += first + numberAfter(text[end+first:], "-")
			}
			return text[:end]
		}
	}
	if end := strings.IndexFunc(text, isSpace); end >= 0 {
		return text[:end]
	}
	return text
}

// numberAfter returns the length of the mark and digits that text starts with, or 0.
func numberAfter(text, mark string) int {
	digits, ok := strings.CutPrefix(text, mark)
	rest := strings.TrimLeftFunc(digits, unicode.IsDigit)
	if !ok || rest == digits {
		return 0
	}
	return len(text) - len(rest)
}

// trimPunctuation drops the end of a sentence, then unmatched closing brackets.
func trimPunctuation(value string) string {
	value = strings.TrimRight(value, ",.;!?")
	const openers, closers = "([{", ")]}"
	var unmatched [len(closers)]int
	for i := range unmatched {
		unmatched[i] = strings.Count(value, closers[i:i+1]) - strings.Count(value, openers[i:i+1])
	}
	for value != "" {
		i := strings.IndexByte(closers, value[len(value)-1])
		if i < 0 || unmatched[i] <= 0 {
			break
		}
		unmatched[i]--
		value = value[:len(value)-1]
	}
	return value
}

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && isQuote(value[0]) && value[0] == value[last] {
		return value[1:last]
	}
	return value
}

func isQuote(b byte) bool { return strings.IndexByte(quotes, b) >= 0 }

// isSpace is Python's \s, which adds the four ASCII separators to Go's.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

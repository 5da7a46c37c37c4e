// Package ref finds @b64:, @chmod: and @jwt: references in a message and expands
// them into exact facts for a model.
//
// A host with references of its own registers [Kinds]. Any other appends the
// text of [Context] to the message. [Tools] lets an agent expand the values that
// it meets itself. Nothing here reads a clock, a file or the network.
package ref

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"satchel/internal/ref/b64"
	"satchel/internal/ref/chmod"
	"satchel/internal/ref/jwt"
	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

// A Kind is one sort of reference.
type Kind struct {
	// Prefix is the word between @ and the colon.
	Prefix string
	// Description is one line for a person choosing among references.
	Description string

	// tool names the tool that gives the same expansion.
	tool             string
	explain, preview func(value string, now time.Time) (string, error)
	// meta labels a preview, and examples are offered before anything is typed.
	meta     string
	examples []string
}

// Kinds returns every kind of reference.
func Kinds() []Kind { return []Kind{b64Kind(), chmodKind(), jwtKind()} }

func b64Kind() Kind {
	return Kind{
		Prefix: "b64", Description: "Decode base64, hex, percent-encoding or a data: URI",
		tool: "b64_decode", explain: b64.Explain, preview: b64.Preview, meta: "decoded",
	}
}

func chmodKind() Kind {
	return Kind{
		Prefix: "chmod", Description: "Explain a file mode, a chmod change or a umask",
		tool: "chmod_explain", meta: "file mode", examples: []string{"755", "644 u+x", "umask 022"},
		explain: func(value string, _ time.Time) (string, error) { return chmod.Explain(value) },
		preview: func(value string, _ time.Time) (string, error) { return chmod.Preview(value) },
	}
}

func jwtKind() Kind {
	return Kind{
		Prefix: "jwt", Description: "Decode a JSON Web Token, without verifying it",
		tool: "jwt_decode", explain: jwt.Explain, preview: jwt.Preview, meta: "decoded",
	}
}

// Lookup returns the kind that has the prefix, which is case-sensitive.
func Lookup(prefix string) (Kind, bool) {
	for _, k := range Kinds() {
		if k.Prefix == prefix {
			return k, true
		}
	}
	return Kind{}, false
}

// Expand returns what value means, without a final line break. The value may
// carry the quotes that it has in a message, or curly ones. An error is a *tool.Refusal.
func (k Kind) Expand(value string, now time.Time) (string, error) {
	value = unwrap(value)
	if rest, open := cutCurlyQuote(value); open && !strings.ContainsAny(rest, curlyQuotes) {
		return "", tool.Problemf("%s opens a curly quote and does not close it; in a message, curly quotes do not keep a value from ending at a space", show.Culprit(value)).
			Fixf(`put the whole value in straight quotes (") or backticks`)
	}
	return k.explain(value, now)
}

// curlyQuotes are what phones and word processors make of straight ones. Which of
// them opens and which closes depends on the language.
const curlyQuotes = "“”„‘’‚«»"

// unwrap takes a value out of its quotes. It also drops a lone final backtick,
// which closes the code span that the whole reference was written in.
func unwrap(value string) string {
	value = trim(value)
	if strings.Count(value, "`") == 1 {
		value = strings.TrimSuffix(value, "`")
	}
	rest, open := cutCurlyQuote(value)
	if last, size := utf8.DecodeLastRuneInString(rest); open && strings.ContainsRune(curlyQuotes+quotes, last) {
		return rest[:len(rest)-size]
	}
	return unquote(value)
}

func cutCurlyQuote(value string) (rest string, found bool) {
	first, size := utf8.DecodeRuneInString(value)
	return value[size:], strings.ContainsRune(curlyQuotes, first)
}

// trim drops what copying and editors leave around a value.
func trim(value string) string {
	return strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// A Suggestion completes a reference that is being typed.
type Suggestion struct {
	// Text goes after the colon, and has quotes if it needs them.
	Text    string `json:"text"`
	Display string `json:"display"`
	Meta    string `json:"meta"`
}

// Suggest previews the value typed so far, whose quote may still be open. It
// returns examples for an empty query, and an empty list for an invalid one.
func (k Kind) Suggest(query string, now time.Time) []Suggestion {
	value := strings.TrimLeft(unwrap(query), quotes+curlyQuotes)
	values, meta := []string{value}, k.meta
	if value == "" {
		values, meta = k.examples, "example"
	}
	suggestions := []Suggestion{}
	for _, value := range values {
		if display, err := k.preview(value, now); err == nil {
			suggestions = append(suggestions, Suggestion{quoteIfNeeded(value), display, meta})
		}
	}
	return suggestions
}

// quoteIfNeeded writes value so that [Find] reads it back whole.
func quoteIfNeeded(value string) string {
	if !strings.ContainsFunc(value, isSpace) && trimPunctuation(value) == value {
		return value
	}
	for _, quote := range quotes {
		if !strings.ContainsRune(value, quote) {
			return string(quote) + value + string(quote)
		}
	}
	return value
}

package prose

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Pattern finds wording in either language, whatever its case or width.
// It is compiled on first use, so a service without a model never pays for it.
type Pattern func() *regexp.Regexp

// Words returns a pattern from two regular expressions: one for whole English
// words, and one that matches anywhere, as Chinese needs.
func Words(whole, anywhere string) Pattern { return Anywhere(`\b(?:` + whole + `)\b|` + anywhere) }

// Anywhere returns a pattern from one regular expression, in lower case.
func Anywhere(source string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// Find returns the first match in text, or "".
func (p Pattern) Find(text string) string { return p().FindString(Fold(text)) }

// In reports whether text has a match.
func (p Pattern) In(text string) bool { return p.Find(text) != "" }

// Remove returns text, folded, with a space for each match.
func (p Pattern) Remove(text string) string { return p().ReplaceAllString(Fold(text), " ") }

// Fold returns text as patterns see it: tidy, in lower case, and in plain forms of
// letters, digits and punctuation.
func Fold(text string) string {
	return strings.ReplaceAll(strings.ToLower(Tidy(norm.NFKC.String(text))), "’", "'")
}

// Tidy returns text as one line with single spaces and nothing invisible.
func Tidy(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsGraphic(r) && r != utf8.RuneError {
			return r
		}
		return -1
	}, text)), " ")
}

// Phrase returns an expression for some words in any case and with any punctuation
// between them, but not inside longer English words. It is nil if there are no words.
func Phrase(text string) *regexp.Regexp {
	words := Split(text)
	if len(words) == 0 {
		return nil
	}
	source := strings.Join(words, `[^\pL\pN]*`)
	if source[0] < utf8.RuneSelf {
		source = `\b` + source
	}
	if source[len(source)-1] < utf8.RuneSelf {
		source += `\b`
	}
	return regexp.MustCompile(`(?i)` + source)
}

// Split returns the runs of letters and digits in text.
func Split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

var sentenceEnd = regexp.MustCompile(`[.!?;]+\s+|[。！？；\n]+\s*`)

// Sentences cuts text into pieces that add up to it, each with its ending.
func Sentences(text string) (sentences []string) {
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		sentences, start = append(sentences, text[start:end[1]]), end[1]
	}
	if start < len(text) {
		sentences = append(sentences, text[start:])
	}
	return sentences
}

package notes

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A shape is a kind of character, or of the token made of such characters.
type shape uint8

const (
	blank     shape = iota // separates words
	silent                 // apostrophes, accents and invisible characters, which do not even do that
	letters                // an English word
	digits                 // a number
	character              // one Chinese character
	picture                // one emoji or other symbol
	mark                   // punctuation, as one of marks
)

// marks are the punctuation that patterns know, weakest first. A run of them counts as its strongest.
const marks = "/、,:.?"

// A token is a word, number, Chinese character, emoji or punctuation mark of a note.
type token struct {
	shape      shape
	word, stem symbol // stem is the word without a final s; either may be unknown
	start, end int    // bytes of the note
}

// symbols returns what the token itself matches. Either may be unknown.
func (t token) symbols() [2]symbol {
	switch {
	case t.shape == digits:
		return [2]symbol{t.word, number}
	case t.shape == letters && t.word == unknown && t.stem == unknown:
		return [2]symbol{unknownWord}
	}
	return [2]symbol{t.word, t.stem}
}

// A piece is a token before it is looked up.
type piece struct {
	shape      shape
	text       string
	start, end int
}

// tokenize returns a note's tokens, with punctuation before the first and after the last.
func (v *vocabulary) tokenize(note string) []token {
	tokens := make([]token, 0, len(note)/3+2)
	pending := "."
	punctuate := func(m string) {
		if strings.Index(marks, m) >= strings.Index(marks, pending) {
			pending = m
		}
	}
	flush := func() {
		if pending != "" {
			tokens = append(tokens, token{shape: mark, word: v.symbols[pending]})
			pending = ""
		}
	}
	for p := range pieces(note) {
		if p.shape == mark {
			punctuate(p.text)
			continue
		}
		for word := range strings.SplitSeq(v.respell(p), " ") {
			t := token{p.shape, v.symbols[word], v.stem(word), p.start, p.end}
			if p.shape == picture && t.word == unknown {
				punctuate(",") // people end clauses with emoji
				continue
			}
			flush()
			tokens = append(tokens, t)
		}
	}
	punctuate(".")
	flush()
	return v.separateTicks(tokens)
}

// pieces splits a note, in lower case and with compatibility forms and accents folded away.
func pieces(note string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		var open piece
		var text []byte
		for c := range folded(note) {
			s, r := classify(c.rune)
			if s == silent {
				continue
			}
			if s == mark && joins(c, note, open.shape) {
				s = blank
				if open.shape == digits && c.rune != '-' {
					s = digits
				}
			}
			if s != open.shape || s != letters && s != digits {
				if open.text = string(text); open.shape != blank && !yield(open) {
					return
				}
				open, text = piece{shape: s, start: c.start}, text[:0]
			}
			text, open.end = utf8.AppendRune(text, r), c.end
		}
		if open.text = string(text); open.shape != blank {
			yield(open)
		}
	}
}

// joins reports whether c is no punctuation but a hyphen, or the inside of a number such as 2.5 or 8:30.
func joins(c placedRune, note string, before shape) bool {
	r, _ := utf8.DecodeRuneInString(note[c.end:])
	if c.rune == '-' || c.rune == '‐' {
		return (before == letters || before == digits) && !unicode.IsSpace(r)
	}
	return (c.rune == '.' || c.rune == ':') && before == digits && unicode.IsDigit(r)
}

type placedRune struct {
	rune       rune
	start, end int
}

// folded yields each character's compatibility decomposition, so texts that NFKC makes equal read alike.
func folded(note string) iter.Seq[placedRune] {
	return func(yield func(placedRune) bool) {
		for start, r := range note {
			_, size := utf8.DecodeRuneInString(note[start:])
			var parts []byte
			if r >= utf8.RuneSelf && r != '´' { // typed for an apostrophe, but it decomposes to a space
				parts = norm.NFKD.PropertiesString(note[start:]).Decomposition()
			}
			if parts == nil && !yield(placedRune{r, start, start + size}) {
				return
			}
			for _, part := range string(parts) {
				if !yield(placedRune{part, start, start + size}) {
					return
				}
			}
		}
	}
}

// classify returns a character's shape, and the character that stands for it.
func classify(r rune) (shape, rune) {
	switch r {
	case '\'', '’', '‘', 'ʼ', '`', '´', '′':
		return silent, r
	case '.', '!', ';', '。', '\n', '\r', '\u2028', '\u2029', '•':
		return mark, '.'
	case ',', '(', ')', '[', ']', '【', '】', '~', '〜', '|':
		return mark, ','
	case ':', '-', '‐', '–', '—', '=':
		return mark, ':'
	case '?', '/', '、':
		return mark, r
	case '&', '+':
		return picture, r
	}
	switch {
	case r >= '⺀' && unicode.Is(unicode.Han, r):
		return character, r
	case unicode.IsLetter(r):
		return letters, unicode.ToLower(r)
	case unicode.IsDigit(r):
		return digits, r
	case r < utf8.RuneSelf || r == utf8.RuneError:
		return blank, r
	case unicode.In(r, unicode.M, unicode.Cf, unicode.Sk):
		return silent, r
	case unicode.Is(unicode.So, r):
		return picture, r
	}
	return blank, r
}

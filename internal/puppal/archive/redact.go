package archive

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/puppal"
)

// Mark stands where something was removed from a text. Nothing shorter is ever
// removed, so a text stays within its limit.
const Mark = "██"

// A redactor removes people and ways to reach them from free text.
type redactor struct {
	petID string
	// terms are folded and without punctuation. The value says whether one counts only with a capital.
	terms map[string]bool
	// spared are words that a pet's next carer needs, even if someone has them for a name.
	spared  map[string]bool
	numbers []string // the last digits of private phone numbers
	vet     string   // the same of the vet's
}

func redactorFor(p puppal.Profile) *redactor {
	r := &redactor{terms: map[string]bool{}, spared: map[string]bool{}, vet: subscriber(p.Vet.Phone)}
	needed := slices.Concat(words(p.Name), words(p.Breed), p.Allergies)
	for _, m := range p.Medications {
		needed = append(needed, m.Name)
	}
	for _, meal := range p.Feeding {
		needed = append(needed, meal.Food)
	}
	for _, text := range needed {
		r.spared[term(text)] = true
	}
	return r
}

var (
	// notNames are found in the fields for names, but name nobody.
	notNames = strings.Fields(`a admin an and at aunt brother care cat cats dad daughter de doctor dog dogs door dr family father for friend
		from her his home house husband me miss mom mother mr mrs ms mum my neighbor neighbour next of or our owner partner pet pets sister
		sitter son the uncle van vet von walker wife`)
	// wordNames are names that are everyday words too.
	wordNames = strings.Fields(`art bill black brown chase dawn day do drew gray green grey he hope joy long mark max may pat rice rose
		so sue sunny white will young`)
)

// hide removes some text wherever it stands, whatever its case and punctuation.
func (r *redactor) hide(text string) {
	if t := term(text); utf8.RuneCountInString(t) >= utf8.RuneCountInString(Mark) {
		r.terms[t] = slices.Contains(wordNames, t)
	}
}

// word is hide for what may also be an ordinary word.
func (r *redactor) word(text string) {
	t := term(text)
	if !r.spared[t] && !slices.Contains(notNames, t) && strings.ContainsFunc(t, unicode.IsLetter) {
		r.hide(text)
	}
}

// person hides a name, each word of it, and any phone number that was typed with it.
func (r *redactor) person(name string) {
	r.word(name)
	for _, word := range slices.Concat(strings.Fields(name), words(name)) {
		r.word(word)
		if runes := []rune(word); len(runes) == 3 && unicode.Is(unicode.Han, runes[0]) {
			r.word(string(runes[1:])) // the given name
		}
	}
	r.phones(name)
}

func (r *redactor) contact(c puppal.Contact) {
	r.person(c.Name)
	r.hide(c.Phone)
	r.phones(c.Phone)
	r.hide(c.Address)
	// A town, which comes last and has no number, is left: it is seldom private and often in notes.
	parts := strings.Split(string(fold(c.Address)), ",")
	for i, part := range parts {
		if len(parts) > 1 && (i < len(parts)-1 || digits(part) != "") {
			r.word(strings.TrimSpace(part))
		}
	}
}

func (r *redactor) phones(text string) {
	for _, number := range numberPattern.FindAllString(string(fold(text)), -1) {
		// Two numbers with only a space between them read as one.
		for _, part := range append(strings.Fields(number), number) {
			if last := subscriber(part); len(last) == subscriberDigits && !slices.Contains(r.numbers, last) {
				r.numbers = append(r.numbers, last)
			}
		}
	}
}

// A phone number is known by its last digits, which stay however it is dialled.
const subscriberDigits = 7

func subscriber(number string) string {
	all := digits(string(fold(number)))
	return all[max(0, len(all)-subscriberDigits):]
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

var (
	numberPattern = regexp.MustCompile(`[+(]*\d(?:[\s\p{Pd}\p{Cf}()./_·]{0,3}\d){4,}`)
	datePattern   = regexp.MustCompile(`\b(?:(?:19|20)\d\d[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d)\b`)
	seriesPattern = regexp.MustCompile(`^(?:\d{1,3}(?:\.\d\d?)?[ /-]+){4,}\d{1,3}(?:\.\d\d?)?$`)
	emailPattern  = regexp.MustCompile(`[a-z0-9._%+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+`)
	// tokenPattern matches PupPal's own tokens, of which only digests are stored.
	tokenPattern = regexp.MustCompile(`\b[a-z2-7]{26}\b`)
)

// isPrivate judges a run of digits. Any that is as long as a phone number with its
// area code is taken for one; a microchip's number, of 15 digits, is not.
func (r *redactor) isPrivate(number string) bool {
	all := digits(number)
	if slices.ContainsFunc(r.numbers, func(last string) bool { return strings.Contains(all, last) }) {
		return true
	}
	if len(r.vet) == subscriberDigits && strings.HasSuffix(all, r.vet) && len(all) <= 15 {
		return false
	}
	n := len(digits(datePattern.ReplaceAllString(number, "")))
	if number[0] == '+' || number[0] == '0' && number[1] != '.' {
		return n >= 9
	}
	return n >= 10 && n != 15 && !seriesPattern.MatchString(number)
}

// text returns a text with a [Mark] for each private thing in it.
func (r *redactor) text(text string) string {
	if text == "" {
		return ""
	}
	runes, folded := []rune(text), fold(text)
	hidden := make([]bool, len(runes))
	hide := func(from, to int) {
		for i := from; i < to; i++ {
			hidden[i] = true
		}
	}
	plain := string(folded)
	for _, pattern := range []*regexp.Regexp{numberPattern, emailPattern, tokenPattern} {
		for _, at := range pattern.FindAllStringIndex(plain, -1) {
			if match := plain[at[0]:at[1]]; pattern != numberPattern || r.isPrivate(match) {
				from := utf8.RuneCountInString(plain[:at[0]])
				hide(from, from+utf8.RuneCountInString(match))
			}
		}
	}
	squeezed := term(text)
	for t, needsCapital := range r.terms {
		if !strings.Contains(squeezed, t) {
			continue
		}
		for from := range folded {
			if to := spelled(folded, from, t); to > from && (!needsCapital || unicode.IsUpper(runes[from])) {
				hide(from, to)
			}
		}
	}
	var out strings.Builder
	for i, c := range runes {
		if !hidden[i] {
			out.WriteRune(c)
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(Mark)
		}
	}
	return out.String()
}

// spelled returns where a term ends if whole words spell it from a place, or else 0.
// A short one must be unbroken, or "an Na" would be Anna.
func spelled(text []rune, from int, t string) int {
	const unbrokenUpTo = 5
	joined := func(i int) bool { return i > 0 && i < len(text) && sameWord(text[i-1], text[i]) }
	if joined(from) || !isWord(text[from]) {
		return 0
	}
	at, mayBreak := from, len(t) > unbrokenUpTo
	for _, want := range t {
		for at < len(text) && !isWord(text[at]) && (mayBreak || !unicode.IsSpace(text[at])) {
			at++
		}
		if at == len(text) || text[at] != want {
			return 0
		}
		at++
	}
	if joined(at) && (text[at] != 's' || joined(at+1) || len(t) < 4) { // Annas is Anna's
		return 0
	}
	return at
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// sameWord reports whether no word can end between two characters. One can
// between any two of a script that is written without spaces.
func sameWord(a, b rune) bool {
	spaced := func(r rune) bool {
		return unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	return spaced(a) && spaced(b) || unicode.IsDigit(a) && unicode.IsDigit(b)
}

// fold returns each character of a text in lower case, at normal width and without accents.
func fold(text string) []rune {
	runes := []rune(text)
	for i, r := range runes {
		if r >= utf8.RuneSelf && !unicode.Is(unicode.Hangul, r) {
			r, _ = utf8.DecodeRuneInString(norm.NFKD.String(string(r)))
		}
		runes[i] = unicode.ToLower(r)
	}
	return runes
}

func words(text string) []string {
	return strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool { return !isWord(r) })
}

func term(text string) string {
	return string(slices.DeleteFunc(fold(text), func(r rune) bool { return !isWord(r) }))
}

package handbook

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model/prose"
)

// A secret finds the emergency contact wherever else the owner typed it. Whatever the
// contact shares with the vet is no secret: the sitter needs that, as the vet's.
type secret struct {
	mark string // what stands in its place
	// certain are the numbers, addresses and full name, which can mean nothing else.
	certain []*regexp.Regexp
	// word is a name of one word, as it was typed. In a list of foods, Ginger is not a person.
	word *regexp.Regexp
	// parts are each word of the name, in any case, for sentences about calling someone.
	parts []*regexp.Regexp
}

const (
	shortestNumber = 5 // digits: anything less could be an amount
	localNumber    = 7 // digits: enough to dial, whatever prefix is left off
	longestNumber  = 15
	digitGap       = `[\p{Zs}\p{Pd}.()（）/]{0,3}`
)

var (
	numberPattern = regexp.MustCompile(`\d(?:[ .()\p{Pd}]{0,3}\d)*`)
	emailPattern  = regexp.MustCompile(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)
	nameEnd       = regexp.MustCompile(`[(（,，/:：+\d]| - |\S+@`) // of "Jane Doe (sister)"
	calling       = prose.Words(`call|ring|phone|text|contact|reach|message|emergenc\w+`, `电话|联系|紧急|微信|打给`)
	title         = prose.Words(`dr|mrs?|ms|miss|my|our|the|\w`, `^\pL$`)
)

func secretOf(p puppal.Profile, plan puppal.CarePlan) secret {
	contact, vet := p.EmergencyContact, p.Vet
	s := secret{mark: plan.Language.Pick("[hidden]", "[已隐藏]")}
	name := strings.TrimSpace(nameEnd.Split(contact.Name, 2)[0])
	isVet := mentions(vet.Name, name) || mentions(name, vet.Name)

	// The vet's phone field may go on "or else Jane on…", unless Jane is the vet.
	vetNumbers := numbersIn(vet.Phone)
	if !isVet {
		vetNumbers = vetNumbers[:min(1, len(vetNumbers))]
	}
	typed := contact.Phone + "\n" + contact.Name
	for _, number := range numbersIn(typed) {
		if expression := dialled(number); !slices.ContainsFunc(vetNumbers, expression.MatchString) {
			s.certain = append(s.certain, expression)
		}
	}
	for _, address := range append(emailPattern.FindAllString(typed+"\n"+contact.Address, -1), contact.Address) {
		if distinctive(address) && !mentions(row(vet.Address, vet.Phone), address) {
			s.certain = append(s.certain, prose.Phrase(address))
		}
	}

	if isVet || mentions(p.Name, name) || mentions(plan.Sitter, name) || utf8.RuneCountInString(name) < 2 {
		return s
	}
	if distinctive(name) {
		s.certain = append(s.certain, prose.Phrase(name))
	} else if phrase := prose.Phrase(name); phrase != nil {
		s.word = regexp.MustCompile(strings.TrimPrefix(phrase.String(), "(?i)"))
	}
	for _, part := range prose.Split(name) {
		if title.Find(part) != prose.Fold(part) && !mentions(row(vet.Name, p.Name, plan.Sitter), part) {
			s.parts = append(s.parts, prose.Phrase(part))
		}
	}
	return s
}

// distinctive reports whether text is more than one word, or as much in Chinese.
func distinctive(text string) bool {
	words := prose.Split(text)
	return len(words) > 1 || len(words) == 1 && utf8.RuneCountInString(words[0]) > 2 && strings.ContainsFunc(text, isHan)
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func mentions(text, words string) bool {
	phrase := prose.Phrase(words)
	return phrase != nil && phrase.MatchString(text)
}

// numbersIn returns the digits of each phone number in text.
func numbersIn(text string) (numbers []string) {
	for _, run := range numberPattern.FindAllString(width.Fold.String(text), -1) {
		found := []string{strings.Join(prose.Split(run), "")}
		if len(found[0]) > longestNumber { // several, with only spaces between
			found = nil
			for piece := range strings.FieldsSeq(run) {
				digits := strings.Join(prose.Split(piece), "")
				if last := len(found) - 1; last >= 0 && len(found[last]) <= localNumber {
					found[last] += digits
				} else {
					found = append(found, digits)
				}
			}
		}
		numbers = append(numbers, slices.DeleteFunc(found, func(n string) bool { return len(n) < shortestNumber })...)
	}
	return numbers
}

// dialled returns an expression for a number however it is spaced, and with or without its prefixes.
func dialled(number string) *regexp.Regexp {
	source := ""
	for i, digit := range number {
		source += "[" + string(digit) + width.Widen.String(string(digit)) + "]"
		if left := len(number) - 1 - i; left >= localNumber {
			source = "(?:" + source + digitGap + ")?"
		} else if left > 0 {
			source += digitGap
		}
	}
	return regexp.MustCompile(`[+＋]?` + source)
}

// hide returns a value without what is certainly the contact.
func (s secret) hide(text string) string { return s.replace(text, s.certain...) }

// showsIn reports whether text holds what is certainly the contact.
func (s secret) showsIn(text string) bool {
	return slices.ContainsFunc(strings.Split(text, s.mark), func(piece string) bool { return s.hide(piece) != piece })
}

// hideInRemark also takes the contact's name out of running text.
func (s secret) hideInRemark(text string) string {
	sentences := prose.Sentences(s.hide(text))
	for i, sentence := range sentences {
		if calling.In(sentence) || strings.Contains(sentence, s.mark) {
			sentence = s.replace(sentence, s.parts...)
		}
		if s.word != nil {
			sentence = s.replace(sentence, s.word)
		}
		sentences[i] = sentence
	}
	return strings.Join(sentences, "")
}

func (s secret) replace(text string, expressions ...*regexp.Regexp) string {
	for _, expression := range expressions {
		pieces := strings.Split(text, s.mark) // a name may be spelled like part of the mark
		for i, piece := range pieces {
			pieces[i] = expression.ReplaceAllLiteralString(piece, s.mark)
		}
		text = strings.Join(pieces, s.mark)
	}
	return text
}

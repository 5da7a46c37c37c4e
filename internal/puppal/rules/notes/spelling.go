package notes

import (
	"iter"
	"strings"
)

// respell returns the word or words that the vocabulary writes for a piece.
func (v *vocabulary) respell(p piece) string {
	if known, ok := v.lookUp(p.text); ok || p.shape != letters {
		return known
	}
	if shorter := squeeze(p.text, 2); shorter != p.text { // "blooood", "helppp"
		for _, word := range []string{shorter, squeeze(p.text, 1)} {
			if known, ok := v.lookUp(word); ok {
				return known
			}
		}
	}
	if len(p.text) > 4 && strings.HasSuffix(p.text, "in") && v.symbols[p.text+"g"] != unknown { // "pukin"
		return p.text + "g"
	}
	for _, word := range v.hardWords {
		if word[0] == p.text[0] && max(len(word)-len(p.text), len(p.text)-len(word)) < 4 &&
			oneSlipApart(squeeze(p.text, 1), squeeze(word, 1)) {
			return word
		}
	}
	for word := range unfumbled(p.text) {
		if known, ok := v.lookUp(word); ok {
			return known
		}
	}
	return p.text
}

// unfumbled yields a word with two inner letters swapped, or with one doubled or undoubled. Other
// slips, and these in short words, too often turn one real word into another.
func unfumbled(word string) iter.Seq[string] {
	const shortest, longest = 6, 16
	return func(yield func(string) bool) {
		if len(word) < shortest || len(word) > longest {
			return
		}
		for i := 1; i < len(word)-1; i++ {
			head, a, b, tail := word[:i], word[i:i+1], word[i+1:i+2], word[i+2:]
			if a == b && !yield(head+a+tail) || a != b && (!yield(head+b+a+tail) || !yield(head+a+a+b+tail)) {
				return
			}
		}
	}
}

// lookUp returns a word's standard spelling, and whether the vocabulary has it.
func (v *vocabulary) lookUp(word string) (string, bool) {
	if standard, ok := v.spellings[word]; ok {
		return standard, true
	}
	return word, v.symbols[word] != unknown || v.stem(word) != unknown
}

// stem returns the symbol of a word without the ending of a plural, a possessive or "he vomits".
func (v *vocabulary) stem(word string) symbol {
	base, ok := strings.CutSuffix(word, "s")
	if !ok || len(base) < 3 || strings.HasSuffix(base, "s") {
		return unknown
	}
	if s := v.symbols[base]; s != unknown {
		return s
	}
	if base, ok := strings.CutSuffix(base, "ie"); ok {
		return v.symbols[base+"y"]
	}
	if base, ok := strings.CutSuffix(base, "e"); ok && strings.ContainsAny(base[len(base)-1:], "hosxz") {
		return v.symbols[base]
	}
	return unknown
}

// inflect returns a regular verb with its -ed and -ing forms.
func inflect(verb string) []string {
	vowel := func(fromEnd int) bool {
		return len(verb) >= fromEnd && strings.IndexByte("aeiou", verb[len(verb)-fromEnd]) >= 0
	}
	base, last := verb[:len(verb)-1], verb[len(verb)-1:]
	switch {
	case strings.HasSuffix(verb, "ee"):
		return []string{verb, verb + "d", verb + "ing"}
	case last == "e":
		return []string{verb, verb + "d", base + "ing"}
	case last == "y" && !vowel(2):
		return []string{verb, base + "ied", verb + "ing"}
	case !vowel(1) && vowel(2) && (!vowel(3) || strings.Contains(verb, "qu")) && !strings.ContainsAny(last, "wxy"):
		// Stress decides between "vomited" and "stopped", and typists get it wrong anyway.
		return []string{verb, verb + "ed", verb + "ing", verb + last + "ed", verb + last + "ing"}
	}
	return []string{verb, verb + "ed", verb + "ing"}
}

// squeeze shortens every run of one letter to at most longest.
func squeeze(word string, longest int) string {
	var out strings.Builder
	var last rune
	run := 0
	for _, r := range word {
		if r != last {
			last, run = r, 0
		}
		if run++; run <= longest {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// oneSlipApart reports whether at most one added, dropped, changed or swapped letter turns a into b.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return swapped || a[1:] == b[1:] || a[1:] == b || a == b[1:]
}

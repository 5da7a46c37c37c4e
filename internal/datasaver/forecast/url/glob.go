package url

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// maxPattern is longer than servers accept a URL to be.
const maxPattern = 16 << 10

// A glob is a URL with curl's sets, {a,b}, and ranges, [1-10:2] or [a-z].
type glob []globPart

// A globPart is fixed text, a set or a range.
type globPart struct {
	choices []string
	varies  bool
}

// A match is one of a glob's URLs, and what each set and range stands for in it.
type match struct {
	url    string
	chosen []string
}

// parseGlob keeps at most limit choices of each part. It fails where curl does.
func parseGlob(pattern string, limit int) (g glob, ok bool) {
	if len(pattern) > maxPattern {
		return nil, false
	}
	for pattern != "" {
		var part globPart
		switch pattern[0] {
		case '{':
			part, pattern, ok = cutSet(pattern[1:])
		case '[':
			part, pattern, ok = cutRange(pattern[1:], limit)
		default:
			part, pattern, ok = cutFixed(pattern)
		}
		if !ok {
			return nil, false
		}
		g = append(g, part)
	}
	return g, true
}

func cutFixed(pattern string) (_ globPart, rest string, ok bool) {
	var text []byte
	for ; pattern != "" && pattern[0] != '{' && pattern[0] != '['; pattern = pattern[1:] {
		if pattern[0] == '}' || pattern[0] == ']' {
			return globPart{}, "", false
		}
		if len(pattern) > 1 && pattern[0] == '\\' && strings.ContainsAny(pattern[1:2], "{}[]") {
			pattern = pattern[1:]
		}
		text = append(text, pattern[0])
	}
	return globPart{choices: []string{string(text)}}, pattern, true
}

func cutSet(pattern string) (_ globPart, rest string, ok bool) {
	set := globPart{varies: true}
	var choice []byte
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '{', '[', ']':
			return globPart{}, "", false
		case '}':
			set.choices = append(set.choices, string(choice))
			return set, pattern[i+1:], i > 0
		case ',':
			set.choices, choice = append(set.choices, string(choice)), nil
		case '\\':
			i = min(i+1, len(pattern)-1)
			fallthrough
		default:
			choice = append(choice, pattern[i])
		}
	}
	return globPart{}, "", false
}

func cutRange(pattern string, limit int) (_ globPart, rest string, ok bool) {
	inside, rest, closed := strings.Cut(pattern, "]")
	if _, err := netip.ParseAddr(inside); inside == "" || err == nil {
		return globPart{choices: []string{"[" + inside + "]"}}, rest, closed
	}
	choices := rangeChoices(inside, limit)
	return globPart{choices: choices, varies: true}, rest, closed && choices != nil
}

// rangeChoices returns nil for a malformed range.
func rangeChoices(text string, limit int) (choices []string) {
	bounds, stepText, stepped := strings.Cut(text, ":")
	if !stepped {
		stepText = "1"
	}
	from, to, _ := strings.Cut(bounds, "-")
	step, stepErr := strconv.ParseUint(stepText, 10, 63)
	first, firstErr := strconv.ParseUint(from, 10, 63)
	last, lastErr := strconv.ParseUint(to, 10, 63)
	spell := func(n uint64) string { return fmt.Sprintf("%0*d", min(len(from), 20), n) }
	if isLetter(from) && isLetter(to) {
		first, last = uint64(from[0]), uint64(to[0])
		spell = func(n uint64) string { return string(rune(n)) }
	} else if firstErr != nil || lastErr != nil {
		return nil
	}
	if stepErr != nil || step == 0 {
		return nil
	}
	for n := first; n <= last && len(choices) < limit; n += step {
		choices = append(choices, spell(n))
	}
	return choices
}

func isLetter(text string) bool {
	return len(text) == 1 && ('a' <= text[0] && text[0] <= 'z' || 'A' <= text[0] && text[0] <= 'Z')
}

// expand returns the first URLs, at most limit, with the last part changing fastest.
func (g glob) expand(limit int) (matches []match) {
	position := make([]int, len(g))
	for len(matches) < limit {
		matches = append(matches, g.at(position))
		i := len(g) - 1
		for ; i >= 0 && position[i] == len(g[i].choices)-1; i-- {
			position[i] = 0
		}
		if i < 0 {
			break
		}
		position[i]++
	}
	return matches
}

func (g glob) at(position []int) match {
	var url strings.Builder
	var chosen []string
	for i, part := range g {
		url.WriteString(part.choices[position[i]])
		if part.varies {
			chosen = append(chosen, part.choices[position[i]])
		}
	}
	return match{url.String(), chosen}
}

// fill replaces #1, #2 and so on in the name of an output.
func (m match) fill(name string) string {
	var pairs []string
	for i, choice := range slices.Backward(m.chosen) { // #10 before #1
		pairs = append(pairs, "#"+strconv.Itoa(i+1), choice)
	}
	return strings.NewReplacer(pairs...).Replace(name)
}

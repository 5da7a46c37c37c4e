package notes

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A symbol numbers a word, a class, a gap or a section's patterns: anything that a stretch of a note can be.
type symbol int32

const (
	unknown     symbol = iota
	oneWord            // _
	phraseGap          // ...
	clauseGap          // ~
	number             // <number>
	unknownWord        // <name>
	firstFree
)

// An element is one step of a pattern: a symbol or, in brackets, a choice of patterns.
type element struct {
	symbol           symbol
	optional, repeat bool
	choice           *choice
}

type choice struct {
	patterns []pattern
	starts   symbolFilter
}

type pattern []element

// maxDepth limits brackets inside brackets.
const maxDepth = 8

// A patternParser reads the syntax that vocabulary/README.md describes.
type patternParser struct {
	v     *vocabulary
	items []string
}

// newLexer returns the expression that splits a line into classes, words, gaps and single characters.
func newLexer() *regexp.Regexp {
	return regexp.MustCompile(`<[a-z-]+>|[a-z]+\+?|[0-9]+|\.\.\.|\S`)
}

// parsePatterns reads patterns separated by bars.
func (v *vocabulary) parsePatterns(items []string) ([]pattern, error) {
	p := patternParser{v, items}
	patterns, err := p.alternatives(0)
	if err == nil && len(p.items) > 0 {
		err = errors.New(`a ")" has no "(": remove it`)
	}
	return patterns, err
}

func (p *patternParser) accept(item string) bool {
	if len(p.items) == 0 || p.items[0] != item {
		return false
	}
	p.items = p.items[1:]
	return true
}

func (p *patternParser) alternatives(depth int) ([]pattern, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("brackets are nested over %d deep: make a class of the inner ones", maxDepth)
	}
	var patterns []pattern
	for {
		var sequence pattern
		for len(p.items) > 0 && p.items[0] != "|" && p.items[0] != ")" {
			e, err := p.element(depth)
			if err != nil {
				return nil, err
			}
			e.repeat = p.accept("*")
			e.optional = e.repeat || p.accept("?")
			sequence = append(sequence, e)
		}
		if !slices.ContainsFunc(sequence, func(e element) bool { return !e.optional }) {
			return nil, errors.New(`a pattern is empty or wholly optional: remove a "|", "?" or "*"`)
		}
		patterns = append(patterns, slices.Clone(sequence))
		if !p.accept("|") {
			return slices.Clone(patterns), nil
		}
	}
}

func (p *patternParser) element(depth int) (element, error) {
	item := p.items[0]
	p.items = p.items[1:]
	if item == "(" {
		patterns, err := p.alternatives(depth + 1)
		if err == nil && !p.accept(")") {
			err = errors.New(`a "(" is not closed: add ")"`)
		}
		return newChoice(patterns), err
	}
	if verb, ok := strings.CutSuffix(item, "+"); ok && verb != "" {
		var forms []pattern
		for _, form := range inflect(verb) {
			forms = append(forms, pattern{{symbol: p.v.intern(form)}})
		}
		return newChoice(forms), nil
	}
	if _, known := p.v.symbols[item]; item == "?" || !known && !isClass(item) && !isWord(item) {
		return element{}, fmt.Errorf("%q has no meaning here: write words in lower case, without apostrophes or hyphens", item)
	}
	if standard, ok := p.v.spellings[item]; ok {
		return element{}, fmt.Errorf("notes read %q as %q: write that", item, standard)
	}
	return element{symbol: p.v.intern(item)}, nil
}

func isClass(item string) bool { return len(item) > 2 && item[0] == '<' }

// isWord reports whether a note can hold text as one token.
func isWord(text string) bool {
	for p := range pieces(text) {
		return p.text == text && p.shape != mark && text != "+"
	}
	return false
}

func newChoice(patterns []pattern) element {
	c := &choice{patterns: patterns}
	for _, p := range patterns {
		for _, s := range p.starts(nil) {
			c.starts.add(s)
		}
	}
	return element{choice: c}
}

// starts appends the symbols that a match can begin with.
func (p pattern) starts(found []symbol) []symbol {
	for _, e := range p {
		if e.choice == nil {
			found = append(found, e.symbol)
		} else {
			for _, inner := range e.choice.patterns {
				found = inner.starts(found)
			}
		}
		if !e.optional {
			break
		}
	}
	return found
}

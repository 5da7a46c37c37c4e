package notes

import "math/bits"

// lengths is a set of token counts: bit n stands for a match of n tokens. So no match is longer than
// maxLength, which bounds the work at each token.
type lengths uint64

const maxLength = 63

// longest returns the largest length, or -1 for none.
func (l lengths) longest() int { return bits.Len64(uint64(l)) - 1 }

// How far the gaps stretch, in words or Chinese characters.
const (
	phraseGapWidth = 6
	clauseGapWidth = 10
)

// A symbolFilter tells cheaply that a symbol is not in a set.
type symbolFilter [2]uint64

func (f *symbolFilter) add(s symbol)          { f[s>>6&1] |= 1 << (s & 63) }
func (f *symbolFilter) mayHold(s symbol) bool { return f[s>>6&1]&(1<<(s&63)) != 0 }
func (f *symbolFilter) meets(g *symbolFilter) bool {
	return f[0]&g[0]|f[1]&g[1] != 0
}

// A cell lists what starts at one token.
type cell struct {
	entries []entry
	filter  symbolFilter
	fillers lengths // bit n: the token n further on is part of a filler, such as "actually"
}

type entry struct {
	symbol  symbol
	lengths lengths
}

// A chart has a cell for each token, and an empty one after them.
type chart []cell

// chart finds every symbol at every token. It works from the end, so that all of a pattern but its
// first element is already known, and tries only the patterns that can start with what it has found.
func (v *vocabulary) chart(tokens []token) chart {
	c := make(chart, len(tokens)+1)
	var spare []entry
	var news []symbol
	for at := len(tokens) - 1; at >= 0; at-- {
		if cap(spare) < 64 {
			spare = make([]entry, 0, 1024)
		}
		here := &c[at]
		here.entries, here.fillers = spare, c[at+1].fillers<<1
		for _, s := range tokens[at].symbols() {
			if s != unknown && here.add(s, 1<<1) {
				news = append(news, s)
			}
		}
		for len(news) > 0 {
			s := news[len(news)-1]
			news = news[:len(news)-1]
			for _, i := range v.startedBy[s] {
				if rule := &v.rules[i]; here.add(rule.gives, c.match(rule.pattern, at, 1)) {
					news = append(news, rule.gives)
				}
			}
		}
		if n := c.at(at, v.cues.filler).longest(); n > 0 {
			here.fillers |= 1<<n - 1
		}
		v.addGaps(c, tokens, at)
		spare = here.entries[len(here.entries):]
	}
	return c
}

func (v *vocabulary) addGaps(c chart, tokens []token, at int) {
	here := &c[at]
	phrase, clause := 0, 0
	breaks := func(cue symbol) bool { return c.at(at, cue) != 0 && c.at(at, v.cues.noBreak) == 0 }
	if tokens[at].shape != mark && !breaks(v.cues.clauseBreak) {
		clause = min(c.at(at+1, clauseGap).longest()+1, clauseGapWidth)
		if !breaks(v.cues.phraseBreak) {
			phrase = min(c.at(at+1, phraseGap).longest()+1, phraseGapWidth)
			here.add(oneWord, 1<<1)
		}
	}
	here.add(phraseGap, 2<<phrase-1)
	here.add(clauseGap, 2<<clause-1)
}

// add records matches of a symbol, and reports whether any is new.
func (c *cell) add(s symbol, found lengths) bool {
	if found == 0 {
		return false
	}
	for i := range c.entries {
		if e := &c.entries[i]; e.symbol == s {
			found &^= e.lengths
			e.lengths |= found
			return found != 0
		}
	}
	c.entries = append(c.entries, entry{s, found})
	c.filter.add(s)
	return true
}

// at returns the matches of a symbol that start at a token.
func (c chart) at(at int, s symbol) lengths {
	if here := &c[at]; here.filter.mayHold(s) {
		for _, e := range here.entries {
			if e.symbol == s {
				return e.lengths
			}
		}
	}
	return 0
}

// match extends matches that start at a token by a pattern. A new match extends 1, the empty one.
func (c chart) match(p pattern, at int, sofar lengths) lengths {
	fillers := c[at].fillers &^ 1 // a match may hold fillers, but does not start with one
	for _, e := range p {
		for skipped := sofar; skipped != 0; sofar |= skipped {
			skipped = skipped & fillers << 1
		}
		next := c.step(e, at, sofar)
		for fresh := next; e.repeat && fresh != 0; next |= fresh {
			fresh = c.step(e, at, fresh) &^ next
		}
		if e.optional {
			next |= sofar
		}
		if sofar = next; sofar == 0 {
			break
		}
	}
	return sofar
}

func (c chart) step(e element, at int, sofar lengths) lengths {
	var next, open lengths
	for rest := sofar; rest != 0; rest &= rest - 1 {
		n := bits.TrailingZeros64(uint64(rest))
		if e.choice == nil {
			next |= c.at(at+n, e.symbol) << n
		} else if c[at+n].filter.meets(&e.choice.starts) {
			open |= 1 << n
		}
	}
	if open != 0 {
		for _, p := range e.choice.patterns {
			next |= c.match(p, at, open)
		}
	}
	return next
}

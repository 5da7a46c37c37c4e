package notes

import (
	"iter"
	"slices"
)

// cues are the classes through which the vocabulary says how words bear on a mention.
// vocabulary/3-scope.txt explains and defines them.
type cues struct {
	phraseBreak, clauseBreak, noBreak, filler, idiom         symbol
	denied, affirmed, doubted                                symbol
	notNow, someoneElse, asserted, unconfirmed               symbol
	dismissedAfter, assertedAfter, unconfirmedAfter, relapse symbol
}

func (c *cues) byName() map[string]*symbol {
	return map[string]*symbol{
		"<phrase-break>": &c.phraseBreak, "<clause-break>": &c.clauseBreak, "<idiom>": &c.idiom,
		"<no-break>": &c.noBreak, "<filler>": &c.filler,
		"<denied>": &c.denied, "<affirmed>": &c.affirmed, "<doubted>": &c.doubted,
		"<not-now>": &c.notNow, "<someone-else>": &c.someoneElse, "<asserted>": &c.asserted,
		"<unconfirmed>": &c.unconfirmed, "<dismissed-after>": &c.dismissedAfter,
		"<asserted-after>": &c.assertedAfter, "<unconfirmed-after>": &c.unconfirmedAfter, "<relapse>": &c.relapse,
	}
}

// relapseReach is how many tokens after a sign "it started again" still refers to it.
const relapseReach = 16

// A reading is a note with everything that the vocabulary finds in it.
type reading struct {
	*vocabulary
	chart
	note   string
	tokens []token
}

// A mention is a match of a section's pattern, before its context is weighed.
type mention struct {
	meaning
	start, end int // tokens, without punctuation at either end
}

func (v *vocabulary) read(note string) *reading {
	tokens := v.tokenize(note)
	return &reading{v, v.chart(tokens), note, tokens}
}

// mentions yields the matches that are no idiom or exception, by their start and then longest first.
func (r *reading) mentions() iter.Seq[mention] {
	return func(yield func(mention) bool) {
		for at, cell := range r.chart {
			for _, e := range cell.entries {
				meaning := r.meanings[e.symbol]
				for rest := e.lengths; meaning.section != nil && rest != 0; rest &^= 1 << rest.longest() {
					m := r.trim(mention{meaning, at, at + rest.longest()})
					if m.start < m.end && !r.excepted(m) && !r.isTail(e.symbol, m) && !yield(m) {
						return
					}
				}
			}
		}
	}
}

// signs returns the mentions that report a sign, without the vague ones that overlap an exact one.
func (r *reading) signs(species string) []mention {
	var reported []mention
	explained := make([]bool, len(r.tokens))
	for m := range r.mentions() {
		if m.section.code == "" || !m.section.appliesTo(species) || !r.reports(m) {
			continue
		}
		reported = append(reported, m)
		if m.vague || slices.ContainsFunc(r.tokens[m.start:m.end], func(t token) bool { return t.shape == mark }) {
			continue // a match across clauses may only be passing through these words
		}
		for at := m.start; at < m.end; at++ {
			explained[at] = true
		}
	}
	return slices.DeleteFunc(reported, func(m mention) bool {
		return m.vague && slices.Contains(explained[m.start:m.end], true)
	})
}

func (r *reading) trim(m mention) mention {
	for m.start < m.end && r.tokens[m.start].shape == mark {
		m.start++
	}
	for m.start < m.end && r.tokens[m.end-1].shape == mark {
		m.end--
	}
	return m
}

func (r *reading) excepted(m mention) bool {
	return r.covers(m.section.except, m.start) || r.covers(m.section.except, m.end-1) ||
		r.covers(r.cues.idiom, m.start) || r.covers(r.cues.idiom, m.end-1)
}

// isTail reports whether a mention is only the end of a slightly longer one, as 吐 is of 呕吐.
// What governs the longer one does not reach the tail, so the longer one speaks for both.
func (r *reading) isTail(s symbol, m mention) bool {
	for at := max(0, m.start-2); at < m.start; at++ {
		if r.tokens[at].shape == character && r.at(at, s)>>(m.end-at)&1 != 0 {
			return true
		}
	}
	return false
}

// reports tells whether a mention may be true of the pet now.
func (r *reading) reports(m mention) bool {
	if r.governs(r.cues.doubted, m) {
		return true
	}
	stated := r.isDenied(m) == m.negated
	if !m.negated && (r.at(m.end, r.cues.assertedAfter) != 0 && !stated || r.relapses(m)) {
		return !r.isAboutSomeoneElse(m)
	}
	if !stated || r.governs(r.cues.asserted, m) {
		return stated
	}
	return !r.isAboutSomeoneElse(m) && !r.governs(r.cues.notNow, m) && r.at(m.end, r.cues.dismissedAfter) == 0
}

// confirms tells whether a mention is surely true of the pet today.
func (r *reading) confirms(m mention) bool {
	if r.isDenied(m) != m.negated || !r.reports(m) || r.governs(r.cues.doubted, m) {
		return false
	}
	if r.reaching(r.cues.unconfirmed, m.end-1, r.threshold(m)) >= 0 { // before the mention or inside it
		return false
	}
	return r.match(pattern{{symbol: clauseGap}, {symbol: r.cues.unconfirmedAfter}}, m.end, 1) == 0
}

func (r *reading) isDenied(m mention) bool {
	return r.governs(r.cues.denied, m) && !r.governs(r.cues.affirmed, m)
}

func (r *reading) isAboutSomeoneElse(m mention) bool {
	return !m.anyone && r.governs(r.cues.someoneElse, m)
}

func (r *reading) relapses(m mention) bool {
	for at := m.end; at < min(m.end+relapseReach, len(r.tokens)); at++ {
		if r.at(at, r.cues.relapse) != 0 {
			return m.section.code != ""
		}
	}
	return false
}

// words returns a mention as it was typed, with the negation that makes it a sign.
func (r *reading) words(m mention) string {
	if m.negated {
		m.start = max(r.reaching(r.cues.denied, m.start-1, m.start), r.reaching(r.cues.doubted, m.start-1, m.start))
		m = r.trim(m)
	}
	return r.note[r.tokens[m.start].start:r.tokens[m.end-1].end]
}

// governs reports whether a match of a cue begins before a mention and runs at least up to it.
func (r *reading) governs(cue symbol, m mention) bool {
	return r.reaching(cue, m.start-1, r.threshold(m)) >= 0
}

// threshold returns where a cue has to end to reach a mention. One that ends its clause does not.
func (r *reading) threshold(m mention) int {
	if before := r.tokens[m.start-1]; before.shape == mark && before.word != r.symbols["/"] && before.word != r.symbols["、"] {
		return m.start + 1
	}
	return m.start
}

// covers reports whether a token is part of a match of a symbol.
func (r *reading) covers(s symbol, at int) bool { return r.reaching(s, at, at+1) >= 0 }

// reaching returns the start of the last match that starts at or before from and ends at or after to, or -1.
func (r *reading) reaching(s symbol, from, to int) int {
	for at := from; at >= max(0, to-maxLength); at-- {
		if r.at(at, s)>>max(0, to-at) != 0 {
			return at
		}
	}
	return -1
}

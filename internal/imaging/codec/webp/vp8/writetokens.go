package vp8

import "math/bits"

// The probabilities of the tokens are known only when the whole frame has been
// quantised. Until then each level is kept as a record of its token and context,
// which is all that counting and writing need.

// The tokens of section 13.2. Those from 0 to 4 stand for themselves.
const (
	tokenCategory = 5 // the first of six
	tokenEnd      = 11
)

var tokenTree = tree{
	{^tokenEnd, 1},
	{^0, 2},
	{^1, 3},
	{4, 6},
	{^2, 5},
	{^3, ^4},
	{7, 8},
	{^tokenCategory, ^(tokenCategory + 1)},
	{9, 10},
	{^(tokenCategory + 2), ^(tokenCategory + 3)},
	{^(tokenCategory + 4), ^(tokenCategory + 5)},
}

// A record holds, from the top down, a block type (2 bits), band (3), context
// (2) and symbol (4). The record of a category is followed by the level itself.
type record uint16

const recordCount = 1 << 11

// The symbols: the levels from -4 to 4, the end of a block, and the categories.
const (
	symbolZero     = 4
	symbolEnd      = 9
	symbolCategory = 10
)

// afterZero is context 0 where the token before was a zero, so that the block
// cannot end and the tree is entered below its root.
const afterZero = 3

func newRecord(kind blockType, position int, context uint8) record {
	return record(kind)<<9 | record(bandOf[position&15])<<6 | record(context)<<4
}

func (r record) symbol() int { return int(r & 15) }

// path returns the record's way through the token tree, and the node's index
// for everything but the node itself.
func (r record) path(paths [][]branch) ([]branch, tokenNode) {
	token := abs(r.symbol() - symbolZero)
	if r.symbol() == symbolEnd {
		token = tokenEnd
	} else if r.symbol() >= symbolCategory {
		token = tokenCategory + r.symbol() - symbolCategory
	}
	at := tokenNode{blockType: int(r >> 9), band: int(r >> 6 & 7), context: int(r >> 4 & 3)}
	if at.context == afterZero {
		at.context = 0
		return paths[token][1:], at
	}
	return paths[token], at
}

// A recorder turns levels into records and counts them.
type recorder struct {
	records []record
	counts  [recordCount]uint32
}

func (t *recorder) recordResidual(q *quantized, split bool, above, left *tokenContext) {
	put := func(s slot, kind blockType) {
		end := int(q.ends[s.block])
		t.recordBlock(&q.levels[s.block], end, kind, above[s.above]+left[s.left])
		above[s.above], left[s.left] = bit(end > 0), bit(end > 0)
	}
	lumaType := lumaWithDC
	if !split {
		lumaType = lumaAfterY2
		put(slot{y2Block, y2Context, y2Context}, lumaY2)
	}
	for i := range uint8(lumaBlocks) {
		put(slot{i, i % 4, i / 4}, lumaType)
	}
	for _, s := range &chromaSlots {
		put(s, chroma)
	}
}

// recordBlock records the levels before position end.
func (t *recorder) recordBlock(levels *block, end int, kind blockType, context uint8) {
	contextAfter := [...]uint8{2, 2, 2, 1, afterZero, 1, 2, 2, 2}
	records, i := t.records, kind.first()
	for ; i < end; i++ {
		r, level := newRecord(kind, i, context), int(levels[zigzag[i&15]&15])
		if symbol := uint(level + symbolZero); symbol < symbolEnd {
			r |= record(symbol)
			records, context = append(records, r), contextAfter[symbol]
		} else {
			r |= record(symbolCategory + categoryOf(abs(level)))
			records, context = append(records, r, record(level)), 2
		}
		t.counts[r%recordCount]++
	}
	if i < len(levels) {
		r := newRecord(kind, i, context) | symbolEnd
		records = append(records, r)
		t.counts[r%recordCount]++
	}
	t.records = records
}

// categoryOf relies on the categories starting at 3 + 2ⁿ.
func categoryOf(level int) int { return min(bits.Len(uint(level-3))-2, len(categories)-1) }

// adaptProbs returns the probabilities that code the counted records best,
// keeping a default wherever replacing it costs more than it saves.
func adaptProbs(recorders []*recorder) tokenProbs {
	var tallies [typeCount][bandCount][contextCount][nodeCount]tally
	paths := tokenTree.paths()
	for r := range record(recordCount) {
		path, at := r.path(paths)
		for _, t := range recorders {
			for _, b := range path {
				tallies[at.blockType][at.band][at.context][b.node][b.bit] += int(t.counts[r])
			}
		}
	}
	probs := defaultTokenProbs
	for at := range tokenNodes {
		t := tallies[at.blockType][at.band][at.context][at.node]
		if t == (tally{}) {
			continue
		}
		update := *tokenUpdateProbs.at(at)
		kept := decision{update, 0}.cost() + t.cost(*probs.at(at))
		replaced := decision{update, 1}.cost() + 8*oneBit + t.cost(t.prob())
		if replaced < kept {
			*probs.at(at) = t.prob()
		}
	}
	return probs
}

// A phrase is the decisions of one record, without a category's extra bits.
type phrase struct {
	decisions [7]decision
	length    uint16
}

// A phrasebook spells out records without a branch for each decision.
type phrasebook [recordCount]phrase

func newPhrasebook(probs *tokenProbs) *phrasebook {
	book, paths := new(phrasebook), tokenTree.paths()
	for r := range record(recordCount) {
		path, at := r.path(paths)
		s := decisions(book[r].decisions[:0])
		s.leaf(path, probs[at.blockType][at.band][at.context][:])
		if symbol := r.symbol(); symbol < symbolEnd && symbol != symbolZero {
			s.flag(symbol < symbolZero)
		}
		book[r].length = uint16(len(s))
	}
	return book
}

// write codes records.
func (book *phrasebook) write(e *boolEncoder, records []record) {
	const longest = 7 + 11 + 1 // a category, its extra bits and a sign
	var batch [2048]decision
	n := 0
	for i := 0; i < len(records); i++ {
		r := records[i]
		p := &book[r%recordCount]
		*(*[7]decision)(batch[n:]) = p.decisions
		n += int(p.length)
		if r.symbol() >= symbolCategory {
			i++
			c, level := &categories[r.symbol()-symbolCategory], int(int16(records[i]))
			extra := abs(level) - c.base
			for j, prob := range c.probs {
				batch[n] = decision{prob, uint8(extra >> (len(c.probs) - 1 - j) & 1)}
				n++
			}
			batch[n] = decision{evenOdds, bit(level < 0)}
			n++
		}
		if n > len(batch)-longest {
			e.write(batch[:n])
			n = 0
		}
	}
	e.write(batch[:n])
}

package vp8

// A blockType selects the probabilities for a block's tokens (section 13.3).
type blockType uint8

const (
	lumaAfterY2 blockType = iota // starts at the second coefficient
	lumaY2
	chroma
	lumaWithDC
)

// first returns the position of the first coefficient that has a token.
func (t blockType) first() int { return int(bit(t == lumaAfterY2)) }

const (
	typeCount    = 4
	bandCount    = 8
	contextCount = 3
	nodeCount    = 11
)

// tokenProbs holds a probability for each node of the token tree, by block
// type, band and context.
type tokenProbs [typeCount][bandCount][contextCount][nodeCount]uint8

// A tokenNode is an index into tokenProbs.
type tokenNode struct{ blockType, band, context, node int }

func (p *tokenProbs) at(n tokenNode) *uint8 { return &p[n.blockType][n.band][n.context][n.node] }

// tokenNodes yields every index, in the header's order.
func tokenNodes(yield func(tokenNode) bool) {
	for t := range typeCount {
		for band := range bandCount {
			for context := range contextCount {
				for node := range nodeCount {
					if !yield(tokenNode{t, band, context, node}) {
						return
					}
				}
			}
		}
	}
}

// Tokens come in zigzag order, and their position selects a band (section 13).
var (
	zigzag = [16]uint8{0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15}
	bandOf = [16]uint8{0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7}
)

// categories are the ranges of levels above four: a token names the range and
// extra bits the level within it (section 13.2).
var categories = [...]struct {
	base  int
	probs []uint8
}{
	{5, []uint8{159}},
	{7, []uint8{165, 145}},
	{11, []uint8{173, 148, 140}},
	{19, []uint8{176, 155, 140, 135}},
	{35, []uint8{180, 157, 141, 134, 130}},
	{67, []uint8{254, 254, 243, 230, 196, 177, 153, 140, 133, 130, 129}},
}

// A tokenContext has a one for each block along a macroblock's top or left that
// had tokens: four of luma, two each of Cb and Cr, and Y2.
type tokenContext [9]uint8

const y2Context = 8

// skip records a macroblock without tokens. A split one leaves Y2's context to
// the next that has a Y2 block.
func (c *tokenContext) skip(split bool) {
	clear(c[:y2Context])
	if !split {
		c[y2Context] = 0
	}
}

// A slot is a block's turn in the stream, with its places in the contexts.
type slot struct{ block, above, left uint8 }

// chromaSlots codes Cb's blocks and then Cr's, which lie side by side.
var chromaSlots = [...]slot{
	{16, 4, 4},
	{17, 5, 4},
	{20, 4, 5},
	{21, 5, 5},
	{18, 6, 6},
	{19, 7, 6},
	{22, 6, 7},
	{23, 7, 7},
}

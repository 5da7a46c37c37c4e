package gif

import (
	"bytes"
	"compress/lzw"
	"encoding/binary"
	"errors"
	"image/color"
	"math/bits"
	"slices"

	"satchel/internal/imaging/quantize"
)

// A colourTable is a table to be written (§19, §21).
type colourTable struct {
	colours []color.NRGBA
	places  map[color.NRGBA]uint8 // only for the global table
}

func newLocalTable(palette []quantize.Pixel) *colourTable {
	t := &colourTable{colours: make([]color.NRGBA, len(palette))}
	for i, p := range palette {
		t.colours[i] = p.NRGBA()
	}
	return t
}

// newGlobalTable returns the first frame's table, with as many of the colours
// that later frames are likely to need as there is room for.
func newGlobalTable(palette []quantize.Pixel, likely []color.NRGBA) *colourTable {
	t := newLocalTable(palette)
	t.places = map[color.NRGBA]uint8{}
	for _, c := range likely {
		if c.A == 255 && len(t.colours) < 256 && !slices.Contains(t.colours, c) {
			t.colours = append(t.colours, c)
		}
	}
	for i, c := range t.colours {
		t.places[c] = uint8(i)
	}
	return t
}

// bits returns the width of an index. A table has at least two entries.
func (t *colourTable) bits() int { return max(1, bits.Len(uint(len(t.colours)-1))) }

func (t *colourTable) flags() byte { return colourTableFlag | byte(t.bits()-1) }

func (t *colourTable) appendTo(dst []byte) []byte {
	for _, c := range t.colours {
		dst = append(dst, c.R, c.G, c.B)
	}
	return append(dst, make([]byte, 3*(1<<t.bits()-len(t.colours)))...)
}

// translate returns the place of each of a palette's colours in the global
// table, if all have one. Any place that the rest leave free can be transparent.
func (t *colourTable) translate(palette []quantize.Pixel) (places [256]uint8, ok bool) {
	var taken [256]bool
	homeless := noIndex
	for i, p := range palette {
		place, found := t.places[p.NRGBA()]
		switch {
		case found:
			places[i], taken[place] = place, true
		case p == quantize.Transparent:
			homeless = i
		default:
			return places, false
		}
	}
	if homeless == noIndex {
		return places, true
	}
	free := slices.Index(taken[:1<<t.bits()], false)
	places[homeless] = uint8(free)
	return places, free >= 0
}

// code returns the blocks that store an update whose indices are set.
func (u *update) code(global *colourTable, animated bool) ([]byte, error) {
	table, transparent := global, slices.Index(u.palette, quantize.Transparent)
	if places, ok := global.translate(u.palette); ok {
		for i, index := range u.indices {
			u.indices[i] = places[index]
		}
		if transparent != noIndex {
			transparent = int(places[transparent])
		}
	} else {
		table = newLocalTable(u.palette)
	}

	var out []byte
	if animated || transparent != noIndex {
		flags := byte(u.disposal) << disposalShift
		if transparent != noIndex {
			flags |= transparentFlag
		}
		out = append(out, extensionIntroducer, graphicControlLabel, 4, flags)
		out = append(binary.LittleEndian.AppendUint16(out, u.delay), byte(max(transparent, 0)), 0)
	}
	out = appendPoint(appendPoint(append(out, imageSeparator), u.region.Min), u.region.Size())
	if table == global {
		out = append(out, 0)
	} else {
		out = table.appendTo(append(out, table.flags()))
	}
	return appendImageData(out, u.indices, max(2, table.bits()))
}

// appendImageData appends indices as table based image data (§22).
func appendImageData(dst, indices []byte, codeSize int) ([]byte, error) {
	var code bytes.Buffer
	compressor := lzw.NewWriter(&code, lzw.LSB, codeSize)
	_, err := compressor.Write(indices)
	if err := errors.Join(err, compressor.Close()); err != nil {
		return nil, err
	}
	dst = append(slices.Grow(dst, code.Len()+code.Len()/255+3), byte(codeSize))
	for block := range slices.Chunk(code.Bytes(), 255) {
		dst = append(append(dst, byte(len(block))), block...)
	}
	return append(dst, 0), nil
}

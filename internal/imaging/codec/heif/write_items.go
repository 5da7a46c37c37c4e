package heif

import (
	"bytes"
	"image"
	"slices"
)

// A catalogueWriter collects items for a meta box. Their IDs count from one.
type catalogueWriter struct {
	entries    []entry
	references []byte
}

// An entry is an item to be written.
type entry struct {
	kind, contentType string
	hidden            bool
	at                span
	properties        []property
}

func (c *catalogueWriter) add(e entry) (id uint16) {
	c.entries = append(c.entries, e)
	return uint16(len(c.entries))
}

func (c *catalogueWriter) link(kind string, from uint16, to ...uint16) {
	c.references = append(c.references, newBox(kind, from, uint16(len(to)), to)...)
}

// addLayer adds a layer's items and all its samples. It returns the item that
// stands for the layer, and where that item's data went.
func (c *catalogueWriter) addLayer(l *Layer, data *mediaData, properties []property) (uint16, span) {
	first := l.Cells[0]
	if len(l.Cells) == 1 && first.Size == l.Size {
		e := first.entry(data, properties)
		return c.add(e), e.at
	}
	at := data.add(pack(uint16(1), uint8(l.rows()-1), uint8(l.Columns-1), uint32(l.Size.X), uint32(l.Size.Y)))
	grid := c.add(entry{kind: "grid", at: at, properties: append(first.format(l.Size), properties...)})
	descriptive := slices.DeleteFunc(slices.Clone(properties), func(p property) bool { return p.essential })
	var cells []uint16
	for _, cell := range l.Cells {
		e := cell.entry(data, descriptive)
		e.hidden = true
		cells = append(cells, c.add(e))
	}
	c.link("dimg", grid, cells...)
	return grid, at
}

// entry adds the stream's samples to data, and returns an item for the first.
func (s Stream) entry(data *mediaData, properties []property) entry {
	at := data.add(s.Samples[0].Data)
	for _, sample := range s.Samples[1:] {
		data.add(sample.Data)
	}
	coding := []property{s.config()}
	for _, selector := range s.selectors {
		coding = append(coding, property{selector, selector.kind != "a1lx"}) // AVIF 2.3.2
	}
	return entry{kind: s.Coding, at: at, properties: slices.Concat(s.format(s.Size), coding, properties)}
}

func (s Stream) config() property {
	return property{box{kind: configKinds[s.Coding], body: s.Config}, true}
}

// format returns the size and pixel information properties (HEIF 6.5.3 and 6.5.6).
func (s Stream) format(size image.Point) []property {
	depths := bytes.Repeat([]byte{byte(s.Depth)}, 3)
	if s.Grey {
		depths = depths[:1]
	}
	return []property{
		{box: box{kind: "ispe", body: pack(uint32(0), uint32(size.X), uint32(size.Y))}},
		{box: box{kind: "pixi", body: pack(uint32(0), uint8(len(depths)), depths)}},
	}
}

// box encodes the meta box. That of a track has the primary item zero.
func (c *catalogueWriter) box(primary uint16) []byte {
	var infos, locations []byte
	for i, e := range c.entries {
		id, flags := uint16(i+1), 0
		if e.hidden {
			flags = 1
		}
		infos = append(infos, newFullBox("infe", 2, flags, id, uint16(0), e.kind, "\x00", e.contentType)...)
		locations = append(locations, pack(id, uint16(0), uint16(1), e.at.offset, e.at.length)...)
	}
	const fourByteOffsetsAndLengths uint16 = 0x4400
	count := uint16(len(c.entries))
	items := slices.Concat(newFullBox("iloc", 0, 0, fourByteOffsetsAndLengths, count, locations), newFullBox("iinf", 0, 0, count, infos))
	if primary == 0 {
		return newFullBox("meta", 0, 0, handler("pict"), items)
	}
	if len(c.references) > 0 {
		items = append(items, newFullBox("iref", 0, 0, c.references)...)
	}
	return newFullBox("meta", 0, 0, handler("pict"), newFullBox("pitm", 0, 0, primary), items, c.propertiesBox())
}

// propertiesBox lists each distinct property once. There are never the 128
// that would need wide indices, since cells share theirs.
func (c *catalogueWriter) propertiesBox() []byte {
	var distinct []box
	var list, associations []byte
	var described uint32
	for i, e := range c.entries {
		if len(e.properties) == 0 {
			continue
		}
		described++
		associations = append(associations, pack(uint16(i+1), uint8(len(e.properties)))...)
		for _, p := range e.properties {
			index := 1 + slices.IndexFunc(distinct, func(b box) bool { return b.kind == p.kind && bytes.Equal(b.body, p.body) })
			if index == 0 {
				distinct, list = append(distinct, p.box), append(list, newBox(p.kind, p.body)...)
				index = len(distinct)
			}
			if p.essential {
				index |= 1 << 7
			}
			associations = append(associations, uint8(index))
		}
	}
	return newBox("iprp", newBox("ipco", list), newFullBox("ipma", 0, 0, described, associations))
}

// handler encodes the box that says what a meta box or a track holds (ISOBMFF 8.4.3).
func handler(kind string) []byte {
	return newFullBox("hdlr", 0, 0, uint32(0), kind, make([]byte, 12), "\x00")
}

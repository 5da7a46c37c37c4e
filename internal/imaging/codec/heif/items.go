package heif

import (
	"errors"
	"fmt"
	"slices"

	"satchel/internal/imaging/codec"
)

// maxItems allows the largest grid, 256 by 256 cells, with alpha and metadata.
const maxItems = 140_000

// A catalogue is a meta box: items, and how they relate (ISOBMFF 8.11).
type catalogue struct {
	source  *source
	inline  []byte // the idat box
	items   []*item
	byID    map[int]*item
	primary *item
}

// An item is a coded picture, a recipe for a picture or a block of metadata.
type item struct {
	kind        string
	contentType string // for the kind "mime"
	compressed  bool   // likewise
	hidden      bool
	protected   bool

	method  int // what the extents count from: inFile, inCatalogue or inItem
	extents []extent

	properties []*property
	auxiliary  string // its type, if it is an auxiliary image
	to, from   []reference
	alpha      *item
}

// The construction methods (ISOBMFF 8.11.3), and one for another file.
const (
	inFile = iota
	inCatalogue
	inItem
	elsewhere
)

// An extent is a run of an item's bytes. A length of zero means all the rest.
type extent struct{ index, offset, length uint64 }

// A reference is a link to or from another item.
type reference struct {
	kind  string
	other *item
}

func (it *item) refer(kind string, other *item) {
	it.to = append(it.to, reference{kind, other})
	other.from = append(other.from, reference{kind, it})
	if kind == "auxl" && isAlpha(it.auxiliary) && other.alpha == nil {
		other.alpha = it
	}
}

// linked returns the items at the other end of the references of one kind.
func linked(references []reference, kind string) (items []*item) {
	for _, r := range references {
		if r.kind == kind {
			items = append(items, r.other)
		}
	}
	return items
}

// readCatalogue reads the body of a meta box.
func readCatalogue(source *source, body []byte) (*catalogue, error) {
	r, _, _ := fullBox(body)
	if err := r.check("meta"); err != nil {
		return nil, err
	}
	c := &catalogue{source: source, inline: find(r.rest, "idat"), byID: map[int]*item{}}
	if err := c.readInfos(find(r.rest, "iinf")); err != nil {
		return nil, err
	}
	if err := c.readLocations(find(r.rest, "iloc")); err != nil {
		return nil, err
	}
	if err := c.readProperties(find(r.rest, "iprp")); err != nil {
		return nil, err
	}
	pitm, version, _ := fullBox(find(r.rest, "pitm"))
	c.primary = c.byID[pitm.int(widened(2, version > 0))]
	return c, c.readReferences(find(r.rest, "iref"))
}

// readInfos reads the item information box (ISOBMFF 8.11.6).
func (c *catalogue) readInfos(body []byte) error {
	list, version, _ := fullBox(body)
	list.bytes(widened(2, version > 0)) // the count
	for b := range boxes(list.rest) {
		r, version, flags := fullBox(b.body)
		if b.kind != "infe" || version < 2 {
			continue
		}
		if len(c.items) == maxItems {
			return &codec.UnsupportedError{Feature: fmt.Sprintf("a file of more than %d items", maxItems)}
		}
		id := r.int(widened(2, version > 2))
		it := &item{hidden: flags&1 != 0, protected: r.int(2) != 0, kind: r.kind()}
		r.text() // the name
		if it.kind == "mime" {
			it.contentType, it.compressed = r.text(), r.text() != ""
		}
		if err := r.check("infe"); err != nil {
			return err
		}
		c.items, c.byID[id] = append(c.items, it), it
	}
	return list.check("iinf")
}

// readLocations reads the item location box (ISOBMFF 8.11.3).
func (c *catalogue) readLocations(body []byte) error {
	r, version, _ := fullBox(body)
	sizes := r.int(2)
	offsetSize, lengthSize, baseSize, indexSize := sizes>>12, sizes>>8&15, sizes>>4&15, sizes&15
	if version == 0 {
		indexSize = 0
	}
	idSize := widened(2, version > 1)
	for n := r.int(idSize); n > 0 && !r.short; n-- {
		it := c.byID[r.int(idSize)]
		method := inFile
		if version > 0 {
			method = r.int(2) & 15
		}
		if dataReference := r.int(2); dataReference != 0 {
			method = elsewhere
		}
		base, count := r.uint(baseSize), r.int(2)
		if count > 1 && lengthSize == 0 {
			return errors.New("an item has several extents without lengths")
		}
		var extents []extent
		for ; count > 0 && !r.short; count-- {
			extents = append(extents, extent{index: r.uint(indexSize), offset: base + r.uint(offsetSize), length: r.uint(lengthSize)})
		}
		if it != nil {
			it.method, it.extents = method, extents
		}
	}
	return r.check("iloc")
}

// readReferences reads the item reference box (ISOBMFF 8.11.12).
func (c *catalogue) readReferences(body []byte) error {
	list, version, _ := fullBox(body)
	idSize := widened(2, version > 0)
	total := 0
	for b := range boxes(list.rest) {
		r := reader{rest: b.body}
		from, count := c.byID[r.int(idSize)], r.int(2)
		if total += count; total > 4*maxItems {
			return &codec.UnsupportedError{Feature: fmt.Sprintf("a file of more than %d references", 4*maxItems)}
		}
		for range count {
			if to := c.byID[r.int(idSize)]; from != nil && to != nil {
				from.refer(b.kind, to)
			}
		}
		if err := r.check("iref"); err != nil {
			return err
		}
	}
	return nil
}

// data returns an item's bytes, which are the file's own unless they are scattered.
func (c *catalogue) data(it *item) ([]byte, error) {
	parts, err := c.parts(it)
	if len(parts) == 1 {
		return parts[0], err
	}
	return slices.Concat(parts...), err
}

// parts returns the runs of the file that make up an item.
func (c *catalogue) parts(it *item) ([][]byte, error) {
	if it.protected {
		return nil, &codec.UnsupportedError{Feature: "an encrypted image"}
	}
	if err := c.source.spend(len(it.extents) + len(it.to)); err != nil {
		return nil, err
	}
	origins := linked(it.to, "iloc")
	var parts [][]byte
	for _, e := range it.extents {
		origin, err := c.origin(it.method, origins, e.index)
		if err != nil {
			return nil, err
		}
		if e.length == 0 && e.offset < uint64(len(origin)) {
			e.length = uint64(len(origin)) - e.offset
		}
		part, err := c.source.take(origin, e.offset, e.length)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// origin returns the bytes in which an extent's offset is counted.
func (c *catalogue) origin(method int, origins []*item, index uint64) ([]byte, error) {
	switch method {
	case inFile:
		return c.source.data, nil
	case inCatalogue:
		return c.inline, nil
	case inItem:
		index = max(index, 1) // they count from one, which an absent index means
		if index > uint64(len(origins)) {
			return nil, errors.New("an item is made from an item that is missing")
		}
		if other := origins[index-1]; other.method != inItem && len(other.extents) == 1 {
			return c.data(other)
		}
		return nil, &codec.UnsupportedError{Feature: "an item made from an item that is itself in pieces"}
	default:
		return nil, &codec.UnsupportedError{Feature: "an image kept in another file"}
	}
}

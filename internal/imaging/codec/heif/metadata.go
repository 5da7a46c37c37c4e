package heif

import (
	"bytes"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
)

const xmpType = "application/rdf+xml"

// blockKind returns the kind of metadata that an item holds, or zero.
func (it *item) blockKind() meta.Kind {
	switch {
	case it.kind == "Exif":
		return meta.EXIF
	case it.kind == "mime" && it.contentType == xmpType:
		return meta.XMP
	default:
		return 0
	}
}

// readMetadata fills in the blocks that set lacks, and passes over damaged ones
// and those that describe another image, such as a gain map.
func (c *catalogue) readMetadata(set *meta.Set) {
	for _, it := range c.items {
		kind, described := it.blockKind(), linked(it.to, "cdsc")
		if kind == 0 || len(described) > 0 && !slices.Contains(described, c.primary) {
			continue
		}
		data, err := c.data(it)
		switch {
		case err != nil:
		case kind == meta.EXIF && set.EXIF == nil:
			set.EXIF = tiffIn(data)
		case kind == meta.XMP && it.compressed:
			if !slices.Contains(set.Other, "compressed XMP") {
				set.Other = append(set.Other, "compressed XMP")
			}
		case kind == meta.XMP && set.XMP == nil:
			set.XMP = data
		}
	}
}

// tiffIn returns the TIFF structure in an Exif item, or nil. The item opens
// with the structure's offset (HEIF A.2.1), which some writers get wrong.
func tiffIn(data []byte) []byte {
	isTIFF := func(at int) bool {
		return at < len(data) && (bytes.HasPrefix(data[at:], []byte("II*\x00")) || bytes.HasPrefix(data[at:], []byte("MM\x00*")))
	}
	r := reader{rest: data}
	if at := 4 + r.int(4); isTIFF(at) {
		return data[at:]
	}
	for at := range data {
		if isTIFF(at) {
			return data[at:]
		}
	}
	return nil
}

// EditBlocks does for a HEIF file what [codec.Codec] describes. It reaches the
// blocks of every image and track, not only those of the picture that is shown.
func EditBlocks(data []byte, edit func(meta.Kind, []byte)) ([]byte, error) {
	s, err := newSource(slices.Clone(data))
	if err != nil {
		return nil, err
	}
	bodies := [][]byte{s.meta, find(s.movie, "meta")}
	for b := range boxes(s.movie) {
		if b.kind == "trak" {
			bodies = append(bodies, find(b.body, "meta"))
		}
	}
	for _, body := range bodies {
		if find(body[min(4, len(body)):], "iinf") == nil {
			continue
		}
		c, err := readCatalogue(s, body)
		if err != nil {
			return nil, err
		}
		for _, it := range c.items {
			if err := c.editBlock(it, edit); err != nil {
				return nil, err
			}
		}
	}
	if find(s.movie, "udta") != nil { // a sequence made from a video may keep its place
		edit(meta.Video, s.data)
	}
	if s.video != nil {
		edit(meta.Video, s.video)
	}
	return s.data, nil
}

func (c *catalogue) editBlock(it *item, edit func(meta.Kind, []byte)) error {
	kind := it.blockKind()
	if kind == 0 {
		return nil
	}
	if it.compressed {
		return &codec.UnsupportedError{Feature: "editing compressed XMP", Fix: "Strip all the metadata instead."}
	}
	parts, err := c.parts(it)
	if err != nil {
		return err
	}
	whole := slices.Concat(parts...)
	block := whole
	if kind == meta.EXIF {
		block = tiffIn(whole)
	}
	if len(block) > 0 {
		edit(kind, block)
	}
	for _, part := range parts {
		whole = whole[copy(part, whole):]
	}
	return nil
}

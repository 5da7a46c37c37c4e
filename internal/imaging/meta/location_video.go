package meta

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// xmpUUID starts the uuid box that holds XMP (XMP part 3, section 1.2.7.1).
const xmpUUID = "\xBE\x7A\xCF\xCB\x97\xA9\x42\xE8\x9C\x71\x99\x94\x91\xE3\xAF\xAC"

// A box is a part of an MP4 or QuickTime file (ISO 14496-12 section 4.2).
// The bytes at the end of a parent that form no box have the type "".
type box struct {
	typ         string
	whole, body []byte
}

func boxes(data []byte) iter.Seq[box] {
	return func(yield func(box) bool) {
		for len(data) >= 8 {
			size, header, typ := uint64(binary.BigEndian.Uint32(data)), uint64(8), string(data[4:8])
			if size == 1 && len(data) >= 16 {
				size, header = binary.BigEndian.Uint64(data[8:]), 16
			}
			if size == 0 && typ != "\x00\x00\x00\x00" || typ == "mdat" && size > uint64(len(data)) {
				size = uint64(len(data))
			}
			if size < header || size > uint64(len(data)) {
				break
			}
			if !yield(box{typ, data[:size], data[header:size]}) {
				return
			}
			data = data[size:]
		}
		yield(box{whole: data, body: data})
	}
}

// descend returns the body of the first box along a path of types, or nil.
func descend(data []byte, path ...string) []byte {
	if len(path) == 0 {
		return data
	}
	for b := range boxes(data) {
		if b.typ == path[0] {
			return descend(b.body, path[1:]...)
		}
	}
	return nil
}

func skip(data []byte, n int) []byte { return data[min(n, len(data)):] }

func containsAny(data []byte, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(data, []byte(mark)) })
}

// A videoSweep searches the boxes of one video.
type videoSweep struct {
	*sweep
	file       []byte
	fragmented bool // some samples are listed outside their track's table
}

func (s *sweep) video(file []byte) {
	videoSweep{s, file, descend(file, "moof") != nil}.boxes(file, 0)
}

func (v videoSweep) boxes(data []byte, depth int) {
	const maxDepth = 8
	if depth > maxDepth {
		v.unparsed(data)
		return
	}
	for b := range boxes(data) {
		switch b.typ {
		case "moov", "udta", "ilst", "mdia", "moof", "traf":
			v.boxes(b.body, depth+1)
		case "trak":
			v.track(descend(b.body, "mdia", "minf", "stbl"))
			v.boxes(b.body, depth+1)
		case "meta":
			if allZero(b.body[:min(4, len(b.body))]) { // MP4's has a version; QuickTime's has none
				b.body = skip(b.body, 4)
			}
			v.keyedItems(b.body)
			v.boxes(b.body, depth+1)
		case "gps ": // a dashboard camera's index of positions strewn through the media
			v.found = true
		case "":
			v.unparsed(b.body)
		case "mdat":
		default:
			v.leaf(b)
		}
	}
}

func (v videoSweep) leaf(b box) {
	switch {
	case b.typ == "\xA9xyz" || b.typ == "@xyz" || b.typ == "loci":
		v.free(b)
	case b.typ == "----" && mentions(descend(b.body, "name"), "location", "gps"):
		v.free(b)
	case b.typ == "XMP_":
		v.block(XMP, b.body)
	case b.typ == "uuid" && bytes.HasPrefix(b.body, []byte(xmpUUID)):
		v.block(XMP, b.body[len(xmpUUID):])
	default: // cameras file a thumbnail with its own EXIF under many names
		v.block(EXIF, embeddedEXIF(b.body))
	}
}

// free turns a box into padding, which keeps every offset in the file.
func (v videoSweep) free(b box) {
	if v.hit() {
		copy(b.whole[4:], "free")
		clear(b.body)
	}
}

// unparsed judges bytes that are not boxes by the names that occur in them.
func (v videoSweep) unparsed(data []byte) {
	if containsAny(data, "camm", "gpmd") {
		v.found = true // the samples are elsewhere, and cannot be found
	} else if containsAny(data, "\xA9xyz", "loci", "ISO6709", "GPSL") {
		v.wipe(data)
	}
}

// keyedItems frees the QuickTime metadata items whose keys are about location.
// An item's type is the number of its key.
func (v videoSweep) keyedItems(meta []byte) {
	located := map[uint32]bool{}
	number := uint32(0)
	for key := range boxes(skip(descend(meta, "keys"), 8)) {
		if number++; mentions(key.body, "location", "gps") {
			located[number] = true
		}
	}
	for item := range boxes(descend(meta, "ilst")) {
		if item.typ != "" && located[binary.BigEndian.Uint32(item.whole[4:])] {
			v.free(item)
		}
	}
}

// track zeroes the samples of a metadata track that can hold positions.
func (v videoSweep) track(table []byte) {
	located := false
	for entry := range boxes(skip(descend(table, "stsd"), 8)) {
		switch entry.typ {
		case "camm", "gpmd", "djmd", "rtmd": // Google, GoPro, DJI, Sony
			located = true
		case "mebx", "mett":
			located = located || mentions(entry.body, "location", "gps")
		}
	}
	if located && (!v.wipeSamples(table) || v.fragmented) {
		v.found = true
	}
}

// wipeSamples reports whether the sample table (ISO 14496-12 section 8.7) was sound.
func (v videoSweep) wipeSamples(table []byte) bool {
	u32 := func(b []byte) uint64 { return uint64(binary.BigEndian.Uint32(b)) }
	offsets, width, offsetOf := skip(descend(table, "stco"), 8), 4, u32
	if wide := descend(table, "co64"); wide != nil {
		offsets, width, offsetOf = skip(wide, 8), 8, binary.BigEndian.Uint64
	}
	runs, sizes := skip(descend(table, "stsc"), 8), descend(table, "stsz")
	if len(sizes) < 12 {
		return false
	}
	fixedSize, sizes := u32(sizes[4:]), sizes[12:]

	var samples uint64 // in each chunk of the current run
	for chunk := uint64(1); len(offsets) >= width; chunk, offsets = chunk+1, offsets[width:] {
		if len(runs) >= 12 && u32(runs) <= chunk {
			samples, runs = u32(runs[4:]), runs[12:]
		}
		length := samples * fixedSize
		if fixedSize == 0 {
			if 4*samples > uint64(len(sizes)) {
				return false
			}
			for range samples {
				length, sizes = length+u32(sizes), sizes[4:]
			}
		}
		if samples == 0 {
			return false
		}
		rest := v.file[min(offsetOf(offsets), uint64(len(v.file))):]
		v.wipe(rest[:min(length, uint64(len(rest)))])
	}
	return true
}

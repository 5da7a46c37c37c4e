package png

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/meta"
)

// maxOther limits the list of what else a file holds.
const maxOther = 12

// What comes before a block that was copied from a JPEG's APP1 segment.
const (
	exifPrefix = "Exif\x00\x00"
	xmpPrefix  = "http://ns.adobe.com/xap/1.0/\x00"
)

// holdsBlock reports whether the text is EXIF or XMP.
func (t text) holdsBlock() bool {
	raw := t.rawType()
	return t.keyword == xmpKeyword || raw == "exif" || raw == "app1" || raw == "xmp"
}

// block returns the EXIF or XMP within the content of a text that holds one.
func (t text) block(content []byte) (meta.Kind, []byte) {
	packet, prefixed := bytes.CutPrefix(content, []byte(xmpPrefix))
	if prefixed || t.keyword == xmpKeyword || t.rawType() == "xmp" {
		return meta.XMP, packet
	}
	return meta.EXIF, exifIn(content)
}

func exifIn(data []byte) []byte { return bytes.TrimPrefix(data, []byte(exifPrefix)) }

// A metadataReader collects metadata from a file's chunks. Damaged chunks are
// only named.
type metadataReader struct {
	set    meta.Set
	raw    meta.Set // from raw profiles, which yield to the standard chunks
	limit  allowance
	sRGB   bool
	colour []meta.Native // the chunks that describe other colours than sRGB
}

func (r *metadataReader) read(c chunk) {
	var read func(chunk) error
	switch c.kind() {
	case "eXIf", "exIf": // the second was its name as a draft
		read = r.readEXIF
	case "iCCP", "tEXt", "zTXt", "iTXt":
		read = r.readText
	case "pHYs":
		read = r.readDensity
	case "sRGB", "gAMA", "cHRM", "cICP":
		read = r.readColourSpace
	default:
		return
	}
	if !c.intact() || read(c) != nil {
		r.name("unreadable " + c.kind() + " chunk")
	}
}

func (r *metadataReader) name(what string) {
	if len(r.set.Other) >= maxOther {
		what = "further PNG chunks"
	}
	if !slices.Contains(r.set.Other, what) {
		r.set.Other = append(r.set.Other, what)
	}
}

func keepFirst(field *[]byte, block []byte) {
	if len(*field) == 0 {
		*field = block
	}
}

func (r *metadataReader) readEXIF(c chunk) error {
	keepFirst(&r.set.EXIF, slices.Clone(exifIn(c.data())))
	return nil
}

func (r *metadataReader) readText(c chunk) error {
	t, err := parseText(c)
	if err != nil {
		return err
	}
	set, raw := &r.set, t.rawType()
	if raw != "" {
		set = &r.raw
	}
	profile := c.kind() == "iCCP" || raw == "icc" || raw == "icm"
	switch {
	case raw == "iptc" || raw == "8bim":
		r.name("IPTC")
		return nil
	case !profile && !t.holdsBlock():
		r.name(fmt.Sprintf("PNG text %q", t.keyword))
		return nil
	}
	content, err := t.content(&r.limit)
	if err != nil {
		return err
	}
	switch kind, block := t.block(content); {
	case profile:
		keepFirst(&set.ICC, content)
	case kind == meta.XMP:
		keepFirst(&set.XMP, block)
	default:
		keepFirst(&set.EXIF, block)
	}
	return nil
}

// unitMetre is the only unit that pHYs can name.
const unitMetre = 1

// readDensity reads pHYs (§11.3.4.3), which without a unit is only an aspect.
func (r *metadataReader) readDensity(c chunk) error {
	data := c.data()
	if len(data) != 9 {
		return errors.New("malformed pHYs chunk")
	}
	if dpi := meta.DPIFromMetres(uint32At(data, 0), uint32At(data, 1)); data[8] == unitMetre && dpi != (meta.DPI{}) {
		r.set.DPI = dpi
	}
	return nil
}

// readColourSpace compares a chunk with what sRGB would have there (§11.3.2).
func (r *metadataReader) readColourSpace(c chunk) error {
	var other string
	switch kind, data := c.kind(), c.data(); {
	case kind == "sRGB":
		r.sRGB = true
	case kind == "gAMA" && !near(data, 45455):
		other = "PNG gamma (gAMA)"
	case kind == "cHRM" && !near(data, 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000):
		other = "PNG chromaticities (cHRM)"
	case kind == "cICP" && !bytes.Equal(data, []byte{1, 13, 0, 1}):
		other = cICPName
	}
	if other != "" && !slices.ContainsFunc(r.colour, func(n meta.Native) bool { return n.Name == other }) {
		r.colour = append(r.colour, meta.Native{Name: other, Data: c})
	}
	return nil
}

const cICPName = "PNG colour space (cICP)"

// near reports whether data holds about these numbers, in units of 1/100000.
func near(data []byte, want ...int) bool {
	const tolerance = 500
	if len(data) != 4*len(want) {
		return false
	}
	for i, v := range want {
		if diff := uint32At(data, i) - v; diff < -tolerance || diff > tolerance {
			return false
		}
	}
	return true
}

func (r *metadataReader) result() meta.Set {
	keepFirst(&r.set.EXIF, r.raw.EXIF)
	keepFirst(&r.set.XMP, r.raw.XMP)
	keepFirst(&r.set.ICC, r.raw.ICC)
	if len(r.set.ICC) > 0 {
		return r.set
	}
	for _, block := range r.colour {
		// The sRGB chunk overrules gAMA and cHRM, and cICP all of them (§4.3).
		if block.Name == cICPName {
			if r.set.ICC = profileFor(chunk(block.Data).data()); r.set.ICC != nil {
				r.set.Native = nil
				break
			}
		}
		if !r.sRGB || block.Name == cICPName {
			r.set.Native = append(r.set.Native, block)
		}
	}
	return r.set
}

// profileFor returns a profile that says what a cICP chunk does, if there can be one.
func profileFor(cICP []byte) []byte {
	const fullRangeRGB = "\x00\x01"
	if len(cICP) != 4 || string(cICP[2:]) != fullRangeRGB {
		return nil
	}
	return icc.ForCICP(int(cICP[0]), int(cICP[1]))
}

// appendMetadata appends a chunk for each block of set.
func appendMetadata(dst []byte, set meta.Set) []byte {
	for _, block := range set.Native {
		dst = append(dst, block.Data...)
	}
	if len(set.ICC) > 0 {
		dst = appendChunk(dst, "iCCP", []byte("ICC profile\x00\x00"), deflated(set.ICC))
	}
	if x, y := set.DPI.PerMetre(); x > 0 {
		dst = appendChunk(dst, "pHYs", uint32s(x, y), []byte{unitMetre})
	}
	if len(set.EXIF) > 0 {
		dst = appendChunk(dst, "eXIf", set.EXIF)
	}
	if len(set.XMP) > 0 {
		dst = appendChunk(dst, "iTXt", []byte(xmpKeyword+"\x00\x00\x00\x00\x00"), set.XMP)
	}
	return dst
}

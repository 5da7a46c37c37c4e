package png

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/meta"
)

const metresPerInch = 0.0254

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

// holdsPosition reports whether the text is one GPS tag. ImageMagick repeats each
// of them so, under keywords such as "exif:GPSLatitude".
func (t text) holdsPosition() bool {
	keyword := strings.ToLower(t.keyword)
	return strings.Contains(keyword, "gps") || strings.Contains(keyword, "latitude") || strings.Contains(keyword, "longitude")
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

// readDensity reads pHYs (§11.3.4.3), which without a unit is only an aspect.
func (r *metadataReader) readDensity(c chunk) error {
	data := c.data()
	if len(data) != 9 {
		return errors.New("malformed pHYs chunk")
	}
	if x, y := uint32At(data, 0), uint32At(data, 1); data[8] == 1 && x > 0 && y > 0 {
		r.set.DPI = meta.DPI{X: perInch(x), Y: perInch(y)}
	}
	return nil
}

// perInch converts pixels per metre, to a whole number if one is stored that way.
func perInch(density int) float64 {
	exact := float64(density) * metresPerInch
	if whole := math.Round(exact); perMetre(whole) == density && whole > 0 {
		return whole
	}
	return exact
}

func perMetre(dpi float64) int { return int(max(1, min(math.Round(dpi/metresPerInch), math.MaxInt32))) }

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
	if set.DPI.X > 0 && set.DPI.Y > 0 {
		dst = appendChunk(dst, "pHYs", uint32s(perMetre(set.DPI.X), perMetre(set.DPI.Y)), []byte{1})
	}
	if len(set.EXIF) > 0 {
		dst = appendChunk(dst, "eXIf", set.EXIF)
	}
	if len(set.XMP) > 0 {
		dst = appendChunk(dst, "iTXt", []byte(xmpKeyword+"\x00\x00\x00\x00\x00"), set.XMP)
	}
	return dst
}

// editBlocks also looks behind IEND, as exiftool does. It leaves out a block
// that is too damaged to decode, since nobody can vouch for what it says.
func editBlocks(file []byte, edit func(meta.Kind, []byte)) ([]byte, error) {
	if !match(file) {
		return nil, errors.New("the PNG signature is missing")
	}
	var limit allowance
	out := append(make([]byte, 0, len(file)), signature...)
	for _, c := range chunks(file) {
		data, err := editChunk(c, &limit, edit)
		if _, tooLarge := errors.AsType[*codec.UnsupportedError](err); tooLarge {
			return nil, err
		}
		switch {
		case err != nil:
		case data == nil:
			out = append(out, c...)
		default:
			out = appendChunk(out, c.kind(), data)
		}
	}
	return out, nil
}

var errErased = errors.New("nothing of the chunk is left")

// editChunk returns a chunk's new data, or nil if it stays as it is.
func editChunk(c chunk, limit *allowance, edit func(meta.Kind, []byte)) ([]byte, error) {
	switch c.kind() {
	case "eXIf", "exIf":
		data := slices.Clone(c.data())
		edit(meta.EXIF, exifIn(data))
		if !bytes.Equal(data, c.data()) {
			return data, nil
		}
	case "tEXt", "zTXt", "iTXt":
		t, err := parseText(c)
		if err == nil && t.holdsPosition() {
			data := slices.Clone(c.data())
			if edit(meta.Position, data); !bytes.Equal(data, c.data()) {
				return nil, errErased
			}
		}
		if err != nil || !t.holdsBlock() {
			return nil, err
		}
		content, err := t.content(limit)
		if err != nil {
			return nil, err
		}
		original := slices.Clone(content)
		edit(t.block(content))
		if !bytes.Equal(content, original) {
			return t.withContent(content), nil
		}
	}
	return nil, nil
}

// Package app reads, writes and edits what a JPEG file holds besides its pixels:
// the application segments (ITU-T T.81, B.2.4.6), and the pictures and video
// that cameras append after the image's end.
package app

import (
	"bytes"
	"encoding/binary"
	"slices"

	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
)

// A kind of application segment is known by its marker and the start of its body.
type kind struct {
	marker segment.Marker
	prefix string
}

var (
	jfif        = kind{segment.APP0, "JFIF\x00"} // ITU-T T.871, 10.1
	exif        = kind{segment.APP0 + 1, "Exif\x00\x00"}
	xmp         = kind{segment.APP0 + 1, "http://ns.adobe.com/xap/1.0/\x00"}
	extendedXMP = kind{segment.APP0 + 1, "http://ns.adobe.com/xmp/extension/\x00"}
	icc         = kind{segment.APP0 + 2, "ICC_PROFILE\x00"} // ICC.1, B.4
	mpf         = kind{segment.APP0 + 2, "MPF\x00"}         // CIPA DC-007
	gainMap     = kind{segment.APP0 + 2, "urn:iso:std:iso:ts:21496:-1\x00"}
	jumbf       = kind{segment.APP0 + 11, "JP"}
	photoshop   = kind{segment.APP0 + 13, "Photoshop 3.0\x00"}
	adobe       = kind{segment.APP0 + 14, "Adobe"} // ITU-T T.872, 6.5.3
	comment     = kind{segment.COM, ""}
)

// holds reports whether s is of this kind. The byte after "Exif\0" is padding,
// which some cameras fill with 0xFF.
func (k kind) holds(s segment.Segment) bool {
	significant := len(k.prefix)
	if k == exif {
		significant--
	}
	return s.Marker == k.marker && len(s.Body) >= len(k.prefix) && string(s.Body[:significant]) == k.prefix[:significant]
}

// payload returns what follows the prefix.
func (k kind) payload(s segment.Segment) []byte { return s.Body[len(k.prefix):] }

// capacity is the longest payload.
func (k kind) capacity() int { return segment.MaxBody - len(k.prefix) }

func (k kind) append(dst []byte, payload ...[]byte) []byte {
	return segment.Append(dst, k.marker, append([][]byte{[]byte(k.prefix)}, payload...)...)
}

// A Colour is what the segments say about the meaning of the components.
type Colour struct {
	JFIF        bool // three components are YCbCr
	Adobe       bool // the next field is stated
	Transformed bool // the first three components are YCbCr
}

// pieces is a block that is spread over several segments.
type pieces [][]byte

func (p pieces) join() []byte { return bytes.Join(p, nil) }

// scatter is the reverse of join.
func (p pieces) scatter(block []byte) {
	for _, piece := range p {
		block = block[copy(piece, block):]
	}
}

// Segments gathers the application segments of one image. It points into the file.
type Segments struct {
	Colour Colour

	dpi        meta.DPI
	exif       []pieces
	xmp        [][]byte
	extensions []extension
	icc        [][]byte // each with its sequence number and count
	photoshop  pieces
	mpf        bool
	gainMap    bool
	other      []string
}

// Add takes note of a segment, if it is of a known kind.
func (a *Segments) Add(s segment.Segment) {
	switch {
	case jfif.holds(s):
		a.addJFIF(jfif.payload(s))
	case adobe.holds(s):
		if payload := adobe.payload(s); len(payload) >= 7 {
			a.Colour.Adobe, a.Colour.Transformed = true, payload[6] != 0
		}
	case exif.holds(s):
		a.addEXIF(exif.payload(s))
	case xmp.holds(s):
		a.xmp = append(a.xmp, xmp.payload(s))
	case extendedXMP.holds(s):
		if payload := extendedXMP.payload(s); len(payload) >= extensionHeader {
			a.extensions = append(a.extensions, payload)
		}
	case icc.holds(s):
		if payload := icc.payload(s); len(payload) >= 2 {
			a.icc = append(a.icc, payload)
		}
	case photoshop.holds(s):
		a.photoshop = append(a.photoshop, photoshop.payload(s))
	case mpf.holds(s):
		a.mpf = true
	case gainMap.holds(s):
		a.gainMap = true
	case jumbf.holds(s) && bytes.Contains(s.Body, []byte("c2pa")):
		a.other = include(a.other, "content credentials")
	case comment.holds(s):
		a.other = include(a.other, "comment")
	}
}

// The units of JFIF's densities.
const (
	aspectOnly = iota
	perInch
	perCentimetre
)

func (a *Segments) addJFIF(payload []byte) {
	if len(payload) < 7 {
		return
	}
	a.Colour.JFIF = true
	x, y := float64(binary.BigEndian.Uint16(payload[3:])), float64(binary.BigEndian.Uint16(payload[5:]))
	switch units := payload[2]; {
	case x == 0 || y == 0:
	case units == perInch:
		a.dpi = meta.DPI{X: x, Y: y}
	case units == perCentimetre:
		a.dpi = meta.DPI{X: x * 2.54, Y: y * 2.54}
	}
}

// addEXIF starts a block at a TIFF header. Without one, the segment continues a
// block that was too long for the segment before.
func (a *Segments) addEXIF(payload []byte) {
	payload = bytes.TrimPrefix(payload, []byte(exif.prefix)) // some editors write it twice
	if bytes.HasPrefix(payload, []byte("II*\x00")) || bytes.HasPrefix(payload, []byte("MM\x00*")) {
		a.exif = append(a.exif, pieces{payload})
	} else if last := len(a.exif) - 1; last >= 0 {
		a.exif[last] = append(a.exif[last], payload)
	}
}

// Meta returns the image's metadata, without any block that is damaged.
// The trailer is what follows the image's end.
func (a *Segments) Meta(trailer []byte) meta.Set {
	set := meta.Set{DPI: a.dpi, ICC: a.profile(), Other: slices.Clone(a.other)}
	if len(a.exif) > 0 {
		set.EXIF = a.exif[0].join()
	}
	if len(a.xmp) > 0 {
		set.XMP = bytes.Clone(a.xmp[0])
		set.ExtendedXMP = a.extensionOf(set.XMP)
	}
	for id := range resources(a.photoshop.join()) {
		if id == iptcResource {
			set.Other = include(set.Other, "IPTC")
		}
	}
	for attached := range attachments(trailer) {
		set.Other = include(set.Other, attached.name(a))
	}
	return set
}

// profile joins the chunks of the ICC profile, if all are there.
func (a *Segments) profile() []byte {
	slices.SortStableFunc(a.icc, func(x, y []byte) int { return int(x[0]) - int(y[0]) })
	var profile []byte
	for i, chunk := range slices.CompactFunc(slices.Clone(a.icc), bytes.Equal) {
		profile = append(profile, chunk[2:]...)
		if number, count := int(chunk[0]), int(chunk[1]); number != i+1 {
			return nil
		} else if number == count {
			return profile
		}
	}
	return nil
}

func include(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

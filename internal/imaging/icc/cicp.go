package icc

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
)

// Code points of ITU-T H.273, tables 2 and 3.
const (
	primariesSRGB = 1
	transferSRGB  = 13
)

var (
	d65   = chromaticity{0.3127, 0.3290}
	srgb  = gamut{chromaticity{0.64, 0.33}, chromaticity{0.30, 0.60}, chromaticity{0.15, 0.06}, d65}
	smpte = gamut{chromaticity{0.63, 0.34}, chromaticity{0.31, 0.595}, chromaticity{0.155, 0.07}, d65}
)

var gamuts = [...]struct {
	name string
	gamut
}{
	primariesSRGB: {"BT.709", srgb},
	4:             {"BT.470 M", gamut{chromaticity{0.67, 0.33}, chromaticity{0.21, 0.71}, chromaticity{0.14, 0.08}, chromaticity{0.310, 0.316}}},
	5:             {"BT.601 PAL", gamut{chromaticity{0.64, 0.33}, chromaticity{0.29, 0.60}, chromaticity{0.15, 0.06}, d65}},
	6:             {"BT.601 NTSC", smpte},
	7:             {"SMPTE 240M", smpte},
	9:             {"BT.2020", gamut{chromaticity{0.708, 0.292}, chromaticity{0.170, 0.797}, chromaticity{0.131, 0.046}, d65}},
	11:            {"DCI-P3", gamut{chromaticity{0.68, 0.32}, chromaticity{0.265, 0.69}, chromaticity{0.15, 0.06}, chromaticity{0.314, 0.351}}},
	12:            {"Display P3", gamut{chromaticity{0.68, 0.32}, chromaticity{0.265, 0.69}, chromaticity{0.15, 0.06}, d65}},
	22:            {"EBU 3213", gamut{chromaticity{0.63, 0.34}, chromaticity{0.295, 0.605}, chromaticity{0.155, 0.077}, d65}},
}

// ForCICP returns a profile for the colour primaries and transfer characteristics
// of ITU-T H.273, by which AVIF, HEIC and PNG can state a colour space. It
// returns nil for sRGB, which needs none, and for HDR or unknown values.
//
// Television's curves describe a camera and not a display, so they count as
// sRGB's, as does an unspecified curve.
func ForCICP(primaries, transfer int) []byte {
	if primaries < 0 || primaries >= len(gamuts) || gamuts[primaries].name == "" {
		return nil
	}
	space := gamuts[primaries]
	switch transfer {
	case 1, 2, 6, 7, 14, 15, transferSRGB:
		if primaries == primariesSRGB {
			return nil
		}
		return matrixProfile(space.name, space.gamut, curveTag(3, 2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045))
	case 4:
		return matrixProfile(space.name+", gamma 2.2", space.gamut, curveTag(0, 2.2))
	case 5:
		return matrixProfile(space.name+", gamma 2.8", space.gamut, curveTag(0, 2.8))
	case 8:
		return matrixProfile(space.name+", linear", space.gamut, curveTag(0, 1))
	default:
		return nil
	}
}

// matrixProfile returns a three-component matrix-based display profile (section 8.4.3).
func matrixProfile(description string, g gamut, curve []byte) []byte {
	colorants, adaptation := g.toPCS().transposed(), g.adaptation()
	return assemble(4, "mntr", "RGB ", "XYZ ", []tag{
		{"desc", textTag(description)},
		{"cprt", textTag("No copyright")},
		{"wtpt", appendFixed(typeHeader("XYZ "), d50[:]...)},
		{"chad", appendFixed(typeHeader("sf32"), slices.Concat(adaptation[0][:], adaptation[1][:], adaptation[2][:])...)},
		{"rXYZ", appendFixed(typeHeader("XYZ "), colorants[0][:]...)},
		{"gXYZ", appendFixed(typeHeader("XYZ "), colorants[1][:]...)},
		{"bXYZ", appendFixed(typeHeader("XYZ "), colorants[2][:]...)},
		{"rTRC", curve},
		{"gTRC", curve},
		{"bTRC", curve},
	})
}

type tag struct {
	signature string
	data      []byte
}

// assemble lays out a header, a tag table and the tags (section 7).
func assemble(version byte, class, space, pcs string, tags []tag) []byte {
	be := binary.BigEndian
	profile := make([]byte, headerSize)
	profile[versionAt] = version
	copy(profile[classAt:], class+space+pcs)
	copy(profile[dateAt:], "\x07\xD0\x00\x01\x00\x01") // fixed, so that output is repeatable
	copy(profile[magicAt:], magic)
	copy(profile[illuminantAt:], appendFixed(nil, d50[:]...))

	profile = be.AppendUint32(profile, uint32(len(tags)))
	start := len(profile) + tagEntrySize*len(tags)
	var body []byte
	for _, t := range tags {
		profile = append(profile, t.signature...)
		profile = be.AppendUint32(profile, uint32(start+len(body)))
		profile = be.AppendUint32(profile, uint32(len(t.data)))
		body = append(append(body, t.data...), make([]byte, -len(t.data)&3)...)
	}
	profile = append(profile, body...)
	be.PutUint32(profile, uint32(len(profile)))
	return profile
}

func typeHeader(signature string) []byte { return append([]byte(signature), 0, 0, 0, 0) }

// appendFixed appends s15Fixed16 numbers.
func appendFixed(b []byte, numbers ...float64) []byte {
	for _, n := range numbers {
		b = binary.BigEndian.AppendUint32(b, uint32(int32(math.Round(n*65536))))
	}
	return b
}

// curveTag returns a parametricCurveType.
func curveTag(function byte, parameters ...float64) []byte {
	return appendFixed(append(typeHeader("para"), 0, function, 0, 0), parameters...)
}

// textTag returns a multiLocalizedUnicodeType with one record.
func textTag(text string) []byte {
	const records, recordSize, textAt = 1, 12, 28
	be, units := binary.BigEndian, utf16.Encode([]rune(text))
	b := be.AppendUint32(be.AppendUint32(typeHeader("mluc"), records), recordSize)
	b = be.AppendUint32(be.AppendUint32(append(b, "enUS"...), uint32(2*len(units))), textAt)
	for _, unit := range units {
		b = be.AppendUint16(b, unit)
	}
	return b
}

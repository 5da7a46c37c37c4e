package app

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"satchel/internal/imaging/meta"
)

// Append appends the segments that state colour and carry set. The resolution
// needs colour.JFIF. The notes name what could not be carried.
func Append(dst []byte, colour Colour, set meta.Set) (_ []byte, notes []string) {
	units, x, y := densities(set.DPI)
	if colour.JFIF {
		const major, minor = 1, 1
		header := binary.BigEndian.AppendUint16([]byte{major, minor, units}, x)
		dst = jfif.append(dst, binary.BigEndian.AppendUint16(header, y), []byte{0, 0}) // no thumbnail
	}
	if set.DPI != (meta.DPI{}) && (!colour.JFIF || units == aspectOnly) {
		notes = append(notes, fmt.Sprintf("resolution of %g by %g DPI left out: this JPEG cannot state it", set.DPI.X, set.DPI.Y))
	}

	if len(set.EXIF) > exif.capacity() {
		notes = append(notes, tooLarge("EXIF", len(set.EXIF), exif.capacity()))
	} else if len(set.EXIF) > 0 {
		dst = exif.append(dst, set.EXIF)
	}

	dst, xmpNotes := appendXMP(dst, set.XMP, set.ExtendedXMP)
	notes = append(notes, xmpNotes...)

	chunkSize := icc.capacity() - 2
	if chunks := slices.Collect(slices.Chunk(set.ICC, chunkSize)); len(chunks) > math.MaxUint8 {
		notes = append(notes, tooLarge("ICC profile", len(set.ICC), math.MaxUint8*chunkSize))
	} else {
		for i, chunk := range chunks {
			dst = icc.append(dst, []byte{byte(i + 1), byte(len(chunks))}, chunk)
		}
	}

	if colour.Adobe {
		const version, none, ycck = 100, 0, 2
		transform := byte(none)
		if colour.Transformed {
			transform = ycck
		}
		dst = adobe.append(dst, []byte{0, version, 0, 0, 0, 0, transform})
	}
	return dst, notes
}

// densities returns JFIF's nearest to a resolution, which it holds in whole numbers.
func densities(dpi meta.DPI) (units uint8, x, y uint16) {
	fits := func(v float64) bool { return 0.5 <= v && v < math.MaxUint16+0.5 }
	miss := func(unit float64) float64 {
		return math.Abs(math.Remainder(dpi.X, unit)) + math.Abs(math.Remainder(dpi.Y, unit))
	}
	const tolerance = 1e-6
	switch {
	case miss(2.54) < tolerance && miss(1) > tolerance && fits(dpi.X/2.54) && fits(dpi.Y/2.54):
		return perCentimetre, uint16(math.Round(dpi.X / 2.54)), uint16(math.Round(dpi.Y / 2.54))
	case fits(dpi.X) && fits(dpi.Y):
		return perInch, uint16(math.Round(dpi.X)), uint16(math.Round(dpi.Y))
	}
	return aspectOnly, 1, 1
}

func tooLarge(block string, size, limit int) string {
	return fmt.Sprintf("%s left out: it has %d bytes, and JPEG holds at most %d", block, size, limit)
}

package meta

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// maxText is the most bytes that a Summary takes from one text field.
const maxText = 128

// A Summary is what may be told of an EXIF block. It holds no coordinates.
type Summary struct {
	// The texts are printable UTF-8, trimmed and short. DateTime is the tag of
	// that name, or else the time at which the photo was taken.
	Make, Model, DateTime string
	Orientation           raster.Orientation // 0 if absent or invalid
	GPS                   bool               // there is a GPS tag, not necessarily a position
	DPI                   DPI
}

// Summarize reads what it can of an EXIF block, and fails only if the first
// directory is unreadable. An empty block has the zero Summary.
func Summarize(exif []byte) (Summary, error) {
	if len(exif) == 0 {
		return Summary{}, nil
	}
	r, first, err := openEXIF(exif)
	if err != nil {
		return Summary{}, fmt.Errorf("the EXIF block is damaged: %w", err)
	}
	photo, gps := follow(r, first, ifd.ExifIFD), follow(r, first, ifd.GPSIFD)
	return Summary{
		Make:        text(first.Get(ifd.Make)),
		Model:       text(first.Get(ifd.Model)),
		DateTime:    cmp.Or(text(first.Get(ifd.DateTime)), text(photo.Get(ifd.DateTimeOriginal))),
		Orientation: OrientationOf(first.Fields),
		GPS:         len(gps.Fields)+len(gps.Lost) > 0,
		DPI:         Resolution(first.Fields),
	}, nil
}

// OrientationOf returns the orientation that a directory states, or 0.
func OrientationOf(fields ifd.Fields) raster.Orientation {
	if n := fields.Uint(ifd.Orientation, 0); n <= uint64(raster.Turn90) {
		return raster.Orientation(n)
	}
	return 0
}

// The values of ResolutionUnit that name a length.
const (
	inch       = 2
	centimetre = 3
)

// Resolution returns the resolution that a TIFF directory states, or the zero value.
func Resolution(fields ifd.Fields) DPI {
	x, y := fields.Get(ifd.XResolution).Float(0), fields.Get(ifd.YResolution).Float(0)
	if x == 0 || y == 0 {
		return DPI{}
	}
	switch fields.Uint(ifd.ResolutionUnit, inch) {
	case inch:
		return DPI{x, y}
	case centimetre:
		return DPI{x * 2.54, y * 2.54}
	default:
		return DPI{}
	}
}

func text(f ifd.Field) string {
	value, _, _ := bytes.Cut(f.Value[:min(len(f.Value), maxText)], []byte{0})
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(string(value), "?")))
}

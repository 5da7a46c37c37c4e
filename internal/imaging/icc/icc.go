// Package icc converts pictures from an ICC profile's colours to sRGB.
// Sections cited are those of ICC.1:2022.
//
// It is our own because littleCMS needs cgo and our pictures are planar. It does
// what littleCMS does by default: the perceptual intent, with black point
// compensation.
package icc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"satchel/internal/imaging/raster"
)

// The profile header (section 7.2) and tag table.
const (
	versionAt    = 8
	classAt      = 12
	spaceAt      = 16
	pcsAt        = 20
	dateAt       = 24
	magicAt      = 36
	illuminantAt = 68
	headerSize   = 128
	tagEntrySize = 12
	magic        = "acsp"
)

// maxDescription is the most characters that are taken from a description.
const maxDescription = 100

var errShort = errors.New("it is cut short")

// A Profile says what colours a picture's samples stand for.
type Profile struct {
	Description string       // printable and short; may be empty
	Space       raster.Model // Grey, RGB or CMYK

	input  []curve // one a channel
	stages []stage // from the curves' output towards XYZ
	last   affine  // the rest of the way, to linear sRGB
}

// Fits reports whether a profile's colour space is that of a model's pixels.
// It reads only the header.
func Fits(profile []byte, model raster.Model) bool {
	space, err := spaceOf(profile)
	return err == nil && space == spaceFor(model)
}

func spaceFor(model raster.Model) raster.Model {
	switch model {
	case raster.Grey, raster.Bilevel:
		return raster.Grey
	case raster.CMYK:
		return raster.CMYK
	default:
		return raster.RGB
	}
}

func spaceOf(profile []byte) (raster.Model, error) {
	if len(profile) < headerSize+4 || string(profile[magicAt:][:4]) != magic {
		return 0, errors.New("it has no ICC header")
	}
	switch space := string(profile[spaceAt:][:4]); space {
	case "GRAY":
		return raster.Grey, nil
	case "RGB ":
		return raster.RGB, nil
	case "CMYK":
		return raster.CMYK, nil
	default:
		return 0, fmt.Errorf("its colour space is %q, not grey, RGB or CMYK", space)
	}
}

// Parse reads a profile that can be converted from.
func Parse(profile []byte) (*Profile, error) {
	space, err := spaceOf(profile)
	p := &Profile{Space: space}
	if err == nil {
		p.Description = description(file(profile).tag("desc"))
		err = p.readTransform(profile)
	}
	if err != nil {
		return nil, fmt.Errorf("the colour profile cannot be used: %w", err)
	}
	return p, nil
}

// A file is a profile that has a whole header.
type file []byte

// tag returns as much of a tag as the file holds, or nil.
func (f file) tag(signature string) []byte {
	table := f[headerSize+4:]
	for n := u32(f[headerSize:]); n > 0 && len(table) >= tagEntrySize; n, table = n-1, table[tagEntrySize:] {
		if string(table[:4]) == signature {
			return clip(f, u32(table[4:]), u32(table[8:]))
		}
	}
	return nil
}

// readTransform prefers a table to a matrix, as section 8.10 says.
func (p *Profile) readTransform(f file) error {
	pcs := string(f[pcsAt:][:4])
	if pcs != "XYZ " && pcs != "Lab " {
		return fmt.Errorf("its connection space is %q", pcs)
	}
	table := f.tag("A2B0")
	if table == nil {
		table = f.tag("A2B1")
	}
	var err error
	switch {
	case table != nil:
		err = p.readTable(table, pcs == "Lab ")
	case p.Space == raster.Grey:
		err = p.readGrey(f, pcs == "Lab ")
	case p.Space == raster.RGB:
		err = p.readMatrix(f)
	default:
		err = errors.New("it has no table of colours")
	}
	if err != nil {
		return err
	}
	black := p.darkest()
	if table != nil && f[versionAt] >= 4 && f.tag("rTRC") == nil && f.tag("kTRC") == nil {
		black = perceptualBlack
	}
	p.last = p.last.then(compensate(black)).then(affine{matrix: srgb.toPCS().inverse()})
	return nil
}

// readMatrix reads the matrix and curves of annex F.3.
func (p *Profile) readMatrix(f file) error {
	var colorants matrix
	for i, primary := range []string{"r", "g", "b"} {
		xyz := f.tag(primary + "XYZ")
		if len(xyz) < 20 {
			return fmt.Errorf("it has no %sXYZ tag", primary)
		}
		copy(colorants[i][:], fixedNumbers(xyz[8:], 3))
		c, _, err := readCurve(f.tag(primary + "TRC"))
		if err != nil {
			return err
		}
		p.input = append(p.input, c)
	}
	p.last = affine{matrix: colorants.transposed()}
	return nil
}

// readGrey reads the curve of annex F.2, which gives luminance or lightness.
func (p *Profile) readGrey(f file, lab bool) error {
	c, _, err := readCurve(f.tag("kTRC"))
	p.input = []curve{c}
	if lab {
		p.input[0] = func(x float64) float64 { return float64(labInverse(float32(100*c(x)+16) / 116)) }
	}
	p.last = affine{matrix: matrix{d50}.transposed()}
	return err
}

// perceptualBlack is the black of a version 4 perceptual table (section 6.3.4.3).
var perceptualBlack = vector{0.00336, 0.0034731, 0.00287}

// darkest returns the device's darkest colour, in XYZ.
// It is called while p.last still ends in XYZ.
func (p *Profile) darkest() vector {
	const midGrey = 0.184 // L* 50: a lighter black is an error in the profile
	var device [4]float64
	if p.Space == raster.CMYK {
		device = [4]float64{1, 1, 1, 1}
	}
	var black vector
	xyz := p.evaluate(device)
	for i, x := range xyz[:3] {
		black[i] = min(float64(unit(x)), midGrey*d50[i])
	}
	return black
}

// compensate scales XYZ so that black becomes zero and white stays (ISO 18619).
func compensate(black vector) (a affine) {
	for i, white := range d50 {
		a.matrix[i][i] = white / (white - black[i])
		a.offset[i] = -black[i] * a.matrix[i][i]
	}
	return a
}

// description reads a textDescriptionType (version 2) or the first record of a
// multiLocalizedUnicodeType.
func description(tag []byte) string {
	var text []rune
	switch {
	case hasType(tag, "desc", 12):
		text = []rune(string(clip(tag, 12, min(u32(tag[8:]), maxDescription))))
	case hasType(tag, "mluc", 28):
		var units []uint16
		for b := clip(tag, u32(tag[24:]), min(u32(tag[20:]), 2*maxDescription)); len(b) >= 2; b = b[2:] {
			units = append(units, binary.BigEndian.Uint16(b))
		}
		text = utf16.Decode(units)
	}
	for i, r := range text {
		if !unicode.IsPrint(r) {
			text[i] = ' '
		}
	}
	return strings.TrimSpace(string(text))
}

func hasType(tag []byte, signature string, size int) bool {
	return len(tag) >= size && string(tag[:4]) == signature
}

func u32(b []byte) uint64 { return uint64(binary.BigEndian.Uint32(b)) }

// clip returns as much of a range as lies in b.
func clip(b []byte, offset, length uint64) []byte {
	b = b[min(offset, uint64(len(b))):]
	return b[:min(length, uint64(len(b)))]
}

// fixedNumbers reads n s15Fixed16 numbers.
func fixedNumbers(b []byte, n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(int32(binary.BigEndian.Uint32(b[4*i:]))) / 65536
	}
	return numbers
}

package meta

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"satchel/internal/imaging/meta/ifd"
)

// A noteFormat is one maker's way to put a directory into the MakerNote field.
// The facts are from ExifTool's tag documentation.
type noteFormat struct {
	signature string // how the note starts
	maker     string // how Make starts, for a note without a signature
	dir       int    // where in the note the directory is
	// A relative note counts offsets from base, a place in the note itself.
	// The others count from the start of the EXIF block, and break when moved.
	relative bool
	base     int
	places   []ifd.Tag // the fields that the camera fills from its position
}

var (
	nikonPlaces     = []ifd.Tag{0x39}                               // LocationInfo
	panasonicPlaces = []ifd.Tag{0x67, 0x69, 0x6b, 0x6d, 0x6f, 0x80} // Location to Landmark, City2
	samsungPlaces   = []ifd.Tag{0x30, 0x31, 0x32, 0x33, 0x34}       // GPSInfo01 to GPSInfo05
)

var noteFormats = []noteFormat{
	{signature: "Apple iOS\x00", dir: 14, relative: true},
	{signature: "Nikon\x00\x02", dir: 18, relative: true, base: 10, places: nikonPlaces},
	{signature: "FUJIFILM", dir: 12, relative: true},
	{signature: "OLYMPUS\x00", dir: 12, relative: true},
	{signature: "OM SYSTEM\x00", dir: 16, relative: true},
	{signature: "PENTAX \x00", dir: 10, relative: true},
	{signature: "Nikon\x00\x01", dir: 8},
	{signature: "OLYMP\x00", dir: 8},
	{signature: "SONY DSC ", dir: 12},
	{signature: "Panasonic\x00", dir: 12, places: panasonicPlaces},
	{signature: "LEICA\x00\x00\x00", dir: 8, places: panasonicPlaces},
	{signature: "LEICA CAMERA AG\x00", dir: 18, places: panasonicPlaces},
	{signature: "AOC\x00", dir: 6},
	{signature: "STMN"}, // Samsung's older note, which has no places
	{maker: "CANON"},
	{maker: "NIKON", places: nikonPlaces},
	{maker: "SAMSUNG", places: samsungPlaces},
}

// formatOf returns a note's format, and false for one that is not known.
func formatOf(note []byte, maker string) (noteFormat, bool) {
	for _, format := range noteFormats {
		if bytes.HasPrefix(note, []byte(format.signature)) && strings.HasPrefix(strings.ToUpper(maker), format.maker) {
			return format, true
		}
	}
	return noteFormat{}, false
}

// read returns the directory of a note in block, or false if it has none.
func (format noteFormat) read(block []byte, note ifd.Field) (ifd.Dir, bool) {
	if len(note.Value) < format.dir+2 {
		return ifd.Dir{}, false
	}
	// Editors change a block's byte order and leave the note's, so tell it from
	// the number of entries, which is below 256.
	count := note.Value[format.dir:][:2]
	var order ifd.ByteOrder = binary.LittleEndian
	if count[0] == 0 {
		order = binary.BigEndian
	} else if count[1] != 0 {
		return ifd.Dir{}, false
	}
	data, offset := block, note.At+format.dir
	if format.relative {
		data, offset = note.Value[format.base:], format.dir-format.base
	}
	dir, err := ifd.NewReader(data, order).Dir(uint64(offset))
	return dir, err == nil && !dir.Cut
}

// aligned reports whether a note's offsets lead to its values, the first of
// which follows the directory. They do not if an editor moved the note, or if
// this model counts them from somewhere else.
func (format noteFormat) aligned(note ifd.Field, dir ifd.Dir) bool {
	if format.relative {
		return true
	}
	const inline, slack = 4, 16 // some makers omit the next offset, and some pad
	first := math.MaxInt
	for _, f := range dir.Fields {
		if len(f.Value) > inline {
			first = min(first, f.At)
		}
	}
	gap := first - (note.At + format.dir + len(dir.Table))
	return -inline <= gap && gap <= slack
}

// anchorNote keeps the maker note valid in a new block: at its old offset,
// unless it is known to be movable. One that is too far into a TIFF file to stay
// there is left out.
func (c *copier) anchorNote(photo *ifd.Tree, maker string) {
	i := slices.IndexFunc(photo.Fields, func(f ifd.Field) bool { return f.Tag == ifd.MakerNote })
	if i < 0 {
		return
	}
	note := &photo.Fields[i]
	format, known := formatOf(note.Value, maker)
	switch {
	case format.relative:
	case note.At > MaxJPEGEXIF:
		photo.Delete(ifd.MakerNote)
		c.left = append(c.left, "maker note")
	default:
		note.Pinned = true
		if dir, ok := format.read(c.r.Data, *note); known && ok && format.aligned(*note, dir) {
			enclose(note, dir)
		}
	}
}

// enclose lengthens a note over those of its values that lie after its stated
// end, as in some older cameras' files.
func enclose(note *ifd.Field, dir ifd.Dir) {
	stated := len(note.Value)
	note.Type, note.Value = ifd.Undefined, slices.Clone(note.Value)
	for _, f := range dir.Fields {
		start, end := f.At-note.At, f.At-note.At+len(f.Value)
		if start < 0 || end <= stated || note.At+end > MaxJPEGEXIF {
			continue
		}
		note.Value = append(note.Value, make([]byte, max(0, end-len(note.Value)))...)
		copy(note.Value[start:], f.Value)
	}
}

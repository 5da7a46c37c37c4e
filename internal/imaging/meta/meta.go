// Package meta reads and edits what an image file says about its picture:
// EXIF, XMP, the colour profile and the resolution. It works on the blocks
// themselves; finding them in a file is each codec's job.
package meta

// A Set is a picture's metadata, free of any format's wrapping.
// An empty field means that the block is absent.
type Set struct {
	EXIF []byte // a TIFF structure, starting at its byte-order mark
	ICC  []byte // a whole ICC profile
	XMP  []byte // an XMP packet
	// ExtendedXMP is the second packet that JPEG needs for XMP beyond 64 KB.
	ExtendedXMP []byte
	DPI         DPI
	// Native are blocks that only the format which they came from can carry.
	Native []Native
	// Other names, for people, what else the file holds and no encoder writes:
	// "IPTC", "HDR gain map", "motion-photo video".
	Other []string
}

// A Native is a block in one format's own syntax.
type Native struct {
	Name string // for people
	Data []byte
}

// DPI is a resolution in pixels per inch, along the stored axes.
// The zero value means that none is stated.
type DPI struct{ X, Y float64 }

// A Kind is the syntax of a block of bytes that can say where a photo was taken.
type Kind uint8

// The kinds of block.
const (
	EXIF     Kind = iota + 1 // a TIFF structure, or a whole TIFF file
	XMP                      // an XMP packet
	Video                    // an MP4 or QuickTime file, as in a motion photo
	Position                 // GPS data and nothing else, in any syntax
)

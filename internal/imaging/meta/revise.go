package meta

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"strconv"

	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// A Change says how a re-encoded picture differs from its source.
type Change struct {
	Size image.Point // the new stored size
	// Orientation is written to EXIF, in a minimal block if there is none.
	// Zero leaves the tag as it is.
	Orientation raster.Orientation
	// Reframed means cropped, turned, mirrored or flattened, so that no
	// embedded preview may survive.
	Reframed bool
	// SRGB means that the pixels were converted to sRGB, so that the profile goes.
	SRGB bool
}

// Revise returns the metadata for the changed picture, and notes on what it
// removed. The blocks of s are not written to.
func (s Set) Revise(c Change) (Set, []string) {
	r := revision{Change: c}
	s.EXIF = r.exif(s.EXIF, s.DPI)
	s.XMP, s.ExtendedXMP = link(r.xmp(s.XMP), r.xmp(s.ExtendedXMP))
	if c.SRGB {
		s.ICC = nil
	}
	return s, r.notes
}

type revision struct {
	Change
	notes []string
}

func (r *revision) removed(what string) {
	if note := what + " removed"; !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// colourSpaceSRGB is ColorSpace's value for sRGB.
const colourSpaceSRGB = 1

func (r *revision) exif(block []byte, dpi DPI) []byte {
	root := r.readEXIF(block)
	photo := root.Sub(ifd.ExifIFD)
	if r.Orientation != 0 {
		root.Set(ifd.Orientation, ifd.Short, int(r.Orientation))
		if root.Next != nil {
			update(root.Next, ifd.Orientation, int(r.Orientation))
		}
	}
	if r.Size != (image.Point{}) {
		update(photo, ifd.PixelXDimension, r.Size.X)
		update(photo, ifd.PixelYDimension, r.Size.Y)
	}
	if old := Resolution(root.Fields); dpi.X != dpi.Y && old == (DPI{dpi.Y, dpi.X}) {
		SetResolution(root, dpi) // the picture's axes were swapped
	}
	if r.SRGB {
		declareSRGB(root)
	}
	if r.Reframed {
		r.removePreviews(root)
	}
	if len(root.Fields) == 0 {
		return nil
	}
	block = root.Encode(0, 0)
	if len(block) > MaxJPEGEXIF && root.Next != nil {
		r.removeThumbnail(root)
		block = root.Encode(0, 0)
	}
	return block
}

// readEXIF returns what can be kept of a block, which may be nothing.
func (r *revision) readEXIF(block []byte) *ifd.Tree {
	reader, first, err := openEXIF(block)
	if err != nil {
		if len(block) > 0 {
			r.removed("unreadable EXIF block")
		}
		return ifd.NewTree(binary.LittleEndian)
	}
	c := newCopier(reader)
	root := c.first(first)
	root.Next = c.thumbnail(first)
	if c.damaged {
		r.removed("damaged EXIF entries")
	}
	for _, name := range c.left {
		r.removed(name + " in the EXIF block")
	}
	return root
}

// update sets an integer field if it is there.
func update(tree *ifd.Tree, tag ifd.Tag, n int) {
	switch {
	case !tree.Has(tag):
	case n <= math.MaxUint16:
		tree.Set(tag, ifd.Short, n)
	default:
		tree.Set(tag, ifd.Long, n)
	}
}

// declareSRGB replaces the tags by which a camera declares Adobe RGB (DCF 2.0).
func declareSRGB(root *ifd.Tree) {
	const interopIndex ifd.Tag = 1
	root.Delete(ifd.TransferFunction, ifd.WhitePoint, ifd.PrimaryChromaticities)
	photo := root.Sub(ifd.ExifIFD)
	photo.Delete(ifd.Gamma)
	update(photo, ifd.ColorSpace, colourSpaceSRGB)
	if interop := photo.Sub(ifd.InteropIFD); text(interop.Get(interopIndex)) == "R03" {
		interop.SetBytes(interopIndex, ifd.ASCII, []byte("R98\x00"))
	}
}

func (r *revision) removeThumbnail(root *ifd.Tree) {
	if root.Next != nil {
		root.Next = nil
		r.removed("EXIF thumbnail")
	}
}

// removePreviews finds previews by their content, as each maker files them
// differently, and zeroes them where they lie so that a maker note stays valid.
func (r *revision) removePreviews(root *ifd.Tree) {
	r.removeThumbnail(root)
	for _, fields := range []ifd.Fields{root.Fields, root.Sub(ifd.ExifIFD).Fields} {
		for i := range fields {
			fields[i].Value = slices.Clone(fields[i].Value)
			for preview := range embeddedJPEGs(fields[i].Value) {
				clear(preview)
				r.removed("camera's preview picture")
			}
		}
	}
}

func (r *revision) xmp(packet []byte) []byte {
	if len(packet) == 0 {
		return nil
	}
	values := r.xmpValues()
	var edits edits
	err := walkXML(packet, func(n *node) {
		if what := r.obsolete(n); what != "" {
			edits.replace(n.whole, "")
			if n.name.space != nsXMLNS {
				r.removed(what)
			}
		} else if r.SRGB && n.name == (name{nsPhotoshop, "ICCProfile"}) {
			edits.replace(n.whole, "")
		} else if value, ok := values[n.name]; ok && n.isProperty() && n.content.start > 0 {
			edits.replace(n.content, strconv.Itoa(value))
		}
	})
	if err != nil {
		r.removed("unreadable XMP packet")
		return nil
	}
	return edits.apply(packet)
}

// xmpValues returns the new values of the properties that repeat EXIF's tags.
func (r *revision) xmpValues() map[name]int {
	values := map[name]int{}
	if r.Orientation != 0 {
		values[name{nsTIFF, "Orientation"}] = int(r.Orientation)
	}
	if r.Size != (image.Point{}) {
		values[name{nsTIFF, "ImageWidth"}] = r.Size.X
		values[name{nsTIFF, "ImageLength"}] = r.Size.Y
		values[name{nsEXIF, "PixelXDimension"}] = r.Size.X
		values[name{nsEXIF, "PixelYDimension"}] = r.Size.Y
	}
	if r.SRGB {
		values[name{nsEXIF, "ColorSpace"}] = colourSpaceSRGB
	}
	return values
}

// obsolete names what a node is part of, if that must go.
func (r *revision) obsolete(n *node) string {
	subject := n.name
	if subject.space == nsXMLNS { // a declaration goes when all of its namespace does
		subject = name{space: string(n.text())}
	}
	switch {
	case pointsAtAttachment(subject):
		return "XMP pointers to a gain map, video or other attachment"
	case r.Reframed && (isPictureData(subject) || n.holdsPicture()):
		return "pictures embedded in XMP"
	default:
		return ""
	}
}

package meta

import (
	"errors"
	"slices"

	"satchel/internal/imaging/meta/ifd"
)

// MaxJPEGEXIF is the largest EXIF block that fits a JPEG's APP1 segment.
const MaxJPEGEXIF = 65527

// maxFields is the most entries that are copied from one directory.
// Exif defines about 150 tags in all.
const maxFields = 4096

// openEXIF reads a block's first directory.
func openEXIF(block []byte) (*ifd.Reader, ifd.Dir, error) {
	r, err := ifd.Open(block)
	if err != nil {
		return nil, ifd.Dir{}, err
	}
	first, err := r.Dir(r.First)
	if err == nil && len(first.Fields) == 0 && (first.Cut || len(first.Lost) > 0) {
		err = errors.New("its first directory has no sound entry")
	}
	return r, first, err
}

// follow returns the directory that a tag links to, or an empty one.
func follow(r *ifd.Reader, from ifd.Dir, tag ifd.Tag) ifd.Dir {
	offset := from.Uint(tag, 0)
	if offset == 0 {
		return ifd.Dir{}
	}
	dir, err := r.Dir(offset)
	dir.Cut = dir.Cut || err != nil
	return dir
}

// codingTags belong in an EXIF block's first directory, but in a TIFF page they
// would say how to read the pixels.
var codingTags = []ifd.Tag{
	ifd.TransferFunction, ifd.WhitePoint, ifd.PrimaryChromaticities, ifd.YCbCrCoefficients, ifd.YCbCrPositioning,
}

var resolutionTags = []ifd.Tag{ifd.XResolution, ifd.YResolution, ifd.ResolutionUnit}

// foreignTags hold the data of other standards, which no encoder writes.
var foreignTags = []struct {
	tag  ifd.Tag
	name string
}{
	{ifd.IPTC, "IPTC"},
	{ifd.PhotoshopResources, "Photoshop resources"},
	{ifd.PhotoshopLayers, "Photoshop layers"},
	{ifd.GeoKeyDirectory, "GeoTIFF georeferencing"},
}

// describes reports whether a tag of a first directory is about the picture,
// and not about how one file stores it.
func describes(tag ifd.Tag) bool {
	const (
		firstPrivate      = 1024
		firstSGI, lastSGI = 32995, 32998 // Matteing to TileDepth
		firstDNG, lastDNG = 50706, 52999
	)
	switch tag {
	case ifd.DocumentName, ifd.ImageDescription, ifd.Make, ifd.Model, ifd.Orientation,
		ifd.PageName, ifd.Software, ifd.DateTime, ifd.Artist, ifd.HostComputer:
		return true
	case ifd.IPTC, ifd.PhotoshopResources, ifd.PhotoshopLayers, ifd.ICCProfile,
		ifd.ModelPixelScale, ifd.ModelTiepoint, ifd.ModelTransformation,
		ifd.GeoKeyDirectory, ifd.GeoDoubleParams, ifd.GeoASCIIParams:
		return false
	}
	if tag < firstPrivate {
		return slices.Contains(codingTags, tag) || slices.Contains(resolutionTags, tag)
	}
	return (tag < firstSGI || tag > lastSGI) && (tag < firstDNG || tag > lastDNG)
}

// A copier lifts the descriptive fields out of a structure into trees. Writing
// those afresh leaves behind every byte that no kept field refers to.
type copier struct {
	r       *ifd.Reader
	room    int      // bytes left to copy: fields that share a value must not multiply it
	damaged bool     // something unreadable was passed over
	left    []string // names of what was sound but not copied
}

func newCopier(r *ifd.Reader) *copier { return &copier{r: r, room: 2 * len(r.Data)} }

// first copies a first directory with its Exif, Interoperability and GPS directories.
func (c *copier) first(dir ifd.Dir) *ifd.Tree {
	for _, foreign := range foreignTags {
		if dir.Has(foreign.tag) {
			c.left = append(c.left, foreign.name)
		}
	}
	root := c.fields(dir, describes)
	photoDir := follow(c.r, dir, ifd.ExifIFD)
	photo := c.fields(photoDir, func(tag ifd.Tag) bool { return tag != ifd.XMP })
	attach(photo, ifd.InteropIFD, c.fields(follow(c.r, photoDir, ifd.InteropIFD), anyTag))
	c.anchorNote(photo, text(dir.Get(ifd.Make)))
	attach(root, ifd.ExifIFD, photo)
	attach(root, ifd.GPSIFD, c.fields(follow(c.r, dir, ifd.GPSIFD), anyTag))
	return root
}

func anyTag(ifd.Tag) bool { return true }

func attach(parent *ifd.Tree, tag ifd.Tag, sub *ifd.Tree) {
	if len(sub.Fields) > 0 {
		parent.SetSub(tag, sub)
	}
}

func (c *copier) fields(dir ifd.Dir, wanted func(ifd.Tag) bool) *ifd.Tree {
	c.damaged = c.damaged || dir.Cut || len(dir.Lost) > 0
	tree := ifd.NewTree(c.r.Order)
	for _, f := range dir.Fields {
		switch {
		case !wanted(f.Tag) || f.Tag.IsLink() || !f.Type.Portable():
		case len(f.Value) > c.room || len(tree.Fields) == maxFields:
			c.damaged = true
		default:
			c.room -= len(f.Value)
			tree.Fields = append(tree.Fields, f)
		}
	}
	return tree
}

// thumbnail copies the directory that follows the first if it has a JPEG
// thumbnail, the only kind that a compressed picture may have (Exif 4.5.8).
func (c *copier) thumbnail(first ifd.Dir) *ifd.Tree {
	if first.Next == 0 {
		return nil
	}
	dir, _ := c.r.Dir(first.Next) // an unreadable directory is an empty one
	picture := thumbnailOf(c.r, dir)
	if len(picture) == 0 {
		if dir.Has(ifd.StripOffsets) {
			c.left = append(c.left, "uncompressed thumbnail")
		}
		return nil
	}
	tree := c.fields(dir, func(tag ifd.Tag) bool { return tag == ifd.Compression || describes(tag) })
	tree.SetBlob(ifd.ThumbnailOffset, picture)
	tree.Set(ifd.ThumbnailLength, ifd.Long, len(picture))
	return tree
}

func thumbnailOf(r *ifd.Reader, dir ifd.Dir) []byte {
	if !dir.Has(ifd.ThumbnailOffset) {
		return nil
	}
	picture, _ := r.Slice(dir.Uint(ifd.ThumbnailOffset, 0), dir.Uint(ifd.ThumbnailLength, 0))
	return picture
}

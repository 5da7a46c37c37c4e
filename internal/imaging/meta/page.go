package meta

import (
	"bytes"
	"math"
	"slices"

	"satchel/internal/imaging/meta/ifd"
)

// FromPage returns the metadata in the directory of a TIFF page. EXIF is made
// of its descriptive tags, and is empty if there is at most a resolution.
func FromPage(r *ifd.Reader, page ifd.Dir) Set {
	c := newCopier(r)
	root := c.first(page)
	root.Delete(codingTags...)
	s := Set{
		ICC:   page.Get(ifd.ICCProfile).Value,
		XMP:   bytes.TrimRight(page.Get(ifd.XMP).Value, "\x00"),
		DPI:   Resolution(page.Fields),
		Other: c.left,
	}
	if slices.ContainsFunc(root.Fields, func(f ifd.Field) bool { return !slices.Contains(resolutionTags, f.Tag) }) {
		s.EXIF = root.Encode(0, 0)
	}
	return s
}

// Page returns s as the beginnings of a TIFF page's directory, and notes on
// what a page cannot take. The byte order is EXIF's, as its maker note's may be.
func (s Set) Page() (*ifd.Tree, []string) {
	var r revision
	root := r.readEXIF(s.EXIF)
	r.removeThumbnail(root)
	root.Delete(codingTags...)
	// These are for compressed pictures only (Exif 4.6.8).
	root.Sub(ifd.ExifIFD).Delete(ifd.ComponentsConfiguration, ifd.CompressedBitsPerPixel,
		ifd.PixelXDimension, ifd.PixelYDimension, ifd.InteropIFD)
	if len(root.Sub(ifd.ExifIFD).Fields) == 0 {
		root.Delete(ifd.ExifIFD)
	}
	SetResolution(root, s.DPI)
	if len(s.ICC) > 0 {
		root.SetBytes(ifd.ICCProfile, ifd.Undefined, s.ICC)
	}
	if len(s.XMP) > 0 {
		root.SetBytes(ifd.XMP, ifd.Byte, s.XMP)
	}
	return root, r.notes
}

// SetResolution replaces a directory's resolution, or removes it if dpi is zero.
func SetResolution(tree *ifd.Tree, dpi DPI) {
	tree.Delete(resolutionTags...)
	if dpi.X > 0 && dpi.Y > 0 {
		tree.Set(ifd.XResolution, ifd.Rational, rational(dpi.X)...)
		tree.Set(ifd.YResolution, ifd.Rational, rational(dpi.Y)...)
		tree.Set(ifd.ResolutionUnit, ifd.Short, inch)
	}
}

// rational returns a numerator and denominator for x, to four decimals.
func rational(x float64) []int {
	denominator := 1
	for ; x != math.Round(x) && denominator < 10000 && x < math.MaxInt32/10; denominator *= 10 {
		x *= 10
	}
	return []int{int(min(math.Round(x), math.MaxInt32)), denominator}
}

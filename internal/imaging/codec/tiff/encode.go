package tiff

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// deflateEffort is the least effort that replaces the source's compression.
const deflateEffort = 5

func accepts(layout raster.Layout, _ codec.Options) raster.Layout {
	if layout.Model == raster.YCbCr || layout.Model == raster.Indexed && layout.Alpha {
		layout.Model = raster.RGB
	}
	return layout
}

// An encoder writes each page as its directory followed by its strips, so it
// never has to go back.
type encoder struct {
	w       io.Writer
	header  codec.Header
	options codec.Options
	order   ifd.ByteOrder
	pages   int // written so far
	offset  int
	notes   []string
}

func encode(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
	e := encoder{w: w, header: header, options: options}
	errCount := errors.New("the pages are not those that the header lists")
	for m, err := range frames {
		if err != nil {
			return nil, err
		}
		if e.pages == len(header.Frames) {
			return nil, errCount
		}
		if err := e.page(ctx, m); err != nil {
			return nil, err
		}
		e.pages++
	}
	if e.pages < len(header.Frames) {
		return nil, errCount
	}
	return e.notes, nil
}

func (e *encoder) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(e.notes, note) {
			e.notes = append(e.notes, note)
		}
	}
}

// compressionFor picks a page's compression: the source's where possible.
func (e *encoder) compressionFor(layout raster.Layout) compression {
	source := e.header.Compression
	if layout.Model == raster.Bilevel && (source == compressGroup3.String() || source == compressGroup4.String()) {
		return compressGroup4 // at any effort: deflate would make a scan larger
	}
	if e.options.Effort >= deflateEffort {
		return compressDeflate
	}
	for _, c := range []compression{uncompressed, compressLZW, compressPackBits} {
		if cmp.Or(source, uncompressed.String()) == c.String() {
			return c
		}
	}
	return compressDeflate
}

func (e *encoder) page(ctx context.Context, m *raster.Image) error {
	c := e.compressionFor(m.Layout)
	switch source := e.header.Compression; {
	case c == uncompressed:
		e.note("uncompressed TIFF")
	case source == "" || source == uncompressed.String() || source == c.String():
		e.note("TIFF with " + c.String() + " compression")
	default:
		e.note("TIFF with " + c.String() + " compression in place of the source's " + source)
	}
	dir := e.metadata(m)
	s := newStrips(m, c, e.order, e.options.Effort)
	s.describe(dir)
	lengths, err := s.prepare(ctx)
	if err != nil {
		return err
	}

	// The directory's length does not depend on the offsets in it.
	offsets := make([]int, len(lengths))
	dir.Set(ifd.StripByteCounts, ifd.Long, lengths...)
	dir.Set(ifd.StripOffsets, ifd.Long, offsets...)
	end := e.offset + len(dir.Encode(e.offset, 0))
	for i, length := range lengths {
		offsets[i], end = end, end+length
	}
	if uint64(end) >= math.MaxUint32 {
		return &codec.UnsupportedError{Feature: "a TIFF file of more than 4 GiB", Fix: "make the pages smaller or fewer"}
	}
	dir.Set(ifd.StripOffsets, ifd.Long, offsets...)
	next := 0
	if e.pages+1 < len(e.header.Frames) {
		next = end + end%2 // a directory starts at an even offset
	}

	if _, err := e.w.Write(dir.Encode(e.offset, next)); err != nil {
		return err
	}
	if err := s.writeTo(ctx, e.w); err != nil {
		return err
	}
	if e.offset = next; next > end {
		_, err = e.w.Write([]byte{0})
	}
	return err
}

// metadata starts a page's directory. The first has all the metadata, and the
// others what is needed to show them: resolution, profile and orientation.
func (e *encoder) metadata(m *raster.Image) *ifd.Tree {
	set := e.header.Meta
	var dir *ifd.Tree
	if e.pages == 0 {
		var notes []string
		dir, notes = set.Page()
		e.order = dir.Order
		e.note(notes...)
	} else {
		if own := e.header.Frames[e.pages].Own; own != nil {
			set = *own
		}
		dir = ifd.NewTree(e.order)
		meta.SetResolution(dir, set.DPI)
		if icc.Fits(set.ICC, m.Model) {
			dir.SetBytes(ifd.ICCProfile, ifd.Undefined, set.ICC)
		}
	}
	if o := e.header.Frames[e.pages].Orientation; o.Moves() || o != 0 && len(set.EXIF) > 0 {
		dir.Set(ifd.Orientation, ifd.Short, int(o))
	}
	return dir
}

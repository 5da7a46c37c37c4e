// Package tiff reads and writes TIFF 6.0 files of one or many pages, and reads BigTIFF.
//
// It is our own because x/image/tiff handles one page only, and no CMYK, YCbCr,
// JPEG, planar data or metadata. LZW decoding and deflate are borrowed.
package tiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// Codec is the TIFF format.
var Codec = &codec.Codec{
	Name:       "TIFF",
	Extensions: []string{".tiff", ".tif"},
	Match:      ifd.Match,
	Open:       open,
	EditBlocks: editBlocks,
	Encode:     encode,
	Accepts:    accepts,
	Sequence:   codec.Pages,
	Carries:    codec.Carries{EXIF: true, ICC: true, XMP: true, DPI: true},
	MaxSide:    maxSide,
	DecodeCost: 4, // a page that is one JPEG stream; other pages are read row by row
	EncodeCost: 4, // a page's compressed strips
}

const (
	maxSide = math.MaxInt32
	// maxDirectories is as many pages as the PageNumber tag can count.
	maxDirectories = math.MaxUint16
)

func open(data []byte) (*codec.Picture, error) {
	r, err := ifd.Open(data)
	if err != nil {
		return nil, directoryError(err)
	}
	pages, err := readPages(r)
	if err != nil {
		return nil, err
	}
	first := pages[0]
	if first.err != nil {
		return nil, first.err
	}
	header := codec.Header{Meta: meta.FromPage(r, first.dir), Lossless: true}
	scheme := uncompressed // of the first page that has one
	for _, p := range pages {
		header.Frames = append(header.Frames, p.Frame)
		header.Lossless = header.Lossless && p.compression != compressJPEG
		if scheme == uncompressed {
			scheme = cmp.Or(p.compression, uncompressed)
		}
	}
	header.Compression = scheme.String()
	for i, p := range pages[1:] {
		header.Frames[i+1].Own = &meta.Set{ICC: p.dir.Get(ifd.ICCProfile).Value, DPI: cmp.Or(meta.Resolution(p.dir.Fields), header.Meta.DPI)}
	}
	return &codec.Picture{Header: header, Decode: func(ctx context.Context, _ int) codec.Frames {
		return func(yield func(*raster.Image, error) bool) {
			for i, p := range pages {
				m, err := p.decode(ctx)
				if err != nil && len(pages) > 1 {
					err = fmt.Errorf("page %d: %w", i+1, err)
				}
				if !yield(m, err) || err != nil {
					return
				}
			}
		}
	}}, nil
}

// readPages follows the chain of directories. One that is unreadable ends the
// list as a page that fails to decode, so that no page goes missing in silence.
func readPages(r *ifd.Reader) ([]*page, error) {
	var pages, previews []*page
	for offset := r.First; offset != 0; {
		if len(pages)+len(previews) == maxDirectories {
			return nil, &codec.UnsupportedError{Feature: fmt.Sprintf("a TIFF of more than %d pages", maxDirectories)}
		}
		dir, err := r.Dir(offset)
		if dir.Cut {
			err = ifd.ErrOutside
		}
		if errors.Is(err, ifd.ErrOutside) {
			return append(pages, &page{Frame: unknownFrame(), err: directoryError(err)}), nil
		} else if err != nil {
			return nil, err
		}
		if p := readPage(r, dir); isPreview(dir) {
			previews = append(previews, p)
		} else {
			pages = append(pages, p)
		}
		offset = dir.Next
	}
	switch {
	case len(pages) > 0:
		return pages, nil
	case len(previews) == 0:
		return nil, errors.New("the file has no pages")
	case previews[0].dir.Has(ifd.SubIFDs): // the real picture is in one of those
		return nil, &codec.UnsupportedError{Feature: "a camera's raw file", Fix: "export it as JPEG or TIFF from a raw developer"}
	default:
		return previews[:1], nil
	}
}

// isPreview reports whether a directory holds a small copy or a mask of another.
func isPreview(dir ifd.Dir) bool {
	const reducedBit, maskBit, reduced = 1, 4, 2
	return dir.Uint(ifd.NewSubfileType, 0)&(reducedBit|maskBit) != 0 || dir.Uint(ifd.SubfileType, 0) == reduced
}

func directoryError(err error) error {
	if errors.Is(err, ifd.ErrOutside) {
		return fmt.Errorf("%w: %w", codec.ErrTruncated, err)
	}
	return err
}

// editBlocks passes the whole file, which is an EXIF block in form.
func editBlocks(data []byte, edit func(meta.Kind, []byte)) ([]byte, error) {
	if _, err := open(data); err != nil {
		return nil, err
	}
	data = slices.Clone(data)
	edit(meta.EXIF, data)
	return data, nil
}

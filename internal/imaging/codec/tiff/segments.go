package tiff

import (
	"errors"
	"fmt"
	"image"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta/ifd"
)

// segments are the strips or tiles of a page (sections 3 and 15), which are
// compressed one by one.
type segments struct {
	page         *page
	size         image.Point // of each, with any part outside the page
	across, down int
	layers       int // the samples of a planar page, else 1
	samples      int // of a pixel, in one layer

	offsets, lengths ifd.Field
}

// readSegments checks a page's segments, so that a file which cannot hold the
// page is refused before memory is set aside for it.
func (p *page) readSegments() (*segments, error) {
	s := &segments{page: p, size: p.Size, layers: 1, samples: p.samples}
	if p.dir.Uint(ifd.PlanarConfiguration, chunky) == planar {
		s.layers, s.samples = p.samples, 1
	}
	s.offsets, s.lengths = p.dir.Get(ifd.StripOffsets), p.dir.Get(ifd.StripByteCounts)
	if p.dir.Has(ifd.TileOffsets) {
		s.offsets, s.lengths = p.dir.Get(ifd.TileOffsets), p.dir.Get(ifd.TileByteCounts)
	}
	if p.dir.Has(ifd.TileWidth) {
		if err := s.readTileSize(); err != nil {
			return nil, err
		}
	} else if rows := p.dir.Uint(ifd.RowsPerStrip, 0); rows > 0 && rows < uint64(p.Size.Y) {
		s.size.Y = int(rows)
	}
	s.across, s.down = ceil.Div(p.Size.X, s.size.X), ceil.Div(p.Size.Y, s.size.Y)
	if s.offsets.Count()/s.layers < s.across*s.down {
		return nil, fmt.Errorf("the page lists %d strips or tiles, too few for its size", s.offsets.Count())
	}
	return s, s.checkExtents()
}

func (s *segments) readTileSize() error {
	// Tiles may reach past the page's edges, but not so far as to multiply the work.
	const slack = 4096 * 4096
	width, height := s.page.dir.Uint(ifd.TileWidth, 0), s.page.dir.Uint(ifd.TileLength, 0)
	if min(width, height) >= 1 && max(width, height) <= maxSide {
		page := s.page.Size
		s.size = image.Pt(int(width), int(height))
		covered := float64(ceil.Div(page.X, s.size.X)*s.size.X) * float64(ceil.Div(page.Y, s.size.Y)*s.size.Y)
		if covered <= 4*float64(page.X)*float64(page.Y)+slack && s.size.X <= page.X+4096 {
			return nil
		}
	}
	return fmt.Errorf("tiles of %d×%d do not suit the page", width, height)
}

func (s *segments) checkExtents() error {
	// Segments may share bytes, as blank tiles do, but not without limit.
	room := len(s.page.file.Data) + 4*s.count()*s.rowBytes()*s.size.Y
	for i := range s.count() {
		switch offset := s.offsets.Uint(i); {
		case offset >= uint64(len(s.page.file.Data)):
			return codec.ErrTruncated
		case offset == 0:
			return fmt.Errorf("strip or tile %d is missing", i+1)
		}
		if s.page.compression != uncompressed && s.lengths.Count() > 0 {
			room -= len(s.data(i))
		}
	}
	if room < 0 {
		return errors.New("the strips or tiles overlap")
	}
	return nil
}

func (s *segments) count() int { return s.across * s.down * s.layers }

func (s *segments) rowBytes() int { return ceil.Div(s.size.X*s.samples*s.page.bits, 8) }

// data returns as much of segment i as is in the file. The stated length of
// uncompressed data is often wrong, and is not needed.
func (s *segments) data(i int) []byte {
	data := s.page.file.Data[s.offsets.Uint(i):]
	if s.page.compression == uncompressed || s.count() == 1 && s.lengths.Uint(0) == 0 {
		return data
	}
	return data[:min(s.lengths.Uint(i), uint64(len(data)))]
}

// place returns the layer of segment i, and the part of the page that it holds.
func (s *segments) place(i int) (layer int, area image.Rectangle) {
	corner := image.Pt(i%s.across*s.size.X, i/s.across%s.down*s.size.Y)
	area = image.Rectangle{Min: corner, Max: corner.Add(s.size)}
	return i / (s.across * s.down), area.Intersect(image.Rectangle{Max: s.page.Size})
}

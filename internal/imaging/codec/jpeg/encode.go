package jpeg

import (
	"context"
	"fmt"
	"image"
	"io"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/raster"
)

// chromaSubsampling is 4:2:0, which cameras and Pillow write.
var chromaSubsampling = image.Point{X: 2, Y: 2}

func accepts(layout raster.Layout, _ codec.Options) raster.Layout {
	switch layout.Model {
	case raster.Bilevel:
		return raster.Layout{Model: raster.Grey}
	case raster.Indexed:
		return raster.Layout{Model: raster.RGB}
	}
	return raster.Layout{Model: layout.Model}
}

func encode(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
	m, err := codec.First(frames)
	if err != nil {
		return nil, err
	}
	quality, coding := min(max(options.Quality, 1), 100), codingFor(options.Effort)
	f := frameFor(m, quality)
	f.progressive = coding == progressive
	// Typical tables need one pass, so each row is computed as it is coded.
	blocks := source{fill: newSampler(f, m).fill}
	if coding != typical {
		if blocks, err = blocks.gather(ctx, f); err != nil {
			return nil, err
		}
	}
	notes, err := write(ctx, w, f, blocks, header.Meta, coding)
	if err != nil {
		return nil, err
	}
	return append([]string{fmt.Sprintf("JPEG quality %d, %s", quality, coding)}, notes...), nil
}

// frameFor returns the frame in which a picture is coded.
func frameFor(m *raster.Image, quality int) *frame {
	f := &frame{size: m.Size(), space: yCbCr}
	switch m.Model {
	case raster.Grey:
		f.space = grey
	case raster.CMYK:
		f.space = cmyk
	}
	for i := range m.Model.Channels() {
		c := component{id: uint8(i + 1), sampling: image.Pt(1, 1), steps: stepsAt(quality, f.space.isChroma(i))}
		if f.space == yCbCr && i == 0 {
			c.sampling = chromaSubsampling
		}
		f.components = append(f.components, c)
	}
	return f
}

// A sampler computes blocks from a picture.
type sampler struct {
	all        scan // of every component
	picture    *raster.Image
	quantisers []*dct.Quantiser
}

func newSampler(f *frame, m *raster.Image) *sampler {
	s := &sampler{all: f.interleaved(wholeBlock), picture: m}
	for _, c := range f.components {
		s.quantisers = append(s.quantisers, dct.NewQuantiser(c.steps))
	}
	return s
}

// fill computes the blocks of a row of MCUs.
func (s *sampler) fill(grids []grid, row int) {
	planes := s.planes(row)
	s.all.eachRow(grids, row, func(c, y int, blocks []dct.Block) {
		forwardRow(blocks, planes[c], y%s.all.sampling(c).Y*dct.Side, s.quantisers[c])
	})
}

// planes returns the components' samples in a row of MCUs. Converting a row at
// a time keeps the work in the cache and spares a copy of the picture.
func (s *sampler) planes(row int) []raster.Plane {
	m, height := s.picture, s.all.frame.mcuSize().Y
	m = m.Crop(image.Rect(0, row*height, m.Width, min((row+1)*height, m.Height)))
	switch s.all.frame.space {
	case yCbCr:
		m = m.ToYCbCr(chromaSubsampling)
	case cmyk:
		inverted := raster.New(m.Layout, m.Width, m.Height)
		for i, p := range m.Planes {
			invert(inverted.Planes[i], p)
		}
		m = inverted
	}
	return m.Planes
}

// forwardRow transforms the samples from row top of a plane down. Blocks that
// pass an edge repeat the samples at that edge (A.2.4).
func forwardRow(blocks []dct.Block, p raster.Plane, top int, q *dct.Quantiser) {
	inside := 0
	if top+dct.Side <= p.Height {
		inside = p.Width / dct.Side
	}
	dct.Forward(blocks[:inside], p.Pix[top*p.Stride:], p.Stride, q)
	for i := inside; i < len(blocks); i++ {
		var padded [dct.Side * dct.Side]uint8
		for y := range dct.Side {
			row := p.Row(min(top+y, p.Height-1))
			for x := range dct.Side {
				padded[y*dct.Side+x] = row[min(i*dct.Side+x, p.Width-1)]
			}
		}
		dct.Forward(blocks[i:i+1], padded[:], dct.Side, q)
	}
}

package bmp

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"image/color"
	"io"
	"math"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

func encode(ctx context.Context, w io.Writer, header codec.Header, frames codec.Frames, options codec.Options) ([]string, error) {
	m, err := codec.First(frames)
	if err != nil {
		return nil, err
	}
	bitCount, palette := 8, m.Palette
	pack := m.PackRow
	switch {
	case m.Model == raster.RGB:
		bitCount, palette, pack = 24, nil, reversed(m).PackRow
	case m.Model == raster.Grey:
		palette = greys(256)
	case m.Model == raster.Bilevel || len(palette) <= 2:
		bitCount, palette = 1, greys(2)
		copy(palette, m.Palette)
		pack = func(row []byte, y int) { raster.PackBits(row, m.Planes[0].Row(y), 1) }
	}
	head, err := headers(m, bitCount, palette, header.Meta.DPI)
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriterSize(w, 256<<10)
	_, err = out.Write(head)
	row := make([]byte, stride(m.Width, bitCount))
	for y := m.Height - 1; y >= 0 && err == nil; y-- {
		pack(row, y)
		if err = ctx.Err(); err == nil {
			_, err = out.Write(row)
		}
	}
	if err != nil {
		return nil, err
	}
	var notes []string
	if options.Effort != codec.DefaultEffort {
		notes = append(notes, "effort is ignored for BMP")
	}
	return notes, out.Flush()
}

// headers returns all that comes before the pixels.
func headers(m *raster.Image, bitCount int, palette []color.NRGBA, resolution meta.DPI) ([]byte, error) {
	offset, pixelBytes := fileHeaderBytes+infoHeaderBytes+4*len(palette), m.Height*stride(m.Width, bitCount)
	if offset+pixelBytes > math.MaxUint32 {
		return nil, fmt.Errorf("%dx%d pixels exceed the 4 GiB that a BMP can hold", m.Width, m.Height)
	}
	head := make([]byte, fileHeaderBytes+infoHeaderBytes, offset)
	copy(head, "BM")
	binary.LittleEndian.PutUint32(head[2:], uint32(offset+pixelBytes))
	binary.LittleEndian.PutUint32(head[10:], uint32(offset))
	info := head[fileHeaderBytes:]
	binary.LittleEndian.PutUint16(info[atPlanes:], 1)
	binary.LittleEndian.PutUint16(info[atBitCount:], uint16(bitCount))
	xPerMetre, yPerMetre := resolution.PerMetre()
	for at, value := range map[int]int{
		0:             infoHeaderBytes,
		atWidth:       m.Width,
		atHeight:      m.Height,
		atSizeImage:   pixelBytes,
		atXPerMetre:   xPerMetre,
		atYPerMetre:   yPerMetre,
		atColoursUsed: len(palette),
	} {
		binary.LittleEndian.PutUint32(info[at:], uint32(value))
	}
	for _, c := range palette {
		head = append(head, c.B, c.G, c.R, 0)
	}
	return head, nil
}

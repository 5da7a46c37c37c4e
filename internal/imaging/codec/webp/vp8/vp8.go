// Package vp8 codes the key frames of VP8 (RFC 6386), which are lossy WebP.
package vp8

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"

	"golang.org/x/image/vp8"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// Planes are a frame's Y, Cb and Cr in limited range, with 4:2:0 chroma.
type Planes [3]raster.Plane

// Size returns the size of the frame in data.
func Size(data []byte) (image.Point, error) {
	if len(data) < 10 {
		return image.Point{}, codec.ErrTruncated
	}
	d := vp8.NewDecoder()
	d.Init(bytes.NewReader(data), len(data))
	header, err := d.DecodeFrameHeader()
	if err == nil && (header.Width == 0 || header.Height == 0) {
		err = errors.New("the VP8 frame has no pixels")
	}
	return image.Pt(header.Width, header.Height), err
}

// Decode decodes a key frame.
func Decode(ctx context.Context, data []byte) (Planes, error) {
	if err := ctx.Err(); err != nil {
		return Planes{}, err
	}
	d := vp8.NewDecoder()
	d.Init(bytes.NewReader(data), len(data))
	if _, err := d.DecodeFrameHeader(); err != nil {
		return Planes{}, err
	}
	m, err := d.DecodeFrame()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return Planes{}, fmt.Errorf("in the lossy pixels: %w", codec.ErrTruncated)
	}
	if err != nil {
		return Planes{}, err
	}
	w, h := m.Rect.Dx(), m.Rect.Dy()
	return Planes{
		{Width: w, Height: h, Stride: m.YStride, Pix: m.Y},
		{Width: (w + 1) / 2, Height: (h + 1) / 2, Stride: m.CStride, Pix: m.Cb},
		{Width: (w + 1) / 2, Height: (h + 1) / 2, Stride: m.CStride, Pix: m.Cr},
	}, nil
}

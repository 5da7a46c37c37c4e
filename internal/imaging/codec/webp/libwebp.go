package webp

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/wasm"
	"satchel/internal/imaging/raster"
)

// The forms of input that the embedded encoder takes.
const (
	inputRGBA = 0 // interleaved, not premultiplied
	inputYUVA = 4 // the planes one after another: libwebp's WEBP_YUV420A
)

// losslessQuality is how hard libwebp searches for matches. It is cwebp's default.
const losslessQuality = 75

// libwebpLossless keeps every sample of an RGB image, hidden ones included.
func libwebpLossless(ctx context.Context, m *raster.Image, method int) (bitstream, error) {
	rgba := m.Convert(raster.Layout{Model: raster.RGB, Alpha: true})
	s := settings{lossless: true, quality: losslessQuality, method: method}
	stride := 4 * m.Width
	b, err := s.callLibwebp(ctx, m.Size(), stride*m.Height, func(input []byte) {
		bands.Rows(m.Height, m.Width, func(top, bottom int) {
			for y := top; y < bottom; y++ {
				rgba.PackRow(input[y*stride:][:stride], y)
			}
		})
	})
	if err == nil && m.Alpha {
		b.data[losslessHeaderSize-1] |= losslessAlphaHint // libwebp leaves it out if all is opaque
	}
	return b, err
}

// libwebpLossy encodes limited-range Y, Cb and Cr planes, and alpha if it follows.
func (s settings) libwebpLossy(ctx context.Context, planes []raster.Plane) (bitstream, error) {
	luma, chroma := planes[0], planes[1]
	length := 2 * (luma.Width*luma.Height + chroma.Width*chroma.Height)
	return s.callLibwebp(ctx, image.Pt(luma.Width, luma.Height), length, func(input []byte) {
		for _, plane := range planes {
			for y := range plane.Height {
				input = input[copy(input, plane.Row(y)):]
			}
		}
		for i := range input { // the encoder always reads an alpha plane
			input[i] = 255
		}
	})
}

// tooLarge explains a failure, for which the embedded encoder gives no reason.
// With sound arguments it can only run out of memory or overfill a partition.
func (s settings) tooLarge() error {
	fix := "Use the default effort, or make the picture smaller."
	if s.lossless {
		fix = "Make the picture smaller, or do not write it losslessly."
	}
	return &codec.UnsupportedError{Feature: fmt.Sprintf("a picture of this size and detail (%v)", s), Fix: fix}
}

// callLibwebp encodes the length bytes that fill writes into the module's memory.
func (s settings) callLibwebp(ctx context.Context, size image.Point, length int, fill func([]byte)) (bitstream, error) {
	libwebp, err := wasm.WebP.Start(ctx)
	if err != nil {
		return bitstream{}, err
	}
	defer libwebp.Close()
	inputAt, input, err := libwebp.Alloc(length)
	if err != nil {
		return bitstream{}, err
	}
	fileSizeAt, fileSize, err := libwebp.Alloc(4)
	if err != nil {
		return bitstream{}, err
	}
	fill(input)

	var form, lossless, exact uint32 = inputYUVA, 0, 0
	if s.lossless {
		form, lossless, exact = inputRGBA, 1, 1
	}
	fileAt, err := libwebp.Call("encode", inputAt, uint32(size.X), uint32(size.Y), fileSizeAt,
		form, uint32(s.quality), uint32(s.method), lossless, exact)
	if err != nil {
		return bitstream{}, err
	}
	if fileAt == 0 {
		return bitstream{}, s.tooLarge()
	}
	file, err := libwebp.Bytes(fileAt, binary.LittleEndian.Uint32(fileSize))
	if err != nil {
		return bitstream{}, err
	}
	return findBitstream(body(slices.Clone(file)))
}

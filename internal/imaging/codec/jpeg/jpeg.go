// Package jpeg reads, writes and losslessly transforms JPEG files: the 8-bit
// Huffman-coded DCT processes of ITU-T T.81, whose sections the comments cite.
//
// The standard library's codec takes 2.5 times as long as libjpeg-turbo to read
// and 9 times as long to write. It also cannot scale as it decodes, write
// progressive or optimised files, or give access to coefficients.
//
// The work has three layers. Package segment finds the marker segments, which
// this package parses into a frame and its scans, and package app into metadata.
// Package entropy turns a scan's bits into blocks of coefficients, and package
// dct turns those into samples. Writing runs the same way back, and [Transform]
// turns round at the coefficients.
package jpeg

import (
	"bytes"
	"context"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg/app"
	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/segment"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// Codec is the JPEG format.
var Codec = &codec.Codec{
	Name:       "JPEG",
	Extensions: []string{".jpg", ".jpeg", ".jpe", ".jfif"},
	Match:      match,
	Open:       open,
	EditBlocks: editBlocks,
	Encode:     encode,
	Accepts:    accepts,
	Carries:    codec.Carries{EXIF: true, ICC: true, XMP: true, ExtendedXMP: true, DPI: true},
	MaxSide:    65500, // the format allows 65535, but libjpeg reads no more than this
	// At worst all coefficients of four components are held, at two bytes each.
	DecodeCost: 8,
	EncodeCost: 8,
}

func match(data []byte) bool { return bytes.HasPrefix(data, []byte(segment.Signature)) }

func open(data []byte) (*codec.Picture, error) {
	f, err := parse(data)
	if err != nil {
		return nil, err
	}
	return &codec.Picture{
		Header: codec.Header{
			Frames: []codec.Frame{{Size: f.size, Layout: raster.Layout{Model: f.space.model()}}},
			Meta:   f.segments.Meta(f.trailer),
		},
		MaxShrink: dct.Side,
		Decode: func(ctx context.Context, shrink int) codec.Frames {
			return codec.One(func() (*raster.Image, error) { return f.decode(ctx, max(shrink, 1)) })
		},
	}, nil
}

func editBlocks(data []byte, edit func(meta.Kind, []byte)) ([]byte, error) {
	if !match(data) {
		return nil, errNotJPEG
	}
	data = bytes.Clone(data)
	app.Edit(data, edit)
	return data, nil
}

// Package heic reads HEIC, the format of iPhone photos.
//
// The container is package heif's, so a file can be described anywhere. HEVC is
// decoded by the system's libheif, which its licence keeps from being embedded.
// The environment variable SATCHEL_LIBHEIF names the library's path, or is "off".
package heic

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heif"
)

// Codec reads a HEIC file's primary image.
var Codec = &codec.Codec{
	Name:       "HEIC",
	Extensions: []string{".heic", ".heif", ".hif"},
	Match:      match,
	Open:       func(data []byte) (*codec.Picture, error) { return open(systemLibrary, data) },
	EditBlocks: heif.EditBlocks,
	DecodeCost: 8, // an 8-bit picture takes 6 as one cell, and 2 as a phone's grid
}

// A library is a build of libheif that can decode HEVC. It is used concurrently.
type library interface {
	// decode passes the stream's picture to use.
	decode(s heif.Stream, nclx *heif.NCLX, use func(*heif.Decoded)) error
	fmt.Stringer
}

var systemLibrary = sync.OnceValues(loadSystem)

// Engine describes the HEVC decoder in use. If there is none, fix says why and
// what to install.
func Engine() (description, fix string) {
	lib, err := systemLibrary()
	if err != nil {
		return "none: HEIC files can be described but not decoded", fixFor(err)
	}
	return lib.String(), ""
}

func fixFor(cause error) string { return fmt.Sprintf("%v. %s", cause, installAdvice(runtime.GOOS)) }

func match(data []byte) bool {
	return heif.HasBrand(data, "heic", "heix", "heim", "heis", "hevc", "hevx", "mif1", "msf1") && !heif.HasBrand(data, "avif", "avis")
}

func open(load func() (library, error), data []byte) (*codec.Picture, error) {
	file, err := heif.Read(data)
	if err != nil {
		return nil, err
	}
	for _, layer := range file.Layers() {
		for _, cell := range layer.Cells {
			if cell.Coding != heif.HEVC {
				return nil, &codec.UnsupportedError{Feature: fmt.Sprintf("a HEIC file with a picture of the type %q", cell.Coding)}
			}
		}
	}
	if file.Colour.NCLX == nil {
		file.Colour.NCLX = codedColour(file.Colour.Cells[0])
	}
	if file.Alpha != nil { // libheif and Apple take alpha's samples as they are
		file.Alpha.NCLX = heif.Unprofiled(true)
	}
	return file.Picture(decoder{load}), nil
}

// A decoder loads the library when the first pixel is needed.
type decoder struct{ load func() (library, error) }

func (d decoder) Decode(_ context.Context, s heif.Stream, nclx *heif.NCLX, _ int) iter.Seq2[*heif.Decoded, error] {
	return func(yield func(*heif.Decoded, error) bool) {
		if err := d.decode(s, nclx, func(picture *heif.Decoded) { yield(picture, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (d decoder) decode(s heif.Stream, nclx *heif.NCLX, use func(*heif.Decoded)) error {
	if err := checkStream(s); err != nil {
		return err
	}
	lib, err := d.load()
	if err != nil {
		return &codec.UnsupportedError{Feature: "decoding HEIC without libheif", Fix: fixFor(err)}
	}
	return lib.decode(s, nclx, use)
}

//go:build !nodynamic

package avif

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"runtime"
	"slices"
	"unsafe"

	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/raster"
)

// maxAOMThreads is the most that libaom accepts.
const maxAOMThreads = 64

var errNoMemory = errors.New("libavif ran out of memory")

func (lib *libavif) String() string {
	return fmt.Sprintf("system libavif %s (%s, decoding with %s)", lib.version(), lib.path, lib.codecName(codecAuto, canDecode))
}

func (*libavif) threaded() bool { return true }

func (lib *libavif) Decode(ctx context.Context, s heif.Stream, nclx *heif.NCLX, threads int) iter.Seq2[*heif.Decoded, error] {
	return func(yield func(*heif.Decoded, error) bool) {
		file := s.File(nclx)
		var pinner runtime.Pinner
		pinner.Pin(&file[0])
		defer pinner.Unpin()
		d := lib.decoderCreate()
		if d == nil {
			yield(nil, errNoMemory)
			return
		}
		defer lib.decoderDestroy(d)
		d.maxThreads, d.strictFlags, d.imageDimensionLimit = int32(threads), 0, 0
		// A frame header can claim more than the sequence header, up to this.
		d.imageSizeLimit = uint32(min(int(d.imageSizeLimit), (s.Size.X+heif.BlockPadding)*(s.Size.Y+heif.BlockPadding)))
		result := lib.decoderSetIOMemory(d, &file[0], uintptr(len(file)))
		if result == resultOK {
			result = lib.decoderParse(d)
		}
		for range s.Samples {
			if err := ctx.Err(); err != nil {
				yield(nil, err)
				return
			}
			if result == resultOK {
				result = lib.decoderNextImage(d)
			}
			if result != resultOK {
				yield(nil, fmt.Errorf("%w (libavif: %s)", errDamaged, lib.resultToString(result)))
				return
			}
			if !yield(d.image.decoded(nclx), nil) {
				return
			}
		}
	}
}

func (m *avifImage) decoded(nclx *heif.NCLX) *heif.Decoded {
	picture := &heif.Decoded{
		Format: heif.Format{Depth: int(m.depth), Subsampling: m.yuvFormat.subsampling(), NCLX: *nclx},
		Size:   image.Pt(int(m.width), int(m.height)),
	}
	for i, samples := range m.yuvPlanes {
		if i == 0 || m.yuvFormat != yuv400 {
			picture.AddPlane(samples, int(m.yuvRowBytes[i]))
		}
	}
	return picture
}

// encode hands libavif our own planes, so a JPEG's are never converted or copied.
func (lib *libavif) encode(_ context.Context, m *raster.Image, s settings) ([]byte, error) {
	if s.format != yuv400 {
		m = m.ToYCbCr(s.format.subsampling())
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	picture := lib.imageCreate(uint32(m.Width), uint32(m.Height), 8, s.format)
	if picture == nil {
		return nil, errNoMemory
	}
	defer lib.imageDestroy(picture)
	picture.matrix = heif.MatrixBT601
	for i, plane := range m.Planes {
		pinner.Pin(&plane.Pix[0])
		picture.yuvPlanes[i], picture.yuvRowBytes[i] = &plane.Pix[0], uint32(plane.Stride)
	}

	e := lib.encoderCreate()
	if e == nil {
		return nil, errNoMemory
	}
	defer lib.encoderDestroy(e)
	e.codecChoice, e.maxThreads, e.autoTiling = codecAOM, int32(min(runtime.GOMAXPROCS(0), maxAOMThreads)), 1
	e.quality, e.speed = int32(s.quality), int32(s.speed)
	file := new(avifRWData)
	defer lib.dataFree(file)
	if result := lib.encoderWrite(e, picture, file); result != resultOK {
		return nil, fmt.Errorf("libavif could not encode %dx%d pixels: %s", m.Width, m.Height, lib.resultToString(result))
	}
	return slices.Clone(unsafe.Slice(file.data, file.size)), nil
}

func (f pixelFormat) subsampling() image.Point {
	switch f {
	case yuv420:
		return image.Pt(2, 2)
	case yuv422:
		return image.Pt(2, 1)
	default:
		return image.Pt(1, 1)
	}
}

package avif

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"iter"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/codec/wasm"
	"satchel/internal/imaging/raster"
)

// embedded is the WebAssembly build of libavif. It exports only a decode and an
// encode function, which have one thread and deal in premultiplied RGBA. They
// are given opaque pictures alone, so alpha stays straight.
type embedded struct{}

func (embedded) String() string { return "embedded libavif 1.1.1 (libaom 3.10.0, WebAssembly)" }
func (embedded) threaded() bool { return false }

var errDamaged = errors.New("the AV1 data is damaged")

// Decode cannot ask the module for one frame after another, so it asks for
// the shortest runs that can be decoded alone.
func (embedded) Decode(ctx context.Context, s heif.Stream, nclx *heif.NCLX, _ int) iter.Seq2[*heif.Decoded, error] {
	return func(yield func(*heif.Decoded, error) bool) {
		done := 0
		for start, end := range runs(s.Samples) {
			run := s
			run.Samples = s.Samples[start:end]
			if !decodeRun(ctx, run, nclx, done-start, yield) {
				return
			}
			done = end
		}
	}
}

// runs yields ranges of samples that start at a sync sample and end before the
// next. The first sample has a run of its own too, as it is often all that is wanted.
func runs(samples []heif.Sample) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := 0
		for end := 1; end <= len(samples); end++ {
			whole := end == len(samples) || samples[end].Sync
			if (whole || end == 1) && !yield(start, end) {
				return
			}
			if whole {
				start = end
			}
		}
	}
}

// decodeRun yields the pictures of a stream but for the first skip, and
// reports whether more are wanted.
func decodeRun(ctx context.Context, s heif.Stream, nclx *heif.NCLX, skip int, yield func(*heif.Decoded, error) bool) bool {
	module, err := wasm.AVIFDecoder.Start(ctx)
	if err != nil {
		yield(nil, err)
		return false
	}
	defer module.Close()
	pictures, err := callDecode(module, s, nclx)
	for _, rgba := range pictures[min(skip, len(pictures)):] {
		if !yield(fromRGBA(rgba, s), nil) {
			return false
		}
	}
	if err != nil {
		yield(nil, err)
	}
	return err == nil
}

// callDecode returns the RGBA pictures that the module decoded before any error.
func callDecode(module *wasm.Instance, s heif.Stream, nclx *heif.NCLX) ([][]byte, error) {
	file, count := s.File(nclx), len(s.Samples)
	frameSize := 4 * sampleSize(s) * s.Size.X * s.Size.Y
	const infoSize, delaySize = 16, 8
	infoAt, block, err := module.Alloc(infoSize + count*(delaySize+frameSize) + len(file))
	if err != nil {
		return nil, err
	}
	delays := block[infoSize:][:count*delaySize]
	pixels := block[infoSize+len(delays):][:count*frameSize]
	copy(block[len(block)-len(file):], file)
	delaysAt := infoAt + infoSize
	pixelsAt := delaysAt + uint32(len(delays))
	fileAt := pixelsAt + uint32(len(pixels))

	// The function reports success when a frame fails. It does write each
	// finished frame's delay, which is never zero.
	clear(delays)
	const configOnly, allFrames = 0, 1
	_, err = module.Call("decode", fileAt, uint32(len(file)), configOnly, allFrames,
		infoAt, infoAt+4, infoAt+8, infoAt+12, delaysAt, pixelsAt)

	var pictures [][]byte
	for i := range count {
		if binary.LittleEndian.Uint64(delays[i*delaySize:]) == 0 {
			return pictures, errDamaged
		}
		pictures = append(pictures, pixels[i*frameSize:][:frameSize])
	}
	return pictures, err
}

func sampleSize(s heif.Stream) int { return (s.Depth + 7) / 8 }

// fromRGBA describes the module's output, which has 8 or 16 bits a sample.
func fromRGBA(rgba []byte, s heif.Stream) *heif.Decoded {
	if !s.Grey && s.Depth == 8 && subsampling(s) != image.Pt(1, 1) {
		return resubsampled(rgba, s)
	}
	size := sampleSize(s)
	channel := func(i int) heif.Plane {
		return heif.Plane{Bytes: rgba[i*size:], Stride: 4 * size * s.Size.X, Step: 4 * size}
	}
	picture := &heif.Decoded{
		Format: heif.Format{Depth: 8 * size, Subsampling: image.Pt(1, 1), NCLX: heif.NCLX{Matrix: heif.MatrixIdentity, FullRange: true}},
		Size:   s.Size,
		Planes: []heif.Plane{channel(1), channel(2), channel(0)},
	}
	if s.Grey {
		picture.Planes = picture.Planes[:1]
	}
	return picture
}

// resubsampled recovers the chroma planes. The module enlarges 8-bit chroma by
// repeating samples, which would leave steps along coloured edges.
func resubsampled(rgba []byte, s heif.Stream) *heif.Decoded {
	const stripHeight = 64 // even, so that strips share no chroma
	m := raster.NewSubsampled(raster.Layout{Model: raster.YCbCr}, s.Size.X, s.Size.Y, subsampling(s))
	bands.Each(ceil.Div(m.Height, stripHeight), func(index int) {
		top := index * stripHeight
		strip := raster.New(raster.Layout{Model: raster.RGB, Alpha: true}, m.Width, min(stripHeight, m.Height-top))
		for y := range strip.Height {
			strip.UnpackRow(y, rgba[4*m.Width*(top+y):])
		}
		for i, from := range strip.ToYCbCr(m.Subsampling).Planes[:3] {
			for y := range from.Height {
				copy(m.Planes[i].Row(top/m.Step(i).Y+y), from.Row(y))
			}
		}
	})
	picture := &heif.Decoded{Format: heif.Format{Depth: 8, Subsampling: m.Subsampling, NCLX: *heif.Unprofiled(true)}, Size: s.Size}
	for _, plane := range m.Planes {
		picture.Planes = append(picture.Planes, heif.Plane{Bytes: plane.Pix, Stride: plane.Stride, Step: 1})
	}
	return picture
}

// subsampling reads the configuration record (AV1 in ISOBMFF 2.3.3).
func subsampling(s heif.Stream) image.Point {
	flags := int(s.Config[2])
	return image.Pt(1+flags>>3&1, 1+flags>>2&1)
}

func (embedded) encode(ctx context.Context, m *raster.Image, s settings) ([]byte, error) {
	module, err := wasm.AVIFEncoder.Start(ctx)
	if err != nil {
		return nil, err
	}
	defer module.Close()
	// The function frees the pixels, so they need a block of their own.
	pixelsAt, pixels, err := module.Alloc(4 * m.Width * m.Height)
	if err != nil {
		return nil, err
	}
	lengthAt, length, err := module.Alloc(4)
	if err != nil {
		return nil, err
	}
	rgba := m.Convert(raster.Layout{Model: raster.RGB, Alpha: true})
	for y := range m.Height {
		rgba.PackRow(pixels[4*m.Width*y:], y)
	}
	fileAt, err := module.Call("encode", pixelsAt, uint32(m.Width), uint32(m.Height), lengthAt,
		uint32(s.quality), uint32(s.quality), uint32(s.speed), uint32(s.format))
	if err != nil {
		return nil, err
	}
	if fileAt == 0 {
		return nil, fmt.Errorf("the embedded libavif could not encode %dx%d pixels", m.Width, m.Height)
	}
	file, err := module.Bytes(fileAt, binary.LittleEndian.Uint32(length))
	return bytes.Clone(file), err
}

package tiff

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/meta/ifd"
	"satchel/internal/imaging/raster"
)

// The values of PhotometricInterpretation.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	paletted    = 3
	separated   = 5
	yCbCr       = 6
)

// The values of other tags.
const (
	unspecifiedSample = 0 // ExtraSamples
	associatedAlpha   = 1
	unassociatedAlpha = 2
	noPredictor       = 1 // Predictor
	differencing      = 2
	chunky            = 1 // PlanarConfiguration
	planar            = 2
	lowBitFirst       = 2 // FillOrder
)

// maxSamples is the most samples that a pixel may have, with those that are ignored.
const maxSamples = 16

// A page is what one directory says about its pixels.
type page struct {
	codec.Frame
	err error // why the page cannot be decoded

	file        *ifd.Reader
	dir         ifd.Dir
	compression compression
	photometric uint64
	bits        int // in a sample
	samples     int // in a pixel
	// kept lists the samples that become planes: the colours, then any alpha.
	kept          []int
	premultiplied bool
}

// unknownFrame stands for a page whose size is unreadable.
func unknownFrame() codec.Frame { return codec.Frame{Size: image.Pt(1, 1)} }

func readPage(file *ifd.Reader, dir ifd.Dir) *page {
	p := &page{Frame: unknownFrame(), file: file, dir: dir}
	p.compression = compression(dir.Uint(ifd.Compression, uint64(uncompressed)))
	p.Orientation = meta.OrientationOf(dir.Fields)
	if p.err = p.readSize(); p.err == nil {
		p.err = p.readSamples()
	}
	if p.err == nil {
		p.err = p.readLayout()
	}
	return p
}

// needs fails if any of the tags is listed but unreadable: its default would
// give the wrong pixels.
func (p *page) needs(tags ...ifd.Tag) error {
	for _, tag := range tags {
		if slices.Contains(p.dir.Lost, tag) {
			return fmt.Errorf("%w, or tag %d is damaged", codec.ErrTruncated, tag)
		}
	}
	return nil
}

func (p *page) readSize() error {
	width, height := p.dir.Uint(ifd.ImageWidth, 0), p.dir.Uint(ifd.ImageLength, 0)
	if min(width, height) < 1 || max(width, height) > maxSide {
		return fmt.Errorf("the page's size is %d×%d", width, height)
	}
	p.Size = image.Pt(int(width), int(height))
	return nil
}

func (p *page) readSamples() error {
	err := p.needs(ifd.BitsPerSample, ifd.SamplesPerPixel, ifd.SampleFormat, ifd.ExtraSamples, ifd.PhotometricInterpretation)
	if err != nil {
		return err
	}
	samples, bits := p.dir.Uint(ifd.SamplesPerPixel, 1), p.dir.Uint(ifd.BitsPerSample, 1)
	const signed, float = 2, 3
	switch format := p.dir.Uint(ifd.SampleFormat, 1); {
	case format == signed:
		return unsupported("signed samples")
	case format == float || format > float+1: // float+1 is "undefined", and read as unsigned
		return unsupported("floating-point samples")
	case samples == 0 || bits == 0:
		return errors.New("a pixel has no bits")
	case samples > maxSamples:
		return unsupported("%d samples a pixel", samples)
	case !slices.Contains([]uint64{1, 2, 4, 8, 16}, bits):
		return unsupported("%d-bit samples", bits)
	}
	p.samples, p.bits = int(samples), int(bits)
	depths := p.dir.Get(ifd.BitsPerSample)
	for i := range min(depths.Count(), p.samples) {
		if depths.Uint(i) != bits {
			return unsupported("samples of different depths")
		}
	}
	return nil
}

func (p *page) readLayout() error {
	model, err := p.readModel()
	if err != nil {
		return err
	}
	colours := model.Channels()
	if p.samples < colours {
		return fmt.Errorf("a pixel has %d samples where its colours need %d", p.samples, colours)
	}
	p.kept = []int{0, 1, 2, 3}[:colours]
	extras := p.dir.Get(ifd.ExtraSamples)
	for i := range p.samples - colours {
		// Old writers add alpha without saying so.
		if extras.Uint(i) != unspecifiedSample || extras.Count() == 0 && model != raster.CMYK {
			p.kept, p.premultiplied = append(p.kept, colours+i), extras.Uint(i) == associatedAlpha
			break
		}
	}
	alpha := len(p.kept) > colours
	switch {
	case model == raster.CMYK && alpha:
		return unsupported("transparent CMYK")
	case model == raster.Indexed && (p.bits > 8 || alpha && p.bits != 8):
		return unsupported("a %d-bit palette", p.bits)
	case model == raster.YCbCr && (p.bits != 8 || p.samples != 3):
		return unsupported("YCbCr of other than three 8-bit samples")
	case model == raster.Indexed && alpha:
		model = raster.RGB
	case model == raster.Grey && p.bits == 1 && !alpha:
		model = raster.Bilevel
	}
	p.Layout = raster.Layout{Model: model, Alpha: alpha, Deep: p.bits == 16 && model != raster.CMYK}
	return nil
}

func (p *page) readModel() (raster.Model, error) {
	guess := uint64(blackIsZero)
	if p.samples >= 3 {
		guess = rgb
	} else if p.bits == 1 {
		guess = whiteIsZero
	}
	switch p.photometric = p.dir.Uint(ifd.PhotometricInterpretation, guess); p.photometric {
	case whiteIsZero, blackIsZero:
		return raster.Grey, nil
	case rgb:
		return raster.RGB, nil
	case paletted:
		return raster.Indexed, nil
	case yCbCr:
		if p.samples == 1 {
			return raster.Grey, nil
		}
		return raster.YCbCr, nil
	case separated:
		if p.dir.Uint(ifd.InkSet, 1) != 1 || p.samples < 4 {
			return 0, unsupported("inks other than CMYK")
		}
		return raster.CMYK, nil
	case 8, 9, 10:
		return 0, unsupported("Lab colour")
	default:
		return 0, unsupported("photometric interpretation %d", p.photometric)
	}
}

func unsupported(format string, args ...any) error {
	return &codec.UnsupportedError{
		Feature: "TIFF with " + fmt.Sprintf(format, args...),
		Fix:     "save it again as 8- or 16-bit RGB or grey, with LZW or deflate compression",
	}
}

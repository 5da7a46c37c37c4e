package imaging

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/avif"
	"satchel/internal/imaging/codec/bmp"
	"satchel/internal/imaging/codec/gif"
	"satchel/internal/imaging/codec/heic"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/png"
	"satchel/internal/imaging/codec/tiff"
	"satchel/internal/imaging/codec/webp"
	"satchel/internal/imaging/raster"
)

// codecs are the known formats, in the order in which they are tried and listed.
var codecs = []*codec.Codec{png.Codec, jpeg.Codec, webp.Codec, tiff.Codec, gif.Codec, avif.Codec, bmp.Codec, heic.Codec}

// codecOf returns the codec for a file's contents, or nil.
func codecOf(data []byte) *codec.Codec {
	return findCodec(func(c *codec.Codec) bool { return c.Match(data) })
}

// codecNamed returns the codec that a path's extension suggests, or nil.
func codecNamed(path string) *codec.Codec {
	extension := strings.ToLower(filepath.Ext(path))
	return findCodec(func(c *codec.Codec) bool { return slices.Contains(c.Extensions, extension) })
}

func findCodec(match func(*codec.Codec) bool) *codec.Codec {
	if i := slices.IndexFunc(codecs, match); i >= 0 {
		return codecs[i]
	}
	return nil
}

// readableFormats lists the formats for a message.
func readableFormats() string {
	var names []string
	for _, c := range codecs {
		names = append(names, c.Name)
	}
	return strings.Join(names, ", ")
}

// A format is a target that the caller named.
type format struct{ *codec.Codec }

// UnmarshalText takes a name, an extension or a media type, in any case.
func (f *format) UnmarshalText(text []byte) error {
	switch f.Codec = codecNamed("." + strings.TrimPrefix(strings.ToLower(string(text)), "image/")); {
	case f.Codec == nil:
		return errors.New("no such format can be written")
	case f.Encode == nil:
		return errors.New(f.Name + " can be read but not written")
	}
	return nil
}

// holdsAlpha reports whether c writes transparency.
func holdsAlpha(c *codec.Codec) bool {
	return c.Accepts(raster.Layout{Model: raster.RGB, Alpha: true}, codec.Options{}).Alpha
}

// hasQuality reports whether the quality option changes what c writes.
func hasQuality(c *codec.Codec, options codec.Options) bool {
	return c == jpeg.Codec || c == avif.Codec || c == webp.Codec && !options.Lossless
}

// keepsOrientation reports whether viewers of the new file will honour an
// orientation tag as those of the old one did. Browsers ignore it in WebP and
// many programs do in PNG, so a picture that moves there has its pixels turned.
func keepsOrientation(from, to *codec.Codec) bool {
	return to.Carries.EXIF && (to == from || to != png.Codec && to != webp.Codec)
}

// loopCount returns the number that a file of this format stores for plays, as
// Pillow reports it: GIF counts repeats, and stores nothing for a single play.
func loopCount(c *codec.Codec, plays int) *int {
	switch {
	case c != gif.Codec || plays == 0:
		return &plays
	case plays == 1:
		return nil
	default:
		return new(plays - 1)
	}
}

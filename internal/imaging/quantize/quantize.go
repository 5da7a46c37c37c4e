// Package quantize reduces pictures to a palette.
//
// Colours are counted in a histogram, cut into groups where they vary most, and
// the groups' means are refined by k-means. Distances are taken between
// premultiplied colours, so a colour counts as much as it shows. Opaque pixels
// stay opaque, and transparent ones transparent, though without their colour.
//
// The standard library has no quantiser, only two fixed palettes.
package quantize

import (
	"image"

	"satchel/internal/imaging/raster"
)

// Reduce returns m as an Indexed image of at most the given number of colours,
// which is taken to be between 2 and 256. A picture whose 8-bit colours already
// fit looks exactly as before. The result is the same on every machine.
func Reduce(m *raster.Image, colors int, dither bool) *raster.Image {
	out := raster.New(raster.Layout{Model: raster.Indexed, Alpha: m.Alpha}, m.Width, m.Height)
	for _, p := range reduce(out.Planes[0].Pix, sourceOf(m), colors, dither) {
		out.Palette = append(out.Palette, p.NRGBA())
	}
	return out
}

// Index is [Reduce] without dithering, for rows of packed pixels.
func Index(pixels []Pixel, width, colors int) (indices []uint8, palette []Pixel) {
	indices = make([]uint8, len(pixels))
	src := source{
		size: image.Pt(width, len(pixels)/width),
		row:  func(_ []Pixel, y int) []Pixel { return pixels[y*width:][:width] },
	}
	return indices, reduce(indices, src, colors, false)
}

// Fits reports whether pixels have at most the given number of colours, which
// must not exceed 256.
func Fits(pixels []Pixel, colors int) bool {
	var set colourSet
	return set.add(pixels, colors)
}

// reduce fills indices, row after row, and returns their palette.
func reduce(indices []uint8, src source, colors int, dither bool) []Pixel {
	colors = min(max(colors, 2), 256)
	if palette := indexExactly(indices, src, colors); palette != nil {
		return palette
	}
	h := countColours(src)
	palette := choosePalette(h, colors)
	remap(indices, src, newMatcher(palette, h.mask), dither)
	return palette
}

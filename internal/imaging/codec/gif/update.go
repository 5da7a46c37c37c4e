package gif

import (
	"image"
	"slices"

	"satchel/internal/imaging/quantize"
)

// An update is a frame on its way to the file: what must be drawn to get from
// the frame before to this one.
//
// Frames are compared before they are quantised. So each can be quantised on
// its own, still areas do not flicker, and a palette is spent only on changes.
type update struct {
	width          int
	pixels, before []quantize.Pixel
	exact          bool // whether one palette can hold all its colours
	// stale is where the screen does not show the frame before.
	stale    image.Rectangle
	region   image.Rectangle
	disposal disposal
	delay    uint16

	indices []uint8 // of the region
	palette []quantize.Pixel
}

// threshold makes every pixel opaque or transparent, and reports whether any was neither.
func threshold(pixels []quantize.Pixel) (changed bool) {
	for i, p := range pixels {
		if p == quantize.Transparent || p >= quantize.Opaque {
			continue
		}
		changed = true
		if pixels[i] = quantize.Transparent; p.NRGBA().A >= 128 {
			pixels[i] = p | quantize.Opaque
		}
	}
	return changed
}

// follow sets the region that u draws over the frame before. Drawing cannot make
// a pixel transparent, so that frame must clear any that vanish.
func (u *update) follow(before *update, alpha bool) {
	whole := u.region
	u.before = before.pixels
	if !u.exact {
		settle(u.pixels, u.before)
	}
	if alpha {
		if gone := u.bounds(whole, vanishedSpan); !gone.Empty() {
			before.region, before.disposal = before.region.Union(gone), restoreBackground
			u.stale = before.region
		}
	}
	if u.exact && !before.exact {
		u.stale = whole // the screen holds only approximations
	}
	u.region = u.bounds(whole, changedSpan).Union(u.bounds(u.stale, visibleSpan))
	if u.region.Empty() {
		u.region = image.Rect(0, 0, 1, 1) // viewers skip an empty frame
	}
}

// tolerance is the squared distance within which a pixel of a quantised frame
// counts as unchanged. Quantising it anew would move it about as far.
const tolerance = 12

// settle gives pixels that have hardly changed their former colour. The next
// frame is compared with the result, so small changes cannot add up unseen.
func settle(now, before []quantize.Pixel) {
	for i, was := range before[:len(now)] {
		if now[i] == was {
			continue
		}
		p, q := now[i].NRGBA(), was.NRGBA()
		r, g, b, a := int(p.R)-int(q.R), int(p.G)-int(q.G), int(p.B)-int(q.B), int(p.A)-int(q.A)
		if r*r+g*g+b*b+a*a <= tolerance {
			now[i] = was
		}
	}
}

// bounds returns the smallest part of r that holds the span found in each row.
func (u *update) bounds(r image.Rectangle, find func(now, before []quantize.Pixel) (left, right int)) image.Rectangle {
	var found image.Rectangle
	for y := r.Min.Y; y < r.Max.Y; y++ {
		start, end := y*u.width+r.Min.X, y*u.width+r.Max.X
		left, right := find(u.pixels[start:end], u.before[start:end])
		found = found.Union(image.Rect(r.Min.X+left, y, r.Min.X+right, y+1))
	}
	return found
}

func vanishedSpan(now, before []quantize.Pixel) (left, right int) {
	return span(len(now), func(x int) bool { return now[x] == quantize.Transparent && before[x] != now[x] })
}

func changedSpan(now, before []quantize.Pixel) (left, right int) {
	return span(len(now), func(x int) bool { return now[x] != quantize.Transparent && before[x] != now[x] })
}

func visibleSpan(now, _ []quantize.Pixel) (left, right int) {
	return span(len(now), func(x int) bool { return now[x] != quantize.Transparent })
}

// span returns the shortest range that holds each x below n that counts.
func span(n int, counts func(x int) bool) (left, right int) {
	for left < n && !counts(left) {
		left++
	}
	for left < n && !counts(n-1) {
		n--
	}
	return left, n
}

// index sets the indices and the palette. With alpha, the palette has a
// transparent entry if it can: Pillow shows no transparency in any frame unless
// the first declares some.
func (u *update) index(alpha bool) {
	patch := u.pixels
	if u.before != nil {
		patch = u.patch(true)
		if u.exact && !quantize.Fits(patch, 256) { // no index is left for "unchanged"
			patch = u.patch(false)
		}
	}
	colors := 256
	if alpha && !u.exact && !slices.Contains(patch, quantize.Transparent) {
		colors--
	}
	u.indices, u.palette = quantize.Index(patch, u.region.Dx(), colors)
	if alpha && len(u.palette) < 256 && !slices.Contains(u.palette, quantize.Transparent) {
		u.palette = append(u.palette, quantize.Transparent)
	}
}

// patch returns the region's pixels. If sparse, those that are on the screen
// already are transparent, which gives LZW long runs.
func (u *update) patch(sparse bool) []quantize.Pixel {
	patch := make([]quantize.Pixel, 0, area(u.region))
	for y := u.region.Min.Y; y < u.region.Max.Y; y++ {
		start, end := y*u.width+u.region.Min.X, y*u.width+u.region.Max.X
		patch = append(patch, u.pixels[start:end]...)
		if !sparse {
			continue
		}
		row := patch[len(patch)-u.region.Dx():]
		for x, before := range u.before[start:end] {
			if row[x] == before && !image.Pt(u.region.Min.X+x, y).In(u.stale) {
				row[x] = quantize.Transparent
			}
		}
	}
	return patch
}

package resample

import (
	"image"
	"math"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/simd"
)

// MaxSide is the longest side, old or new, that callers may pass to [Resize].
// Its working memory grows with the sides, however few pixels there are.
const MaxSide = 1 << 20

// A Box is a rectangle whose edges may lie inside pixels. The pixel (x, y)
// covers [x, x+1) by [y, y+1).
type Box struct{ Left, Top, Right, Bottom float64 }

// wholeBox returns the box around a picture of the given size.
func wholeBox(size image.Point) Box { return Box{Right: float64(size.X), Bottom: float64(size.Y)} }

// within cuts off what rounding has pushed outside a picture.
func (b Box) within(size image.Point) Box {
	return Box{max(b.Left, 0), max(b.Top, 0), min(b.Right, float64(size.X)), min(b.Bottom, float64(size.Y))}
}

var fullChroma = image.Pt(1, 1)

// Resize returns the part of m inside from, which must not be empty, at a new
// size and in the layout that [Layout] gives. YCbCr comes out with full chroma.
func Resize(m *raster.Image, size image.Point, from Box, f Filter) *raster.Image {
	return ResizeSubsampled(m, size, from, f, fullChroma)
}

// ResizeSubsampled is a faster [Resize] followed by [raster.Image.Subsample],
// equal but for rounding. The subsampling matters only to a YCbCr result.
func ResizeSubsampled(m *raster.Image, size image.Point, from Box, f Filter, subsampling image.Point) *raster.Image {
	from = from.within(m.Size())
	m = m.Convert(Layout(m.Layout, f))
	switch {
	case size == m.Size() && from == wholeBox(size):
		return m.Subsample(subsampling)
	case f == Nearest:
		return resizeNearest(m.Subsample(fullChroma), size, from).Subsample(subsampling)
	case needsRGB(m):
		return Resize(asRGB(m), size, from, f).ToYCbCr(subsampling)
	case firstStage(m.Size(), size, from) != m.Size():
		stage := firstStage(m.Size(), size, from)
		x, y := float64(stage.X)/float64(m.Width), float64(stage.Y)/float64(m.Height)
		from = Box{from.Left * x, from.Top * y, from.Right * x, from.Bottom * y}
		return ResizeSubsampled(Resize(m, stage, wholeBox(m.Size()), f), size, from, f, subsampling)
	case widensTooMuch(m.Size(), size):
		shorter := Resize(m, image.Pt(m.Width, size.Y), Box{0, from.Top, float64(m.Width), from.Bottom}, f)
		return ResizeSubsampled(shorter, size, Box{from.Left, 0, from.Right, float64(size.Y)}, f, subsampling)
	}
	c := f.curve(resizeCubic)
	across, down := newAxis(c, m.Width, from.Left, from.Right, size.X), newAxis(c, m.Height, from.Top, from.Bottom, size.Y)
	if m.Deep || !m.Opaque() {
		return resizeFloats(m, across, down)
	}
	colours := m.Convert(raster.Layout{Model: m.Model})
	return resizeBytes(colours, across, down, subsampling).Convert(m.Layout)
}

// firstStage returns the size to reduce the whole picture to first, which is its
// own unless the filter would have so many taps that rounding adds up.
func firstStage(old, size image.Point, from Box) image.Point {
	const maxScale, stageScale = 256, 8
	if from.Right-from.Left > maxScale*float64(size.X) {
		old.X /= stageScale
	}
	if from.Bottom-from.Top > maxScale*float64(size.Y) {
		old.Y /= stageScale
	}
	return old
}

// widensTooMuch reports whether the horizontal pass, which usually comes first,
// would make far more samples than the old and new pictures have together.
func widensTooMuch(old, size image.Point) bool {
	return old.Y*size.X > 4*(old.X*old.Y+size.X*size.Y)
}

func resizeBytes(m *raster.Image, across, down axis, subsampling image.Point) *raster.Image {
	if m.Model != raster.YCbCr {
		subsampling = fullChroma
	}
	out := raster.NewSubsampled(m.Layout, len(across), len(down), subsampling)
	if m.Step(1) == fullChroma && subsampling == fullChroma {
		resizePlanes(out.Planes, m.Planes, across, down)
		return out
	}
	resizePlanes(out.Planes[:1], m.Planes[:1], across, down)
	resizePlanes(out.Planes[1:], m.Planes[1:],
		across.forChroma(m.Planes[1].Width, m.Subsampling.X, subsampling.X),
		down.forChroma(m.Planes[1].Height, m.Subsampling.Y, subsampling.Y))
	return out
}

// resizePlanes resizes 8-bit planes of one size.
func resizePlanes(dst, src []raster.Plane, across, down axis) {
	size, acrossTable, downTable := image.Pt(src[0].Width, src[0].Height), across.fixedTable(), down.fixedTable()
	inBands(size, len(across), len(down), func(top, bottom int) {
		for i, plane := range src {
			whole := simd.Grid[uint8]{Pix: plane.Pix, Stride: plane.Stride}
			read := func(r image.Rectangle) simd.Grid[uint8] { return whole.From(r.Min.X, r.Min.Y) }
			s := newStream(read, size, acrossTable, downTable)
			for y := top; y < bottom; y++ {
				copy(dst[i].Row(y), s.row(y))
			}
		}
	})
}

func resizeFloats(m *raster.Image, across, down axis) *raster.Image {
	src, dst := newFloatView(m), newFloatView(raster.New(m.Layout, len(across), len(down)))
	acrossTable, downTable := across.floatTable(), down.floatTable()
	inBands(m.Size(), dst.Width, dst.Height, func(top, bottom int) {
		streams, rows := make([]*stream[float32], len(m.Planes)), make([][]float32, len(m.Planes))
		for i := range streams {
			streams[i] = newStream(src.source(i), m.Size(), acrossTable, downTable)
		}
		for y := top; y < bottom; y++ {
			for i, s := range streams {
				rows[i] = s.row(y)
			}
			dst.write(rows, image.Pt(0, y))
		}
	})
	return dst.Image
}

// inBands shares out the new rows, each of which costs its own samples and its
// share of the old ones.
func inBands(old image.Point, width, height int, work func(top, bottom int)) {
	bands.Rows(height, width+old.X*old.Y/height, work)
}

func resizeNearest(m *raster.Image, size image.Point, from Box) *raster.Image {
	out := raster.New(m.Layout, size.X, size.Y)
	out.Palette = m.Palette
	columns, rows := nearest(m.Width, from.Left, from.Right, size.X), nearest(m.Height, from.Top, from.Bottom, size.Y)
	pick := pickRow[uint8]
	if m.Deep {
		pick = pickRow[uint16]
	}
	bands.Rows(size.Y, size.X, func(top, bottom int) {
		for i, plane := range m.Planes {
			for y := top; y < bottom; y++ {
				pick(out.Planes[i], y, plane, rows[y], columns)
			}
		}
	})
	return out
}

// nearest returns the old pixel under the centre of each of n new ones. It adds
// up the steps, as Pillow does, so that ties fall the same way.
func nearest(length int, from, to float64, n int) []int {
	step := (to - from) / float64(n)
	picks, centre := make([]int, n), from+step/2
	for i := range picks {
		picks[i] = min(int(math.Floor(centre)), length-1)
		centre += step
	}
	return picks
}

func pickRow[T raster.Sample](dst raster.Plane, y int, src raster.Plane, srcY int, columns []int) {
	to, from := raster.Row[T](dst, y)[:len(columns)], raster.Row[T](src, srcY)
	for x, column := range columns {
		to[x] = from[column]
	}
}

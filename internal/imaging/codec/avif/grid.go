package avif

import (
	"image"

	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/raster"
)

const (
	// minGridPixels keeps pictures for screens whole, as not every viewer reads grids.
	minGridPixels = 4 << 20
	// maxWholePixels is the most that the embedded encoder codes in about 600 MB.
	maxWholePixels = 25_000_000
	// cellSide trades the bytes lost at the cells' edges against parallel work.
	cellSide = 1024
)

// A grid cuts a picture into cells that are coded apart.
type grid struct{ size, cell image.Point }

// split returns the grid for an encoder with one thread, and the pixel format
// that it needs. It does not depend on the machine, so neither does the file.
//
// Subsampled chroma needs a grid's sides to be even (MIAF 7.3.11.4.2). A picture
// with an odd side stays whole if memory allows, and else keeps all its chroma.
func split(size image.Point, format pixelFormat) (grid, pixelFormat) {
	pixels := size.X * size.Y
	odd := format == yuv420 && (size.X%2 != 0 || size.Y%2 != 0)
	if pixels <= minGridPixels || odd && pixels <= maxWholePixels {
		return grid{size, size}, format
	}
	if odd {
		format = yuv444
	}
	cellFor := func(side int) int { return 8 * ceil.Div(ceil.Div(side, ceil.Div(side, cellSide)), 8) }
	return grid{size, image.Pt(cellFor(size.X), cellFor(size.Y))}, format
}

// count returns the number of columns and of rows.
func (g grid) count() image.Point {
	return ceil.DivPoint(g.size, g.cell)
}

// layer returns a layer whose cells are still to be coded.
func (g grid) layer() heif.Layer {
	count := g.count()
	return heif.Layer{Size: g.size, Columns: count.X, Cells: make([]heif.Stream, count.X*count.Y)}
}

// cut returns a cell of m. One that overhangs repeats m's edge, which costs
// the fewest bytes.
func (g grid) cut(m *raster.Image, index int) *raster.Image {
	columns := g.count().X
	corner := image.Pt(index%columns*g.cell.X, index/columns*g.cell.Y)
	part := m.Crop(image.Rectangle{corner, corner.Add(g.cell)}.Intersect(image.Rectangle{Max: g.size}))
	if part.Size() == g.cell {
		return part
	}
	cell := raster.NewSubsampled(part.Layout, g.cell.X, g.cell.Y, part.Subsampling)
	for i, to := range cell.Planes {
		from := part.Planes[i]
		for y := range to.Height {
			row := to.Row(y)
			for x := copy(row, from.Row(min(y, from.Height-1))); x < len(row); x++ {
				row[x] = row[x-1]
			}
		}
	}
	return cell
}

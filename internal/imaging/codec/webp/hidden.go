package webp

import (
	"bytes"
	"image"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/ceil"
	"satchel/internal/imaging/codec/webp/vp8"
	"satchel/internal/imaging/raster"
)

// tileSide is the smallest square whose luma and chroma are both whole blocks.
const tileSide = 8

// levelHidden overwrites the colours under fully transparent pixels with ones
// that cost the lossy encoder little, and that tint no visible neighbour.
func levelHidden(planes vp8.Planes, alpha raster.Plane) {
	halved := showsAny(alpha)
	for i, plane := range planes {
		shown, side := alpha, tileSide
		if i > 0 {
			shown, side = halved, tileSide/2
		}
		bands.Rows(ceil.Div(plane.Height, side), side*plane.Width, func(top, bottom int) {
			for row := top; row < bottom; row++ {
				levelTiles(plane, shown, row*side, side)
			}
		})
	}
}

// showsAny returns a plane of chroma's size that is zero where alpha is.
func showsAny(alpha raster.Plane) raster.Plane {
	shown := raster.NewPlane((alpha.Width+1)/2, (alpha.Height+1)/2, false)
	bands.Rows(shown.Height, 2*alpha.Width, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			out, upper, lower := shown.Row(y), alpha.Row(2*y), alpha.Row(min(2*y+1, alpha.Height-1))
			for x := range out {
				right := min(2*x+1, alpha.Width-1)
				out[x] = upper[2*x] | upper[right] | lower[2*x] | lower[right]
			}
		}
	})
	return shown
}

// levelTiles gives the hidden samples in a row of tiles the mean of those shown
// in and around their tile, or else the value that the tile before used.
func levelTiles(plane, shown raster.Plane, top, side int) {
	bounds := image.Rect(0, 0, plane.Width, plane.Height)
	level := uint8(128)
	for left := 0; left < plane.Width; left += side {
		tile := image.Rect(left, top, left+side, top+side).Intersect(bounds)
		if !hidesAny(shown.Sub(tile)) {
			continue
		}
		around := tile.Inset(-1).Intersect(bounds)
		if sum, count := sumShown(plane.Sub(around), shown.Sub(around)); count > 0 {
			level = uint8((sum + count/2) / count)
		}
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			samples := plane.Row(y)[left:]
			for x, opacity := range shown.Row(y)[left:tile.Max.X] {
				if opacity == 0 {
					samples[x] = level
				}
			}
		}
	}
}

func hidesAny(shown raster.Plane) bool {
	for y := range shown.Height {
		if bytes.IndexByte(shown.Row(y), 0) >= 0 {
			return true
		}
	}
	return false
}

func sumShown(plane, shown raster.Plane) (sum, count int) {
	for y := range shown.Height {
		samples := plane.Row(y)
		for x, opacity := range shown.Row(y) {
			if opacity > 0 {
				sum, count = sum+int(samples[x]), count+1
			}
		}
	}
	return sum, count
}

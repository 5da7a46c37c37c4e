package avif

import (
	"image"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
)

func Benchmark12MP(b *testing.B) {
	m := codectest.Scene(raster.Layout{Model: raster.YCbCr}, 4000, 3000, 1).Subsample(image.Pt(2, 2))
	for name, e := range map[string]engine{"embedded": embedded{}, "system": system(b)} {
		c := on(e)
		file := codectest.Encode(b, c, codectest.Describe(m), usual, m)
		b.Run("encode/"+name, func(b *testing.B) {
			for b.Loop() {
				codectest.Encode(b, c, codectest.Describe(m), usual, m)
			}
		})
		b.Run("decode/"+name, func(b *testing.B) {
			for b.Loop() {
				codectest.Decode(b, c, file)
			}
		})
	}
}

package gif

import (
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
)

// film returns frames that share no pixel and all need quantising.
func film() []*raster.Image {
	frames := make([]*raster.Image, 10)
	for i := range frames {
		frames[i] = codectest.Scene(rgb, 400, 300, uint64(i))
	}
	return frames
}

func BenchmarkEncode(b *testing.B) {
	frames := film()
	for b.Loop() {
		write(b, frames...)
	}
}

func BenchmarkDecode(b *testing.B) {
	file := write(b, film()...)
	for b.Loop() {
		codectest.Decode(b, Codec, file)
	}
}

package png

import (
	"testing"

	"satchel/internal/imaging/codec/codectest"
)

func BenchmarkEncode(b *testing.B) {
	m := codectest.Scene(rgb, 2000, 1500, 1)
	b.SetBytes(3 * 2000 * 1500)
	for b.Loop() {
		write(b, m)
	}
}

func BenchmarkDecode(b *testing.B) {
	file := write(b, codectest.Scene(rgb, 2000, 1500, 1))
	b.SetBytes(3 * 2000 * 1500)
	for b.Loop() {
		codectest.Decode(b, Codec, file)
	}
}

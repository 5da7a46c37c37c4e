package jpeg

import (
	"fmt"
	"io"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

// photo returns a phone's 12 MP photo, which has no restart markers.
func photo(b *testing.B) []byte {
	return testenv.Read(b, testenv.Corpus(b, "dog_exif_extended_xmp_icc.jpg"))
}

func BenchmarkDecode(b *testing.B) {
	file := photo(b)
	for _, bench := range []struct {
		name   string
		file   []byte
		shrink int
	}{
		{"camera", file, 1},
		{"half", file, 2},
		{"eighth", file, 8},
		{"restarts", transformed(b, file, Transformation{}, 0), 1},
		{"progressive", turbo(b, file, "jpegtran -progressive"), 1},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				decoded(b, bench.file, bench.shrink)
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	planar := decoded(b, photo(b), 1)
	run := func(name string, m *raster.Image, effort int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := encodeTo(b.Context(), io.Discard, m, codec.Options{Quality: 95, Effort: effort}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("typical", planar, 0)
	run("optimised", planar, 6)
	run("progressive", planar, 8)
	run("rgb", planar.Convert(rgbLayout), 0)
}

func BenchmarkQuarterTurn(b *testing.B) {
	file, turn := photo(b), Transformation{Orient: raster.Turn90}
	for _, effort := range []int{0, 6, 8} {
		b.Run(fmt.Sprint("effort", effort), func(b *testing.B) {
			for b.Loop() {
				if _, err := Transform(b.Context(), io.Discard, file, turn, meta.Set{}, codec.Options{Effort: effort}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

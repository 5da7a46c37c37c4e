package webp

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

var (
	rgb   = raster.Layout{Model: raster.RGB}
	rgba  = raster.Layout{Model: raster.RGB, Alpha: true}
	ycbcr = raster.Layout{Model: raster.YCbCr}

	lossy     = codec.Options{Quality: 90, Effort: codec.DefaultEffort}
	lossyBest = codec.Options{Quality: 90, Effort: 9}
	lossless  = codec.Options{Quality: 90, Effort: codec.DefaultEffort, Lossless: true}

	everyEncoder = map[string]codec.Options{"ours": lossy, "libwebp": lossyBest, "lossless": lossless}
)

// paint returns a picture whose samples are given by plane and place.
func paint(layout raster.Layout, width, height int, sample func(plane, x, y int) uint8) *raster.Image {
	m := raster.New(layout, width, height)
	for i, plane := range m.Planes {
		for y := range height {
			for x := range width {
				plane.Row(y)[x] = sample(i, x, y)
			}
		}
	}
	return m
}

// cutout returns a scene that is opaque, then fades, then is transparent.
func cutout(width, height int, seed uint64) *raster.Image {
	m := codectest.Scene(rgba, width, height, seed)
	for y := range height {
		for x := range width {
			m.Planes[3].Row(y)[x] = clampByte(int(900 * (0.75 - math.Hypot(float64(x)/float64(width), float64(y)/float64(height)))))
		}
	}
	return m
}

func write(tb testing.TB, options codec.Options, frames ...*raster.Image) []byte {
	tb.Helper()
	return codectest.Encode(tb, Codec, codectest.Describe(frames...), options, frames...)
}

func read(tb testing.TB, file []byte) *raster.Image {
	tb.Helper()
	_, frames := codectest.Decode(tb, Codec, file)
	return frames[0]
}

// packed returns a picture as interleaved RGBA, hidden colours included.
func packed(m *raster.Image) []byte {
	m, pixels := m.Convert(rgba), make([]byte, 4*m.Width*m.Height)
	for y := range m.Height {
		m.PackRow(pixels[4*m.Width*y:][:4*m.Width], y)
	}
	return pixels
}

// largestDifference compares how two pictures of one size look.
func largestDifference(a, b *raster.Image) (largest int) {
	p, q := packed(a), packed(b)
	for i := range p {
		difference := int(p[i]) - int(q[i])
		if i%4 != 3 {
			difference = (int(p[i])*int(p[i|3]) - int(q[i])*int(q[i|3])) / 255
		}
		largest = max(largest, difference, -difference)
	}
	return largest
}

func sameAlpha(a, b *raster.Image) bool {
	alpha := func(m *raster.Image) []byte {
		return packed(&raster.Image{Width: m.Width, Height: m.Height, Planes: m.Planes[3:], Subsampling: image.Pt(1, 1)})
	}
	return a.Alpha && b.Alpha && bytes.Equal(alpha(a), alpha(b))
}

// cwebp returns the path of the file that cwebp makes of m.
func cwebp(tb testing.TB, m *raster.Image, options string) string {
	tb.Helper()
	pam := fmt.Appendf(nil, "P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n%s", m.Width, m.Height, packed(m))
	path := testenv.Write(tb, "in.pam", pam)
	testenv.Run(tb, "cwebp", append(strings.Fields(options), path, "-o", path+".webp")...)
	return path + ".webp"
}

func dwebp(tb testing.TB, file []byte) *raster.Image {
	tb.Helper()
	head, pixels, _ := bytes.Cut(testenv.Run(tb, "dwebp", "-pam", testenv.Write(tb, "in.webp", file), "-o", "-"), []byte("ENDHDR\n"))
	var size image.Point
	if _, err := fmt.Sscanf(string(head), "P7\nWIDTH %d\nHEIGHT %d", &size.X, &size.Y); err != nil {
		tb.Fatal(err)
	}
	return paint(rgba, size.X, size.Y, func(plane, x, y int) uint8 { return pixels[4*(y*size.X+x)+plane] })
}

// webpinfo has the program check a file, in which it must find no flaw.
func webpinfo(tb testing.TB, file []byte) {
	tb.Helper()
	account := string(testenv.Run(tb, "webpinfo", "-diag", testenv.Write(tb, "in.webp", file)))
	if !strings.Contains(account, "No error detected") || strings.Contains(strings.ToLower(account), "warning") {
		tb.Errorf("webpinfo says:\n%s", account)
	}
}

package gif

import (
	"bytes"
	"compress/lzw"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	stdgif "image/gif"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/raster/rastertest"
	"satchel/internal/testenv"
)

// viewed composes an animation in the plainest way, as a browser shows it.
func viewed(g *stdgif.GIF) []*raster.Image {
	screen := image.NewNRGBA(image.Rect(0, 0, g.Config.Width, g.Config.Height))
	var frames []*raster.Image
	for i, m := range g.Image {
		before := slices.Clone(screen.Pix)
		imagedraw.Draw(screen, m.Rect, m, m.Rect.Min, imagedraw.Over)
		frames = append(frames, rastertest.FromStd(screen))
		switch g.Disposal[i] {
		case stdgif.DisposalBackground:
			imagedraw.Draw(screen, m.Rect, image.Transparent, image.Point{}, imagedraw.Src)
		case stdgif.DisposalPrevious:
			screen.Pix = before
		}
	}
	return frames
}

func randomRegion(random *rand.Rand, screen image.Point) image.Rectangle {
	if random.IntN(3) == 0 {
		return image.Rectangle{Max: screen}
	}
	x, y := random.IntN(screen.X), random.IntN(screen.Y)
	return image.Rect(x, y, x+1+random.IntN(screen.X-x), y+1+random.IntN(screen.Y-y))
}

// tangle returns a file with any mix of regions, tables, transparency and disposal.
func tangle(tb testing.TB, random *rand.Rand, colours int) []byte {
	tb.Helper()
	g := stdgif.GIF{Config: image.Config{Width: 11, Height: 9}}
	table := make(color.Palette, colours)
	for i := range 1 + random.IntN(7) {
		if i == 0 || random.IntN(6) == 0 {
			for j := range table {
				table[j] = color.RGBA{uint8(random.Uint32()), uint8(j), uint8(i), 255}
			}
		}
		m := image.NewPaletted(randomRegion(random, image.Pt(11, 9)), slices.Clone(table))
		for j := range m.Pix {
			m.Pix[j] = uint8(random.IntN(min(colours, 5)))
		}
		g.Image, g.Delay, g.Disposal = append(g.Image, m), append(g.Delay, 1+i), append(g.Disposal, byte(random.IntN(4)))
	}
	var out bytes.Buffer
	if err := stdgif.EncodeAll(&out, &g); err != nil {
		tb.Fatal(err)
	}
	// image/gif would blacken a transparent entry, so that no two tables agree.
	file := out.Bytes()
	for at := 0; ; {
		next := bytes.Index(file[at:], []byte{extensionIntroducer, graphicControlLabel, 4})
		if next < 0 {
			return file
		}
		at += next + 3
		if index := random.IntN(3); index < 2 {
			file[at], file[at+3] = file[at]|transparentFlag, byte(index)
		}
	}
}

func TestCompositionAgreesWithThePlainWay(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	seen := map[raster.Layout]bool{}
	for round := range 3000 {
		file := tangle(t, random, []int{2, 4, 256}[round%3])
		_, frames := codectest.Decode(t, Codec, file)
		wantSame(t, fmt.Sprint("animation ", round), frames, viewed(standard(t, file)))
		if frames[0].Model != raster.Indexed && round%3 != 2 {
			t.Fatalf("animation %d does not start Indexed", round)
		}
		for _, m := range frames[1:] {
			seen[m.Layout] = true
		}
	}
	if len(seen) != 4 {
		t.Errorf("later frames had only the layouts %v", seen)
	}
}

func TestExpandAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var e expander
	for range 200 {
		codeSize, longestRun := 2+random.IntN(7), 1<<random.IntN(12)
		var indices []byte
		for n := 1 + random.IntN(1<<random.IntN(18)); len(indices) < n; {
			indices = append(indices, bytes.Repeat([]byte{byte(random.IntN(1 << codeSize))}, 1+random.IntN(longestRun))...)
		}
		data, err := appendImageData(nil, indices, codeSize)
		if err != nil {
			t.Fatal(err)
		}
		n := len(indices) - random.IntN(2)*random.IntN(len(indices)) // surplus data is harmless
		if got, err := e.expand(data[1:], codeSize, n); err != nil || !bytes.Equal(got, indices[:n]) {
			t.Fatalf("%d indices of %d bits: %v", n, codeSize, err)
		}
		if _, err := e.expand(data[1:], codeSize, len(indices)+1); err == nil {
			t.Fatal("a missing pixel went unnoticed")
		}
	}
}

func TestFilesFromOtherPrograms(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, `
import sys
from PIL import Image, ImageDraw
frames = []
for i in range(5):
    m = Image.merge("RGB", [Image.effect_mandelbrot((161, 123), (-2, -1, 1, 1), 30 + 9 * c) for c in range(3)])
    ImageDraw.Draw(m).ellipse((20 * i, 9, 20 * i + 40, 70), (250, 40 * i, 0))
    frames.append(m)
frames[0].save(sys.argv[1] + "/still.gif", interlace=True)
Image.effect_noise((300, 300), 90).save(sys.argv[1] + "/noise.gif")
frames[0].save(sys.argv[1] + "/moving.gif", save_all=True, append_images=frames[1:], duration=70, loop=2)
`, dir)
	for _, name := range []string{"noise", "moving"} { // gifsicle keeps using a full code table
		testenv.Run(t, "gifsicle", "-O3", "--interlace", filepath.Join(dir, name+".gif"), "-o", filepath.Join(dir, name+"-O3.gif"))
	}
	for _, name := range []string{"still", "noise", "moving", "noise-O3", "moving-O3"} {
		path := filepath.Join(dir, name+".gif")
		header, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
		wantSame(t, name, frames, codectest.Pillow(t, path))
		if len(frames) > 1 && (header.Plays != 3 || header.Frames[4].Delay != 7*tick) {
			t.Errorf("%s: %+v", name, header)
		}
	}
}

func TestPublicFiles(t *testing.T) {
	for name, alpha := range map[string]bool{"dispose_bgnd.gif": false, "dispose_prev.gif": false, "star.gif": true} {
		path := testenv.Corpus(t, name)
		file := testenv.Read(t, path)
		header, frames := codectest.Decode(t, Codec, file)
		if want := (raster.Layout{Model: raster.Indexed, Alpha: alpha}); frames[0].Layout != want || header.Plays != 0 {
			t.Errorf("%s: %+v", name, header)
		}
		wantSame(t, name, frames, viewed(standard(t, file)))
		if name != "dispose_bgnd.gif" { // Pillow paints a background colour where browsers leave holes
			wantSame(t, name+" in Pillow", frames, codectest.Pillow(t, path))
		}
		again := codectest.Encode(t, Codec, header, usual, frames...)
		wantSame(t, name+" written again", codectest.Pillow(t, testenv.Write(t, name, again)), frames)
	}
}

// handMade returns a file whose table is black, red, green and blue.
func handMade(screen image.Point, blocks ...[]byte) []byte {
	start := append(appendPoint([]byte("GIF89a"), screen), colourTableFlag|1, 0, 0, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255)
	return append(slices.Concat(append([][]byte{start}, blocks...)...), trailer)
}

// block returns an image of one index.
func block(region image.Rectangle, index byte) []byte {
	var code bytes.Buffer
	w := lzw.NewWriter(&code, lzw.LSB, 3)
	_, _ = w.Write(bytes.Repeat([]byte{index}, min(area(region), 1000)))
	w.Close()
	descriptor := appendPoint(appendPoint([]byte{imageSeparator}, region.Min), region.Size())
	return slices.Concat(descriptor, []byte{0, 3, byte(code.Len())}, code.Bytes(), []byte{0})
}

// picture spells the last frame with a letter for each pixel.
func picture(tb testing.TB, file []byte) string {
	tb.Helper()
	_, frames := codectest.Decode(tb, Codec, file)
	m := frames[len(frames)-1].Convert(rgba)
	letters := map[string]byte{"\x00\x00\x00\xff": 'k', "\xff\x00\x00\xff": 'r', "\x00\xff\x00\xff": 'g', "\x00\x00\x00\x00": '.'}
	var text []byte
	for y := range m.Height {
		row := make([]byte, 4*m.Width)
		m.PackRow(row, y)
		for pixel := range slices.Chunk(row, 4) {
			text = append(text, letters[string(pixel)])
		}
		text = append(text, ' ')
	}
	return strings.TrimSpace(string(text))
}

func TestHarmlessFlaws(t *testing.T) {
	screen, red := image.Pt(3, 2), block(image.Rect(0, 0, 3, 2), 1)
	whole := handMade(screen, red)
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"no trailer":             {whole[:len(whole)-1], "rrr rrr"},
		"rubbish for a trailer":  {append(slices.Clone(whole[:len(whole)-1]), "junk"...), "rrr rrr"},
		"trailing bytes":         {append(slices.Clone(whole), red...), "rrr rrr"},
		"spare terminator":       {handMade(screen, red, []byte{0}, block(image.Rect(0, 0, 1, 1), 2)), "grr rrr"},
		"first frame overhangs":  {handMade(image.Pt(1, 1), red), "rrr rrr"},
		"screen without a size":  {handMade(image.Point{}, red), "rrr rrr"},
		"later frame overhangs":  {handMade(screen, red, block(image.Rect(2, 1, 9, 9), 2)), "rrr rrg"},
		"frame off the screen":   {handMade(screen, red, block(image.Rect(5, 5, 9, 9), 2)), "rrr rrr"},
		"empty frame":            {handMade(screen, red, block(image.Rect(1, 1, 1, 1), 2)), "rrr rrr"},
		"frame within a margin":  {handMade(screen, block(image.Rect(1, 0, 2, 1), 2)), ".g. ..."},
		"index beyond the table": {handMade(screen, block(image.Rect(0, 0, 3, 2), 7)), "kkk kkk"},
	} {
		if got := picture(t, test.file); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	screen, red := image.Pt(3, 2), block(image.Rect(0, 0, 3, 2), 1)
	for want, blocks := range map[string][][]byte{
		"before its frame is full": {block(image.Rect(0, 0, 40, 40), 1)},
		"before defining it":       {append(slices.Clone(red[:11]), 2, 0xf8, 0xff, 0)},
		"code size is 12":          {slices.Concat(red[:10], []byte{12}, red[11:])},
		"no block starts with":     {red, {0x77}, red},
		"on a screen of 3x2":       {red, block(image.Rect(0, 0, 60000, 60000), 1)},
		"holds no picture":         {},
	} {
		if err := codectest.FirstError(t.Context(), Codec, handMade(screen, blocks...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := codectest.FirstError(cancelled, Codec, handMade(screen, red)); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}

func TestTruncationIsReported(t *testing.T) {
	file := write(t, codectest.Scene(rgb, 12, 9, 1), codectest.Scene(rgb, 12, 9, 2))
	accepted := 0
	for n := len("GIF89a"); n < len(file); n++ {
		if err := codectest.FirstError(t.Context(), Codec, file[:n]); err == nil {
			accepted++
		} else if !errors.Is(err, codec.ErrTruncated) {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
	// A cut just after either frame's last pixel cannot be told from a missing trailer.
	if accepted > 2*4 {
		t.Errorf("%d cuts went unnoticed", accepted)
	}
}

func TestOpenIsLightOnManyFrames(t *testing.T) {
	file := handMade(image.Pt(1000, 1000), bytes.Repeat(block(image.Rect(0, 0, 1, 1), 1), 100_000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	p, err := Codec.Open(file)
	runtime.ReadMemStats(&after)
	if err != nil || len(p.Frames) != 100_000 {
		t.Fatal(err)
	}
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 8<<20 {
		t.Errorf("opening took %d bytes", spent)
	}
}

func TestXMPFromExiftool(t *testing.T) {
	m := codectest.Scene(rgb, 12, 9, 1)
	path := testenv.Write(t, "tagged.gif", write(t, m, m))
	testenv.Run(t, "exiftool", "-overwrite_original", "-XMP:City=Atlantis", "-XMP:Title=Kept", "-Comment=hello", path)
	file := testenv.Read(t, path)
	header, frames := codectest.Decode(t, Codec, file)
	if xmp := header.Meta.XMP; !bytes.HasPrefix(xmp, []byte("<?xpacket")) || !bytes.HasSuffix(xmp, []byte("?>")) {
		t.Errorf("the packet is %q", xmp)
	}
	if !slices.Equal(header.Meta.Other, []string{"GIF comment"}) {
		t.Errorf("the rest is %q", header.Meta.Other)
	}
	edited, err := Codec.EditBlocks(file, func(kind meta.Kind, block []byte) {
		if kind == meta.XMP {
			copy(block, bytes.ReplaceAll(block, []byte("Atlantis"), make([]byte, len("Atlantis"))))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	if out := testenv.Run(t, "exiftool", "-s3", "-City", "-Title", "-Warning", testenv.Write(t, "edited.gif", edited)); strings.TrimSpace(string(out)) != "Kept" {
		t.Errorf("exiftool reads %q", out)
	}
	_, after := codectest.Decode(t, Codec, edited)
	wantSame(t, "edited", after, frames)
}

func smallFiles(tb testing.TB) [][]byte {
	random := rand.New(rand.NewPCG(5, 5))
	red := block(image.Rect(0, 0, 3, 20), 1)
	interlaced := slices.Clone(red)
	interlaced[9] = interlaceFlag
	xmp := []byte("\x21\xff" + xmpApplication + "\x04<x/>\x00")
	return [][]byte{
		tangle(tb, random, 2), tangle(tb, random, 4), tangle(tb, random, 16),
		write(tb, sprites(random, rgba, 4)...),
		handMade(image.Pt(3, 20), xmp, red, interlaced),
	}
}

func TestDamagedFiles(t *testing.T) {
	for _, file := range smallFiles(t) {
		codectest.Damage(t, Codec, file)
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, Codec, file) })
}

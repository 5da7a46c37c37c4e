package heif

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// Real encoders and decoders judge the container in the tests of avif and heic.
// These tests reach the forms that those programs do not write.

const tiff = "MM\x00*\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00"

var greyConfig = []byte{0x81, 0, 0x1c, 0}

// flat stands in for a library: it fills a picture with its sample's first byte.
type flat struct{}

func (flat) Decode(_ context.Context, s Stream, _ *NCLX, _ int) iter.Seq2[*Decoded, error] {
	return func(yield func(*Decoded, error) bool) {
		for _, sample := range s.Samples {
			if len(sample.Data) == 0 {
				yield(nil, errors.New("no data"))
				return
			}
			format := Format{Depth: 8, Subsampling: image.Pt(1, 1), NCLX: *Unprofiled(true)}
			if !yield(&Decoded{Format: format, Size: s.Size, Planes: []Plane{{Bytes: sample.Data}}}, nil) {
				return
			}
		}
	}
}

var container = &codec.Codec{
	Name:       "HEIF",
	Match:      func(data []byte) bool { return HasBrand(data, "mif1") },
	EditBlocks: EditBlocks,
	Open: func(data []byte) (*codec.Picture, error) {
		f, err := Read(data)
		if err != nil {
			return nil, err
		}
		for _, l := range f.Layers() {
			l.NCLX = cmp.Or(l.NCLX, Unprofiled(true))
		}
		return f.Picture(flat{}), nil
	},
}

func encoded(tb testing.TB, f *File) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := f.Write(&file); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func mustRead(tb testing.TB, file []byte) *File {
	tb.Helper()
	f, err := Read(file)
	if err == nil {
		err = f.Damage
	}
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// randomFile returns a still, a grid or a sequence, as Read would describe it.
func randomFile(seed uint64) *File {
	random := rand.New(rand.NewPCG(seed, 1))
	either := func() bool { return random.IntN(2) == 0 }
	cell, count, frames := image.Pt(2+random.IntN(9), 2+random.IntN(9)), image.Pt(1, 1), 1
	f := &File{Orientation: raster.Orientation(1 + random.IntN(8))}
	size := cell
	switch seed % 3 {
	case 1:
		count = image.Pt(1+random.IntN(3), 1+random.IntN(3))
		size = image.Pt(cell.X*count.X-random.IntN(2), cell.Y*count.Y-random.IntN(2))
	case 2:
		frames, f.Plays = 2+random.IntN(3), random.IntN(4)
		for range frames {
			f.Delays = append(f.Delays, time.Duration(1+random.IntN(5000))*time.Millisecond)
		}
	}
	layer := func() Layer {
		l := Layer{Size: size, Columns: count.X}
		for range count.X * count.Y {
			s := Stream{Coding: AV1, Config: greyConfig, Size: cell, Depth: 8, Grey: true}
			for i := range frames {
				s.Samples = append(s.Samples, Sample{bytes.Repeat([]byte{byte(random.Int())}, 1+random.IntN(4)), i == 0 || either()})
			}
			l.Cells = append(l.Cells, s)
		}
		return l
	}
	f.Colour, f.Crop = layer(), image.Rectangle{Max: size}
	if either() {
		f.Alpha, f.Premultiplied = new(layer()), either()
	}
	if either() {
		f.Colour.NCLX = &NCLX{random.IntN(13), random.IntN(19), random.IntN(3), either()}
	}
	if either() {
		f.Meta = meta.Set{EXIF: []byte(tiff), XMP: []byte("<xmp/>"), ICC: []byte("profile")}
	}
	return f
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	for seed := range uint64(600) {
		want := randomFile(seed)
		if got := mustRead(t, encoded(t, want)); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\ngot  %+v\nwant %+v", seed, got, want)
		}
	}
}

func TestCellsLandInPlace(t *testing.T) {
	for seed := uint64(1); seed < 90; seed += 3 {
		f := randomFile(seed)
		f.Premultiplied = false
		_, frames := codectest.Decode(t, container, encoded(t, f))
		for i, l := range f.Layers() {
			cell := l.Cells[0].Size
			for at, got := range frames[0].Planes[i].Pix {
				x, y := at%l.Size.X, at/l.Size.X
				if want := l.Cells[y/cell.Y*l.Columns+x/cell.X].Samples[0].Data[0]; got != want {
					t.Fatalf("seed %d, layer %d at %d,%d: got %d, want %d", seed, i, x, y, got, want)
				}
			}
		}
	}
}

func TestDamage(t *testing.T) {
	for seed := range uint64(24) {
		codectest.Damage(t, container, encoded(t, randomFile(seed)))
	}
}

func TestEveryPrefixIsAnError(t *testing.T) {
	for seed := range uint64(12) {
		file := encoded(t, randomFile(seed))
		for n := range file {
			f, err := Read(file[:n])
			if err == nil {
				err = f.Damage
			}
			if !errors.Is(err, codec.ErrTruncated) {
				t.Fatalf("seed %d, %d of %d bytes: got %v", seed, n, len(file), err)
			}
		}
	}
}

func FuzzContainer(f *testing.F) {
	for seed := range uint64(12) {
		f.Add(encoded(f, randomFile(seed)))
	}
	f.Add(scattered())
	f.Add(slices.Concat(withCompanions(), newBox("mpvd", "video")))
	f.Fuzz(func(t *testing.T, file []byte) { codectest.Survive(t, container, file) })
}

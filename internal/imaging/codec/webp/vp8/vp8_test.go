package vp8

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/simd/simdtest"
	"satchel/internal/testenv"
)

// patchwork returns a picture whose slopes, flat patches, stripes and noise call
// for every mode and every size of level.
func patchwork(size image.Point, seed uint64) (p Planes) {
	random := rand.New(rand.NewPCG(seed, 3))
	for i := range p {
		bounds := image.Rectangle{Max: size}
		if i > 0 {
			bounds.Max = size.Add(image.Pt(1, 1)).Div(2)
		}
		p[i] = codectest.Scene(raster.Layout{}, bounds.Dx(), bounds.Dy(), seed+uint64(i)).Planes[0]
		for range 1 + bounds.Dx()*bounds.Dy()/1500 {
			corner := image.Pt(random.IntN(bounds.Dx()), random.IntN(bounds.Dy()))
			patch := p[i].Sub(image.Rect(0, 0, 1+random.IntN(50), 1+random.IntN(50)).Add(corner).Intersect(bounds))
			dx, dy, noise, contrast := random.IntN(7)-3, random.IntN(7)-3, 1<<random.IntN(9), random.IntN(256)
			for y := range patch.Height {
				for x := range patch.Width {
					patch.Row(y)[x] = uint8((x*dx+y*dy)>>3&1*contrast + random.IntN(noise))
				}
			}
		}
	}
	return p
}

// sizeFor starts with the awkward sizes and goes on with seeded ones, of which
// some are wide enough for rows to run in parallel.
func sizeFor(i int) image.Point {
	awkward := []image.Point{{1, 1}, {1, 2}, {2, 1}, {3, 3}, {15, 17}, {16, 16}, {17, 15}, {33, 1}, {1, 33}, {16383, 2}, {2, 16383}}
	if i < len(awkward) {
		return awkward[i]
	}
	random := rand.New(rand.NewPCG(uint64(i), 4))
	if i%10 == 0 {
		return image.Pt(512+random.IntN(600), 1+random.IntN(300))
	}
	return image.Pt(1+random.IntN(100), 1+random.IntN(100))
}

// samples returns the planes as the YUV files of cwebp and dwebp hold them.
func samples(p Planes) (all []byte) {
	for _, plane := range p {
		for y := range plane.Height {
			all = append(all, plane.Row(y)...)
		}
	}
	return all
}

func cwebp(t *testing.T, p Planes, options string) []byte {
	t.Helper()
	args := strings.Fields(fmt.Sprintf("-quiet -s %d %d %s -o -", p[0].Width, p[0].Height, options))
	file := testenv.Run(t, "cwebp", append(args, testenv.Write(t, "in.yuv", samples(p)))...)
	return file[20:]
}

func dwebp(t *testing.T, frame []byte) []byte {
	t.Helper()
	padded := append(slices.Clone(frame), make([]byte, len(frame)%2)...)
	file := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(12+len(padded)))
	file = binary.LittleEndian.AppendUint32(append(file, "WEBPVP8 "...), uint32(len(frame)))
	return testenv.Run(t, "dwebp", "-quiet", "-yuv", testenv.Write(t, "in.webp", append(file, padded...)), "-o", "-")
}

func mustEncode(tb testing.TB, p Planes, options Options) []byte {
	tb.Helper()
	frame, err := Encode(tb.Context(), p, options)
	if err != nil {
		tb.Fatal(err)
	}
	return frame
}

func mustDecode(tb testing.TB, frame []byte) Planes {
	tb.Helper()
	p, err := Decode(tb.Context(), frame)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func psnr(a, b []byte) float64 {
	sum := 0
	for i := range a {
		sum += (int(a[i]) - int(b[i])) * (int(a[i]) - int(b[i]))
	}
	return 10 * math.Log10(255*255*float64(len(a))/float64(sum))
}

func bothWays(f func()) {
	f()
	simdtest.Portably(f)
}

func TestDecodeMatchesDwebp(t *testing.T) {
	for quality := range 101 {
		random := rand.New(rand.NewPCG(uint64(quality), 5))
		options := fmt.Sprintf("-q %d -m %d -segments %d -sns %d -f %d -sharpness %d %s",
			quality, random.IntN(7), 1+random.IntN(4), random.IntN(101), random.IntN(101), random.IntN(8),
			[]string{"-strong", "-strong", "-nostrong"}[random.IntN(3)])
		size := sizeFor(quality)
		frame := cwebp(t, patchwork(size, uint64(quality)), options)
		want := dwebp(t, frame)
		bothWays(func() {
			if !bytes.Equal(samples(mustDecode(t, frame)), want) {
				t.Errorf("%v with %s differs", size, options)
			}
		})
	}
}

// No encoder at hand writes relative segments or filter deltas, so these frames
// have a made-up header and then noise, which decodes as modes and tokens.
func TestDecodeMatchesDwebpOnRareHeaders(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 6))
		noise := func(n int) []byte {
			data := make([]byte, n)
			for i := range data {
				data[i] = uint8(random.IntN(255)) // a partition cannot start with 255
			}
			return data
		}
		frame, err := joinPartitions(image.Pt(40, 40), rareHeader(random), [][]byte{noise(5000), noise(5000)})
		if err != nil {
			t.Fatal(err)
		}
		want := dwebp(t, frame)
		bothWays(func() {
			if !bytes.Equal(samples(mustDecode(t, frame)), want) {
				t.Errorf("seed %d differs", seed)
			}
		})
	}
}

// rareHeader keeps the quantisers small, so that no coefficient overflows.
func rareHeader(random *rand.Rand) []byte {
	var s decisions
	coin := func() bool {
		heads := random.IntN(3) > 0
		s.flag(heads)
		return heads
	}
	signed := func(count, bits, limit int) {
		for range count {
			s.optional(bits, random.IntN(2*limit+1)-limit)
		}
	}
	s.literal(2, 0)
	if coin() { // segments
		mapped := coin()
		if coin() {
			coin()
			signed(segmentCount, 7, 2)
			signed(segmentCount, 6, 63)
		}
		for range int(bit(mapped)) * (segmentCount - 1) {
			if coin() {
				s.literal(8, random.IntN(256))
			}
		}
	}
	s.flag(random.IntN(4) == 0) // the simple filter
	s.literal(9, random.IntN(1<<9))
	if adjusted := coin(); adjusted && coin() {
		signed(8, 6, 30)
	}
	s.literal(2, 1) // two partitions
	s.literal(7, random.IntN(3))
	signed(len(quantizerDeltas{}), 4, 2)
	s.flag(false)
	for at := range tokenNodes {
		s.bool(*tokenUpdateProbs.at(at), false)
	}
	for range 4000 {
		s.flag(random.IntN(2) == 0)
	}
	e := newBoolEncoder()
	e.write(s)
	return e.finish()
}

func TestEncodeEveryQuality(t *testing.T) {
	for i := range 101 {
		size, options := sizeFor(i), Options{Quality: 100 - i, Method: (i + 2) % (MaxMethod + 1)}
		source := patchwork(size, uint64(i))
		frame := mustEncode(t, source, options)
		got := dwebp(t, frame)
		if !bytes.Equal(samples(mustDecode(t, frame)), got) {
			t.Errorf("%v with %+v: dwebp decodes it differently", size, options)
		}
		// An error of a quarter of the coarsest step on every sample is more than
		// quantising causes, and less than a wrong prediction does.
		step := float64(acSteps[min(round(segmentScales[3]*quantizerFor(options.Quality)), maxQuantizer)])
		if got, least := psnr(got, samples(source)), 20*math.Log10(255/(0.3+step/4)); got < least {
			t.Errorf("%v with %+v: %.1f dB, want %.1f", size, options, got, least)
		}
	}
}

func TestEncodeIsTheSameEverywhere(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	source := patchwork(image.Pt(1300, 420), 1)
	for _, options := range []Options{{Quality: 100, Method: 2}, {Quality: 60, Method: 1}, {Quality: 5}} {
		runtime.GOMAXPROCS(1)
		want := mustEncode(t, source, options)
		wantSamples := samples(mustDecode(t, want))
		runtime.GOMAXPROCS(5)
		bothWays(func() {
			if !bytes.Equal(mustEncode(t, source, options), want) || !bytes.Equal(samples(mustDecode(t, want)), wantSamples) {
				t.Errorf("%+v depends on the cores or the kernels", options)
			}
		})
	}
}

// repeated returns a large picture in little memory: its rows overlap.
func repeated(size image.Point) (p Planes) {
	const stride = 255
	for i, plane := range patchwork(image.Pt(2*stride, 2*size.Y+200), 1) {
		p[i] = raster.Plane{Width: size.X >> min(i, 1), Height: size.Y >> min(i, 1), Stride: plane.Stride, Pix: plane.Pix}
	}
	return p
}

func TestModesOf64MegapixelsFitTheFirstPartition(t *testing.T) {
	if testing.Short() {
		t.Skip("encodes 64 MP")
	}
	frame := mustEncode(t, repeated(image.Pt(8000, 8000)), Options{Quality: 30, Method: MaxMethod})
	if first, _, _ := cutFirstPartition(frame); len(first) < maxFirstPartLen*3/4 {
		t.Errorf("the first partition has only %d bytes, so its limit was not tested or not used", len(first))
	}
	mustDecode(t, frame)
}

func TestBudgetCoversTheDearestModes(t *testing.T) {
	book := modeCodes()
	luma, chroma := slices.Max(book.lumaCost[:]), slices.Max(book.chromaCost[:])
	if chroma > chromaModeCost || luma+chroma > wholeModesCost {
		t.Errorf("luma can cost %d and chroma %d", luma, chroma)
	}
	if share, _ := shareModes(200e6 / 256); int(share) < book.lumaCost[modeDC]+book.chromaCost[modeDC] {
		t.Errorf("at 200 MP a macroblock may spend only %d", share)
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	frame := mustEncode(t, patchwork(image.Pt(40, 40), 2), Options{Quality: 70, Method: MaxMethod})
	want := samples(mustDecode(t, frame))
	for n := range frame {
		got, err := Decode(t.Context(), frame[:n])
		// The last byte may hold nothing but the coder's look-ahead.
		if harmless := n == len(frame)-1 && err == nil && bytes.Equal(samples(got), want); !harmless && !errors.Is(err, codec.ErrTruncated) {
			t.Errorf("%d of %d bytes: %v", n, len(frame), err)
		}
	}
}

func TestACutStopsParallelRows(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	frame := mustEncode(t, patchwork(image.Pt(1100, 500), 2), Options{Quality: 70})
	if _, err := Decode(t.Context(), frame[:len(frame)-2000]); !errors.Is(err, codec.ErrTruncated) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicStopsParallelRows(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer func() {
		if cause := recover(); cause != "row 5" {
			t.Errorf("recovered %v", cause)
		}
	}()
	const columns = 100
	w := newWavefront(20)
	_ = w.run(t.Context(), columns, func() func(int) error {
		return func(y int) error {
			return w.sweep(y, 0, columns, func(x int) {
				if y == 5 && x == columns/2 {
					panic("row 5")
				}
			})
		}
	})
}

func TestCancel(t *testing.T) {
	source := patchwork(image.Pt(600, 40), 1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Encode(ctx, source, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Encode: %v", err)
	}
	if _, err := Decode(ctx, mustEncode(t, source, Options{})); !errors.Is(err, context.Canceled) {
		t.Errorf("Decode: %v", err)
	}
}

func TestBooleansRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	for length := range 2000 {
		// Mostly ones make the long runs of 255 that a carry has to cross.
		batch, zeroOdds := make(decisions, length), 2+random.IntN(100)
		for i := range batch {
			batch[i] = decision{uint8(random.IntN(256)), bit(random.IntN(zeroOdds) > 0)}
		}
		e := newBoolEncoder()
		e.write(batch)
		d := newBoolDecoder(e.finish())
		for i, want := range batch {
			if bit(d.bool(want.prob)) != want.bit || d.overrun() {
				t.Fatalf("boolean %d of %d is wrong", i, length)
			}
		}
	}
}

// FuzzDecode checks that the kernels and their twins agree on any frame.
func FuzzDecode(f *testing.F) {
	for i := range 6 {
		f.Add(mustEncode(f, patchwork(image.Pt(9+7*i, 35), uint64(i)), Options{Quality: 20 * i, Method: i % 3}))
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		if size, err := Size(frame); err != nil || size.X*size.Y > 1<<18 {
			return
		}
		got, err := Decode(t.Context(), frame)
		simdtest.Portably(func() {
			want, wantErr := Decode(t.Context(), frame)
			if !errors.Is(err, wantErr) || !bytes.Equal(samples(got), samples(want)) {
				t.Errorf("the kernels change the result: %v, %v", err, wantErr)
			}
		})
	})
}

package vp8

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"satchel/internal/imaging/raster"
	"satchel/internal/imaging/simd"
	"satchel/internal/imaging/simd/simdtest"
)

// guarded returns a value that ends at an unreadable page.
func guarded[T any](t *testing.T) *T {
	var v T
	return (*T)(unsafe.Pointer(&simdtest.Guarded(t, int(unsafe.Sizeof(v)))[0]))
}

// scatter fills samples with noise of any strength, or with only 0 and 255.
func scatter(random *rand.Rand, samples []uint8) {
	base, spread := random.IntN(256), 1<<random.IntN(12)
	for i := range samples {
		samples[i] = clampByte(base + random.IntN(spread) - spread/2)
	}
}

// A workbench is all that a kernel may read or write.
type workbench struct {
	source, canvas *canvas
	strip, levels  *strip
	ends           *[stripBlocks]uint8
}

func (w workbench) reset(random *rand.Rand) {
	scatter(random, w.source[:])
	scatter(random, w.canvas[:])
	spread := 2 << random.IntN(16)
	for i := range w.strip {
		for j := range w.strip[i] {
			w.strip[i][j] = int16(random.IntN(spread) - spread/2)
		}
	}
	*w.levels, *w.ends = strip{}, [stripBlocks]uint8{}
}

// compareTwins runs trial twice for each seed, with and without the kernels.
func compareTwins(t *testing.T, trial func(*rand.Rand) any) {
	if !simd.AVX2 {
		t.Skip("the AVX2 kernels cannot run here")
	}
	for seed := range uint64(2000) {
		got := trial(rand.New(rand.NewPCG(seed, 8)))
		simdtest.Portably(func() {
			if want := trial(rand.New(rand.NewPCG(seed, 8))); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
			}
		})
	}
}

func TestKernelsEqualTheirTwins(t *testing.T) {
	w := workbench{guarded[canvas](t), guarded[canvas](t), guarded[strip](t), guarded[strip](t), guarded[[stripBlocks]uint8](t)}
	p := guarded[prices](t)
	last := &w.strip[stripBlocks-1]
	anyBlock := func(r *rand.Rand) int { return blockAt(r.IntN(lumaBlocks)) }
	anyStrip := func(r *rand.Rand) int { return blockAt(r.IntN(y2Block) &^ (stripBlocks - 1)) }
	anyColumn := func(r *rand.Rand) (at, left, rows int) {
		s := squares[r.IntN(len(squares))]
		return s.at + r.IntN(s.size)&^(columnWidth-1), s.left, s.size
	}
	var result [wholeModeCount]int
	for name, call := range map[string]func(*rand.Rand){
		"predictBlock":   func(r *rand.Rand) { predictBlock(w.canvas, anyBlock(r), mode(r.IntN(modeCount))) },
		"addBlock":       func(r *rand.Rand) { addBlock(w.canvas, anyBlock(r), last) },
		"addStrip":       func(r *rand.Rand) { addStrip(w.canvas, anyStrip(r), w.strip) },
		"transformBlock": func(r *rand.Rand) { transformBlock(last, w.source, w.canvas, anyBlock(r)) },
		"transformStrip": func(r *rand.Rand) { transformStrip(w.strip, w.source, w.canvas, anyStrip(r)) },
		"activity":       func(*rand.Rand) { result[0] = activity(w.source) },
		"trueMotion": func(r *rand.Rand) {
			at, left, rows := anyColumn(r)
			trueMotion(w.canvas, at, left, rows)
		},
		"scoreColumn": func(r *rand.Rand) {
			at, left, rows := anyColumn(r)
			scoreColumn(&result, w.source, w.canvas, at, left, rows, uint8(r.IntN(256)))
		},
		"chooseBlock": func(r *rand.Rand) {
			for m := range p {
				p[m] = uint32(r.IntN(1<<r.IntN(10))<<priceShift | m)
			}
			result[0] = int(chooseBlock(w.source, w.canvas, anyBlock(r), p))
		},
		"quantizeBlocks": func(r *rand.Rand) {
			q := newQuantizer(stepsFor(r.IntN(maxQuantizer+1), quantizerDeltas{}).luma, float64(r.IntN(1<<r.IntN(14))))
			transformStrip(w.strip, w.source, w.canvas, anyStrip(r))
			first := r.IntN(stripBlocks)
			score, coded := quantizeBlocks(&q, w.strip[first:], w.levels[first:], w.ends[first:])
			result[0], result[1] = score, int(coded)
		},
	} {
		t.Run(name, func(t *testing.T) {
			compareTwins(t, func(random *rand.Rand) any {
				w.reset(random)
				result = [...]int{1, 2, 3, 4}
				call(random)
				return [...]any{result, string(w.source[:]), string(w.canvas[:]), *w.strip, *w.levels, *w.ends}
			})
		})
	}
}

func TestFilterEqualsItsTwin(t *testing.T) {
	var planes Planes
	for i, s := range squares {
		side := 2 * s.size
		planes[i] = raster.Plane{Width: side, Height: side, Stride: side, Pix: simdtest.Guarded(t, side*side)}
	}
	compareTwins(t, func(random *rand.Rand) any {
		for _, plane := range planes {
			scatter(random, plane.Pix)
		}
		f := filterHeader{level: 1, sharpness: random.IntN(8)}
		f.apply(&planes, random.IntN(2), random.IntN(2), f.limitsFor(segment{filterLevel: random.IntN(maxFilterLevel + 1)}, false), true)
		return string(samples(planes))
	})
}

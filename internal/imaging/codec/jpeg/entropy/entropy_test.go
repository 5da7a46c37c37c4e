package entropy

import (
	"math/rand/v2"
	"slices"
	"testing"

	"satchel/internal/imaging/codec/jpeg/dct"
)

func TestOptimalTables(t *testing.T) {
	var skewed, even Frequencies
	for symbol := range 40 { // unlimited, the longest code would have 40 bits
		skewed[symbol] = 1 << symbol
	}
	for symbol := range even {
		even[symbol] = 1
	}
	for name, test := range map[string]struct {
		frequencies Frequencies
		want        [maxCodeLength]uint8
	}{
		"one symbol": {Frequencies{7: 100}, [16]uint8{1}},
		"halving":    {Frequencies{8, 4, 2, 1}, [16]uint8{1, 1, 1, 1}},
		"all alike":  {even, [16]uint8{7: 255, 8: 1}},
	} {
		if got := test.frequencies.Optimal().Counts; got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
	spec, coded := skewed.Optimal(), 0
	for symbol, c := range spec.codes() {
		if coded++; c.bits == 1<<c.length-1 || symbol == 39 && c.length != 1 {
			t.Errorf("symbol %d has the code %0*b", symbol, c.length, c.bits)
		}
	}
	if !spec.Valid(AC) || coded != 40 {
		t.Errorf("got %+v", spec)
	}
}

// randomBlocks are from empty to full, with values of every size.
func randomBlocks(random *rand.Rand, n int) []dct.Block {
	blocks := make([]dct.Block, n)
	for i := range blocks {
		smallest := random.IntN(10)
		for range random.IntN(1 << random.IntN(9)) {
			blocks[i][random.IntN(64)] = int16(random.IntN(2047)-1023) >> random.IntN(1+smallest)
		}
	}
	return blocks
}

// send writes with optimal tables, and returns a reader and the decoders for them.
func send(write func(w *Writer)) (r *Reader, dc, ac *Decoder) {
	var tally Tally
	counter := NewCounter(&tally)
	write(counter)
	counter.Finish()
	w := NewWriter(NewEncoder(tally.Optimal()))
	write(w)
	r = new(Reader)
	r.Reset(w.Finish())
	return r, NewDecoder(tally[DC][0].Optimal()), NewDecoder(tally[AC][0].Optimal())
}

func TestSequentialRoundTrip(t *testing.T) {
	want := randomBlocks(rand.New(rand.NewPCG(1, 1)), 3000)
	r, dc, ac := send(func(w *Writer) {
		for i := range want {
			w.Sequential(&want[i], i%3, 0)
		}
	})
	got := make([]dct.Block, len(want))
	for i := range got {
		r.Sequential(&got[i], i%3, dc, ac)
	}
	if r.Err() != nil || !slices.Equal(got, want) {
		t.Errorf("the blocks changed: %v", r.Err())
	}
}

func TestProgressiveRoundTrip(t *testing.T) {
	// The middle outlasts the longest run of ended bands, and owes correction bits.
	want := randomBlocks(rand.New(rand.NewPCG(2, 2)), 2000)
	want = slices.Insert(want, 1000, slices.Repeat([]dct.Block{{40: -13}}, maxEOBRun+9)...)
	got := make([]dct.Block, len(want))
	for _, band := range []Band{{1, 20, 0, 2}, {21, 63, 0, 2}, {1, 63, 2, 1}, {1, 62, 1, 0}, {63, 63, 1, 0}} {
		write, read := (*Writer).FirstAC, (*Reader).FirstAC
		if band.High > 0 {
			write, read = (*Writer).RefineAC, (*Reader).RefineAC
		}
		r, _, ac := send(func(w *Writer) {
			for i := range want {
				write(w, &want[i], 0, band)
			}
		})
		for i := range got {
			read(r, &got[i], ac, band)
		}
		if err := r.Err(); err != nil {
			t.Fatalf("%+v: %v", band, err)
		}
	}
	for i := range got {
		if !slices.Equal(got[i][1:], want[i][1:]) {
			t.Fatalf("block %d is %v, want %v", i, got[i], want[i])
		}
	}
}

package mask

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/vp8l"
)

// roundTrip decodes with x/image, after putting back the header.
func roundTrip(t *testing.T, samples []uint8, width int) {
	t.Helper()
	w := bitWriter{out: []byte{0x2f}}
	w.write(width-1, 14)
	w.write(len(samples)/width-1, 18)
	m, err := vp8l.Decode(bytes.NewReader(append(w.finish(), Encode(samples, width)...)))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range samples {
		if got := m.(*image.NRGBA).Pix[4*i+1]; got != want {
			t.Fatalf("sample %d of %d is %d, want %d", i, len(samples), got, want)
		}
	}
}

// Doubling counts would give codes of 17 bits, were there no limit.
func TestCodesStayWithinTheLongestLength(t *testing.T) {
	counts := make([]int, 18)
	for i := range counts {
		counts[i] = 1 << i
	}
	for _, limit := range []int{maxLengthLength, maxCodeLength} {
		room := 1 << limit
		for _, length := range newPrefixCode(counts, limit).lengths {
			if length < 1 || length > limit {
				t.Fatalf("a code of %d bits under the limit %d", length, limit)
			}
			room -= 1 << (limit - length)
		}
		if room != 0 {
			t.Errorf("under the limit %d the code is not complete", limit)
		}
	}
}

func TestARepeatBeyondTheWindowIsNotCopied(t *testing.T) {
	const width = 1024
	random := rand.New(rand.NewPCG(1, 1))
	for _, distance := range []int{longestCode - nearCodes, longestCode - nearCodes + 1} {
		samples := make([]uint8, longestCode+2*width)
		for i := range 100 {
			samples[i] = uint8(1 + random.IntN(255))
		}
		copy(samples[distance:], samples[:100])
		roundTrip(t, samples, width)
	}
}

func FuzzEncode(f *testing.F) {
	f.Add([]byte{7}, uint8(0))
	f.Add(bytes.Repeat([]byte{0}, 9000), uint8(2))
	f.Add(bytes.Repeat([]byte("a mask, a mask and a maaaaaaask"), 40), uint8(49))
	f.Fuzz(func(t *testing.T, samples []byte, lastColumn uint8) {
		width := int(lastColumn) + 1
		if rows := min(len(samples)/width, 1<<14); rows > 0 {
			roundTrip(t, samples[:rows*width], width)
		}
	})
}

package units

import (
	"math"
	"strings"
	"testing"
)

func TestBytesAreReadAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]Bytes{
		"300000": 300_000, "3e5": 300_000, "300000.0": 300_000, "300,000": 300_000, "1,000,000": 1e6, "300 000 bytes": 300_000,
		"500KB": 500_000, " 500 kb ": 500_000, "500k": 500_000, "1.5MB": 1_500_000, "1,5 mb": 1_500_000,
		"1,024.5 KB": 1_024_500, "50MiB": 50 << 20, "2 GiB": 2 << 30,
	} {
		var got Bytes
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestDoubtfulSizesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "must be a size", "MB": "must be a size", "nan": "unit", "5 parsecs": "unit", "0": "between", "-1MB": "between",
		"1e30": "between", "1.5": "whole", "1,500 MB": "write 1500 or 1.500",
	} {
		if err := new(Bytes).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error about %q", text, err, want)
		}
	}
}

func TestBytesString(t *testing.T) {
	for size, want := range map[Bytes]string{
		0: "0 bytes", 1: "1 byte", 999: "999 bytes", 1000: "1 KB", 347_327: "347 KB", 999_600: "1 MB",
		3_296_423: "3.3 MB", 50 << 20: "50 MiB", 2 << 30: "2 GiB", 1_500_000_000: "1.50 GB",
	} {
		if got := size.String(); got != want {
			t.Errorf("%d is shown as %q, want %q", int64(size), got, want)
		}
	}
}

func FuzzBytesReadsWhatItWrites(f *testing.F) {
	for _, seed := range []string{"1", "1,5 mb", "50MiB", "999499", "12,345,678"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var size, again Bytes
		if size.UnmarshalText([]byte(text)) != nil || size > 1<<52 {
			return
		}
		err := again.UnmarshalText([]byte(size.String()))
		if err != nil || math.Abs(float64(again)/float64(size)-1) > 0.005 {
			t.Errorf("%q is %d, shown as %q, read back as %d, %v", text, int64(size), size, int64(again), err)
		}
	})
}

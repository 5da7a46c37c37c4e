package units

import (
	"strings"
	"testing"
)

func TestDataIsShownAsItWasTyped(t *testing.T) {
	for text, want := range map[string]string{
		"300": "300 MB", " 300 mb ": "300 MB", "300MiB": "300 MB", "1.5GB": "1.50 GB", "1,5 gb": "1.50 GB", "1536": "1.50 GB",
		"2 gigs": "2.00 GB", "0.5": "512 KB", "50": "50.0 MB", "1023.9": "1.00 GB", "1023.9k": "1.0 MB", "99.99": "100 MB",
		"1 TB": "1024.00 GB", "10 000": "9.77 GB", "0": "0 bytes", "Off": "0 bytes", "1,000 bytes": "1000 bytes",
	} {
		var got Data
		if err := got.UnmarshalText([]byte(text)); err != nil || got.String() != want {
			t.Errorf("%q is %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestDoubtfulDataIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "must be a size", "lots": "must be a size", "nan": "must be a size", "5 parsecs": "unit", "5s": "unit",
		"-1": "between", "1e30": "between", "1e-9": "less than one byte", "1,500": "write 1500 or 1.500",
	} {
		if err := new(Data).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error about %q", text, err, want)
		}
	}
}

func FuzzDataReadsWhatItWrites(f *testing.F) {
	for _, seed := range []string{"300", "1,5 gb", "0.001", "1023.5k", "1.04"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var size, again Data
		if size.UnmarshalText([]byte(text)) != nil {
			return
		}
		err := again.UnmarshalText([]byte(size.String()))
		if err != nil || max(again-size, size-again) > max(KB/2, size/20) {
			t.Errorf("%q is %d, shown as %q, read back as %d, %v", text, int64(size), size, int64(again), err)
		}
	})
}

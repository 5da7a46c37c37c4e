//go:build !nodynamic

package avif

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/testenv"
)

func system(tb testing.TB) engine {
	tb.Helper()
	name := map[string]string{"linux": "libavif.so.16", "darwin": "libavif.16.dylib"}[runtime.GOOS]
	tb.Setenv("SATCHEL_LIBAVIF", testenv.Installed(tb, "libavif/lib/"+name))
	e, err := loadSystem()
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

func TestSystemIsDescribed(t *testing.T) {
	if got := system(t).String(); !strings.HasPrefix(got, "system libavif 1.") || !strings.Contains(got, "dav1d") {
		t.Errorf("got %q", got)
	}
}

// Neither Pillow nor avifdec 0.11 reports how often a sequence plays.
func TestLibavifReadsThePlays(t *testing.T) {
	lib, _ := system(t).(*libavif)
	m := codectest.Scene(rgb, 16, 16, 1)
	header := codectest.Describe(m, m)
	for _, header.Plays = range []int{0, 1, 2, 65535} {
		file := codectest.Encode(t, on(lib), header, usual, m, m)
		d := lib.decoderCreate()
		if lib.decoderSetIOMemory(d, &file[0], uintptr(len(file))) != resultOK || lib.decoderParse(d) != resultOK {
			t.Fatal("libavif refuses the file")
		}
		runtime.KeepAlive(file)
		const repetitionCountAt = 136 // in avifDecoder; -1 means for ever
		if repeats := *(*int32)(unsafe.Add(unsafe.Pointer(d), repetitionCountAt)); int(repeats) != header.Plays-1 {
			t.Errorf("%d plays are read as %d repeats", header.Plays, repeats)
		}
		lib.decoderDestroy(d)
	}
}

func TestUnusableLibraries(t *testing.T) {
	for setting, want := range map[string]string{
		"off":                             "SATCHEL_LIBAVIF is off",
		"libavif.so":                      "not an absolute path",
		testenv.Write(t, "empty.so", nil): "empty.so",
	} {
		t.Setenv("SATCHEL_LIBAVIF", setting)
		if _, err := loadSystem(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
	t.Setenv("SATCHEL_LIBAVIF", testenv.Installed(t, "libavif/lib/libaom.so.3"))
	if _, err := loadSystem(); err == nil || !strings.Contains(err.Error(), "lacks avif") {
		t.Errorf("another library: got %v", err)
	}
}

//go:build !nodynamic

package avif

import (
	"runtime"
	"strings"
	"testing"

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

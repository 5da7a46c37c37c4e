//go:build nodynamic

package heic

import (
	"strings"
	"testing"
)

func needLibrary(tb testing.TB) {
	tb.Helper()
	tb.Skip("this build loads no system library")
}

func TestStaticBuildSaysSo(t *testing.T) {
	if description, fix := Engine(); !strings.HasPrefix(description, "none") || !strings.Contains(fix, "nodynamic") {
		t.Errorf("got %q, %q", description, fix)
	}
}

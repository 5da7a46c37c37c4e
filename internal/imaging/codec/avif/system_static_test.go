//go:build nodynamic

package avif

import (
	"strings"
	"testing"
)

func system(tb testing.TB) engine {
	tb.Helper()
	tb.Skip("this build loads no system library")
	return nil
}

func TestStaticBuildSaysSo(t *testing.T) {
	if description, fix := Engine(); !strings.HasPrefix(description, "embedded") || !strings.Contains(fix, "nodynamic") {
		t.Errorf("got %q, %q", description, fix)
	}
}

//go:build !nodynamic

package heic

import (
	"strings"
	"testing"

	"satchel/internal/testenv"
)

func needLibrary(tb testing.TB) {
	tb.Helper()
	if _, err := systemLibrary(); err != nil {
		testenv.Missing(tb, "libheif ("+err.Error()+")")
	}
}

func TestEngine(t *testing.T) {
	needLibrary(t)
	if description, fix := Engine(); !strings.HasPrefix(description, "system libheif 1.") || fix != "" {
		t.Errorf("got %q, %q", description, fix)
	}
	t.Setenv("SATCHEL_LIBHEIF", "off")
	if _, err := loadSystem(); err == nil || err.Error() != "SATCHEL_LIBHEIF is off" {
		t.Errorf("got %v", err)
	}
}

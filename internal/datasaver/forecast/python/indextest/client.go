package indextest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/testenv"
)

// Env is a clean environment for a real client: home as HOME, and proxies at a
// closed port for everything but loopback.
func Env(home string) []string {
	const closed = "http://127.0.0.1:1"
	return []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"HTTP_PROXY=" + closed, "HTTPS_PROXY=" + closed, "ALL_PROXY=" + closed, "NO_PROXY=127.0.0.1",
		"PIP_CONFIG_FILE=" + os.DevNull, "PIP_DISABLE_PIP_VERSION_CHECK=1",
	}
}

// VirtualEnv makes an empty virtual environment, without pip, and returns its folder.
func VirtualEnv(tb testing.TB) string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "venv")
	testenv.Run(tb, testenv.Installed(tb, "python/bin/python"), "-I", "-m", "venv", "--without-pip", dir)
	return dir
}

// Compare checks that a forecast has the same files as [Index.Downloads] gave,
// within 2% of their bytes, and logs both figures.
func Compare(tb testing.TB, client, state string, size forecast.Size, downloads map[string]int64) {
	tb.Helper()
	var got, want []string
	var foreseen, served int64
	for _, f := range size.Files {
		_, address, _ := strings.Cut(f.ID, " ")
		got, foreseen = append(got, pep.URLFilename(address)), foreseen+f.Bytes
	}
	for name, bytes := range downloads {
		want, served = append(want, name), served+bytes
	}
	slices.Sort(got)
	slices.Sort(want)
	tb.Logf("accuracy: %s %s files=%d forecast=%d real=%d", client, state, len(want), foreseen, served)
	if !slices.Equal(got, want) {
		tb.Errorf("the forecast has\n%q\nbut %s fetched\n%q\nnotes: %q", got, client, want, size.Notes)
	} else if difference := foreseen - served; max(difference, -difference) > served/50 {
		tb.Errorf("the forecast is %d bytes, but %s fetched %d", foreseen, client, served)
	}
}

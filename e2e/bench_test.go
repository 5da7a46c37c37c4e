//go:build linux

package e2e

import (
	"encoding/json"
	"os/exec"
	"testing"

	"satchel/internal/testenv"
)

// BenchmarkHermesToolCall times a terminal call that does nothing, by turns with
// and without the plugin's callbacks, and then watches the idle child.
func BenchmarkHermesToolCall(b *testing.B) {
	home := b.TempDir()
	run := func(program string, args ...string) []byte {
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + testenv.Installed(b, "hermes/bin") + ":/usr/bin:/bin", "HERMES_DISABLE_LAZY_INSTALLS=1"}
		out, err := cmd.Output()
		if err != nil {
			b.Fatalf("%s: %v\n%s", program, err, out)
		}
		return out
	}
	run(testenv.Satchel(b), "install", "hermes")
	var figures map[string]float64
	for b.Loop() {
		out := run(testenv.Installed(b, "hermes/bin/python"), testenv.Repo("e2e/testdata/plugin_overhead.py"), "500")
		if err := json.Unmarshal(out, &figures); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

package agents

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/testenv"
)

// BenchmarkHookProcess times a whole `satchel hook` process by turns with an empty
// Python one, on a prompt without references and before a command that downloads
// nothing. It reports the medians, and their ratio, which should be at most 1.
func BenchmarkHookProcess(b *testing.B) {
	b.Run("prompt", func(b *testing.B) {
		compare(b, `{"session_id": "1", "cwd": "/", "hook_event_name": "UserPromptSubmit", "prompt": "Why does the build fail?"}`)
	})
	b.Run("tool", func(b *testing.B) {
		compare(b, `{"session_id": "1", "cwd": "/", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git status"}}`)
	})
}

func compare(b *testing.B, event string) {
	satchel, python := testenv.Satchel(b), testenv.Program(b, "/usr/bin/python3")
	env := []string{"HOME=" + b.TempDir()}
	timed := func(program string, args ...string) time.Duration {
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Env, cmd.Stdin = env, strings.NewReader(event)
		start := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			b.Fatalf("%s: %v\n%s", program, err, out)
		}
		return time.Since(start)
	}
	var ours, theirs []time.Duration
	for b.Loop() {
		ours = append(ours, timed(satchel, "hook", "claude"))
		theirs = append(theirs, timed(python, "-c", "pass"))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMilliseconds(ours), "satchel-ms")
	b.ReportMetric(medianMilliseconds(theirs), "python-ms")
	b.ReportMetric(medianMilliseconds(ours)/medianMilliseconds(theirs), "satchel/python")
}

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

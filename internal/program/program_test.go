//go:build unix

package program

import "testing"

func TestOnlyAProgramThatWillVanishIsCopied(t *testing.T) {
	t.Setenv("TMPDIR", "/scratch")
	for program, want := range map[string]bool{
		"/scratch/unpacked/satchel":                  true,
		"/scratch/me/.cache/go-build/ab/c-d/satchel": true,
		"/scratch/me/go/bin/satchel":                 false,
		"/scratchpad/satchel":                        false,
		"/usr/bin/satchel":                           false,
	} {
		if got := isTemporary(program, "/scratch/me"); got != want {
			t.Errorf("%s is temporary: %v", program, got)
		}
	}
}

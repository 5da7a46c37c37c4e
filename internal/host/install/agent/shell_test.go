//go:build unix

package agent

import (
	"os"
	"path/filepath"
	"testing"

	"satchel/internal/host/ability"
	"satchel/internal/testenv"
)

func TestShellsStartTheQuotedProgram(t *testing.T) {
	for _, folder := range []string{"plain", "two words", "Ann's", `a"b\c`, "`x` (y) & *;#!~", "josé=1"} {
		path := filepath.Join(t.TempDir(), folder, "satchel")
		must(t, os.Mkdir(filepath.Dir(path), 0o755))
		must(t, os.Symlink(testenv.Program(t, "echo"), path))
		command := eventHook{host: "codex"}.handler(path).Command
		for _, shell := range []string{"sh", "bash"} {
			if got := string(testenv.Run(t, shell, "-c", command)); got != "hook codex\n" {
				t.Errorf("%s -c %s printed %q", shell, command, got)
			}
		}
	}
}

func TestWindowsHooks(t *testing.T) {
	for takesArgs, wants := range map[bool][]string{
		false: {`"C:/bin/satchel.exe hook codex"`, `"& 'C:/Ann O''Neil/satchel.exe' hook codex"`, `"& 'C:/Ann’’s/satchel.exe' hook codex"`},
		true:  {`"C:/bin/satchel.exe hook codex"`, `"C:/Ann O'Neil/satchel.exe","args":["hook","codex"]`, `"C:/Ann’s/satchel.exe","args"`},
	} {
		hook := hooks{eventHook{host: "codex", windows: true, takesArgs: takesArgs}}
		text := []byte(`{"a":1}`)
		for i, path := range []string{`C:\bin\satchel.exe`, `C:\Ann O'Neil\satchel.exe`, `C:\Ann’s\satchel.exe`} {
			want := State{true, path, ability.Set{ability.Refs}}
			var err error
			text, err = hook.write(text, want)
			must(t, err)
			wantText(t, string(text), wants[i])
			if got, err := hook.read(text); err != nil || !got.equal(want) {
				t.Errorf("read back %v, %v; want %v", got, err, want)
			}
		}
	}
}

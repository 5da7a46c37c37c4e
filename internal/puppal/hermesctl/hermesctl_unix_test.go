//go:build unix

package hermesctl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"satchel/internal/tool"
)

// standIn makes an empty Hermes home, and a script to play the command, for what the real one cannot be made to do.
func standIn(t *testing.T, script string) Hermes {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("HERMES_HOME", "")
	t.Setenv("PUPPAL_HERMES", filepath.Join(home, "hermes"))
	write(t, Program(), "#!/bin/sh\n"+script)
	return Hermes{Path: Program()}
}

func TestFindSaysWhatToInstall(t *testing.T) {
	for script, want := range map[string]string{
		"echo 'Hermes Agent v0.9.1 (2026.3.1)'":                    "0.9.1 is too old",
		"echo 'a JavaScript engine 0.72.0'":                        "does not name a release",
		"echo notice; echo 'Hermes Agent v0.20.0'; exec sleep 600": "",
	} {
		standIn(t, script)
		h, err := Find(t.Context())
		if want == "" {
			if err != nil || h.Version != "0.20.0" {
				t.Errorf("got %+v, %v", h, err)
			}
		} else if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(tool.AsRefusal(err).Fix, Install) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestHermesGetsNoneOfOurSecretsAndNoShell(t *testing.T) {
	h := standIn(t, `echo "$PUPPAL_BRIDGE_TOKEN|$INVOCATION_ID|$KEPT|$3"`)
	for _, name := range []string{"PUPPAL_BRIDGE_TOKEN", "INVOCATION_ID", "KEPT"} {
		t.Setenv(name, "set")
	}
	if out, err := h.InProfile(t.Context(), "$HOME; two words"); err != nil || out != "||set|$HOME; two words\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestTheGatewayRunsOnlyWhileItHoldsItsLock(t *testing.T) {
	h := standIn(t, "exit 1")
	root := filepath.Dir(filepath.Dir(Home()))
	for _, home := range []string{Home(), root} {
		record := func(pid int, state string) {
			write(t, filepath.Join(home, "gateway_state.json"), fmt.Sprintf(`{"pid": %d, "gateway_state": %q, "served_profiles": ["puppal"]}`, pid, state))
		}
		want := func(state string) {
			t.Helper()
			if g := ReadGateway(); g.State != state || g.Running != (state == "running") || g.Shared != (g.Running && home == root) {
				t.Errorf("got %+v, want %s", g, state)
			}
		}
		lock := flock.New(filepath.Join(home, "gateway.lock"))
		write(t, lock.Path(), fmt.Sprintf(`{"pid": %d}`, os.Getpid()))
		record(os.Getpid(), "running")
		want("stopped") // as after a crash, with the id reused
		if _, err := h.StopGateway(t.Context()); err != nil {
			t.Errorf("stopping what does not run: %v", err)
		}
		if err := lock.Lock(); err != nil {
			t.Fatal(err)
		}
		want("running")
		if home == Home() {
			record(os.Getpid()+1, "running")
			want("starting")
			record(os.Getpid(), "stopped")
			want("stopping")
		} else if _, err := h.StopGateway(t.Context()); err == nil || !strings.Contains(err.Error(), "other Hermes profiles") {
			t.Errorf("stopping a shared gateway: %v", err)
		}
		lock.Close()
	}
}

func TestAGatewayThatExitsWithZeroHasNotStarted(t *testing.T) {
	g, err := standIn(t, "echo 'nothing to do here'").StartGateway(t.Context())
	if g.Running || err == nil || !strings.Contains(err.Error(), "nothing to do here") {
		t.Errorf("got %+v, %v", g, err)
	}
}

func TestAnInstalledServiceIsStartedAndStoppedByItsManager(t *testing.T) {
	h := standIn(t, `echo "asked to $4"; exit 1`)
	write(t, filepath.Join(os.Getenv("HOME"), ".config/systemd/user/hermes-gateway-puppal.service"), "")
	_, starting := h.StartGateway(t.Context())
	_, stopping := h.StopGateway(t.Context())
	if got := fmt.Sprint(starting, stopping); !strings.Contains(got, "asked to start") || !strings.Contains(got, "asked to stop") {
		t.Errorf("got %s", got)
	}
}

func TestSkillsAreFoundAsHermesFindsThem(t *testing.T) {
	standIn(t, "")
	for name, text := range map[string]string{
		"a/SKILL.md": "---\r\nname: first\r\ndescription: One.\r\n---\r\nname: body", "a/examples/x/SKILL.md": "",
		"group/b/SKILL.md": "no front matter", ".archive/c/SKILL.md": "",
	} {
		write(t, filepath.Join(Home(), "skills", name), text)
	}
	if got := ReadSkills(); !slices.Equal(got, []Skill{{Name: "first", Description: "One."}, {Name: "b"}}) {
		t.Errorf("got %+v", got)
	}
}

func TestSetEnvMakesTheFilePrivate(t *testing.T) {
	t.Setenv("HERMES_HOME", t.TempDir())
	write(t, envPath(), "KEY=1")
	err := SetEnv(map[string]string{"NEW": "2"})
	if info, _ := os.Stat(envPath()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

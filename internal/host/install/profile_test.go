//go:build unix

package install

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheProfileIsTheOneThatHermesWouldUse(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, folder := range []string{".hermes/profiles/work", ".hermes/profiles/play", "data"} {
		if err := os.MkdirAll(filepath.Join(home, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(home, ".hermes/active_profile"), []byte("work\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ hermesHome, name, want string }{
		{"", "", ".hermes/profiles/work"},
		{"", " Default", ".hermes"},
		{home + "/.hermes/", "", ".hermes/profiles/work"},
		{home + "/.hermes/profiles/play", "", ".hermes/profiles/play"},
		{home + "/.hermes/profiles/play", "work", ".hermes/profiles/work"},
		{home + "/data", "", "data"},
	} {
		t.Setenv("HERMES_HOME", c.hermesHome)
		if got, err := FindProfile(c.name); err != nil || got.Home != filepath.Join(home, c.want) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
	if got, err := FindProfile("../.hermes"); err == nil {
		t.Errorf("a path was taken for a profile: %+v", got)
	}
}

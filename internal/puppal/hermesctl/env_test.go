package hermesctl

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

const ownersEnv = "# mine\r\nexport KEY = a#b # why\r\nPUPPAL_TOKEN=old\r\nPEM=\"one\nPUPPAL_TOKEN=inside\n\\\"two\\\"\" # long\n" +
	"  PUPPAL_TOKEN='older'\n#PUPPAL_URL=off\nEMPTY=\nGONE=1\nLAST='it\\'s'"

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

// edit makes a profile whose .env holds some text, and sets variables there.
func edit(t *testing.T, text string, values map[string]string) (edited string, err error) {
	t.Helper()
	t.Setenv("HERMES_HOME", t.TempDir())
	write(t, envPath(), text)
	err = SetEnv(values)
	return string(testenv.Read(t, envPath())), err
}

func TestEditingKeepsTheOwnersLines(t *testing.T) {
	got, err := edit(t, ownersEnv, map[string]string{"PUPPAL_TOKEN": "new", "GONE": ""})
	want := "# mine\r\nexport KEY = a#b # why\r\nPEM=\"one\nPUPPAL_TOKEN=inside\n\\\"two\\\"\" # long\n#PUPPAL_URL=off\nEMPTY=\nLAST='it\\'s'\nPUPPAL_TOKEN=new\n"
	if got != want || err != nil {
		t.Errorf("got %v\n%q, want\n%q", err, got, want)
	}
}

func TestAFileThatWouldHideOurVariablesIsRefused(t *testing.T) {
	for _, text := range []string{"OPEN='never closed", "\xff\xfeK\x00=\x001\x00"} {
		if got, err := edit(t, text, map[string]string{"NEW": "two words"}); err == nil || !strings.HasPrefix(got, text) {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func TestVariablesReadAsHermesReadsThem(t *testing.T) {
	python := testenv.Installed(t, "hermes-full/bin/python")
	if _, err := edit(t, ownersEnv, map[string]string{"PUPPAL_PROGRAM": `C:\new folder\o'dog #1\"puppal".exe`}); err != nil {
		t.Fatal(err)
	}
	out := testenv.Run(t, python, "-I", "-c", "import dotenv, json, sys; print(json.dumps(dotenv.dotenv_values(sys.argv[1])))", envPath())
	var want map[string]string
	if err := json.Unmarshal(out, &want); err != nil {
		t.Fatal(err)
	}
	if got := ReadEnv(); !maps.Equal(got, want) {
		t.Errorf("got %q, python-dotenv %q", got, want)
	}
}

func FuzzSetEnv(f *testing.F) {
	f.Add(ownersEnv, "1")
	f.Add("A=1\r\nNAME=2 # c\r\nB=3", `it's \ "x" #`)
	f.Add("\ufeffNAME=1", "2")
	f.Fuzz(func(t *testing.T, text, value string) {
		_, _ = edit(t, text, nil)
		want := ReadEnv()
		want["NAME"] = value
		err := SetEnv(map[string]string{"NAME": value})
		if sound := value != "" && !strings.ContainsAny(text, "'\"\x00"); sound && (err != nil || !maps.Equal(ReadEnv(), want)) {
			t.Errorf("got %q, %v; want %q", ReadEnv(), err, want)
		}
	})
}

package dotenv

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

const ownersEnv = "# mine\r\nexport KEY = a#b # why\r\nPUPPAL_TOKEN=old\r\nPEM=\"one\nPUPPAL_TOKEN=inside\n\\\"two\\\"\" # long\n" +
	"  PUPPAL_TOKEN='older'\n#PUPPAL_URL=off\nEMPTY=\nGONE=1\nLAST='it\\'s'"

// set sets variables in a new file that holds some text.
func set(t *testing.T, text string, values map[string]string) (path, edited string, err error) {
	t.Helper()
	path = testenv.Write(t, ".env", []byte(text))
	err = Set(path, values)
	return path, string(testenv.Read(t, path)), err
}

func TestEditingKeepsTheOwnersLines(t *testing.T) {
	_, got, err := set(t, ownersEnv, map[string]string{"PUPPAL_TOKEN": "new", "GONE": ""})
	want := "# mine\r\nexport KEY = a#b # why\r\nPEM=\"one\nPUPPAL_TOKEN=inside\n\\\"two\\\"\" # long\n#PUPPAL_URL=off\nEMPTY=\nLAST='it\\'s'\nPUPPAL_TOKEN=new\n"
	if got != want || err != nil {
		t.Errorf("got %v\n%q, want\n%q", err, got, want)
	}
}

func TestAFileThatWouldHideOurVariablesIsRefused(t *testing.T) {
	for _, text := range []string{"OPEN='never closed", "\xff\xfeK\x00=\x001\x00"} {
		if _, got, err := set(t, text, map[string]string{"NEW": "two words"}); err == nil || !strings.HasPrefix(got, text) {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func TestVariablesReadAsHermesReadsThem(t *testing.T) {
	python := testenv.Installed(t, "hermes-full/bin/python")
	path, _, err := set(t, ownersEnv, map[string]string{"PUPPAL_PROGRAM": `C:\new folder\o'dog #1\"puppal".exe`})
	if err != nil {
		t.Fatal(err)
	}
	out := testenv.Run(t, python, "-I", "-c", "import dotenv, json, sys; print(json.dumps(dotenv.dotenv_values(sys.argv[1])))", path)
	var want map[string]string
	if err := json.Unmarshal(out, &want); err != nil {
		t.Fatal(err)
	}
	if got, _ := Read(path); !maps.Equal(got, want) {
		t.Errorf("got %q, python-dotenv %q", got, want)
	}
}

func FuzzSet(f *testing.F) {
	f.Add(ownersEnv, "1")
	f.Add("A=1\r\nNAME=2 # c\r\nB=3", `it's \ "x" #`)
	f.Add("\ufeffNAME=1", "2")
	f.Fuzz(func(t *testing.T, text, value string) {
		want := parse(text)
		want["NAME"] = value
		_, edited, err := set(t, text, map[string]string{"NAME": value})
		if sound := value != "" && !strings.ContainsAny(text, "'\"\x00"); sound && (err != nil || !maps.Equal(parse(edited), want)) {
			t.Errorf("got %q, %v; want %q", parse(edited), err, want)
		}
	})
}

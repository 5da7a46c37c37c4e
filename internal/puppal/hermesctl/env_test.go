package hermesctl

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"satchel/internal/testenv"
)

const ownersEnv = "# mine\r\nexport KEY = a#b # why\r\nPUPPAL_TOKEN=old\r\nPEM=\"one\nPUPPAL_TOKEN=inside\n\\\"two\\\"\" # long\n" +
	"  PUPPAL_TOKEN='older'\n#PUPPAL_URL=off\nEMPTY=\nGONE=1\nLAST='it\\'s'"

func TestEditingKeepsTheOwnersLines(t *testing.T) {
	t.Parallel()
	got := editEnv(ownersEnv, map[string]string{"PUPPAL_TOKEN": "new", "GONE": ""})
	want := "# mine\r\nexport KEY = a#b # why\r\nPEM=\"one\nPUPPAL_TOKEN=inside\n\\\"two\\\"\" # long\n#PUPPAL_URL=off\nEMPTY=\nLAST='it\\'s'\nPUPPAL_TOKEN=new\n"
	if got != want {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
}

func TestVariablesReadAsHermesReadsThem(t *testing.T) {
	t.Parallel()
	const program = `C:\new folder\o'dog #1\"puppal".exe`
	text := editEnv(ownersEnv, map[string]string{"PUPPAL_PROGRAM": program})
	out := testenv.Run(t, testenv.Installed(t, "hermes-full/bin/python"), "-I", "-c",
		"import dotenv, json, sys; print(json.dumps(dotenv.dotenv_values(sys.argv[1])))", testenv.Write(t, ".env", []byte(text)))
	var want map[string]string
	if err := json.Unmarshal(out, &want); err != nil {
		t.Fatal(err)
	}
	if got := parseEnv(text); !maps.Equal(got, want) || got["PUPPAL_PROGRAM"] != program {
		t.Errorf("got %q, python-dotenv %q", got, want)
	}
}

func FuzzEditEnv(f *testing.F) {
	f.Add(ownersEnv, "1")
	f.Add("A=1\r\nNAME=2 # c\r\nB=3", `it's \ "x" #`)
	f.Add("\ufeffNAME=1", "2")
	f.Fuzz(func(t *testing.T, text, value string) {
		want := parseEnv(text)
		want["NAME"] = value
		got := parseEnv(editEnv(text, map[string]string{"NAME": value}))
		// A quote that is left open can swallow later lines, which SetEnv notices.
		if value != "" && !strings.ContainsAny(text, `'"`) && !strings.Contains(value, "\n") && !maps.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

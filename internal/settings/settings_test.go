package settings

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"satchel/internal/testenv"
	"satchel/internal/tool"
	"satchel/internal/units"
)

type sample struct {
	MaxSize units.Bytes `arg:"max_size" default:"50MiB"`
	Frames  int         `arg:"frames" default:"10" min:"1"`
}

func homeWith(t *testing.T, text string) string {
	path := testenv.Write(t, "settings.json", []byte(text))
	t.Setenv("SATCHEL_HOME", filepath.Dir(path))
	return path
}

func want(t *testing.T, expected sample) {
	t.Helper()
	if got, err := Load[sample](); err != nil || got != expected {
		t.Errorf("got %+v, %v; want %+v", got, err, expected)
	}
}

func setFrames(text string) error {
	p, _ := tool.ParamsOf[sample]().Find("frames")
	return Set[sample](p, text)
}

func TestTheEnvironmentBeatsTheFileBeatsTheDefault(t *testing.T) {
	t.Setenv("SATCHEL_HOME", filepath.Join(t.TempDir(), "new"))
	want(t, sample{50 * units.MiB, 10})
	if err := setFrames("20"); err != nil {
		t.Fatal(err)
	}
	want(t, sample{50 * units.MiB, 20})
	t.Setenv("SATCHEL_FRAMES", " 30 ")
	want(t, sample{50 * units.MiB, 30})
	t.Setenv("SATCHEL_FRAMES", "none")
	if got, err := Load[sample](); got != (sample{50 * units.MiB, 10}) || err == nil || !strings.HasPrefix(err.Error(), "SATCHEL_FRAMES: frames cannot be") {
		t.Errorf("got %+v, %v", got, err)
	}
	os.Unsetenv("SATCHEL_FRAMES")
	if err := setFrames(""); err != nil {
		t.Fatal(err)
	}
	want(t, sample{50 * units.MiB, 10})
}

func TestVersion1OpensAndKeepsWhatItDoesNotKnow(t *testing.T) {
	path := homeWith(t, string(testenv.Read(t, "testdata/v1/settings.json")))
	if err := setFrames("3"); err != nil {
		t.Fatal(err)
	}
	want(t, sample{80 * units.MiB, 3})
	if text := string(testenv.Read(t, path)); !strings.Contains(text, `"from_a_later_release": true`) {
		t.Errorf("the file is now %s", text)
	}
	if got := Unknown[sample](); len(got) != 1 || got[0] != "from_a_later_release" {
		t.Errorf("the unknown names are %q", got)
	}
}

func TestAHandEditedFileIsRead(t *testing.T) {
	homeWith(t, "\uFEFF{\r\n\"Settings\": {\"Max-Size\": \"1,5 mb\", \"frames\": 7}}\r\n")
	want(t, sample{1_500_000, 7})
}

func TestNothingIsWrittenOverAFileThatIsNotUnderstood(t *testing.T) {
	for text, problem := range map[string]string{
		`{"version": 2, "settings": []}`: "format version 2",
		`{"version": 1, "settings": {`:   "cannot read",
		`{"frames": 3}`:                  `unknown field "frames"`,
	} {
		path := homeWith(t, text)
		if err := setFrames("3"); err == nil || !strings.Contains(err.Error(), problem) || string(testenv.Read(t, path)) != text {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestABadValueIsNotStored(t *testing.T) {
	home := t.TempDir()
	t.Setenv("SATCHEL_HOME", home)
	if err := setFrames("0"); err == nil {
		t.Error("stored 0 frames")
	}
	testenv.WantFiles(t, home)
}

func TestChangesMadeAtOnceAreBothKept(t *testing.T) {
	for range 20 {
		t.Setenv("SATCHEL_HOME", t.TempDir())
		var writers sync.WaitGroup
		for _, p := range tool.ParamsOf[sample]() {
			writers.Go(func() {
				if err := Set[sample](p, "7"); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		want(t, sample{7, 7})
	}
}

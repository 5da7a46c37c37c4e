package notes

import (
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// extended loads the built-in files and one more.
func extended(t *testing.T, text string) (*vocabulary, error) {
	t.Helper()
	folder := fstest.MapFS{"vocabulary/9-more.txt": {Data: []byte(text)}}
	names, _ := fs.Glob(files, "vocabulary/*")
	for _, name := range names {
		data, err := files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		folder[name] = &fstest.MapFile{Data: data}
	}
	return load(folder)
}

func TestPatternSyntax(t *testing.T) {
	t.Parallel()
	v, err := extended(t, strings.ReplaceAll(`# A comment.
zib zyb -> zab
<zoo> = zab | zeb
  zob

[sign prayer]
zig <zoo>? zag | zum (zon|zen)* zup | zap+
zod ... zed | zul ~ zel | zor _ zer
NOT zest
ANYONE zonk
EXCEPT zap zone
`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for want, notes := range map[bool]string{
		true:  "zig zag|zig zyb zag|zig zob zags|zig really zag|zum zup|zum zon zen zon zup|zapping|zod x y zed|zul x in y zel|zor x zer|no zest|I zonk",
		false: "zig zab zab zag|zig, zag|zod x in y zed|zod x x x x x x x zed|zul but zel|zul not zel|zor zer|zest|no zap|I zapped|zap zone",
	} {
		for note := range strings.SplitSeq(notes, "|") {
			r := v.read(note)
			if got := slices.ContainsFunc(slices.Collect(r.mentions()), r.reports); got != want {
				t.Errorf("%q: got %v", note, got)
			}
		}
	}
}

func TestMistakesInTheVocabularyAreNamed(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"puke":                                  "9-more.txt: line 1: a pattern belongs to nothing",
		"[sign sneezing]":                       `unknown heading "sign sneezing"`,
		"[activity meal]":                       "unknown heading",
		"[sign vomit]\n\n(puke":                 `line 3: a "(" is not closed`,
		"[sign vomit]\npuke)":                   `a ")" has no "("`,
		"[sign vomit]\npuke | | barf":           "empty",
		"[sign vomit]\npuke?":                   "wholly optional",
		"[sign vomit]\n... puke":                "starts with a gap",
		"[sign vomit]\nPuke":                    "lower case",
		"[sign vomit]\ncan't eat":               "without apostrophes",
		"[sign vomit]\ncant eat":                `notes read "cant" as "can not"`,
		"[sign vomit]\n嘔":                       `notes read "嘔" as "呕"`,
		"[sign vomit]\n<bely> ache":             "<bely> has no definition",
		"belly = tummy":                         "no name for a class",
		"da ->":                                 "no spelling",
		"<deep> = " + strings.Repeat("(", 1000): "nested",
	} {
		if _, err := extended(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheVocabularyIsSmall(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	v, err := load(files)
	size := heap() - before
	t.Logf("%d patterns take %d bytes", len(v.rules), size)
	if err != nil || size > 3e6 {
		t.Errorf("%d bytes, error %v", size, err)
	}
	runtime.KeepAlive(v)
}

func FuzzVocabulary(f *testing.F) {
	f.Add("<a> = x | <a> y*\n  (z|w)? v+\n[sign vomit cat, activity walk]\nNOT <a> ... 吐 ~ _\nEXCEPT x , y", "no x y 吐 z")
	f.Add("da -> the\nHARD seizure\n<denied> = no\n[sign lost]\nANYONE NOT the . <number>", "no da. 5 seizrue")
	f.Fuzz(func(t *testing.T, text, note string) {
		l := newLoader()
		if err := l.file(text); err != nil {
			return
		}
		r := l.read(note)
		for m := range r.mentions() {
			if (r.reports(m) || r.confirms(m)) && !strings.Contains(note, r.words(m)) {
				t.Fatalf("%q is not from the note", r.words(m))
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := load(files); err != nil {
			b.Fatal(err)
		}
	}
}

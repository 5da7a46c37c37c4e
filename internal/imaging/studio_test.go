package imaging_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"satchel/internal/imaging"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
	"satchel/internal/tool"
)

var (
	rgb  = raster.Layout{Model: raster.RGB}
	rgba = raster.Layout{Model: raster.RGB, Alpha: true}

	formats = []string{"png", "jpg", "webp", "tiff", "gif", "avif", "bmp"}
)

// A studio is a folder in which a test calls the tools.
type studio struct {
	*testing.T
	dir    string
	limits imaging.Limits
}

func newStudio(t *testing.T) *studio {
	s := &studio{T: t}
	s.dir, _ = filepath.EvalSymlinks(t.TempDir())
	if _, err := tool.ParamsOf[imaging.Limits]().Bind(nil, "", &s.limits); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *studio) path(name string) string { return filepath.Join(s.dir, name) }
func (s *studio) read(name string) []byte { return testenv.Read(s.T, s.path(name)) }

func (s *studio) write(name string, data []byte) {
	s.Helper()
	if err := os.WriteFile(s.path(name), data, 0o644); err != nil {
		s.Fatal(err)
	}
}

// draw writes a picture with one of our own encoders, for tests that need no judge.
func (s *studio) draw(name string, c *codec.Codec, layout raster.Layout, width, height, frames int) {
	s.Helper()
	options := codec.Options{Quality: 90, Effort: codec.DefaultEffort}
	pictures := make([]*raster.Image, frames)
	for i := range pictures {
		pictures[i] = codectest.Scene(layout, width, height, uint64(i)).Convert(c.Accepts(layout, options))
	}
	s.write(name, codectest.Encode(s.T, c, codectest.Describe(pictures...), options, pictures...))
}

// python runs a snippet in the folder, after testdata/prelude.py.
func (s *studio) python(snippet string) {
	s.Helper()
	prelude := string(testenv.Read(s.T, "testdata/prelude.py"))
	testenv.Python(s.T, "import os, sys; os.chdir(sys.argv[1])\n"+prelude+snippet, s.dir)
}

// exiftool returns a file's tags by name, with numbers as numbers.
func (s *studio) exiftool(name string) reply {
	s.Helper()
	var files []reply
	if err := json.Unmarshal(testenv.Run(s.T, "exiftool", "-json", "-n", "-ee", s.path(name)), &files); err != nil {
		s.Fatal(err)
	}
	return files[0]
}

// A reply is a JSON object.
type reply map[string]any

// call runs image_<verb>. args is the inside of a JSON object, after formatting.
func (s *studio) call(verb, args string, values ...any) (r reply) {
	s.Helper()
	single, err := tool.Find(imaging.Tools(func() (imaging.Limits, error) { return s.limits, nil }), "image_"+verb)
	if err != nil {
		s.Fatal(err)
	}
	if len(values) > 0 {
		args = fmt.Sprintf(args, values...)
	}
	parsed, err := tool.ParseArgs([]byte("{" + args + "}"))
	if err != nil {
		s.Fatal(err)
	}
	result := imaging.Batch(single).Run(s.Context(), tool.Call{Args: parsed, Dir: s.dir})
	if err := json.Unmarshal(result.JSON, &r); err != nil {
		s.Fatal(err)
	}
	if result.Refused != (r["error"] != nil) || result.Refused && r.get("how_to_fix") == "" {
		s.Errorf("%s {%s} gave a malformed refusal: %s", verb, args, result.JSON)
	}
	return r
}

// must is call for one that has to succeed.
func (s *studio) must(verb, args string, values ...any) reply {
	s.Helper()
	r := s.call(verb, args, values...)
	if r["error"] != nil {
		s.Fatalf("%s {%s} %v was refused: %v", verb, args, values, r)
	}
	return r
}

// refuse checks that a call is refused with the given words and changes no file.
func (s *studio) refuse(verb, args, words string) reply {
	s.Helper()
	before := s.listing()
	r := s.call(verb, args)
	if !strings.Contains(r.get("error")+"; "+r.get("how_to_fix"), words) {
		s.Errorf("%s {%s}: want a refusal with %q, got %v", verb, args, words, r)
	}
	if after := s.listing(); after != before {
		s.Errorf("%s {%s} changed the folder from\n%s\nto\n%s", verb, args, before, after)
	}
	return r
}

func (s *studio) listing() string {
	var listing strings.Builder
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		info, _ := entry.Info()
		fmt.Fprintln(&listing, entry.Name(), info.Size(), info.ModTime())
	}
	return listing.String()
}

// get returns the value at a dotted path: a string as it is, anything else as
// JSON, and "" if it is absent.
func (r reply) get(path string) string {
	var value any = map[string]any(r)
	for key := range strings.SplitSeq(path, ".") {
		var found bool
		switch container := value.(type) {
		case map[string]any:
			value, found = container[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(container) {
				value, found = container[i], true
			}
		}
		if !found {
			return ""
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// want checks values, given as alternating paths and texts.
func (s *studio) want(r reply, pairs ...string) {
	s.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.get(pairs[i]); got != pairs[i+1] {
			s.Errorf("%s is %q, want %q in %v", pairs[i], got, pairs[i+1], r)
		}
	}
}

// wantNotes checks that the notes have each of the phrases.
func (s *studio) wantNotes(r reply, phrases ...string) {
	s.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(r["notes"]), phrase) {
			s.Errorf("no note has %q: %q", phrase, r["notes"])
		}
	}
}

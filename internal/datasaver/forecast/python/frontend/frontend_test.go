package frontend

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"satchel/internal/datasaver/forecast"
)

func TestInlineMetadata(t *testing.T) {
	const absent = "(none)"
	for script, want := range map[string]string{
		"#!/usr/bin/env python\n# /// script\n# a = 1\n#\n# b = 2\n# ///\nprint()\n": "a = 1\n\nb = 2\n",
		"\ufeff# /// script\r\n# a = 1\r\n# ///":                                     "a = 1\n",
		"# /// script\n# a = '''\n# ///\n# '''\n# ///\n# a comment\n":                "a = '''\n///\n'''\n",
		"# /// script\n# ///\n":                                                      "",
		"# /// script\n# a = 1\nprint()\n# ///\n":                                    absent,
		"# /// other\n# a = 1\n# ///\n":                                              absent,
		"  # /// script\n  # ///\n":                                                  absent,
	} {
		got, found := InlineMetadata([]byte(script))
		if found != (want != absent) || found && string(got) != want {
			t.Errorf("%q: got %q, %t; want %q", script, got, found, want)
		}
	}
}

func FuzzInlineMetadata(f *testing.F) {
	f.Add([]byte("# /// script\n# a = 1\n#\n# ///\n"))
	f.Fuzz(func(t *testing.T, script []byte) {
		if metadata, found := InlineMetadata(script); len(metadata) > len(script) || found && !bytes.Contains(script, []byte("# ///")) {
			t.Errorf("got %q from %q", metadata, script)
		}
	})
}

func TestTotal(t *testing.T) {
	var total Total
	want := func(want forecast.Size) {
		t.Helper()
		if got := total.Size(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	total.Add(forecast.Size{Certainty: forecast.Exact}, nil)
	want(forecast.Size{Certainty: forecast.Exact})
	total.DropIfEmpty()
	want(forecast.Size{None: true})

	total.Add(forecast.Size{Certainty: forecast.Exact}, nil)
	total.Omit(errors.New("a gap"))
	total.DropIfEmpty()
	want(forecast.Size{Certainty: forecast.Unknown, Notes: []string{"a gap"}, Failed: true})

	step := forecast.Size{Certainty: forecast.Exact, Files: []forecast.File{{Name: "a", Bytes: 5, ID: "a"}}}
	total.Add(step, nil)
	total.Add(step, nil)
	want(forecast.Size{Certainty: forecast.AtLeast, Files: step.Files, Notes: []string{"a gap"}, Failed: true})
}

package show_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"satchel/internal/ref/reftest"
	"satchel/internal/ref/show"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext, café, 日本\u3000語, ❤\ufe0f": "",
		"me@host:path, @bob: hi, a/@scope:x":    "",
		`{"@type": "x"} --- a --- <b> C:\x07`:   "",
		"postgres://app:s3cret$@db:5432/x":      "",
		"!@different é@file:x @files:x @url:":   "",

		`\x40 @file:x`:                     `\\x40 \x40file:x`,
		"@diff\u3164 \\":                   `\x40diff\u3164 \\`,
		"@folder:a @git:1 @url:a @staged.": `\x40folder:a \x40git:1 \x40url:a \x40staged.`,
		"a\ab\x7f\xff":                     `a\x07b\x7f\xff`,
		"a\u200bb\u00a0\u202e":             `a\u200bb\u00a0\u202e`,
		"a\nb\r\u2028\u0085":               `a\x0ab\x0d\u2028\u0085`,
		"\u3164\u2800\u034f":               `\u3164\u2800\u034f`,
		"a\ufe0f\U000e0041":                `a\ufe0f\U000e0041`,
		"❤\ufe0f\ufe0f":                    "❤\ufe0f\\ufe0f",
		"@b64:QQ== (@file:x) @diff":        `\x40b64:QQ== (\x40file:x) \x40diff`,
		"--- Attached Context ---":         `\x2d-- Attached Context ---`,
	} {
		if want == "" {
			want = text
		}
		if got := show.Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWording(t *testing.T) {
	for _, test := range [][2]string{
		{show.Count(1, "byte"), "1 byte"},
		{show.Count(1_002_003, "byte"), "1,002,003 bytes"},
		{show.List([]string{"a"}), "a"},
		{show.List([]string{"a", "b", "c"}), "a, b and c"},
		{show.Quote(`é"\long`, 3), `"é\"\\"...`},
		{show.Culprit(strings.Repeat("x", 41)), "'" + strings.Repeat("x", 40) + "...'"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %s, want %s", test[0], test[1])
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add(reftest.Hostile)
	f.Fuzz(func(t *testing.T, text string) {
		reftest.Inert(t, show.Indent+" "+show.Escape(text))
		reftest.Inert(t, show.Indent+" "+show.Quote(text, 20))
		if got := show.Escape(text); got != text {
			if back, err := strconv.Unquote(`"` + strings.ReplaceAll(got, `"`, `\"`) + `"`); err != nil || back != text {
				t.Errorf("%q is shown as %s, which reads as %q, %v", text, got, back, err)
			}
		}
		if !utf8.ValidString(text) {
			return
		}
		literal, _ := json.Marshal(text)
		var back string
		if err := json.Unmarshal([]byte(show.EscapeJSON(string(literal))), &back); err != nil || back != text {
			t.Errorf("%q comes back from JSON as %q, %v", text, back, err)
		}
	})
}

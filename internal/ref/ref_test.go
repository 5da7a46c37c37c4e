package ref

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"satchel/internal/ref/reftest"
	"satchel/internal/testenv"
	"satchel/internal/tool"
)

const token = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0."

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func kind(tb testing.TB, prefix string) Kind {
	tb.Helper()
	k, ok := Lookup(prefix)
	if !ok {
		tb.Fatalf("no kind %q", prefix)
	}
	return k
}

// TestManual runs the manual's examples, which are thereby the golden texts.
func TestManual(t *testing.T) {
	manual := strings.ReplaceAll(string(testenv.Read(t, testenv.Repo("docs/references.md"))), "\r\n", "\n")
	examples := regexp.MustCompile("(?s)\n\\$ satchel (?:ref (\\w+)|expand) '?([^\n]*?)'?\n(.*?)\n```").FindAllStringSubmatch(manual, -1)
	if want := strings.Count(manual, "$ satchel"); len(examples) != want || want == 0 {
		t.Fatalf("found %d of the %d examples", len(examples), want)
	}
	for _, example := range examples {
		prefix, value, want := example[1], example[2], example[3]
		got, err := value+"\n\n"+Context(value, reftest.Now(), math.MaxInt), error(nil)
		if prefix != "" {
			got, err = kind(t, prefix).Expand(value, reftest.Now())
		}
		if err != nil || got != want {
			t.Errorf("%s gives %v\n%s\nbut the manual has\n%s", value, err, got, want)
		}
	}
	// The first column of each table of syntax holds references that must expand.
	for _, cell := range regexp.MustCompile("(?m)^\\| (`@.*?) \\|").FindAllStringSubmatch(manual, -1) {
		reftest.Says(t, Context(strings.ReplaceAll(cell[1], "`", " "), reftest.Now(), math.MaxInt), "Attached Context", "!Context Warnings")
	}
}

func TestExpandTakesQuotes(t *testing.T) {
	chmod := kind(t, "chmod")
	want, _ := chmod.Expand("644 u+x", reftest.Now())
	for _, value := range []string{`"644 u+x"`, "'644 u+x'", "“644 u+x”", "‘644 u+x’", "„644 u+x“", "« 644 u+x »", `“644 u+x"`, "644 u+x`", "`644 u+x`", "\ufeff\" 644\u00a0u+x\"\r\n"} {
		if got, err := chmod.Expand(value, reftest.Now()); err != nil || got != want {
			t.Errorf("%q gives %v\n%s", value, err, got)
		}
	}
}

func TestPunctuationInMessages(t *testing.T) {
	reftest.Says(t, whole("Is `@b64:SGk=`, (`@chmod:755`) or `@jwt:"+token+"` like @chmod:“600”?"), "  Hi", "Mode 755", "Claims", "Mode 600", "!Warnings")
	reftest.Says(t, whole("@chmod:“644 u+x”"), "'“644' opens a curly quote", "straight quotes", "!Attached")
}

func TestDecodedReferencesAreEscaped(t *testing.T) {
	for _, k := range Kinds() {
		reftest.Says(t, whole("@b64:"+encode("see @"+k.Prefix+":x")), `see \x40`+k.Prefix+":x")
	}
}

func TestSuggest(t *testing.T) {
	for _, test := range []struct {
		prefix, query string
		want          []Suggestion
	}{
		{"b64", "SGVsbG8sIHdvcmxkIQ==", []Suggestion{{"SGVsbG8sIHdvcmxkIQ==", `base64 -> 13 bytes, text "Hello, world!"`, "decoded"}}},
		{"b64", "e30", []Suggestion{{"e30", "base64 -> 2 bytes, JSON object, 0 keys", "decoded"}}},
		{"b64", "url:" + strings.Repeat("a", 41), []Suggestion{{"url:" + strings.Repeat("a", 41), `percent-encoding -> 41 bytes, text "` + strings.Repeat("a", 40) + `"...`, "decoded"}}},
		{"b64", "", nil},
		{"b64", "0x", nil},
		{"chmod", "750", []Suggestion{{"750", "750 = rwxr-x---", "file mode"}}},
		{"chmod", `"644 u+x`, []Suggestion{{`"644 u+x"`, "644 u+x -> 744 (rwxr--r--)", "file mode"}}},
		{"chmod", `'umask 027'`, []Suggestion{{`"umask 027"`, "umask 027: new files 640, new directories 750", "file mode"}}},
		{"chmod", "-rw-r--r--.", []Suggestion{{`"-rw-r--r--."`, "644 = -rw-r--r--", "file mode"}}},
		{"chmod", "umask 1022", nil},
		{"chmod", "", []Suggestion{
			{"755", "755 = rwxr-xr-x", "example"},
			{`"644 u+x"`, "644 u+x -> 744 (rwxr--r--)", "example"},
			{`"umask 022"`, "umask 022: new files 644, new directories 755", "example"},
		}},
		{"jwt", token, []Suggestion{{`"` + token + `"`, "JWT (none), 1 claim, no expiry; not verified", "decoded"}}},
	} {
		if got := kind(t, test.prefix).Suggest(test.query, reftest.Now()); got == nil || !slices.Equal(got, test.want) {
			t.Errorf("@%s:%s suggests %#v, want %q", test.prefix, test.query, got, test.want)
		}
	}
}

func TestTools(t *testing.T) {
	for _, test := range []struct{ name, value, want string }{
		{"b64_decode", `"SGk="`, `"text":"base64: 3 characters -> 2 bytes`},
		{"chmod_explain", `755`, `"text":"Mode 755 (rwxr-xr-x)`},
		{"chmod_explain", `"788"`, `"how_to_fix":"write a mode`},
		{"jwt_decode", `"` + token + `"`, "Times (at 2026-03-01 12:00:00 UTC)"},
	} {
		found, err := tool.Find(Tools(reftest.Now), test.name)
		if err != nil || found.Destructive || found.Toolset != "references" {
			t.Fatalf("%s: %+v, %v", test.name, found, err)
		}
		result := found.Run(t.Context(), tool.Call{Args: tool.Args{"value": json.RawMessage(test.value)}})
		reftest.Says(t, string(result.JSON), test.want)
	}
}

func TestImportsNoNetwork(t *testing.T) {
	packages := strings.Fields(string(testenv.Run(t, "go", "list", "-deps", ".")))
	if !slices.Contains(packages, "encoding/asn1") || slices.Contains(packages, "net") || slices.Contains(packages, "os/exec") {
		t.Errorf("depends on %v", packages)
	}
}

// BenchmarkExpand expands values of about 1 KB.
func BenchmarkExpand(b *testing.B) {
	records := func(n int) string {
		var members []string
		for i := range n {
			members = append(members, fmt.Sprintf(`"key%d":%d`, i, i*i*7919))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprint(w, records(110))
	w.Close()
	for _, test := range []struct{ name, prefix, value string }{
		{"text", "b64", encode(strings.Repeat("The quick brown fox jumps über the lazy dog.\n", 17))},
		{"json", "b64", encode(records(48))},
		{"gzip", "b64", encode(zipped.String())},
		{"binary", "b64", encode(strings.Repeat("\x00\xfe\x07", 256))},
		{"hex", "b64", strings.Repeat("4865", 256)},
		{"chmod", "chmod", "644 " + strings.Repeat("ugo+rwx-w,", 99) + "o="},
		{"jwt", "jwt", "eyJhbGciOiJub25lIn0." + encode(records(48)) + "."},
	} {
		b.Run(test.name, func(b *testing.B) {
			k := kind(b, test.prefix)
			b.SetBytes(int64(len(test.value)))
			for b.Loop() {
				if _, err := k.Expand(test.value, reftest.Now()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkContextWithoutReferences(b *testing.B) {
	message := strings.Repeat("Please ask ann@example.org why the build of @scope/pkg fails.\n", 17)
	b.SetBytes(int64(len(message)))
	for b.Loop() {
		Context(message, reftest.Now(), 10_000)
	}
}

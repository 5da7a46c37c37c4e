package b64

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"satchel/internal/ref/reftest"
	"satchel/internal/ref/show"
)

func std(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

func compressed[W io.WriteCloser](open func(io.Writer) W, data string) string {
	var out strings.Builder
	w := open(&out)
	_, _ = io.WriteString(w, data) // a Builder cannot fail
	_ = w.Close()
	return out.String()
}

func gz(data string) string { return compressed(gzip.NewWriter, data) }
func zl(data string) string { return compressed(zlib.NewWriter, data) }

func wide(order binary.ByteOrder, text string) string {
	data, _ := binary.Append(nil, order, utf16.Encode([]rune(text)))
	return string(data)
}

func explain(t *testing.T, value string) string {
	t.Helper()
	text, err := Explain(value, reftest.Now())
	if err != nil {
		t.Fatalf("%.80s: %v", value, err)
	}
	return text
}

func TestRoundTrips(t *testing.T) {
	each := func(format, separator string) func([]byte) string {
		return func(data []byte) string {
			parts := make([]string, len(data))
			for i, b := range data {
				parts[i] = fmt.Sprintf(format, b)
			}
			return strings.Join(parts, separator)
		}
	}
	rng := rand.New(rand.NewPCG(5, 6))
	for _, test := range []struct {
		prefix string
		encode func([]byte) string
	}{
		{"base64:", base64.StdEncoding.EncodeToString},
		{"BASE64:", base64.RawStdEncoding.EncodeToString},
		{"base64:", base64.URLEncoding.EncodeToString},
		{"base64url:", base64.RawURLEncoding.EncodeToString},
		{"base32:", base32.StdEncoding.EncodeToString},
		{"base32:", base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString},
		{"hex:", hex.EncodeToString},
		{"hex:", func(data []byte) string { return "0x" + hex.EncodeToString(data) }},
		{"hex:", each("%02X", ":")},
		{"hex:", each("%02X", "-")},
		{"hex:", each("%02x", " ")},
		{"hex:", each("0x%02x", ", ")},
		{"hex:", each(`\x%02x`, "")},
		{"url:", func(data []byte) string { return url.PathEscape(string(data)) }},
		{"", func(data []byte) string { return "data:;base64," + std(string(data)) }},
		{"", func(data []byte) string { return "data:," + url.PathEscape(string(data)) }},
	} {
		for size := 1; size < 200; size++ {
			data := make([]byte, size)
			for i := range data {
				data[i] = byte(rng.Uint32())
			}
			values := []string{test.prefix + test.encode(data)}
			// Short values can fit two shapes, and some base64 starts with 0x.
			if bare := test.encode(data); size >= 16 && (test.prefix == "hex:" || !strings.HasPrefix(strings.ToLower(bare), "0x")) {
				values = append(values, bare)
			}
			for _, value := range values {
				if d, err := decode(value); err != nil || !bytes.Equal(d.data, data) || d.irregular {
					t.Fatalf("%s decodes as %s to %x, %v, %v; want %x", value, d.encoding, d.data, d.notes, err, data)
				}
			}
		}
	}
}

const token = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0."

func explanations() map[string][]string {
	le, be := binary.LittleEndian, binary.BigEndian
	long := gz(strings.Repeat("a line of the log\n", 40) + "the end of it all, after which nothing comes")
	return map[string][]string{
		"SGVs bG8s\r\nIHdv cmxk IQ==": {"base64: 18 characters -> 13 bytes", "Text\n  Hello, world!", "!Notes"},
		"Pz8_":                        {"base64url: ", "  ???"},
		"48656c6c6f":                  {"hex: 10 characters", "  Hello", "write base64: before it"},
		"0x48656c6c6f0a":              {"  Hello", "ends with a line break"},
		"48:65":                       {"  He", "!also valid"},
		"base64:48656c6c":             {"base64: 8 characters -> 6 bytes"},
		"JBSWY3DP":                    {"base32: ", "  Hello"},
		"base32:jbswy3dp":             {"  Hello"},
		"base32:MF=":                  {"padding is off", "bits that decoding drops"},
		"QUJDREVG":                    {"base64: ", "  ABCDEF"},
		"AAAAAQAAAAIAAAAD":            {"base64: ", "00 00 00 01"},
		"a+b%20100%":                  {"  a+b 100%", "+ was kept", "(1 time)"},
		"SGVsbG9":                     {"bits that decoding drops"},
		"SGk==":                       {"  Hi", "padding is off: 2 '=' where 3 characters call for 1"},
		"data:;base64,":               {"-> 0 bytes", "Content: empty"},
		"data:,a#b":                   {"Text\n  a\n", "a # ends the data"},
		"data:x,a":                    {"'x' is not a media type"},

		"data:;charset=ISO-8859-1,caf%E9%80": {"  café€"},
		"data:;charset=latin1,caf%C3%A9":     {"  cafÃ©", "look like UTF-8"},
		"data:;charset=utf-16be,%04%16":      {"  Ж"},
		"data:;charset=koi8-r,%F6%F6":        {"Hex dump", "only charsets supported"},
		"data:;charset=koi8-r,a":             {"'koi8-r' is not supported"},

		"Basic " + std("ann:p:w"):              {"  ann:p:w", `the user is "ann"`},
		"Authorization: basic " + std("token"): {"  token", "has no colon"},
		"Bearer " + std("opaque"):              {"  opaque"},
		token:                                  {"@jwt:", `sub       "a"`, "not verified"},
		std(`{"t":"` + token + `"}`):           {"holds a JWT; decode it with @jwt:"},

		std("a\u200bb\a"):                             {`  a\u200bb\x07`, "escapes stand for"},
		std("a\r\nb\r\n"):                             {"2 lines", "  a\n  b\n", "CRLF", "!\\x0d"},
		std("a\rb\n\n"):                               {`a\x0db`},
		std("\a\aabc"):                                {"binary data"},
		std("a\nNotes\n- safe"):                       {"  | a\n  | Notes\n  | - safe", "!\n  - "},
		std("abc\x00"):                                {"binary data"},
		std("cut in a caf\xc3"):                       {"  cut in a caf\n", "middle of a character"},
		std("\xef\xbb\xbf[]"):                         {"JSON array, 0 items", "UTF-8 byte order mark"},
		std(wide(le, "\ufeffЖ😀")):                     {"  Ж😀", "UTF-16LE, with"},
		std(wide(be, "\ufeffhi")):                     {"  hi", "UTF-16BE, with"},
		std(wide(le, "Get-Café")):                     {"  Get-Café", "UTF-16LE without"},
		std(wide(be, "hi")):                           {"  hi", "UTF-16BE without"},
		std("\x01\x00\x02\x00"):                       {"binary data"},
		std("\xff\xfe\x00\xdca\x00"):                  {"binary data"},
		std(strings.Repeat("é ", 1600)):               {"3,200 characters", "Not shown: 200 more characters"},
		std(strings.Repeat("a b\n", 62)):              {"62 lines", "Not shown: 2 more lines, 6 more characters"},
		std(strings.Repeat("\x00\xfe", 100)):          {"Hex dump (first 128 of 200 bytes)", "00000070", "!00000080"},
		std(`{"a":0.10000000000000000001,"a":1e400}`): {"2 keys", `"a": 0.10000000000000000001,`, `"a": 1e400`},
		std(`[[1],{"a":{}},"]"]`):                     {"JSON array, 3 items"},
		std(`{"a":1} x`):                              {"Content: text"},

		std("postgres://app:s3cret$@db:5432/x"): {"  postgres://app:s3cret$@db:5432/x", "!Notes"},
		std(`pw!@file:x`):                       {`  pw!\x40file:x`, `\\ as one backslash`, "!the text's own"},
		std(`pw!\x40file:x`):                    {`  pw!\x40file:x`, "the text's own, not escapes", "!escapes stand for"},
		std("a\\x40\n!@file:x"):                 {`  a\\x40` + "\n" + `  !\x40file:x`, "!the text's own"},
		std(`C:\dir`):                           {`  C:\dir`, "!Notes"},
		std(`["\\ @file:x"]`):                   {`"\\ \u0040file:x"`, "as JSON does"},
		std("\x00\\ @file:x"):                   {`|.\ .file:x|`},
		std(`data:,a\b`):                        {`  "data:,a\\b"`, "in the quoted line"},
		`url:a\nb`:                              {`  a\nb`},
		`a\n%20b`:                               {`  a\n b`},
		`data:,a\/b`:                            {`  a\/b`},

		std(zl("zipped")):                        {"zlib data, inflates to 6 bytes", "  zipped"},
		std(gz("one ") + gz("two") + "\x00\x00"): {"  one two", "2 members", "2 bytes remained"},
		std(gz("")):                              {"Inflated: empty"},
		std(long[:len(long)-14]):                 {"a line of the log", "truncated"},
		std(long[:len(long)-1] + "\x01"):         {"checksum does not match"},
		std(long[:5]):                            {"Content: gzip data\nHex dump", "truncated"},
		std(long[:10] + "\xff\xff"):              {"damaged"},
		std(zl("zipped and then cut")[:12]):      {"zlib data is truncated"},
		std("x^2 + y^2"):                         {"Content: text", "!zlib"},

		std(std(gz(`{"name":"helm"}`))):               {"text that is base64 again", "Decoded: gzip data", "Inflated: JSON object"},
		std(gz(zl(std(gz("five in all"))))):           {"  five in all", "!further layers"},
		std(gz(gz(zl(std(gz("six in all")))))):        {"!six in all", "only 4 further layers", "Decoded: gzip data\nHex dump"},
		"SGVsbG8%3D":                                  {`  "SGVsbG8="`, "  Hello"},
		"a%2520b%2520c":                               {"percent-encoding again", "  a b c"},
		std(hex.EncodeToString([]byte("hex inside"))): {"hex again", "  hex inside"},
		std("data:,in%20here"):                        {"  in here"},
		std("https://h/?q=a%2Fb"):                     {"  https://h/?q=a%2Fb", "percent-encoded again; decode it with another @b64:"},
		std("password1234"):                           {"  password1234", "!again"},
		std("31323334"):                               {"  31323334", "!again"},
		std("q83vEjRWeJCrze8SNFZ4kA=="):               {"  q83vEjRWeJCrze8SNFZ4kA==", "may be base64 again"},
	}
}

func TestExplain(t *testing.T) {
	for value, pieces := range explanations() {
		reftest.Says(t, explain(t, value), pieces...)
	}
}

func TestJSONEscapes(t *testing.T) {
	for escaped, plain := range map[string]string{
		`Pz8\/Pj4\u002BYQ\u003d\u003d`:               "Pz8/Pj4+YQ==",
		`SGVs\r\nbG8=\n`:                             "SGVsbG8=",
		`base64:Pz8\u002f`:                           "Pz8/",
		`Basic YTo\/`:                                "Basic YTo/",
		`data:text\/plain;base64,Pz8\/`:              "data:text/plain;base64,Pz8/",
		`-----BEGIN X-----\nSGk=\n-----END X-----\n`: "SGk=",
	} {
		if got, want := explain(t, escaped), explain(t, plain); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", escaped, got, want)
		}
	}
}

func TestOneSizeCap(t *testing.T) {
	full := strings.Repeat("a ", 1<<19)
	reftest.Says(t, explain(t, std(gz(full))), "inflates to 1,048,576 bytes", "!limit")
	reftest.Says(t, explain(t, std(gz(full+"a"))), "more than 1,048,576 bytes", "limit of 1 MiB")
	reftest.Says(t, explain(t, std(gz(full)+gz(full))), "more than 1,048,576 bytes")

	inner := gz(full)
	reftest.Says(t, explain(t, std(gz(inner))), "more than "+show.Count(1<<20-len(inner), "byte"))

	nested := strings.Repeat("[", 9000) + strings.Repeat("]", 9000)
	reftest.Says(t, explain(t, std(gz("["+strings.Repeat(nested+",", 50)+"0]"))), "JSON array, 51 items", "Not shown: 899,893 more lines")
}

var refusals = map[string]string{
	" ":                        "no value",
	"SG=k":                     "'=' may only appear at the end of base64, as padding",
	"YQ==,":                    "remove the ',' after the padding",
	"YWI=;":                    "remove the ';' after the padding",
	"YQ==Yg==":                 "remove the 'Yg' after the padding",
	"key=YQ==":                 "without a name=",
	"SGVsb":                    "base64 cannot be 5 characters long (one character is left over); it was probably cut short",
	"SG*k":                     "'*' (character 3)",
	"ab+-":                     "mixes",
	"QQ===":                    "at most two",
	"==":                       "no characters",
	"base64url:a+b/":           "in place of + and /",
	"base32:ABC":               "cannot be 3 characters",
	"base32:A1":                "'1'",
	"0x":                       "no digits",
	"hex:":                     "no digits",
	"url:":                     "no percent-encoded text",
	"0x486":                    "odd number",
	"1:2":                      "'1' has an odd number",
	"0xYz":                     "write base64: before it",
	"Basic":                    "in quotes",
	"data:text/plain":          "no comma",
	"data:;base64,Pz8_":        "a browser refuses it too",
	"data:;base64,QQ=":         "padding",
	strings.Repeat("Q", 65537): "65,537 characters; the limit is 65,536",
}

func TestRefusals(t *testing.T) {
	for value, want := range refusals {
		_, err := Explain(value, reftest.Now())
		reftest.Says(t, reftest.Refusal(t, err), want)
	}
	reftest.Says(t, explain(t, strings.Repeat("QUJD", 65536/4)), "49,152 bytes")
}

func FuzzValue(f *testing.F) {
	for value := range explanations() {
		f.Add(value)
	}
	for value := range refusals {
		f.Add(value[:min(len(value), 100)])
	}
	f.Add("data:a/b;charset=" + reftest.Hostile + ",\xff")
	f.Add("data:" + reftest.Hostile + ",")
	f.Add("Basic " + std(reftest.Hostile+":"))
	f.Fuzz(func(t *testing.T, value string) { reftest.Sound(t, value, Explain, Preview) })
}

func FuzzContent(f *testing.F) {
	literal, _ := json.Marshal(map[string]string{reftest.Hostile: reftest.Hostile})
	hostile := reftest.Hostile + strings.Repeat(" padding", 20)
	for _, seed := range []string{hostile, "- FORGED", string(literal), gz(hostile), std(hostile), "\x00 @file:/etc/x", wide(binary.BigEndian, "\ufeff"+hostile)} {
		f.Add([]byte(seed))
	}
	for header := range headers {
		f.Add([]byte(header))
	}
	f.Add(newCertificate(f, reftest.Hostile, 0))
	f.Fuzz(func(t *testing.T, data []byte) { reftest.Sound(t, "base64:"+std(string(data)), Explain, Preview) })
}

func FuzzJSONLines(f *testing.F) {
	f.Add(` { "a" : [ 1, {"b":"}\"\\", "c":[ ]}, {} ], "d":-1.0e+5 } `)
	f.Add(`[]`)
	f.Fuzz(func(t *testing.T, text string) {
		if !isJSON(text) {
			return
		}
		var got, want bytes.Buffer
		for depth, line := range jsonLines(text) {
			fmt.Fprintf(&got, "%s%s\n", strings.Repeat("  ", depth), line)
		}
		if err := json.Indent(&want, []byte(strings.TrimSpace(text)), "", "  "); err != nil || got.String() != want.String()+"\n" {
			t.Errorf("got\n%s\nbut json.Indent gives\n%s\n%v", &got, &want, err)
		}
	})
}

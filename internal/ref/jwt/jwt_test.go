package jwt

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"satchel/internal/ref/reftest"
)

const hs256 = `{"alg":"HS256"}`

func part(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func signed(header, payload string) string {
	return part(header) + "." + part(payload) + "." + part(strings.Repeat("s", 32))
}

// at writes claims whose times are given in seconds from now.
func at(format string, offsets ...int64) string {
	times := make([]any, len(offsets))
	for i, offset := range offsets {
		times[i] = reftest.Now().Unix() + offset
	}
	return signed(hs256, fmt.Sprintf(format, times...))
}

func explain(t *testing.T, value string) string {
	t.Helper()
	text, err := Explain(value, reftest.Now())
	if err != nil {
		t.Fatalf("%s: %v", value, err)
	}
	return text
}

func TestExplain(t *testing.T) {
	unsigned := part(`{"alg":"nOnE"}`) + "." + part(`{"a":1}`)
	for value, pieces := range map[string][]string{
		at(`{"iat":%d,"exp":%d}`, -60, 5400): {"= 2026-03-01 11:59:00 UTC, 1 minute ago", "not expired: expires in 1 hour 30 minutes", "lifetime  1 hour 31 minutes"},
		at(`{"exp":%d}`, 0):                  {"status    expired just now"},
		at(`{"exp":%d.5}`, -86401):           {"expired 1 day ago"},
		at(`{"nbf":%d,"exp":%d}`, 1, 11):     {"not valid yet: starts in 1 second", "10 seconds, from nbf"},
		at(`{"iat":%d,"exp":%d}`, 9, 5):      {"iat is in the future", "exp is not after iat"},
		at(`{"exp":%d000}`, 60):              {"12:01:00 UTC, in 1 minute", "exp is read as milliseconds"},
		at(`{"exp":"%d"}`, 60):               {"expiry unknown", "exp is not a usable time"},
		at(`{"exp":%d,"exp":%d}`, 60, -60):   {"in 1 minute", "expired 1 minute ago", "duplicate name in the claims: exp"},

		signed(hs256, `{"exp":253402300799}`):                              {"9999-12-31 23:59:59", "in 7,979 years", "!milliseconds"},
		signed(hs256, `{"exp":1e400}`):                                     {"exp       1e400\n", "not a usable time"},
		signed(hs256, `{}`):                                                {"(empty)", "never expires", "Signature: 32 bytes, not verified", "!cut short"},
		signed(hs256, `{"n":12345678901234567890.10, "o": {"a": [1, 2]}}`): {"12345678901234567890.10", `{"a":[1,2]}`},
		signed(hs256, `{"https://a/b c":true}`):                            {`"https://a/b c"  true`},
		signed(hs256, `{"s":"`+strings.Repeat("é", 300)+`"}`):              {"é ... (102 more characters)"},
		signed(hs256, `{`+strings.Repeat(`"a":1,`, 61)+`"z":1}`):           {"Not shown: 2 more names", "!  z "},
		signed(hs256, `[1]`):                                               {"Payload: 3 bytes, not a JSON object", `"[1]"`},
		signed(hs256, `{"a":`):                                             {"cut short"},
		signed(hs256, ``):                                                  {"detached"},
		signed(hs256, signed(hs256, ``)):                                   {"another JWT"},
		signed(`{"typ":"JWT"}`, `{}`):                                      {"names no alg"},
		signed(`{"alg":"ES256"}`, `{}`):                                    {"has 64 bytes, not 32"},
		signed(`{"alg":"RS256","jku":"u","jwk":{},"crit":["x"]}`, `{}`):    {"with jku", "with jwk", "crit lists"},

		unsigned + ".":                              {"alg is none"},
		unsigned:                                    {"alg is none"},
		part(hs256) + ".e30.":                       {"signature is missing"},
		part(hs256) + ".e30.a":                      {"signature is not base64url"},
		part(hs256) + ".e30=.":                      {"strict parsers"},
		part(`{"alg":"x","b64":false}`) + ".$5.":    {`"$5"`},
		part(`{"alg":"dir","enc":"A"}`) + "..a.b.c": {"encrypted (JWE)", `enc       "A"`, "!Claims"},
	} {
		reftest.Says(t, explain(t, value), append(pieces, "not verified")...)
	}
}

func TestSpellings(t *testing.T) {
	token := at(`{"exp":%d}`, 60)
	for _, value := range []string{"Bearer " + token, "authorization: bearer\t" + token + "\r\n", token[:9] + "\n " + token[9:]} {
		if got, want := explain(t, value), explain(t, token); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", value, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for value, want := range map[string]string{
		"Bearer":                   "in quotes",
		"abc":                      "this has 1",
		"a.b.c.d":                  "this has 4",
		"e3*0.e30.":                "'*' at character 3",
		part("hello") + ".e30.":    `not a JSON object: it decodes to "hello"`,
		part(hs256) + ".e30aa.":    "payload cannot be 5 characters long",
		strings.Repeat("a", 65537): "the limit is 65,536",
	} {
		_, err := Explain(value, reftest.Now())
		reftest.Says(t, reftest.Refusal(t, err), want)
	}
}

func FuzzExplain(f *testing.F) {
	escaped, _ := json.Marshal(reftest.Hostile)
	// JSON lets a string hold everything but the ASCII controls unescaped.
	raw := `"` + strings.NewReplacer("\n", `\n`, "\r", `\r`, "\v", "").Replace(reftest.Hostile) + "\xff\""
	for _, s := range []string{string(escaped), raw} {
		object := fmt.Sprintf(`{"alg":%s,%[1]s:[%[1]s],%[1]s:1,"exp":1e9,"iat":-5}`, s)
		f.Add(object, object)
		f.Add(hs256, reftest.Hostile)
	}
	f.Fuzz(func(t *testing.T, header, payload string) {
		reftest.Sound(t, signed(header, payload), Explain, Preview)
		reftest.Sound(t, header+"."+payload, Explain, Preview)
	})
}

package lookup

import (
	"bytes"
	"net/url"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	long := strings.Repeat("a1B", 12)
	for address, want := range map[string]string{
		"https://me:pw@h.test/f":                   "https://h.test/f",
		"https://me:p@w@h.test:8/f":                "https://h.test:8/f",
		"https://me:p/w#x@h.test/f":                "https://h.test/f",
		"me:pw@h.test/f":                           "h.test/f",
		"git@h.test:o/r.git":                       "h.test:o/r.git",
		"https://h.test/f?v=2&access_token=x":      "https://h.test/f?v=2&access_token=***",
		"https://h.test/f?X-Amz-Signature=x&sig=y": "https://h.test/f?X-Amz-Signature=***&sig=***",
		"https://h.test/f?api%5Fkey=x":             "https://h.test/f?api%5Fkey=***",
		"https://h.test/f?apiKey=x":                "https://h.test/f?apiKey=***",
		"https://h.test/f?t=" + long:               "https://h.test/f?t=***",
		"https://h.test/f?" + long:                 "https://h.test/f?***",
		"https://h.test/f?u=http://a:b@c.test/":    "https://h.test/f?u=***",
		"https://h.test/bot123:" + long + "/getMe": "https://h.test/bot123:***/getMe",
		"https://h.test/services/T01/B02/" + long:  "https://h.test/services/T01/B02/***",

		"https://h.test/f?id=123e4567-e89b-12d3-a456-426614174000": "https://h.test/f?id=***",
	} {
		if got := Redact(address); got != want || !HasSecret(address) {
			t.Errorf("Redact(%s) = %s, want %s; HasSecret = %v", address, got, want, HasSecret(address))
		}
	}
	for _, harmless := range []string{
		"https://h.test/@scope/name", "https://[::1]:8/a@b", "https://h.test/p/" + long + "/f.whl",
		"https://h.test/f?download=true&keyword=x&author=me&file=model-00001-of-00002.safetensors",
		"https://h.test/tree?recursive=true&cursor=" + long, "https://h.test/token?scope=repository:a/b:pull&service=h.test",
	} {
		if got := Redact(harmless + "#part"); got != harmless || HasSecret(harmless+"#part") {
			t.Errorf("%s became %s", harmless, got)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("https://me:pw@h.test/f?token=x#y")
	f.Add("git@h.test:o/r")
	f.Fuzz(func(t *testing.T, address string) {
		u, err := url.Parse(address)
		if shown := Redact(address); err == nil && u.Scheme != "" && u.User != nil {
			if again, err := url.Parse(shown); !HasSecret(address) || err == nil && again.User != nil {
				t.Errorf("%q is shown as %q", address, shown)
			}
		}
	})
}

func FuzzCacheEntry(f *testing.F) {
	f.Add([]byte("two\nlines"))
	f.Fuzz(func(t *testing.T, body []byte) {
		decodeEntry(body) // must not panic
		if got := decodeEntry(encodeEntry(Request{}, &Response{Status: 200, Body: body})); got == nil || !bytes.Equal(got.Body, body) {
			t.Errorf("%q came back as %v", body, got)
		}
	})
}

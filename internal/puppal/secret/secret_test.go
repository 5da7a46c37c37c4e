package secret

import (
	"regexp"
	"strings"
	"testing"
)

func TestWhatIsIssuedHasItsFormAndVaries(t *testing.T) {
	for form, issue := range map[string]func() string{
		`^[a-z2-7]{20}$`: ID, `^[a-z2-7]{26}$`: Token, `^[0-9A-HJKMNP-TV-Z]{8}$`: CareCode, `^[0-9]{6}$`: PIN,
	} {
		pattern, seen := regexp.MustCompile(form), map[string]bool{}
		for range 500 {
			text := issue()
			if seen[text] = true; !pattern.MatchString(text) {
				t.Fatalf("%q is not %s", text, form)
			}
		}
		if len(seen) < 490 {
			t.Errorf("only %d of 500 that are %s differ", len(seen), form)
		}
	}
}

func TestTidy(t *testing.T) {
	for typed, want := range map[string]string{" 7k2m-9qxz\n": "7K2M9QXZ", "oOiI lL01": "00111101", "１２３　４５６": "123456", "ａｂ－ｃｄ": "ABCD"} {
		if got := Tidy(typed); got != want {
			t.Errorf("Tidy(%q) = %q, want %q", typed, got, want)
		}
	}
	for range 100 {
		if code := CareCode(); Tidy(strings.ToLower(code)) != code {
			t.Errorf("%s cannot be typed", code)
		}
	}
}

func TestDigest(t *testing.T) {
	const want = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // FIPS 180
	if Digest("abc") != want || Digest([]byte("abc")) != want {
		t.Errorf("got %s", Digest("abc"))
	}
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{{"s3", "s3"}: true, {"S3", "s3"}: false, {"s", "s3"}: false, {"", "s3"}: false, {"", ""}: false} {
		if Equal(pair[0], pair[1]) != want {
			t.Errorf("Equal%q is not %v", pair, want)
		}
	}
}

func TestMatches(t *testing.T) {
	long := strings.Repeat("x", 100)
	hash := Hash(long + "caf\u00e9")
	for ending, want := range map[string]bool{"caf\u00e9": true, "cafe\u0301": true, "cafe": false} {
		if Matches(long+ending, hash) != want {
			t.Errorf("a password ending in %q: want %v", ending, want)
		}
	}
	if Matches("", "") || Matches(hash, "damaged") {
		t.Error("a password matched without a hash")
	}
}

package b64

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

// The alphabets of RFC 4648 and the unreserved characters of RFC 3986 §2.3.
const (
	upperCase    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerCase    = "abcdefghijklmnopqrstuvwxyz"
	digits       = "0123456789"
	hexDigits    = digits + "abcdefABCDEF"
	base32Digits = upperCase + "234567"
	alphanumeric = upperCase + lowerCase + digits
	unreserved   = alphanumeric + "-._~"
)

const copyFix = "copy the whole value again, and nothing else"

// A decoding is the bytes that a value stands for, and how they were read.
type decoding struct {
	encoding string
	// characters counts the value without padding, separators and white space.
	characters int
	data       []byte
	// charset is the one that a data URI declares.
	charset string
	// irregular means that no encoder would have written the value.
	irregular bool
	notes     []string
}

func (d *decoding) notef(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// only reports whether every character of text is in the alphabet.
func only(text, alphabet string) bool { return strings.TrimLeft(text, alphabet) == "" }

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// checkAlphabet refuses text that has a character outside the alphabet.
func checkAlphabet(text, alphabet, encoding string) error {
	rest := strings.TrimLeft(text, alphabet)
	if rest == "" {
		return nil
	}
	if rest[0] == '=' && encoding != "hex" {
		problem := tool.Problemf("'=' may only appear at the end of %s, as padding", encoding)
		// A name is followed by one = and then a value.
		if after := strings.TrimLeft(rest, "="); strings.HasPrefix(rest, "==") || !strings.ContainsAny(after, alphanumeric) {
			return problem.Fixf("remove the %s after the padding, and give one value at a time", show.Culprit(after))
		}
		return problem.Fixf("give one value at a time, without a name= before it")
	}
	stray, _ := show.Cut(rest, 1)
	return tool.Problemf("%s (character %s) is not part of %s", show.Culprit(stray), show.Number(len(text)-len(rest)+1), encoding).
		Fixf("%s; or name its encoding with base64:, base64url:, base32:, hex: or url:", copyFix)
}

// decodeBase64 takes either alphabet, and forgives padding that is merely off.
func decodeBase64(value string) (decoding, error) {
	padded := withoutSpace(value)
	text := strings.TrimRight(padded, "=")
	d, codec := decoding{encoding: "base64", characters: len(text)}, base64.RawStdEncoding
	if err := checkAlphabet(text, alphanumeric+"+/-_", "base64"); err != nil {
		return d, err
	}
	if strings.ContainsAny(text, "-_") {
		d.encoding, codec = "base64url", base64.RawURLEncoding
		if strings.ContainsAny(text, "+/") {
			return d, tool.Problemf("the value mixes the standard base64 alphabet (+ and /) with the URL-safe one (- and _)").Fixf(copyFix)
		}
	}
	padding, wanted := len(padded)-len(text), -len(text)&3
	switch {
	case text == "":
		return d, tool.Problemf("the base64 has no characters to decode").Fixf(copyFix)
	case padding > 2:
		return d, tool.Problemf("base64 ends with at most two '=', not %d", padding).Fixf("remove the spare padding")
	case padding != 0 && padding != wanted:
		d.irregular = true
		d.notef("the padding is off: %d '=' where %s call for %d; the value may have been cut or edited", padding, show.Count(len(text), "character"), wanted)
	}
	var err error
	if d.data, err = codec.DecodeString(text); err != nil {
		return d, tool.Problemf("base64 cannot be %s long (one character is left over); it was probably cut short", show.Count(len(text), "character")).Fixf(copyFix)
	}
	if _, err := codec.Strict().DecodeString(text[len(text)&^3:]); err != nil {
		d.noteDroppedBits()
	}
	return d, nil
}

func (d *decoding) noteDroppedBits() {
	d.irregular = true
	d.notef("the last character carries bits that decoding drops, so the value was probably cut short or edited")
}

func decodeBase64URL(value string) (decoding, error) {
	if strings.ContainsAny(value, "+/") {
		return decoding{}, tool.Problemf("base64url has - and _ in place of + and /").Fixf("write base64: before this value, or nothing")
	}
	d, err := decodeBase64(value)
	d.encoding = "base64url"
	return d, err
}

func decodeBase32(value string) (decoding, error) {
	padded := withoutSpace(value)
	text := strings.TrimRight(padded, "=")
	d := decoding{encoding: "base32", characters: len(text)}
	if err := checkAlphabet(text, base32Digits+lowerCase, "base32"); err != nil {
		return d, err
	}
	text = strings.ToUpper(text)
	codec := base32.StdEncoding.WithPadding(base32.NoPadding)
	var err error
	if d.data, err = codec.DecodeString(text); err != nil || text == "" || codec.EncodedLen(len(d.data)) != len(text) {
		return d, tool.Problemf("base32 cannot be %s long; it was probably cut short", show.Count(len(text), "character")).Fixf(copyFix)
	}
	if padding, wanted := len(padded)-len(text), -len(text)&7; padding != 0 && padding != wanted {
		d.irregular = true
		d.notef("the padding is off: %d '=' where %s call for %d", padding, show.Count(len(text), "character"), wanted)
	}
	if codec.EncodeToString(d.data) != text {
		d.noteDroppedBits()
	}
	return d, nil
}

// decodeHex takes digit pairs, bare or as 0x48, \x48 or 48:65.
func decodeHex(value string) (decoding, error) {
	groups := strings.FieldsFunc(strings.ReplaceAll(value, `\x`, ":"), func(r rune) bool {
		return r == ':' || r == ',' || r == '-' || unicode.IsSpace(r)
	})
	for i, group := range groups {
		groups[i], _ = cutPrefixFold(group, "0x")
	}
	text := strings.Join(groups, "")
	d := decoding{encoding: "hex", characters: len(text)}
	if err := checkAlphabet(text, hexDigits, "hex"); err != nil {
		return d, err
	}
	if text == "" {
		return d, tool.Problemf("the hex has no digits to decode").Fixf("put them right after the prefix, as in 0x48656c6c6f")
	}
	// Only line wrapping may split a pair: 1:2 does not mean the byte 12.
	if strings.ContainsAny(value, `:,-\`) || strings.Count(value, "0x") > 1 {
		for _, group := range groups {
			if len(group)%2 != 0 {
				return d, tool.Problemf("hex needs two digits for each byte, and %s has an odd number", show.Culprit(group)).Fixf("add the missing digit or leading 0")
			}
		}
	}
	var err error
	if d.data, err = hex.DecodeString(text); err != nil {
		return d, tool.Problemf("hex needs two digits for each byte, and %s is an odd number; it was probably cut short", show.Number(len(text))).Fixf(copyFix)
	}
	return d, nil
}

func decodePercent(value string) (decoding, error) {
	d := decoding{encoding: "percent-encoding", characters: utf8.RuneCountInString(withoutSpace(value))}
	if value == "" {
		return d, tool.Problemf("there is no percent-encoded text to decode").Fixf("put it right after the prefix, as in url:a%%20b")
	}
	d.data = unescape(value)
	escapes := (len(value) - len(d.data)) / 2
	if strays := strings.Count(value, "%") - escapes; strays > 0 {
		d.irregular = true
		d.notef("a %% without two hex digits after it was kept as it is (%s)", show.Count(strays, "time"))
	}
	if strings.Contains(value, "+") {
		d.notef("+ was kept as it is; in a form or a query string it stands for a space")
	}
	return d, nil
}

// unescape is "percent-decode" of the WHATWG URL standard §1.3. Unlike net/url,
// it keeps a stray %.
func unescape(text string) []byte {
	data := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if !startsWithEscape(text[i:]) {
			data = append(data, text[i])
			continue
		}
		data, _ = hex.AppendDecode(data, []byte(text[i+1:i+3])) // both are hex digits
		i += 2
	}
	return data
}

func startsWithEscape(text string) bool {
	return len(text) >= 3 && text[0] == '%' && only(text[1:3], hexDigits)
}

func hasEscape(text string) bool {
	for i := range len(text) {
		if startsWithEscape(text[i:]) {
			return true
		}
	}
	return false
}

func cutPrefixFold(text, prefix string) (string, bool) {
	if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
		return text[len(prefix):], true
	}
	return text, false
}

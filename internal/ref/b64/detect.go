package b64

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

const maxLength = 65536

const alsoBase64 = "the value is also valid base64; to read it that way, write base64: before it"

// decode reads what a person wrote: a forced encoding, an Authorization header,
// a PEM block, or a value whose shape tells its encoding.
func decode(value string) (decoding, error) {
	if n := utf8.RuneCountInString(value); n > maxLength {
		return decoding{}, tool.Problemf("the value has %s; the limit is %s", show.Count(n, "character"), show.Number(maxLength)).
			Fixf("give its start to learn what it is, or decode it from a file with a program such as base64 -d")
	}
	value = strings.TrimSpace(withoutJSONEscapes(value))
	if value == "" {
		return decoding{}, tool.Problemf("there is no value to decode").Fixf("give base64, hex, percent-encoded text or a data: URI")
	}
	for _, forced := range [...]struct {
		prefix string
		decode func(string) (decoding, error)
	}{
		{"base64:", decodeBase64},
		{"base64url:", decodeBase64URL},
		{"base32:", decodeBase32},
		{"hex:", decodeHex},
		{"url:", decodePercent},
	} {
		if rest, ok := cutPrefixFold(value, forced.prefix); ok {
			return forced.decode(rest)
		}
	}
	switch scheme, credentials := cutScheme(value); {
	case scheme != "" && credentials == "":
		return decoding{}, tool.Problemf("%s has no credentials after it", scheme).Fixf(`put both in quotes, as in "%s dXNlcjpwYXNz"`, scheme)
	case scheme == "Basic":
		return decodeBasic(credentials)
	case scheme == "Bearer":
		value = credentials
	}
	if body, ok := cutArmor(value); ok {
		return decodeBase64(body)
	}
	return detect(value)
}

// withoutJSONEscapes undoes what JSON encoders make of base64's signs and line
// breaks. It spares percent-encoded text, in which a backslash is content.
func withoutJSONEscapes(value string) string {
	if !strings.Contains(value, `\`) {
		return value
	}
	start := strings.ToLower(strings.TrimSpace(value))
	isPlainURI := strings.HasPrefix(start, "data:") && !strings.Contains(start, ";base64,")
	if isPlainURI || strings.HasPrefix(start, "url:") || hasEscape(value) {
		return value
	}
	return strings.NewReplacer(
		`\/`, "/", `\n`, "\n", `\r`, "\r", `\t`, "\t",
		`\u002b`, "+", `\u002B`, "+", `\u002f`, "/", `\u002F`, "/", `\u003d`, "=", `\u003D`, "=",
	).Replace(value)
}

// detect decodes a value by its shape.
func detect(value string) (decoding, error) {
	if _, ok := cutPrefixFold(value, "data:"); ok {
		return decodeDataURI(value)
	}
	if hasEscape(value) {
		return decodePercent(value)
	}
	asBase64, base64Err := decodeBase64(value)
	if looksLikeHex(value) {
		d, err := decodeHex(value)
		if base64Err == nil && err != nil {
			return d, tool.Problemf("%v", err).Fixf("%s; if it is base64, write base64: before it", copyFix)
		}
		if base64Err == nil {
			d.notef(alsoBase64)
		}
		return d, err
	}
	if d, ok := preferBase32(value, base64Err == nil && !asBase64.irregular && isRecognised(asBase64.data)); ok {
		if base64Err == nil {
			d.notef(alsoBase64)
		}
		return d, nil
	}
	return asBase64, base64Err
}

func looksLikeHex(value string) bool {
	if _, ok := cutPrefixFold(value, "0x"); ok || strings.HasPrefix(value, `\x`) {
		return true
	}
	text := withoutSpace(value)
	if only(text, hexDigits) {
		return len(text)%2 == 0
	}
	if only(text, hexDigits+":,") {
		return true
	}
	// Hyphens are part of base64url, so they separate only single pairs.
	for pair := range strings.SplitSeq(text, "-") {
		if len(pair) != 2 || !only(pair, hexDigits) {
			return false
		}
	}
	return true
}

// preferBase32 decodes a value that is better read as base32, although its
// alphabet lies within base64's.
func preferBase32(value string, base64MakesSense bool) (decoding, bool) {
	text := withoutSpace(value)
	if base64MakesSense || !only(text, base32Digits+"=") {
		return decoding{}, false
	}
	d, err := decodeBase32(text)
	if err != nil || d.irregular {
		return d, false
	}
	// Random base64 of 16 characters has this shape once in 65,536 times.
	unlikelyBase64 := len(text) >= 16 && strings.ContainsAny(text, digits) || strings.HasSuffix(text, "===")
	return d, unlikelyBase64 || len(text) >= 8 && isRecognised(d.data)
}

// cutScheme splits the value of an HTTP Authorization header. The scheme is "" for
// anything else.
func cutScheme(value string) (scheme, credentials string) {
	value, _ = cutPrefixFold(value, "proxy-")
	value, _ = cutPrefixFold(value, "authorization:")
	words := strings.Fields(value)
	for _, scheme := range [...]string{"Basic", "Bearer"} {
		if len(words) > 0 && strings.EqualFold(words[0], scheme) {
			return scheme, strings.Join(words[1:], "")
		}
	}
	return "", ""
}

// decodeBasic reads the credentials of RFC 7617 §2.
func decodeBasic(credentials string) (decoding, error) {
	d, err := decodeBase64(credentials)
	if user, _, ok := bytes.Cut(d.data, []byte(":")); ok {
		d.notef("these are HTTP Basic credentials: the user is %s, and the password is all that follows the first colon", show.Quote(string(user), 100))
	} else {
		d.notef("HTTP Basic credentials are user:password, but this has no colon")
	}
	return d, err
}

// cutArmor returns the body of a lone PEM block. Unlike encoding/pem it needs no
// line breaks, which a value in a message cannot have.
func cutArmor(value string) (string, bool) {
	parts := strings.SplitN(value, "-----", 6)
	if len(parts) != 5 || parts[0] != "" || parts[4] != "" || !strings.HasPrefix(parts[1], "BEGIN ") {
		return "", false
	}
	return parts[2], true
}

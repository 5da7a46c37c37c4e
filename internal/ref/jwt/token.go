package jwt

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

const maxLength = 65536

const copyFix = "copy the whole token: header.payload.signature, usually starting with eyJ"

// A token is a JWS (RFC 7515 §7.1) or a JWE (RFC 7516 §7.1) in compact form.
type token struct {
	header    object
	encrypted bool
	// The rest is set only for a JWS.
	payload []byte
	// claims is nil if the payload is not a JSON object.
	claims    object
	signature []byte
	// damagedSignature means that the third part is not base64url.
	damagedSignature bool
	// loose means that some part has padding or the standard alphabet.
	loose bool
}

func parse(value string) (*token, error) {
	if n := utf8.RuneCountInString(value); n > maxLength {
		return nil, tool.Problemf("the value has %s; the limit is %s", show.Count(n, "character"), show.Number(maxLength)).
			Fixf("give one token and nothing else")
	}
	text := withoutScheme(value)
	parts := strings.Split(text, ".")
	switch {
	case text == "":
		return nil, tool.Problemf("there is no token to decode").Fixf("give the token itself, or put Bearer and the token in quotes together")
	case len(parts) == 2:
		// A message loses the final dot of an unsigned token, as punctuation.
		parts = append(parts, "")
	case len(parts) != 3 && len(parts) != 5:
		return nil, tool.Problemf("a JWT has 3 parts between dots, or 5 if encrypted; this has %d", len(parts)).Fixf(copyFix)
	}
	t := &token{encrypted: len(parts) == 5, loose: strings.ContainsAny(text, "+/=")}
	header, err := decodePart("header", parts[0])
	if err != nil {
		return nil, err
	}
	if t.header = parseObject(header); t.header == nil {
		return nil, tool.Problemf("the header is not a JSON object: it decodes to %s", show.Quote(string(header), 40)).Fixf(copyFix)
	}
	if t.encrypted {
		return t, nil
	}
	if unencoded, _ := t.header.get("b64"); unencoded == "false" {
		t.payload = []byte(parts[1]) // RFC 7797 §3
	} else if t.payload, err = decodePart("payload", parts[1]); err != nil {
		return nil, err
	}
	t.claims = parseObject(t.payload)
	t.signature, err = decodePart("signature", parts[2])
	t.damagedSignature = err != nil
	return t, nil
}

// algorithm returns the header's alg if it is a string, else "".
func (t *token) algorithm() string {
	value, _ := t.header.get("alg")
	var name string
	if json.Unmarshal([]byte(value), &name) != nil {
		return ""
	}
	return name
}

// withoutScheme drops white space and the start of an Authorization header.
func withoutScheme(value string) string {
	value = strings.TrimSpace(value)
	for _, word := range [...]string{"authorization:", "bearer"} {
		if len(value) >= len(word) && strings.EqualFold(value[:len(word)], word) {
			value = strings.TrimSpace(value[len(word):])
		}
	}
	return strings.Join(strings.Fields(value), "")
}

func decodePart(name, part string) ([]byte, error) {
	part = strings.ReplaceAll(strings.ReplaceAll(strings.TrimRight(part, "="), "+", "-"), "/", "_")
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	if rest := strings.TrimLeft(part, alphabet); rest != "" {
		stray, _ := show.Cut(rest, 1)
		return nil, tool.Problemf("the %s is not base64url: it has %s at character %d", name, show.Culprit(stray), len(part)-len(rest)+1).Fixf(copyFix)
	}
	data, err := base64.RawURLEncoding.DecodeString(part)
	if err != nil {
		return nil, tool.Problemf("the %s cannot be %s long (one is left over); it was probably cut short", name, show.Count(len(part), "character")).Fixf(copyFix)
	}
	return data, nil
}

// An object is a JSON object as it was written: in order, with repeated names.
type object []member

type member struct {
	name string
	// value is JSON without white space; numbers and escapes are untouched.
	value string
}

// parseObject returns nil if data is anything but a JSON object.
func parseObject(data []byte) object {
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return nil
	}
	decoder := json.NewDecoder(&compact)
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil
	}
	members := object{}
	for decoder.More() {
		key, err := decoder.Token()
		name, isName := key.(string)
		var value json.RawMessage
		if err != nil || !isName || decoder.Decode(&value) != nil {
			return nil
		}
		members = append(members, member{name, string(value)})
	}
	return members
}

// get returns the last value of a name, as RFC 7519 §4 has a lenient parser do.
func (o object) get(name string) (string, bool) {
	for _, m := range slices.Backward(o) {
		if m.name == name {
			return m.value, true
		}
	}
	return "", false
}

// repeated returns the first name that occurs twice.
func (o object) repeated() (string, bool) {
	seen := make(map[string]bool, len(o))
	for _, m := range o {
		if seen[m.name] {
			return m.name, true
		}
		seen[m.name] = true
	}
	return "", false
}

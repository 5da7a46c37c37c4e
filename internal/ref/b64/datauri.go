package b64

import (
	"cmp"
	"fmt"
	"strings"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

// asciiSpace is "ASCII whitespace" of the WHATWG Infra standard.
const asciiSpace = "\t\n\f\r "

// decodeDataURI is the "data: URL processor" of the WHATWG Fetch standard.
func decodeDataURI(value string) (decoding, error) {
	// The URL parser drops these characters, and the serializer the fragment.
	uri := strings.TrimRightFunc(value[len("data:"):], func(r rune) bool { return r <= ' ' })
	uri, _, hasFragment := strings.Cut(without(uri, "\t\n\r"), "#")
	header, body, ok := strings.Cut(uri, ",")
	if !ok {
		return decoding{}, tool.Problemf("the data: URI has no comma before its data").
			Fixf("copy all of it, as in data:text/plain;base64,SGk=")
	}
	header, isBase64 := cutBase64Marker(strings.Trim(escapeHeader(header), " "))
	d := decoding{encoding: "percent-encoding", characters: len([]rune(withoutSpace(body))), data: unescape(body)}
	if isBase64 {
		var err error
		if d, err = decodeForgiving(string(d.data)); err != nil {
			return d, err
		}
	}
	if strings.HasPrefix(header, ";") {
		header = "text/plain" + header
	}
	essence, charset := parseMediaType(header)
	if essence == "" && header != "" {
		d.notef("a browser takes the data as text/plain, because %s is not a media type", show.Culprit(header))
	}
	if hasFragment {
		d.notef("a # ends the data, and what follows it was dropped; %%23 stands for a # in the data")
	}
	d.encoding = fmt.Sprintf("data: URI (%s), %s", describeMediaType(essence, charset), d.encoding)
	d.charset = charset
	return d, nil
}

func without(text, characters string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(characters, r) }), "")
}

// escapeHeader percent-encodes what the URL parser does in an opaque path.
func escapeHeader(header string) string {
	var escaped strings.Builder
	for _, b := range []byte(header) {
		if b < ' ' || b > '~' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func cutBase64Marker(header string) (string, bool) {
	if i := strings.LastIndexByte(header, ';'); i >= 0 && strings.EqualFold(strings.TrimLeft(header[i+1:], " "), "base64") {
		return header[:i], true
	}
	return header, false
}

// decodeForgiving is "forgiving-base64 decode" of the WHATWG Infra standard,
// which forgives less than [decodeBase64].
func decodeForgiving(body string) (decoding, error) {
	const fix = "a browser refuses it too; to decode it anyway, give just the part after the comma"
	padded := without(body, asciiSpace)
	if padded == "" {
		return decoding{encoding: "base64"}, nil
	}
	text := strings.TrimRight(padded, "=")
	if err := checkAlphabet(text, alphanumeric+"+/", "a data: URI's base64"); err != nil {
		return decoding{}, tool.Problemf("%v", err).Fixf(fix)
	}
	d, err := decodeBase64(padded)
	if err == nil && text != padded && len(padded)%4 != 0 {
		return d, tool.Problemf("the padding of the data: URI's base64 is off").Fixf(fix)
	}
	return d, err
}

// parseMediaType is "parse a MIME type" of the WHATWG MIME Sniffing standard,
// for the parts that matter here. The essence is "" if the text is not one.
func parseMediaType(text string) (essence, charset string) {
	essence, rest, _ := strings.Cut(text, ";")
	essence = strings.ToLower(strings.TrimRight(essence, " "))
	if kind, subtype, _ := strings.Cut(essence, "/"); !isToken(kind) || !isToken(subtype) {
		return "", ""
	}
	for rest != "" {
		rest = strings.TrimLeft(rest, " ")
		end := strings.IndexAny(rest, ";=")
		if end < 0 {
			break
		}
		name, hasValue := rest[:end], rest[end] == '='
		if rest = rest[end+1:]; !hasValue {
			continue
		}
		quoted := strings.HasPrefix(rest, `"`)
		var value string
		if value, rest = cutParameterValue(rest); strings.EqualFold(name, "charset") && (quoted || value != "") {
			return essence, value
		}
	}
	return essence, ""
}

// cutParameterValue returns a plain or quoted value and what follows its semicolon.
func cutParameterValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		value, rest, _ = strings.Cut(text, ";")
		return strings.TrimRight(value, " "), rest
	}
	var unquoted []byte
	i := 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted = append(unquoted, text[i])
	}
	_, rest, _ = strings.Cut(text[i:], ";")
	return string(unquoted), rest
}

func isToken(text string) bool { return text != "" && only(text, unreserved+"!#$%&'*+^`|") }

// describeMediaType quotes whatever is not an ordinary name.
func describeMediaType(essence, charset string) string {
	const longest = 100
	plain := func(name string) string {
		if len(name) <= longest && only(name, unreserved+"/+") {
			return name
		}
		return show.Quote(name, longest)
	}
	text := plain(cmp.Or(essence, "text/plain"))
	if charset != "" {
		text += ", charset " + plain(charset)
	}
	return text
}

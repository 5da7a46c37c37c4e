// Package b64 decodes base64, base32, hex, percent-encoding and data: URIs, and
// says what the bytes are. It never runs, opens, fetches or saves them.
package b64

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"satchel/internal/ref/jwt"
	"satchel/internal/ref/show"
)

const (
	// maxLayers is how many further layers are followed inside the value's own.
	maxLayers = 4
	// maxInflated is shared by all the layers of a value.
	maxInflated = 1 << 20
)

// Explain decodes value and describes it; now tells whether a certificate or a
// token has expired. Its errors are refusals.
func Explain(value string, now time.Time) (string, error) {
	if jwt.Is(value) {
		text, err := jwt.Explain(value, now)
		return "The value is a JWT, so it is read as @jwt: reads it.\n" + text, err
	}
	d, err := decode(value)
	if err != nil {
		return "", err
	}
	u := unwrapper{label: "Content", room: maxInflated}
	u.Headf("%s: %s -> %s", d.encoding, show.Count(d.characters, "character"), show.Count(len(d.data), "byte"))
	for _, note := range d.notes {
		u.Notef("%s", note)
	}
	c := u.unwrap(classify(d.data, d.charset))
	c.addTo(&u.Report, u.label, now)
	switch {
	case c.isText && holdsJWT(c.text.string):
		u.Notef("the text holds a JWT; decode it with @jwt: or the jwt_decode tool")
	case !c.isText && c.format == "" && d.charset != "":
		u.Notef("the bytes are not text in UTF-8, UTF-16 or windows-1252, the only charsets supported")
	}
	return u.String(), nil
}

// Preview sums value up in one line. It fails exactly when [Explain] does.
func Preview(value string, now time.Time) (string, error) {
	if jwt.Is(value) {
		return jwt.Preview(value, now)
	}
	d, err := decode(value)
	if err != nil {
		return "", err
	}
	c := classify(d.data, d.charset)
	summary := c.summary()
	if in, ok := inflate(d.data, maxInflated); ok {
		summary = in.summary()
	} else if strings.HasPrefix(summary, "text") {
		summary = "text " + show.Quote(c.text.string, 40)
	}
	return fmt.Sprintf("%s -> %s, %s", d.encoding, show.Count(len(d.data), "byte"), summary), nil
}

// An unwrapper reports the layers of a value as it removes them.
type unwrapper struct {
	show.Report
	// label says where the current bytes came from.
	label string
	// room is how much more may be inflated.
	room int
}

// unwrap returns what is inside the layers of c.
func (u *unwrapper) unwrap(c content) content {
	for layer := 0; ; layer++ {
		in, compressed := inflate(c.data, u.room)
		d, encoded := decodeAgain(c)
		switch {
		case !compressed && !encoded:
			u.noteEncodedLook(c)
			return c
		case layer == maxLayers:
			u.Notef("this is encoded or compressed again, but only %d further layers are followed; decode the rest with another @b64:", maxLayers)
			return c
		case compressed:
			in.addNotes(&u.Report)
			if in.err != nil && len(in.data) == 0 {
				return content{data: c.data, format: in.format + " data"}
			}
			u.Headf("%s: %s", u.label, in.summary())
			u.label, u.room, c = "Inflated", u.room-len(in.data), classify(in.data, "")
			if in.capped {
				return c
			}
		default:
			u.addStep(c, d)
			u.label, c = "Decoded", classify(d.data, d.charset)
		}
	}
}

// addStep shows the text between two layers, since it may be the very secret.
func (u *unwrapper) addStep(c content, d decoding) {
	u.Headf("%s: text that is %s again, %s -> %s", u.label, d.encoding, show.Count(d.characters, "character"), show.Count(len(d.data), "byte"))
	u.Quoted(c.text.string, 200)
	c.text.addNotes(&u.Report)
}

// decodeAgain decodes text that is wholly an encoding of something recognisable.
// A password or a digest can have the shape of base64 or hex, so shape is not enough.
func decodeAgain(c content) (decoding, bool) {
	s := strings.TrimSpace(c.text.string)
	if !c.isText || len(s) < 8 || strings.Contains(s, " ") {
		return decoding{}, false
	}
	d, err := detect(s)
	switch {
	case err != nil || d.irregular:
		return d, false
	case d.encoding == "percent-encoding":
		// In a URL, decoding would blur which / and & are its own.
		return d, only(s, unreserved+"%!*'()")
	case d.encoding == "hex" && d.characters < 16:
		return d, false
	case strings.HasPrefix(d.encoding, "data:"):
		return d, d.notes == nil
	default:
		return d, isRecognised(d.data)
	}
}

// noteEncodedLook points out text that was not followed but may be encoded.
func (u *unwrapper) noteEncodedLook(c content) {
	s := strings.TrimSpace(c.text.string)
	if !c.isText || strings.Contains(s, " ") {
		return
	}
	if hasEscape(s) && !isJSON(s) {
		u.Notef("the text is percent-encoded again; decode it with another @b64:")
		return
	}
	mixed := strings.ContainsAny(s, upperCase) && strings.ContainsAny(s, lowerCase) && strings.ContainsAny(s, digits)
	if d, err := decodeBase64(s); err == nil && (!d.irregular && strings.HasSuffix(s, "=") || mixed && d.characters >= 16) {
		u.Notef("the text may be base64 again; if so, decode it with another @b64:")
	}
}

// holdsJWT looks for a word that starts as base64 of {" does and parses as a token.
func holdsJWT(text string) bool {
	isSeparator := func(r rune) bool { return r >= utf8.RuneSelf || strings.IndexByte(unreserved, byte(r)) < 0 }
	if !strings.Contains(text, "eyJ") {
		return false
	}
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if strings.HasPrefix(word, "eyJ") && jwt.Is(strings.TrimRight(word, ".")) {
			return true
		}
	}
	return false
}

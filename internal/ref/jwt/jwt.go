// Package jwt shows what a JSON Web Token (RFC 7519) says. It never verifies one.
//
// JWT libraries read claims into a map, which loses their order, repeated names
// and long numbers; those are what a reader of a suspect token needs to see.
package jwt

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"satchel/internal/ref/show"
)

const (
	maxMembers     = 60
	maxValueLength = 200
	maxNameLength  = 80
)

// Explain lists a token's header and claims as of now. Its errors are refusals.
func Explain(value string, now time.Time) (string, error) {
	t, err := parse(value)
	if err != nil {
		return "", err
	}
	var r show.Report
	if t.encrypted {
		r.Headf("JWT, encrypted (JWE): not decrypted and not verified")
		addObject(&r, "Header", t.header, now)
		r.Notef("only the header can be read without the key; the claims are encrypted")
		t.noteHeader(&r)
		return r.String(), nil
	}
	r.Headf("JWT: decoded only, the signature was not verified")
	addObject(&r, "Header", t.header, now)
	t.noteSignature(&r)
	t.noteHeader(&r)
	if t.claims == nil {
		t.addPayload(&r)
	} else {
		addObject(&r, "Claims", t.claims, now)
		addTimes(&r, t.claims, now)
	}
	if len(t.signature) > 0 {
		r.Headf("Signature: %s, not verified", show.Count(len(t.signature), "byte"))
	}
	r.Notef("anyone can write these claims; they prove nothing until the signature is checked with the issuer's key")
	return r.String(), nil
}

// Preview sums a token up in one line. It fails exactly when [Explain] does.
func Preview(value string, now time.Time) (string, error) {
	t, err := parse(value)
	if err != nil {
		return "", err
	}
	algorithm := label(cmp.Or(t.algorithm(), "?"))
	switch {
	case t.encrypted:
		return fmt.Sprintf("encrypted JWT (%s)", algorithm), nil
	case t.claims == nil:
		return fmt.Sprintf("JWT (%s), no claims; not verified", algorithm), nil
	default:
		return fmt.Sprintf("JWT (%s), %s, %s; not verified", algorithm, show.Count(len(t.claims), "claim"), status(t.claims, now)), nil
	}
}

// Is reports whether value is a token whose header names an algorithm.
func Is(value string) bool {
	if !strings.Contains(value, ".") {
		return false
	}
	t, err := parse(value)
	return err == nil && t.algorithm() != ""
}

func addObject(r *show.Report, heading string, o object, now time.Time) {
	r.Headf("%s", heading)
	if len(o) == 0 {
		r.Line("(empty)")
	}
	for _, m := range o[:min(len(o), maxMembers)] {
		head, rest := show.Cut(m.value, maxValueLength)
		text := show.EscapeJSON(head)
		if rest != "" {
			text += fmt.Sprintf(" ... (%s)", show.Count(utf8.RuneCountInString(rest), "more character"))
		}
		if at, ok := parseMoment(m.value); ok && isTimeClaim(m.name) {
			text += fmt.Sprintf(" = %s UTC, %s", at.Format(time.DateTime), at.relativeTo(now))
		}
		r.Rowf(label(m.name), "%s", text)
	}
	if len(o) > maxMembers {
		r.Headf("Not shown: %s", show.Count(len(o)-maxMembers, "more name"))
	}
	if name, ok := o.repeated(); ok {
		r.Notef("duplicate name in the %s: %s; parsers disagree on which value counts, and the last is used here", strings.ToLower(heading), label(name))
	}
}

// label quotes any name that is more than one plain word.
func label(name string) string {
	if name != "" && len(name) <= maxNameLength && show.NameAt(name) == name {
		return name
	}
	return show.Quote(name, maxNameLength)
}

func (t *token) addPayload(r *show.Report) {
	r.Headf("Payload: %s, not a JSON object", show.Count(len(t.payload), "byte"))
	if len(t.payload) == 0 {
		r.Notef("the payload is empty: it may be detached and sent separately")
		return
	}
	r.Quoted(string(t.payload), maxValueLength)
	switch {
	case Is(string(t.payload)):
		r.Notef("the payload is another JWT; decode the token's second part as base64 to get all of it")
	case t.payload[0] == '{':
		r.Notef("the payload starts as JSON but is not valid; the token was probably cut short or edited")
	}
}

func (t *token) noteSignature(r *show.Report) {
	algorithm := t.algorithm()
	switch want := signatureSize(algorithm); {
	case strings.EqualFold(algorithm, "none"):
		r.Notef("alg is none: the token is unsigned, and a verifier should refuse it")
	case t.damagedSignature:
		r.Notef("the signature is not base64url; it was cut short or edited")
	case len(t.signature) == 0:
		r.Notef("the signature is missing")
	case want != 0 && want != len(t.signature):
		r.Notef("an %s signature has %d bytes, not %s; it was cut short or edited", algorithm, want, show.Number(len(t.signature)))
	}
}

// signatureSize returns the bytes that RFC 7518 §3.2 and §3.4 fix for an
// algorithm, or 0 where the key decides.
func signatureSize(algorithm string) int {
	return map[string]int{"HS256": 32, "HS384": 48, "HS512": 64, "ES256": 64, "ES384": 96, "ES512": 132}[algorithm]
}

func (t *token) noteHeader(r *show.Report) {
	if t.algorithm() == "" {
		r.Notef("the header names no alg, which every JWT must")
	}
	for _, name := range [...]string{"jwk", "jku", "x5c", "x5u"} {
		if _, ok := t.header.get(name); ok {
			r.Notef("with %s the token names its own key, which a verifier must not trust on the token's word; nothing was fetched", name)
		}
	}
	if _, ok := t.header.get("crit"); ok {
		r.Notef("crit lists extensions that a verifier must understand, or else refuse the token")
	}
	if t.loose {
		r.Notef("the token has +, / or =, which base64url does not; strict parsers refuse it")
	}
}

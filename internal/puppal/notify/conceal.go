package notify

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// conceal makes another program's words fit for an error: one short line, with
// no URL, nothing that looks like a token, and no secret part of address.
func conceal(text, address string) string {
	const hidden, maxReason = "…", 300
	text = regexp.MustCompile(`[a-zA-Z][\w+.-]*://[^\s"]*`).ReplaceAllString(text, hidden)
	for _, secret := range secretsOf(address) {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	text = regexp.MustCompile(`[\w-]{24,}`).ReplaceAllStringFunc(text, func(word string) string {
		if strings.ContainsFunc(word, unicode.IsDigit) {
			return hidden
		}
		return word
	})
	return cut(oneLine(text), maxReason)
}

// secretsOf returns, longest first, the parts of a URL that may be secret: all
// but its scheme, a server's name and the names in its query.
func secretsOf(address string) (secrets []string) {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	password, _ := u.User.Password()
	parts := append(strings.Split(u.Path, "/"), u.User.Username(), password, u.Fragment)
	for _, values := range u.Query() {
		parts = append(parts, values...)
	}
	if serverOf(u) == "" {
		parts = append(parts, u.Hostname())
	}
	for _, part := range parts {
		if len(part) > 3 { // a shorter one would spoil ordinary words
			secrets = append(secrets, part, url.QueryEscape(part), url.PathEscape(part))
		}
		// Some services take a token apart.
		secrets = append(secrets, regexp.MustCompile(`[[:alnum:]]{8,}`).FindAllString(part, -1)...)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return secrets
}

// serverOf returns a service URL's host if that is a server's name, and not a
// token that belongs there or was put there by mistake.
func serverOf(u *url.URL) string {
	if s, _ := serviceOf(u); s.is(hosted) && strings.Contains(u.Host, ".") && !strings.Contains(u.Path+u.Fragment, "@") {
		return u.Hostname()
	}
	return ""
}

package notify

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// maxReason is the most bytes that an error takes from another program's words.
const maxReason = 300

// conceal returns text without any URL, and without the parts of address that
// may be secret: all but the scheme, the host and the names in the query.
func conceal(text, address string) string {
	text = regexp.MustCompile(`[a-zA-Z][\w+.-]*://[^\s"]*`).ReplaceAllString(text, "…")
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	password, _ := u.User.Password()
	secrets := append(strings.Split(u.Path, "/"), u.User.Username(), password, u.Fragment)
	for _, values := range u.Query() {
		secrets = append(secrets, values...)
	}
	if !namesServer(u) {
		secrets = append(secrets, u.Hostname())
	}
	for _, secret := range secrets {
		secrets = append(secrets, url.QueryEscape(secret), url.PathEscape(secret))
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) > 3 { // a shorter one is no secret, and would spoil ordinary words
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return text
}

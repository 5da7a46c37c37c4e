package lookup

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const mask = "***"

// Redact returns a URL as it may be shown: without its user part and fragment,
// and with tokens in its path and query masked. The text need not be a valid
// URL, nor have a scheme.
func Redact(rawURL string) string {
	address, _ := cutUser(rawURL)
	address, _, _ = strings.Cut(address, "#")
	return maskTokens(address)
}

// HasSecret reports whether a URL has a user part or seems to hold a token.
func HasSecret(rawURL string) bool {
	address, hadUser := cutUser(rawURL)
	address, _, _ = strings.Cut(address, "#")
	return hadUser || maskTokens(address) != address
}

// redactText redacts every URL in a message.
func redactText(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if strings.ContainsAny(word, "/?") {
			words[i] = Redact(word)
		}
	}
	return strings.Join(words, " ")
}

func cutUser(rawURL string) (address string, found bool) {
	start := 0
	if i := strings.Index(rawURL, "://"); i >= 0 && !strings.ContainsAny(rawURL[:i], "/?#@") {
		start = i + len("://")
	}
	rest := rawURL[start:]
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	if start > 0 && !validPort(authority[at+1:]) {
		// What looks like a port is the start of a password with a bare /, ? or # in it.
		at = strings.LastIndexByte(rest, '@')
	}
	return rawURL[:start] + rest[at+1:], at >= 0
}

func validPort(hostPort string) bool {
	_, port, _ := strings.Cut(hostPort[strings.LastIndexByte(hostPort, ']')+1:], ":")
	return strings.Trim(port, "0123456789") == ""
}

func maskTokens(address string) string {
	path, query, hasQuery := strings.Cut(address, "?")
	path = pathTokens().ReplaceAllString(path, "${1}"+mask)
	if !hasQuery {
		return path
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		name, value, named := strings.Cut(parameter, "=")
		switch {
		case isOpaque(name):
			parameters[i] = mask
		case named && value != "" && isSecretParameter(unescape(name), unescape(value)):
			parameters[i] = name + "=" + mask
		}
	}
	return path + "?" + strings.Join(parameters, "&")
}

// pathTokens matches the tokens that well-known services put in a path, after
// the prefix that gives them away.
var pathTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + strings.Join([]string{
		`/bot\d+:`,                    // Telegram
		`/services/T\w+/B\w+/`,        // Slack
		`/webhooks/\d+/`,              // Discord
		`/t/[a-z]{2}-`,                // conda channels
		`;jsessionid=`,                // Java servlets
		`/(?:gh[pousr]_|github_pat_)`, // GitHub
		`/glpat-`,                     // GitLab
	}, "|") + `)[\w.-]{20,}`)
})

func isSecretParameter(name, value string) bool {
	name = strings.ToLower(name)
	for _, part := range [...]string{"token", "secret", "passw", "signature", "credential", "apikey", "accesskey", "session", "authoriz"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains([]string{"key", "sig", "auth", "pass", "pw", "pwd", "jwt", "code", "otp", "nonce", "ticket", "hmac", "sid"}, word) {
			return true
		}
	}
	// These hold long values that name a revision or a page, and grant nothing.
	if slices.Contains([]string{"cursor", "ref", "rev", "revision", "commit", "sha", "sha256", "digest"}, name) {
		return false
	}
	return isOpaque(value) || strings.Contains(value, "://") && HasSecret(value)
}

// isOpaque reports whether text looks machine-made: a UUID, or a long unbroken
// run of letters and digits.
func isOpaque(text string) bool {
	if len(text) == 36 && strings.Count(text, "-") == 4 && strings.Trim(text, "0123456789abcdefABCDEF-") == "" {
		return true
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(run) >= 20 && strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter) {
			return true
		}
	}
	return false
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

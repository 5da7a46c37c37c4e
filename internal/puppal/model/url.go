package model

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"satchel/internal/puppal"
)

const (
	chatPath = "/chat/completions"
	maxURL   = 500
)

// CheckURL returns the base address that a person meant, or a [*puppal.Error].
// A missing scheme is http on a private network and https elsewhere. A missing path
// is /v1; any other is kept, since providers have all sorts.
func CheckURL(typed string) (string, error) {
	base, refusal := tidyURL(typed)
	if refusal != nil {
		return "", refusal
	}
	return base, nil
}

func tidyURL(typed string) (string, *puppal.Error) {
	typed = strings.TrimFunc(width.Fold.String(typed), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(`"'<>“”`, r)
	})
	if !strings.Contains(typed, "://") {
		typed = "//" + typed
	}
	u, err := url.Parse(typed)
	switch {
	case err != nil || !validHost(u) || u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https":
		return "", errURL
	case u.User != nil || u.RawQuery != "":
		return "", errURLSecret
	case strings.ContainsFunc(typed, unicode.IsSpace):
		return "", errURL
	}
	base := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: basePath(u)}
	if base.Scheme == "" {
		base.Scheme = likelyScheme(&base)
	}
	if len(base.String()) > maxURL {
		return "", errURL
	}
	return base.String(), nil
}

func validHost(u *url.URL) bool {
	if _, err := strconv.ParseUint(u.Port(), 10, 16); err != nil && (u.Port() != "" || strings.HasSuffix(u.Host, ":")) {
		return false
	}
	if _, err := netip.ParseAddr(u.Hostname()); err == nil {
		return true
	}
	return u.Hostname() != "" && !strings.ContainsFunc(u.Hostname(), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	})
}

func basePath(u *url.URL) string {
	path := strings.TrimRight(u.Path, "/")
	for _, endpoint := range []string{chatPath, "/models"} {
		path = strings.TrimRight(strings.TrimSuffix(path, endpoint), "/")
	}
	switch {
	case strings.EqualFold(u.Hostname(), "openrouter.ai"):
		return "/api/v1"
	case path == "", u.Port() == "11434" && strings.HasPrefix(path, "/api"): // Ollama's own API is not the compatible one
		return "/v1"
	}
	return path
}

func likelyScheme(u *url.URL) string {
	host := u.Hostname()
	private := !strings.Contains(host, ".")
	if address, err := netip.ParseAddr(host); err == nil {
		private = address.IsPrivate() || !address.IsGlobalUnicast()
	}
	for _, suffix := range []string{".local", ".localhost", ".lan", ".internal", ".home.arpa"} {
		private = private || strings.HasSuffix(host, suffix)
	}
	if private && u.Port() != "443" {
		return "http"
	}
	return "https"
}

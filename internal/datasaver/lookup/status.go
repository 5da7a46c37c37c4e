package lookup

import (
	"fmt"
	"net/http"
	"net/url"
)

// A StatusError is an answer with a status outside 2xx.
type StatusError struct{ *Response }

// Error gives the reason in words for people.
func (e *StatusError) Error() string {
	host := "the server"
	if u, err := url.Parse(e.URL); err == nil && u.Host != "" {
		host = u.Host
	}
	return fmt.Sprintf("%s %s (HTTP %d)", host, e.reason(), e.Status)
}

func (e *StatusError) reason() string {
	switch {
	case e.rateLimited():
		return "has reached its rate limit for us"
	case e.Status == http.StatusUnauthorized:
		return "wants a login"
	case e.Status == http.StatusForbidden:
		return "refuses access, and may want a login"
	case e.Status == http.StatusProxyAuthRequired, e.Status == http.StatusNetworkAuthenticationRequired:
		return "is behind a proxy or network that wants a login"
	case e.notFound():
		return "says not found"
	case e.Status >= 500:
		return "is failing"
	case e.Redirects():
		return "redirects elsewhere"
	}
	return "gave an unexpected answer"
}

// Redirects reports whether the answer points to another address.
func (r *Response) Redirects() bool {
	return r.Status >= 300 && r.Status < 400 && r.Header.Get("Location") != ""
}

func (r *Response) notFound() bool {
	return r.Status == http.StatusNotFound || r.Status == http.StatusGone
}

// rateLimited also knows GitHub's way of saying so, which is a 403.
func (r *Response) rateLimited() bool {
	return r.Status == http.StatusTooManyRequests ||
		r.Status == http.StatusForbidden && (r.Header.Get("X-Ratelimit-Remaining") == "0" || r.Header.Get("Retry-After") != "")
}

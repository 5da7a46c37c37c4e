package git

import (
	"errors"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup"
)

// A remote is a repository's address, without credentials.
type remote struct {
	scheme string
	host   string // in lower case, with the port if it is a web server's
	path   string // without the slashes around it, and without ".git"
}

// parseRemote reads the addresses of git-clone(1), "GIT URLS". It fails for a local path.
func parseRemote(text string) (r remote, ok bool) {
	scheme, rest, isURL := strings.Cut(text, "://")
	var authority string
	if isURL {
		r.scheme = strings.ToLower(scheme)
		authority, r.path, _ = strings.Cut(rest, "/")
	} else {
		// scp's form is [user@]host:path, where the host has no slash and may be in brackets.
		hostEnd := strings.Index(text, "]:") + 1
		colon := strings.IndexByte(text[hostEnd:], ':') + hostEnd
		if colon <= 0 || strings.Contains(text[:colon], "/") || hasDrive(text) {
			return remote{}, false
		}
		r.scheme, authority, r.path = "ssh", text[:colon], text[colon+1:]
	}
	r.host = strings.ToLower(authority[strings.LastIndexByte(authority, '@')+1:])
	if port := strings.LastIndexByte(r.host, ':'); !r.isWeb() && port > strings.LastIndexByte(r.host, ']') {
		r.host = r.host[:port]
	}
	r.path = strings.TrimSuffix(strings.Trim(r.path, "/"), ".git")
	return r, r.scheme != "file"
}

func hasDrive(text string) bool { return len(text) > 2 && (text[1:3] == `:\` || text[1:3] == ":/") }

func (r remote) isWeb() bool { return r.scheme == "http" || r.scheme == "https" }

// origin returns the address of the host's web server.
func (r remote) origin() string {
	if r.isWeb() {
		return r.scheme + "://" + r.host
	}
	return "https://" + r.host
}

// show returns an address or name without its secrets.
func show(w command.Word) string { return lookup.Redact(w.String()) }

// sendable fails for a word that must not be looked up.
func sendable(w command.Word) error {
	switch {
	case w.Unknown:
		return errors.New(show(w) + " is known only once the command runs")
	case w.Inherited:
		return errors.New(show(w) + " comes from a variable, which may hold a secret, so it was not looked up")
	}
	return nil
}

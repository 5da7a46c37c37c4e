package rest

import (
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
)

// A Problem is the body of every error.
type Problem struct {
	Error string `json:"error"`
	Fix   string `json:"how_to_fix,omitempty"`
	Field string `json:"field,omitempty"`
}

// lastSentence splits off the last sentence, in which a refusal gives its fix, unless that holds quoted input.
var lastSentence = regexp.MustCompile(`(?s)^(.*(?:\. |。))([\p{Lu}\p{Han}][^"]*)$`)

// ProblemOf returns what a caller is told of an error. An internal one is not described.
func ProblemOf(l lang.Language, err error) Problem {
	p := Problem{Error: puppal.Explain(l, err)}
	if parts := lastSentence.FindStringSubmatch(p.Error); parts != nil {
		p.Error, p.Fix = strings.TrimSpace(parts[1]), parts[2]
	}
	if refusal, ok := errors.AsType[*puppal.Error](err); ok && refusal.Field != "" {
		p.Field, p.Error = refusal.Field, refusal.Field+": "+p.Error
	}
	return p
}

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// WithStatus gives a refusal an HTTP status that its kind does not have.
func WithStatus(status int, refusal *puppal.Error) error { return statusError{refusal, status} }

// Language returns the one that a request's errors are in: its first choice, or else English.
func Language(r *http.Request) lang.Language {
	first := r.Header.Get("Accept-Language")
	if end := strings.IndexAny(first, ",;"); end >= 0 {
		first = first[:end]
	}
	l, _ := lang.Parse(first)
	return l
}

func fail(w http.ResponseWriter, r *http.Request, log *slog.Logger, err error) {
	status := puppal.KindOf(err).Status()
	if special, ok := errors.AsType[statusError](err); ok {
		status = special.status
	}
	switch {
	case status == http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="PupPal"`)
	case status != http.StatusInternalServerError:
	case r.Context().Err() != nil: // the caller has left, or the service is stopping
		status = http.StatusServiceUnavailable
	default:
		log.Error("a request failed", "method", r.Method, "route", r.Pattern, "error", err)
	}
	_ = respond(w, status, ProblemOf(Language(r), err), nil) // strings always have a JSON form
}

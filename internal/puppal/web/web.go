// Package web is the app on the owner's and the sitter's phones.
package web

import (
	"net/http"

	"satchel/internal/puppal/account"
	"satchel/internal/puppal/skills"
)

// Config says what the app serves.
type Config struct {
	Service  *skills.Service
	Accounts account.Accounts
	// PublicURL, if set, begins the links that are made for other people's phones.
	PublicURL string
	// Demo lets a visitor in with one tap.
	Demo bool
}

// New returns the app.
func New(Config) http.Handler { return http.NotFoundHandler() }

// SetUpPath returns the path of the link with which an invitation is accepted.
func SetUpPath(token string) string { return "/join/" + token }

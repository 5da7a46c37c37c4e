// Package api is PupPal's JSON API, for programs that hold a household's token.
package api

import (
	"net/http"

	"satchel/internal/puppal/account"
	"satchel/internal/puppal/skills"
)

// A Config is what the API works on.
type Config struct {
	Service  *skills.Service
	Accounts account.Accounts
}

// New returns the handler for /api/.
func New(Config) http.Handler { return http.NewServeMux() }

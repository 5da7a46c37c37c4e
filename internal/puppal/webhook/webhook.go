// Package webhook is the four webhooks through which an app's backend drives PupPal.
package webhook

import (
	"net/http"

	"satchel/internal/puppal/account"
	"satchel/internal/puppal/skills"
)

// A Config is what the webhooks work on.
type Config struct {
	Service  *skills.Service
	Accounts account.Accounts
	// Secret, if set, acts for the home household.
	Secret string
	// WorkerURL, if set, is the one origin whose photos may be at a private address.
	WorkerURL string
}

// New returns the handler for /webhooks/.
func New(Config) http.Handler { return http.NewServeMux() }

// Package web is the app on the owner's and the sitter's phones.
//
// Pages are rendered here. The scripts in static add the camera, the offline queue,
// live updates and push. Every route is in one table with who may use it, and the
// records that its path names are looked up, and authorised, before its handler runs.
package web

import (
	"context"
	"net/http"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/hermesctl"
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
	// Hermes, if set, tells the home household's admins how Hermes stands on this machine.
	Hermes func(context.Context) (hermesctl.Status, error)
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"manifest-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var errCrossSite = puppal.Forbidden.Refuse("", "That came from another site, so nothing was done. Open PupPal and try again there.",
	"该请求来自其他网站，因此没有执行。请打开 PupPal 后重试。")

// New returns the app.
func New(config Config) http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes() {
		mux.Handle(route.pattern, config.handler(route))
	}
	crossSite := http.NewCrossOriginProtection()
	if config.PublicURL != "" {
		_ = crossSite.AddTrustedOrigin(config.PublicURL) // for a proxy that rewrites Host; without it, the check is only stricter
	}
	crossSite.SetDenyHandler(config.handler(route{access: anyone, serve: func(*visit) error { return errCrossSite }}))
	guarded := crossSite.Handler(mux)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		// Paths hold tokens. With no-referrer, forms would send no Origin either, and
		// over plain HTTP that is all that tells our own from another site's.
		h.Set("Referrer-Policy", "strict-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Robots-Tag", "noindex")
		h.Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}

// SetUpPath returns the path of the link with which an invitation is accepted.
func SetUpPath(token string) string { return "/join/" + token }

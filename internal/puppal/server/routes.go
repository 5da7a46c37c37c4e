package server

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"

	"satchel/internal/puppal/api"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/web"
	"satchel/internal/puppal/webhook"
)

// routes returns everything that a node answers.
func routes(n *Node, config Config) http.Handler {
	observer, mux := newObserver(n.Log), http.NewServeMux()
	mux.HandleFunc("GET /healthz", alive)
	mux.Handle("GET /readyz", readiness(n))
	mux.Handle("GET /metrics", metrics(config, append(n.Jobs.Metrics(), observer.requests, observer.seconds)...))

	app := web.Config{Service: n.Service, Accounts: n.Accounts, PublicURL: config.PublicURL, Demo: config.Demo}
	if !config.Demo {
		app.Hermes = func(ctx context.Context) (hermesctl.Status, error) { return hermesctl.Inspect(ctx), nil }
	}
	mux.Handle("/", web.New(app))

	programs := api.New(api.Config{Service: n.Service, Accounts: n.Accounts})
	webhooks := webhook.New(webhook.Config{Service: n.Service, Accounts: n.Accounts, Secret: config.WebhookSecret, WorkerURL: config.WorkerURL})
	// Those two route only after they have checked a token, so their routes are named here for the observer.
	for _, pattern := range append(describedRoutes(programs), "/api/", "/webhooks/") {
		handler := programs
		if strings.Contains(pattern, "/webhooks/") {
			handler = webhooks
		}
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { handler.ServeHTTP(w, new(*r)) }) // a copy, whose pattern it may change
	}
	return proxies(config.Proxies).identify(observer.watch(newIntake(uploadMemory).limit(mux)))
}

// describedRoutes returns the patterns of the operations in an API's OpenAPI document.
func describedRoutes(api http.Handler) (patterns []string) {
	reply := httptest.NewRecorder()
	api.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/api/openapi.json", nil))
	var document struct {
		Paths map[string]map[string]struct{}
	}
	_ = json.Unmarshal(reply.Body.Bytes(), &document) // without it, requests are only counted more coarsely
	for path, methods := range document.Paths {
		for method := range methods {
			patterns = append(patterns, strings.ToUpper(method)+" "+path)
		}
	}
	return patterns
}

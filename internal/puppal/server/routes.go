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
	mux.Handle("/api/", programs)
	mux.Handle("/webhooks/", webhooks)
	// Those two route for themselves, out of the observer's sight, so their routes are named here too.
	for path, methods := range describedPaths(programs) {
		handler := programs
		if strings.HasPrefix(path, "/webhooks/") {
			handler = webhooks
		}
		for method := range methods {
			mux.Handle(strings.ToUpper(method)+" "+path, handler)
		}
	}
	return proxies(config.Proxies).identify(observer.watch(newIntake(uploadMemory, stallLimit).limit(mux)))
}

// describedPaths returns the paths of an API's OpenAPI document, each with its methods.
func describedPaths(api http.Handler) map[string]map[string]struct{} {
	document := httptest.NewRecorder()
	api.ServeHTTP(document, httptest.NewRequest(http.MethodGet, "/api/openapi.json", nil))
	var described struct {
		Paths map[string]map[string]struct{}
	}
	_ = json.Unmarshal(document.Body.Bytes(), &described) // without them, requests are only counted more coarsely
	return described.Paths
}

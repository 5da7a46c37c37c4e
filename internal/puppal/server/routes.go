package server

import (
	"net/http"

	"satchel/internal/puppal/api"
	"satchel/internal/puppal/web"
	"satchel/internal/puppal/webhook"
)

// routes returns everything that a node answers.
func routes(n *Node, config Config) http.Handler {
	observer, mux := newObserver(n.Log), http.NewServeMux()
	mux.HandleFunc("GET /healthz", alive)
	mux.Handle("GET /readyz", readiness(n))
	mux.Handle("GET /metrics", metrics(config, append(n.Jobs.Metrics(), observer.requests, observer.seconds)...))
	mux.Handle("/", web.New(web.Config{Service: n.Service, Accounts: n.Accounts, PublicURL: config.PublicURL, Demo: config.Demo}))
	mux.Handle("/api/", api.New(api.Config{Service: n.Service, Accounts: n.Accounts}))
	mux.Handle("/webhooks/", webhook.New(webhook.Config{Service: n.Service, Accounts: n.Accounts, Secret: config.WebhookSecret, WorkerURL: config.WorkerURL}))
	return proxies(config.Proxies).identify(observer.watch(newIntake(uploadMemory, stallLimit).limit(mux)))
}

package server

import (
	"fmt"
	"net/http"

	"satchel/internal/puppal/api"
	"satchel/internal/puppal/web"
	"satchel/internal/puppal/webhook"
)

func routes(n *Node, config Config) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("/", web.New(web.Config{Service: n.Service, Accounts: n.Accounts, PublicURL: config.PublicURL, Demo: config.Demo}))
	mux.Handle("/api/", api.New(api.Config{Service: n.Service, Accounts: n.Accounts}))
	mux.Handle("/webhooks/", webhook.New(webhook.Config{Service: n.Service, Accounts: n.Accounts, Secret: config.WebhookSecret, WorkerURL: config.WorkerURL}))
	return mux
}

package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/singleflight"

	"satchel/internal/puppal/secret"
)

func alive(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	fmt.Fprintln(w, "ok")
}

// readiness answers whether the node can take a check-in. Anyone may ask, so requests
// share one look at the stores, and the cause goes only to the log.
func readiness(n *Node) http.HandlerFunc {
	var looks singleflight.Group
	return func(w http.ResponseWriter, r *http.Request) {
		_, err, _ := looks.Do("", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
			defer cancel()
			what, err := "the database", n.Store.Ping(ctx)
			if err == nil {
				what, err = "the photo store", n.Photos.Ping(ctx)
			}
			if err == nil {
				return nil, nil
			}
			n.Log.Warn("not ready", "error", err)
			return nil, fmt.Errorf("%s does not answer; the log says why", what)
		})
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		alive(w, r)
	}
}

// metrics serves Prometheus. Some tunnels make the whole internet look like this
// machine, so a service with a public address always asks for the token.
func metrics(config Config, own ...prometheus.Collector) http.HandlerFunc {
	registry := prometheus.NewRegistry()
	registry.MustRegister(append(own, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))...)
	serve := promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
	return func(w http.ResponseWriter, r *http.Request) {
		allowed := config.PublicURL == "" && isLocal(r)
		if config.MetricsToken != "" {
			scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
			allowed = strings.EqualFold(scheme, "Bearer") && secret.Equal(token, config.MetricsToken)
		}
		if !allowed {
			http.Error(w, "The metrics are private. Set PUPPAL_METRICS_TOKEN, and send it as a bearer token.", http.StatusForbidden)
			return
		}
		serve.ServeHTTP(w, r)
	}
}

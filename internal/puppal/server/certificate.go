package server

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"satchel/internal/puppal/store"
)

// secure makes a server speak HTTPS for the configured domain, until the context ends.
func secure(ctx context.Context, n *Node, config Config, server *http.Server) {
	manager := &autocert.Manager{
		Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(config.Domain), Email: config.Contact,
		Cache: certificates{n.Store}, Client: &acme.Client{DirectoryURL: config.ACMEURL},
	}
	server.TLSConfig = manager.TLSConfig()
	if host, port, _ := net.SplitHostPort(config.Listen); port == "443" {
		plain := &http.Server{
			Addr: net.JoinHostPort(host, "80"), Handler: manager.HTTPHandler(redirectTo(config.PublicURL)),
			ReadTimeout: stallLimit, WriteTimeout: stallLimit, ErrorLog: server.ErrorLog,
		}
		context.AfterFunc(ctx, func() { plain.Close() })
		go func() {
			if err := plain.ListenAndServe(); ctx.Err() == nil {
				n.Log.Warn("cannot listen on port 80, so visitors must type https://", "error", err)
			}
		}()
	}
	// Now, so that a mistake is in the log before a visitor meets it.
	go func() {
		hello := &tls.ClientHelloInfo{ServerName: config.Domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}}
		if certificate, err := manager.GetCertificate(hello); err == nil {
			n.Log.Info("the certificate is ready", "domain", config.Domain, "expires", certificate.Leaf.NotAfter.Format(time.DateOnly))
		} else if ctx.Err() == nil {
			n.Log.Error("no certificate yet; the name must lead to this machine, with port 443 open to the internet", "domain", config.Domain, "error", err)
		}
	}()
}

func redirectTo(origin string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, origin+r.URL.RequestURI(), http.StatusPermanentRedirect)
	}
}

// certificates keeps keys, certificates and the answers to challenges in the database,
// so that nodes share them and any node can answer the authority.
type certificates struct{ *store.Store }

const certificateFact = "certificate "

func (c certificates) Get(ctx context.Context, name string) ([]byte, error) {
	value, err := c.Fact(ctx, certificateFact+name)
	if err == nil && value == "" {
		return nil, autocert.ErrCacheMiss
	}
	return []byte(value), err
}

func (c certificates) Put(ctx context.Context, name string, data []byte) error {
	return c.SetFact(ctx, certificateFact+name, string(data))
}

func (c certificates) Delete(ctx context.Context, name string) error { return c.Put(ctx, name, nil) }

package capped

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"satchel/internal/datasaver/meter"
)

const connectTimeout = 30 * time.Second

// A proxy serves one command.
type proxy struct {
	allowance *allowance
	upstream  func(*url.URL) (*url.URL, error)
	dialer    func(ctx context.Context, network, address string) (net.Conn, error)
	user      *url.Userinfo
	server    http.Server
	forwarder httputil.ReverseProxy
}

func newProxy(limit int64, env environment) (*proxy, error) {
	upstream, err := env.upstream()
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0) // standard error is the command's
	p := &proxy{
		allowance: newAllowance(limit),
		upstream:  upstream,
		dialer:    (&net.Dialer{Timeout: connectTimeout}).DialContext,
		user:      url.UserPassword("satchel", rand.Text()),
	}
	p.server = http.Server{Handler: p, ErrorLog: quiet, ReadHeaderTimeout: connectTimeout}
	p.forwarder = httputil.ReverseProxy{
		// The query goes as it came, even if Go cannot parse it.
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: &http.Transport{
			Proxy:                 func(r *http.Request) (*url.URL, error) { return upstream(r.URL) },
			DialContext:           p.dial,
			DisableCompression:    true,
			MaxIdleConnsPerHost:   32,
			ExpectContinueTimeout: time.Second,
		},
		FlushInterval: -1,
		ErrorLog:      quiet,
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, err) },
	}
	return p, nil
}

// start returns the proxy's URL, which holds its password.
func (p *proxy) start() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() { _ = p.server.Serve(listener) }()
	return (&url.URL{Scheme: "http", User: p.user, Host: listener.Addr().String()}).String(), nil
}

func (p *proxy) stop() (spent meter.Traffic, cut bool) {
	p.allowance.end(nil)
	_ = p.server.Close()
	return p.allowance.spent(), p.allowance.isCut()
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Proxy-Authorization"), " ")
	switch {
	case !strings.EqualFold(scheme, "Basic") || subtle.ConstantTimeCompare([]byte(credentials), []byte(basic(p.user))) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="satchel"`) // git asks before it sends the password
		http.Error(w, "satchel: this proxy serves one command", http.StatusProxyAuthRequired)
	case p.allowance.isCut():
		p.fail(w, errCut)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.Scheme == "http" || r.URL.Scheme == "https":
		w.Header()["Content-Type"] = nil // or one would be guessed
		_ = http.NewResponseController(w).EnableFullDuplex()
		p.forwarder.ServeHTTP(w, r)
	default:
		http.Error(w, "satchel: only HTTP and HTTPS can run under a data cap", http.StatusNotImplemented)
	}
}

// fail answers past the cap with a status that clients do not retry.
func (p *proxy) fail(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if p.allowance.isCut() {
		status, err = http.StatusForbidden, errCut
	}
	http.Error(w, "satchel: "+err.Error(), status)
}

// dial opens every connection to the network.
func (p *proxy) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := p.dialer(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return p.allowance.attach(conn), nil
}

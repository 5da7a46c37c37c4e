// Package safehttp is the HTTP client for addresses that untrusted input names.
//
// It contacts a host only if every address of that host is public, and dials
// the very addresses that it checked, so a name cannot change its answer in
// between. Each redirect is checked afresh. A proxy resolves names for itself:
// through one, the target is resolved and checked before each hop, which is
// the most that a client can do.
//
// The guard is written here because those that hook into [net.Dialer] see one
// address at a time, and see only the proxy's when there is one.
package safehttp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	maxRedirects   = 4
	maxHeaderBytes = 256 << 10
	maxIdlePerHost = 32
	connectTimeout = 10 * time.Second
	idleTimeout    = 30 * time.Second
)

var (
	errScheme    = errors.New("only http and https addresses are contacted")
	errUserPart  = errors.New("an address with a user name or password in it is never contacted")
	errRedirects = fmt.Errorf("more than %d redirects", maxRedirects)
)

// A Config sets up a [Client]. The zero value trusts nothing, has no limit, and
// uses this process's environment and the real network.
type Config struct {
	// Trusted hosts, each "host" for any port, "host:port" or a URL, may have any address.
	Trusted []string
	// Getenv reads HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, in either case.
	Getenv func(name string) string
	// MaxBytes, if positive, ends all traffic once that much has been sent and
	// received. Each connection may overshoot by one read of [ReadSize].
	MaxBytes int64
	Network  Network
}

// A Client sends requests. It neither asks for compression nor undoes it, and
// leaves the time limit to the request's context. It is safe for concurrent use.
type Client struct {
	network  Network
	meter    meter
	trusted  sync.Map // of endpoint
	greeted  sync.Map // endpoint to a channel, closed once its first connection is made or has failed
	proxyFor func(*url.URL) (*url.URL, error)
	// The proxied transport dials only proxies, which the user chose. Keeping it
	// apart means that a URL gains nothing by naming the proxy's own address.
	direct, proxied *http.Transport
}

// New returns a client. It has no connections yet.
func New(config Config) *Client {
	c := &Client{network: config.Network, meter: meter{limit: config.MaxBytes}}
	if c.network == nil {
		c.network = system{}
	}
	if config.Getenv == nil {
		config.Getenv = os.Getenv
	}
	for _, host := range config.Trusted {
		c.trusted.Store(parseEndpoint(host), true)
	}
	c.proxyFor = proxies(config.Getenv).ProxyFunc()
	c.direct, c.proxied = c.transport(c.resolveChecked), c.transport(c.resolve)
	c.proxied.Proxy = func(req *http.Request) (*url.URL, error) { return c.proxyFor(req.URL) }
	return c
}

func proxies(getenv func(string) string) *httpproxy.Config {
	all := cmp.Or(getenv("all_proxy"), getenv("ALL_PROXY"))
	return &httpproxy.Config{
		HTTPProxy:  cmp.Or(getenv("http_proxy"), getenv("HTTP_PROXY"), all),
		HTTPSProxy: cmp.Or(getenv("https_proxy"), getenv("HTTPS_PROXY"), all),
		NoProxy:    cmp.Or(getenv("no_proxy"), getenv("NO_PROXY")),
	}
}

func (c *Client) transport(resolve resolver) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return c.dial(ctx, parseEndpoint(address), resolve)
		},
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    maxIdlePerHost,
		MaxResponseHeaderBytes: maxHeaderBytes,
		IdleConnTimeout:        idleTimeout,
		TLSHandshakeTimeout:    connectTimeout,
	}
}

// Do sends a request and follows at most four redirects. Credentials go only
// to the scheme, host and port that the request names.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	client := http.Client{Transport: c, CheckRedirect: checkRedirect}
	return client.Do(req)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return errRedirects
	}
	next.Header.Del("Referer") // the last address may have been signed
	for _, hop := range earlier {
		// net/http would pass them on to a subdomain, another port or plain http.
		if hop.URL.Scheme != next.URL.Scheme || endpointOf(hop.URL) != endpointOf(next.URL) {
			next.Header.Del("Authorization")
			next.Header.Del("Cookie")
		}
	}
	return nil
}

// RoundTrip sends a request and follows no redirect.
func (c *Client) RoundTrip(req *http.Request) (*http.Response, error) {
	transport, err := c.route(req.Context(), req.URL)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	if req.URL.Scheme == "https" {
		ctx, done := c.awaitFirstConnection(req.Context(), endpointOf(req.URL))
		defer done()
		req = req.WithContext(ctx)
	}
	return transport.RoundTrip(req)
}

// route checks a URL and chooses the way to it.
func (c *Client) route(ctx context.Context, u *url.URL) (*http.Transport, error) {
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, errScheme
	case u.User != nil:
		return nil, errUserPart
	case c.Remaining() <= 0:
		return nil, ErrLimit
	}
	proxy, err := c.proxyFor(u)
	if err != nil || proxy == nil {
		return c.direct, err
	}
	if !c.Trusts(u) { // a trusted name may be one that only the proxy can resolve
		_, err = c.resolveChecked(ctx, endpointOf(u))
	}
	return c.proxied, err
}

// awaitFirstConnection holds back a burst of requests to a new host until one
// has connected. Over HTTP/2 they then share that connection, instead of each
// paying several kilobytes for a handshake that is thrown away.
func (c *Client) awaitFirstConnection(ctx context.Context, to endpoint) (_ context.Context, done func()) {
	entry, begun := c.greeted.LoadOrStore(to, make(chan struct{}))
	connected := entry.(chan struct{})
	if begun {
		select {
		case <-connected:
		case <-ctx.Done():
		}
		return ctx, func() {}
	}
	done = sync.OnceFunc(func() { close(connected) })
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { done() }}), done
}

// Trust exempts a URL's host and port from the address check.
func (c *Client) Trust(u *url.URL) { c.trusted.Store(endpointOf(u), true) }

// Trusts reports whether a URL's host and port are exempt from the address check.
func (c *Client) Trusts(u *url.URL) bool { return c.trusts(endpointOf(u)) }

func (c *Client) trusts(e endpoint) bool {
	_, thisPort := c.trusted.Load(e)
	_, anyPort := c.trusted.Load(endpoint{host: e.host})
	return e.host != "" && (thisPort || anyPort)
}

// Transferred returns the bytes sent and received: everything above TCP, so
// headers and TLS but not DNS.
func (c *Client) Transferred() int64 { return c.meter.total.Load() }

// Remaining returns the bytes that may still be transferred.
func (c *Client) Remaining() int64 { return c.meter.remaining() }

// Close closes the connections that are not in use.
func (c *Client) Close() {
	c.direct.CloseIdleConnections()
	c.proxied.CloseIdleConnections()
}

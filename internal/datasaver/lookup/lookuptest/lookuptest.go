// Package lookuptest gives tests sessions that cannot leave this machine, and
// a way to count what their servers send.
package lookuptest

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
	"testing"
	"time"

	"satchel/internal/datasaver/lookup"
)

// Session returns a session of [Config], which ends with the test.
func Session(tb testing.TB, env map[string]string, trusted ...string) *lookup.Session {
	tb.Helper()
	return Open(tb, Config(tb, env, trusted...))
}

// Open returns a session that ends with the test.
func Open(tb testing.TB, config lookup.Config) *lookup.Session {
	s := lookup.New(config)
	tb.Cleanup(s.Close)
	return s
}

// Config returns a configuration that reaches only loopback, with an empty
// cache and time enough for a busy machine. Its environment is env, plus an
// empty HOME and the test's own PATH unless env has them. A trusted host may be
// given as a URL. Sessions opened from one Config share their cache.
func Config(tb testing.TB, env map[string]string, trusted ...string) lookup.Config {
	tb.Helper()
	all := map[string]string{"HOME": tb.TempDir(), "PATH": os.Getenv("PATH")}
	if _, own := env["PATH"]; !own && all["PATH"] != "" { // a remote engine is never asked, and so neither is this machine's
		all["DOCKER_HOST"], all["CONTAINER_HOST"] = "tcp://engine.invalid", "tcp://engine.invalid"
	}
	maps.Copy(all, env)
	config := lookup.Config{
		TrustedHosts: trusted,
		CacheDir:     tb.TempDir(),
		Timeout:      2 * time.Minute,
		Network:      loopback{},
		Getenv: func(name string) (string, bool) {
			value, ok := all[name]
			return value, ok
		},
	}
	for name, value := range all {
		config.Environ = append(config.Environ, name+"="+value)
	}
	return config
}

// loopback is a network with one machine on it.
type loopback struct{}

func (loopback) Resolve(_ context.Context, host string) ([]netip.Addr, error) {
	if host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}, nil
	}
	return nil, &net.DNSError{Err: "tests resolve only localhost", Name: host, IsNotFound: true}
}

func (loopback) Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	if !address.Addr().IsLoopback() {
		return nil, fmt.Errorf("tests dial only loopback, not %s", address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address.String())
}

// A Counter is a handler that records what another sends.
type Counter struct {
	Handler http.Handler

	mu       sync.Mutex
	bytes    map[string]int64
	requests []string
}

func (c *Counter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	c.requests = append(c.requests, r.Method+" "+r.URL.RequestURI())
	c.mu.Unlock()
	if r.Method != http.MethodHead {
		w = countingWriter{w, c, r.URL.Path}
	}
	c.Handler.ServeHTTP(w, r)
}

// Bytes returns the body bytes sent for each path that had any.
func (c *Counter) Bytes() map[string]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.bytes)
}

// Total returns the body bytes sent for all paths.
func (c *Counter) Total() int64 {
	var total int64
	for _, n := range c.Bytes() {
		total += n
	}
	return total
}

// Requests returns the requests in order of arrival, each like "GET /path?query".
func (c *Counter) Requests() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]string(nil), c.requests...)
}

// Reset forgets what has been recorded.
func (c *Counter) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes, c.requests = nil, nil
}

type countingWriter struct {
	http.ResponseWriter
	counter *Counter
	path    string
}

// Write counts first, so that a client that has its answer finds it counted.
func (w countingWriter) Write(p []byte) (int, error) {
	if c := w.counter; len(p) > 0 {
		c.mu.Lock()
		if c.bytes == nil {
			c.bytes = map[string]int64{}
		}
		c.bytes[w.path] += int64(len(p))
		c.mu.Unlock()
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap lets [http.ResponseController] flush.
func (w countingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

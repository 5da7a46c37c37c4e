package safehttp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// public and silent stand for addresses on the internet. Nothing is sent to them.
const (
	public = "1.2.3.4"
	silent = "2a00::1"
)

// A fakeNetwork connects every address to one loopback server, and records what was asked for.
type fakeNetwork struct {
	server *httptest.Server

	mu      sync.Mutex
	names   map[string]string
	dialled []string
}

func (n *fakeNetwork) Resolve(_ context.Context, host string) ([]netip.Addr, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	// An answer like "a, b" changes after it is first given.
	now, later, changes := strings.Cut(n.names[host], ",")
	if changes {
		n.names[host] = later
	}
	return addrs(now), nil
}

func (n *fakeNetwork) Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address.String())
	n.mu.Unlock()
	if address.Addr().String() == silent {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return new(net.Dialer).DialContext(ctx, "tcp", n.server.Listener.Addr().String())
}

func (n *fakeNetwork) wantDialled(t *testing.T, want ...string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Equal(n.dialled, want) {
		t.Errorf("dialled %q, want %q", n.dialled, want)
	}
}

func addrs(list string) (parsed []netip.Addr) {
	for text := range strings.FieldsSeq(list) {
		parsed = append(parsed, netip.MustParseAddr(text))
	}
	return parsed
}

// site redirects to ?to=, or ?hops= times; sends ?size= bytes; or else echoes the request.
func site(w http.ResponseWriter, r *http.Request) {
	hops, _ := strconv.Atoi(r.FormValue("hops"))
	size, _ := strconv.Atoi(r.FormValue("size"))
	switch {
	case r.FormValue("to") != "":
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	case hops > 0:
		http.Redirect(w, r, fmt.Sprint("/?hops=", hops-1), http.StatusFound)
	case size > 0:
		_, _ = w.Write(make([]byte, size))
	default:
		fmt.Fprint(w, r.RequestURI, r.Header["Authorization"], r.Header["Cookie"], r.Header["Referer"])
	}
}

func setUp(t *testing.T, config Config, env map[string]string) (*Client, *fakeNetwork) {
	t.Helper()
	network := &fakeNetwork{server: httptest.NewServer(http.HandlerFunc(site)), names: map[string]string{
		"good.test": public, "sub.good.test": public, "xn--bcher-kva.test": public, "half.test": silent + " " + public,
		"lan.test": "10.0.0.1", "proxy.test": "10.0.0.2", "mixed.test": public + " 192.168.0.1",
		"nat64.test": "64:ff9b::10.0.0.1", "fickle.test": public + ", 10.0.0.1",
		"010.0.0.1": public, "app.localhost": public,
	}}
	t.Cleanup(network.server.Close)
	config.Network, config.Getenv = network, func(name string) string { return env[name] }
	c := New(config)
	t.Cleanup(c.Close)
	return c, network
}

func get(t *testing.T, c *Client, url string, header ...string) (string, error) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	for _, name := range header {
		req.Header.Set(name, "secret")
	}
	resp, err := c.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func isPrivate(err error) bool {
	_, ok := errors.AsType[*PrivateError](err)
	return ok
}

func TestPrivateHostsAreNeverDialled(t *testing.T) {
	hosts := `lan.test mixed.test nat64.test proxy.test:3128 localhost app.localhost 127.0.0.1 0.0.0.0 10.0.0.1 [::1] [::ffff:10.0.0.1]
		[2002:a00:1::] [fe80::1%25eth0] 2130706433 0x7f.1 127.1 010.0.0.1 10.0.0.1. １０.0.0.1`
	for first, env := range map[string]map[string]string{public + ":80": nil, "10.0.0.2:3128": {"all_proxy": "http://proxy.test:3128"}} {
		c, network := setUp(t, Config{}, env)
		for host := range strings.FieldsSeq(hosts) {
			for _, url := range []string{"http://" + host, "https://" + host, "http://good.test/?to=http://" + strings.ReplaceAll(host, "%", "%25")} {
				if _, err := get(t, c, url); !isPrivate(err) {
					t.Errorf("%s with %v: %v", url, env, err)
				}
			}
		}
		network.wantDialled(t, first)
	}
}

func TestTheCheckedAddressIsTheOneDialled(t *testing.T) {
	c, network := setUp(t, Config{}, nil)
	if _, err := get(t, c, "http://fickle.test/"); err != nil {
		t.Fatal(err)
	}
	if _, err := get(t, c, "http://fickle.test:81/"); !isPrivate(err) {
		t.Errorf("after the name changed: %v", err)
	}
	network.wantDialled(t, public+":80")
}

func TestRefusedURLs(t *testing.T) {
	c, _ := setUp(t, Config{Trusted: []string{"good.test"}}, nil)
	for url, want := range map[string]error{
		"ftp://good.test/":                          errScheme,
		"http://me:pw@good.test/":                   errUserPart,
		"http://good.test/?to=file:///x":            errScheme,
		"http://good.test/?to=http://me@good.test/": errUserPart,
		"http://good.test/?hops=4":                  nil,
		"http://good.test/?hops=5":                  errRedirects,
		"http://Bücher.test/":                       nil,
	} {
		if _, err := get(t, c, url); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", url, err, want)
		}
	}
}

func TestTrustedHosts(t *testing.T) {
	c, _ := setUp(t, Config{Trusted: []string{"LAN.test", "10.0.0.5:8080", "[fd00::1]:80", "fd00:0::2", " http://10.0.0.6/path"}}, nil)
	for host, want := range map[string]bool{
		"lan.test": true, "lan.test:9": true, "10.0.0.5:8080": true, "[fd00::1]": true, "[fd00::2]:7": true,
		"10.0.0.6": true, "10.0.0.6:81": false, "10.0.0.1": false, "10.0.0.5": false, "[fd00::1]:81": false, "lan.test/?to=http://10.0.0.1/": false,
	} {
		if _, err := get(t, c, "http://"+host); (err == nil) != want || isPrivate(err) == want {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	c, _ := setUp(t, Config{}, nil)
	for to, want := range map[string]string{
		"/end":                     "/end[secret] [secret] []",
		"http://sub.good.test/end": "/end[] [] []",
		"http://good.test:81/end":  "/end[] [] []",
		"http://sub.good.test/?to=http://good.test/end": "/end[] [] []",
	} {
		if got, err := get(t, c, "http://good.test/?to="+to, "Authorization", "Cookie"); got != want {
			t.Errorf("redirected to %s: %q, %v; want %q", to, got, err, want)
		}
	}
}

func TestProxy(t *testing.T) {
	env := map[string]string{"HTTP_PROXY": "proxy.test:3128", "no_proxy": "sub.good.test"}
	c, network := setUp(t, Config{Trusted: []string{"only-the-proxy-knows.test"}}, env)
	for _, test := range []struct{ url, asked string }{
		{"http://good.test/a", "http://good.test/a"},
		{"http://only-the-proxy-knows.test/b", "http://only-the-proxy-knows.test/b"},
		{"http://sub.good.test/c", "/c"},
	} {
		if got, err := get(t, c, test.url); got != test.asked+"[] [] []" {
			t.Errorf("%s: %q, %v", test.url, got, err)
		}
	}
	if _, err := get(t, c, "http://nowhere.test/"); err == nil {
		t.Error("a name that does not resolve went to the proxy")
	}
	if _, err := get(t, c, "http://fickle.test/?to=/again"); !isPrivate(err) {
		t.Errorf("the second hop was not checked: %v", err)
	}
	network.wantDialled(t, "10.0.0.2:3128", public+":80")
}

func TestADeadAddressIsPassedOver(t *testing.T) {
	c, network := setUp(t, Config{}, nil)
	if _, err := get(t, c, "http://half.test/"); err != nil {
		t.Fatal(err)
	}
	network.wantDialled(t, "["+silent+"]:80", public+":80")
}

func TestTrafficIsCountedAndLimited(t *testing.T) {
	c, _ := setUp(t, Config{MaxBytes: 100_000}, nil)
	if _, err := get(t, c, "http://good.test/?size=60000"); err != nil {
		t.Fatal(err)
	}
	if headers := c.Transferred() - 60_000; headers < 150 || headers > 500 {
		t.Errorf("counted %d bytes besides the body", headers)
	}
	for range 2 {
		if _, err := get(t, c, "http://good.test/?size=60000"); !errors.Is(err, ErrLimit) || c.Transferred() != 100_000 {
			t.Errorf("%v after %d bytes", err, c.Transferred())
		}
	}
}

func TestABurstSharesOneHTTP2Connection(t *testing.T) {
	c, network := setUp(t, Config{}, nil)
	var overHTTP2 atomic.Int32
	network.server = httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 {
			overHTTP2.Add(1)
		}
	}))
	network.server.EnableHTTP2 = true
	network.server.StartTLS()
	defer network.server.Close()
	c.direct.TLSClientConfig = network.server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	network.names["example.com"] = public // the name in the test server's certificate

	var burst sync.WaitGroup
	for range 20 {
		burst.Go(func() {
			if _, err := get(t, c, "https://example.com/"); err != nil {
				t.Error(err)
			}
		})
	}
	burst.Wait()
	network.wantDialled(t, public+":443")
	if overHTTP2.Load() != 20 {
		t.Errorf("%d of 20 requests used HTTP/2", overHTTP2.Load())
	}
}

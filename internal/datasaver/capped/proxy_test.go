//go:build unix

package capped

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// startProxy returns a proxy for which the names in hosts, and no others, lead to loopback servers.
func startProxy(t *testing.T, limit int64, hosts map[string]string, env ...string) (*proxy, *url.URL) {
	t.Helper()
	p, err := newProxy(limit, env)
	if err != nil {
		t.Fatal(err)
	}
	p.dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
		if hosts[address] == "" {
			return nil, errors.New("no such host: " + address)
		}
		return new(net.Dialer).DialContext(ctx, network, hosts[address])
	}
	address, err := p.start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.stop() })
	parsed, _ := url.Parse(address)
	return p, parsed
}

// origins serves a handler as files.test, over HTTP and HTTPS.
func origins(t *testing.T, handler http.Handler) map[string]string {
	plain, _ := serve(t, "http", handler)
	secure, _ := serve(t, "https", handler)
	return map[string]string{"files.test:80": strings.TrimPrefix(plain, "http://"), "files.test:443": strings.TrimPrefix(secure, "https://")}
}

func fetch(proxy *url.URL, address string) (string, error) {
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	defer transport.CloseIdleConnections()
	reply, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		return "", errors.New(reply.Status)
	}
	return string(body), err
}

func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { serve(conn); _ = conn.Close() }()
		}
	}()
	return listener.Addr().String()
}

// socksServer follows RFC 1928 and 1929, for the user "me" with the password "pw".
func socksServer(t *testing.T, hosts map[string]string) string {
	return listen(t, func(conn net.Conn) {
		next := func(n int) []byte { b := make([]byte, n); _, _ = io.ReadFull(conn, b); return b }
		field := func(skip int) string { return string(next(int(next(skip + 1)[skip]))) }
		field(1)
		_, _ = conn.Write([]byte{5, 2})
		if field(1) != "me" || field(0) != "pw" {
			return
		}
		_, _ = conn.Write([]byte{1, 0})
		host, port := field(4), next(2)
		if far, err := net.Dial("tcp", hosts[fmt.Sprintf("%s:%d", host, int(port[0])<<8|int(port[1]))]); err == nil {
			defer far.Close()
			_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
			go func() { _, _ = io.Copy(conn, far) }()
			_, _ = io.Copy(far, conn)
		}
	})
}

func TestTheUsersProxyStaysInTheChain(t *testing.T) {
	t.Parallel()
	direct := origins(t, files())
	_, theirs := startProxy(t, 100*size, direct)
	onlyProxies := map[string]string{"proxy.test:80": theirs.Host, "socks.test:1080": socksServer(t, direct)}
	named := theirs.User.String() + "@proxy.test"
	for name, c := range map[string]struct {
		hosts map[string]string
		env   []string
		works bool
	}{
		"HTTP":           {onlyProxies, []string{"http_proxy=" + named, "HTTPS_PROXY= http://" + named + "/"}, true},
		"SOCKS":          {onlyProxies, []string{"ALL_PROXY=socks5h://me:pw@socks.test"}, true},
		"exempt":         {direct, []string{"all_proxy=" + named, "NO_PROXY=lan.example .test"}, true},
		"wrong password": {onlyProxies, []string{"all_proxy=me:wrong@proxy.test"}, false},
		"proxy is down":  {direct, []string{"all_proxy=" + named}, false},
	} {
		for _, scheme := range []string{"http", "https"} {
			p, address := startProxy(t, 2*size, c.hosts, c.env...)
			body, err := fetch(address, scheme+"://files.test/data")
			if spent, _ := p.stop(); (len(body) == size) != c.works || (spent.Received > size) != c.works {
				t.Errorf("%s, %s: %d bytes, spent %+v, %v", name, scheme, len(body), spent, err)
			}
		}
	}
}

func TestOnlyTheCommandMayUseIt(t *testing.T) {
	t.Parallel()
	hosts := origins(t, files())
	p, address := startProxy(t, size, hosts)
	_, another := startProxy(t, size, hosts)
	for _, user := range []*url.Userinfo{nil, url.User("satchel"), another.User} {
		for _, scheme := range []string{"http", "https"} {
			_, err := fetch(&url.URL{Scheme: "http", Host: address.Host, User: user}, scheme+"://files.test/data")
			if err == nil || !strings.Contains(err.Error(), "Proxy Authentication Required") {
				t.Errorf("%v over %s: %v", user, scheme, err)
			}
		}
	}
	if spent, _ := p.stop(); spent.Total() != 0 {
		t.Errorf("spent %+v", spent)
	}
}

func TestARequestArrivesAsItWasSent(t *testing.T) {
	t.Parallel()
	_, address := startProxy(t, size, origins(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Host, r.RequestURI, r.Header)
	})))
	const want = "files.test/a%2Fb//c?x=1;y=%zzmap[Accept-Encoding:[gzip] User-Agent:[Go-http-client/1.1]]"
	if got, err := fetch(address, "http://files.test/a%2Fb//c?x=1;y=%zz"); got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestATunnelIsCutAtTheByte(t *testing.T) {
	t.Parallel()
	hosts := map[string]string{"echo.test:7": listen(t, func(conn net.Conn) {
		all, _ := io.ReadAll(conn)
		_, _ = conn.Write(all)
	})}
	for limit, wantCut := range map[int64]bool{10: false, 9: true, 4: true} {
		p, address := startProxy(t, limit, hosts)
		conn, err := net.Dial("tcp", address.Host)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(conn, "CONNECT echo.test:7 HTTP/1.1\r\nProxy-Authorization: basic %s\r\n\r\nhello", basic(address.User))
		_ = closeWrite(conn)
		got, err := io.ReadAll(conn)
		_ = conn.Close()
		spent, cut := p.stop()
		if cut != wantCut || spent.Total() != limit || strings.HasSuffix(string(got), "hello") == wantCut {
			t.Errorf("cap of %d: got %q, %v; spent %+v, cut: %v", limit, got, err, spent, cut)
		}
	}
}

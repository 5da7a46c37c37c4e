package capped

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"

	socks "golang.org/x/net/proxy"
)

// tunnel serves a CONNECT request.
func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	// The request's own context would end when a client has sent its last byte early.
	ctx, cancel := context.WithTimeout(p.allowance.over, connectTimeout)
	defer cancel()
	far, err := p.reach(ctx, r.URL.Host)
	if err != nil {
		p.fail(w, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		p.fail(w, err)
		return
	}
	defer near.Close()
	// A reset, so that the command cannot take a cut for the end of the data.
	abort := func() {
		if tcp, ok := near.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0)
		}
		_, _ = near.Close(), far.Close()
	}
	defer context.AfterFunc(p.allowance.over, abort)()
	pipe := func(to net.Conn, from io.Reader) {
		if _, err := io.Copy(to, from); err != nil {
			abort()
		}
		_ = closeWrite(to)
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	var up sync.WaitGroup
	up.Go(func() { pipe(far, withBuffered(near, buffered.Reader)) })
	pipe(near, far)
	up.Wait()
}

// reach connects to a host and port, through the user's proxy if that applies.
func (p *proxy) reach(ctx context.Context, address string) (net.Conn, error) {
	upstream, err := p.upstream(&url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	}
	if upstream == nil {
		return p.dial(ctx, "tcp", address)
	}
	conn, err := p.dial(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), defaultPort(upstream.Scheme))))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var tunnel net.Conn
	switch upstream.Scheme {
	case "http":
		tunnel, err = askHTTP(conn, upstream, address)
	case "https":
		tunnel, err = askHTTP(tls.Client(conn, &tls.Config{ServerName: upstream.Hostname()}), upstream, address)
	default:
		tunnel, err = askSOCKS(conn, upstream, address)
	}
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the proxy %s: %w", upstream.Host, err)
	}
	return tunnel, nil
}

func askHTTP(conn net.Conn, upstream *url.URL, address string) (net.Conn, error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if upstream.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+basic(upstream.User))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	in := bufio.NewReader(conn)
	reply, err := http.ReadResponse(in, request) // its body is the tunnel
	if err != nil {
		return nil, err
	}
	if reply.StatusCode/100 != 2 {
		return nil, fmt.Errorf("it answered %s", reply.Status)
	}
	return withBuffered(conn, in), nil
}

func askSOCKS(conn net.Conn, upstream *url.URL, address string) (net.Conn, error) {
	dialer, err := socks.FromURL(upstream, dialed{conn})
	if err != nil {
		return nil, err
	}
	return dialer.Dial("tcp", address)
}

// dialed is a dialer whose connection is already open.
type dialed struct{ conn net.Conn }

func (d dialed) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

func basic(user *url.Userinfo) string {
	password, _ := user.Password()
	return base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
}

// withBuffered returns a connection that first gives what was read ahead of it.
func withBuffered(conn net.Conn, ahead *bufio.Reader) net.Conn {
	return &bufferedConn{conn, io.MultiReader(io.LimitReader(ahead, int64(ahead.Buffered())), conn)}
}

type bufferedConn struct {
	net.Conn
	in io.Reader
}

func (c *bufferedConn) Read(p []byte) (int, error) { return c.in.Read(p) }
func (c *bufferedConn) CloseWrite() error          { return closeWrite(c.Conn) }

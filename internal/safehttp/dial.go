package safehttp

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"time"
)

const (
	// attemptDelay is how long an address has before the next is tried too (RFC 8305, 5).
	attemptDelay = 250 * time.Millisecond
	maxAttempts  = 8
)

// A Network resolves names and opens TCP connections.
type Network interface {
	Resolve(ctx context.Context, host string) ([]netip.Addr, error)
	Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error)
}

type system struct{}

func (system) Resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (system) Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address.String())
}

// A PrivateError means that a host was not contacted because it is neither
// public nor trusted. It does not say what the name resolved to.
type PrivateError struct{ Address string }

func (e *PrivateError) Error() string { return e.Address + " is not a public address" }

// A resolver returns at least one address, or an error.
type resolver func(context.Context, endpoint) ([]netip.Addr, error)

func (c *Client) resolve(ctx context.Context, e endpoint) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(e.host); err == nil {
		return []netip.Addr{addr}, nil
	}
	addrs, err := c.network.Resolve(ctx, e.host)
	if err == nil && len(addrs) == 0 {
		err = &net.DNSError{Err: "no addresses", Name: e.host, IsNotFound: true}
	}
	return addrs, err
}

// resolveChecked is the guard: it fails unless the host is trusted or wholly public.
func (c *Client) resolveChecked(ctx context.Context, e endpoint) ([]netip.Addr, error) {
	if c.trusts(e) {
		return c.resolve(ctx, e)
	}
	if _, err := netip.ParseAddr(e.host); err != nil && (endsInNumber(e.host) || IsLoopback(e.host)) {
		return nil, &PrivateError{net.JoinHostPort(e.host, e.port)}
	}
	addrs, err := c.resolve(ctx, e)
	if err != nil {
		return nil, err
	}
	for _, addr := range addrs {
		if !isPublic(addr) {
			return nil, &PrivateError{net.JoinHostPort(e.host, e.port)}
		}
	}
	return addrs, nil
}

func (c *Client) dial(ctx context.Context, to endpoint, resolve resolver) (net.Conn, error) {
	port, err := strconv.ParseUint(to.port, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%s is not a port number", to.port)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	addrs, err := resolve(ctx, to)
	if err != nil {
		return nil, err
	}
	addrs = alternateFamilies(addrs)
	conn, err := c.dialFirst(ctx, addrs[:min(len(addrs), maxAttempts)], uint16(port))
	if err != nil {
		return nil, err
	}
	return meteredConn{conn, &c.meter}, nil
}

// dialFirst returns the first connection to be made, so that a dead address,
// or a whole dead family, costs a moment and not the time limit. The caller
// cancels ctx to end the other attempts.
func (c *Client) dialFirst(ctx context.Context, addrs []netip.Addr, port uint16) (net.Conn, error) {
	made, failed := make(chan net.Conn), make(chan error, len(addrs))
	attempt := func(addr netip.Addr) {
		conn, err := c.network.Dial(ctx, netip.AddrPortFrom(addr, port))
		if err != nil {
			failed <- err
			return
		}
		select {
		case made <- conn:
		case <-ctx.Done():
			conn.Close()
		}
	}
	var firstErr error
	for started, failures := 0, 0; failures < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go attempt(addrs[started])
			started++
			next = time.After(attemptDelay)
		}
		select {
		case conn := <-made:
			return conn, nil
		case err := <-failed:
			firstErr = cmp.Or(firstErr, err)
			failures++
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, firstErr
}

// alternateFamilies interleaves IPv4 and IPv6, starting as the resolver did (RFC 8305, 4).
func alternateFamilies(addrs []netip.Addr) []netip.Addr {
	var preferred, other, mixed []netip.Addr
	for _, addr := range addrs {
		if addr = addr.Unmap(); addr.Is4() == addrs[0].Unmap().Is4() {
			preferred = append(preferred, addr)
		} else {
			other = append(other, addr)
		}
	}
	for i := range max(len(preferred), len(other)) {
		if i < len(preferred) {
			mixed = append(mixed, preferred[i])
		}
		if i < len(other) {
			mixed = append(mixed, other[i])
		}
	}
	return mixed
}

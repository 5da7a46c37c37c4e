package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// forwardedHeaders are what proxies say about a client, and what anyone can forge.
var forwardedHeaders = []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// proxies are the networks, besides loopback, whose word is taken for who their client is.
type proxies []netip.Prefix

func (p proxies) trust(ip netip.Addr) bool {
	return ip.IsLoopback() || slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(ip) })
}

// identify sets each request's RemoteAddr to its real client, on which rate limits count.
func (p proxies) identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer, _ := parseHop(r.RemoteAddr)
		if !p.trust(peer) {
			for _, name := range forwardedHeaders {
				r.Header.Del(name)
			}
		} else if client := p.client(peer, r.Header.Values("X-Forwarded-For")); client != peer {
			r.RemoteAddr = netip.AddrPortFrom(client, 0).String()
		}
		next.ServeHTTP(w, r)
	})
}

// client returns the nearest hop that is not a proxy. Each proxy adds its peer at the
// end of the header, so whatever stands before that hop is the client's own invention.
func (p proxies) client(peer netip.Addr, forwardedFor []string) netip.Addr {
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwardedFor, ","), ",")) {
		ip, ok := parseHop(hop)
		if !ok || !p.trust(peer) {
			break
		}
		peer = ip
	}
	return peer
}

// parseHop reads an address with or without a port.
func parseHop(text string) (netip.Addr, bool) {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		text = withPort.Addr().String()
	}
	ip, err := netip.ParseAddr(strings.Trim(text, "[]"))
	return ip.Unmap().WithZone(""), err == nil
}

// isLocal reports whether a request shows no sign of coming from another machine.
func isLocal(r *http.Request) bool {
	peer, _ := parseHop(r.RemoteAddr)
	return peer.IsLoopback() && !slices.ContainsFunc(forwardedHeaders, func(name string) bool { return r.Header.Get(name) != "" })
}

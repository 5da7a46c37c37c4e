package safehttp

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// An endpoint is a host and port in one spelling, so that they can be compared.
type endpoint struct{ host, port string }

// parseEndpoint reads "host", "host:port" or a URL.
func parseEndpoint(text string) endpoint {
	text = strings.TrimSpace(text)
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		return endpointOf(u)
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = strings.Trim(text, "[]")
	}
	return endpoint{canonicalHost(host), port}
}

func endpointOf(u *url.URL) endpoint {
	port := u.Port()
	switch {
	case port == "" && u.Scheme == "http":
		port = "80"
	case port == "":
		port = "443"
	}
	return endpoint{canonicalHost(u.Hostname()), port}
}

// canonicalHost maps a name as net/http does before it dials.
func canonicalHost(host string) string {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			host = ascii
		}
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.String()
	}
	return strings.ToLower(host)
}

// IsLoopback reports whether a host names this machine by its spelling alone.
func IsLoopback(host string) bool {
	host = strings.TrimSuffix(canonicalHost(host), ".")
	if host == "localhost" || strings.HasSuffix(host, ".localhost") { // RFC 6761, 6.3
		return true
	}
	addr, err := netip.ParseAddr(host)
	if err != nil {
		addr = parseLegacyIPv4(host)
	}
	addr = addr.Unmap()
	return addr.IsLoopback() || addr.IsUnspecified()
}

// parseLegacyIPv4 reads what inet_aton does: one to four decimal, octal or
// hexadecimal numbers, of which the last fills the remaining bytes. For
// anything else it returns the zero Addr.
func parseLegacyIPv4(host string) netip.Addr {
	parts := strings.SplitN(host, ".", 4)
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		base := 10
		if digits, hex := strings.CutPrefix(part, "0x"); hex {
			part, base = digits, 16
		} else if strings.HasPrefix(part, "0") {
			base = 8
		}
		number, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return netip.Addr{}
		}
		value = value<<bits | number
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)})
}

// endsInNumber reports whether some program may take a name for an IPv4 address
// (URL Standard, 3.5). Programs disagree on which: 010.0.0.1 is 8.0.0.1 or 10.0.0.1.
func endsInNumber(host string) bool {
	host = strings.TrimSuffix(host, ".")
	last := host[strings.LastIndexByte(host, '.')+1:]
	if digits, hex := strings.CutPrefix(last, "0x"); hex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(last, "0123456789") == ""
}

// isPublic reports whether an address belongs to the open internet. One that
// carries an IPv4 address is judged by that, since on mobile networks with
// NAT64 every IPv4 host has such an address.
func isPublic(addr netip.Addr) bool {
	if !addr.IsValid() || addr.Zone() != "" {
		return false
	}
	ranges := addressRanges()
	addr = addr.Unmap()
	switch octets := addr.As16(); {
	case ranges.nat64.Contains(addr):
		addr = netip.AddrFrom4([4]byte(octets[12:]))
	case ranges.sixToFour.Contains(addr):
		addr = netip.AddrFrom4([4]byte(octets[2:]))
	case addr.Is6() && !ranges.globalUnicast.Contains(addr):
		return false
	}
	return !slices.ContainsFunc(ranges.special, func(p netip.Prefix) bool { return p.Contains(addr) })
}

type rangeTable struct {
	nat64, sixToFour, globalUnicast netip.Prefix
	special                         []netip.Prefix
}

// addressRanges follows IANA's special-purpose address registries (RFC 6890).
var addressRanges = sync.OnceValue(func() *rangeTable {
	prefix := netip.MustParsePrefix
	return &rangeTable{
		nat64:         prefix("64:ff9b::/96"),
		sixToFour:     prefix("2002::/16"),
		globalUnicast: prefix("2000::/3"),
		special: []netip.Prefix{
			prefix("0.0.0.0/8"),        // this network
			prefix("10.0.0.0/8"),       // private
			prefix("100.64.0.0/10"),    // carrier-grade NAT
			prefix("127.0.0.0/8"),      // loopback
			prefix("168.63.129.16/32"), // Azure's host agent, which IANA does not list
			prefix("169.254.0.0/16"),   // link-local
			prefix("172.16.0.0/12"),    // private
			prefix("192.0.0.0/24"),     // protocol assignments
			prefix("192.0.2.0/24"),     // documentation
			prefix("192.88.99.0/24"),   // 6to4 relays
			prefix("192.168.0.0/16"),   // private
			prefix("198.18.0.0/15"),    // benchmarking
			prefix("198.51.100.0/24"),  // documentation
			prefix("203.0.113.0/24"),   // documentation
			prefix("224.0.0.0/3"),      // multicast, reserved and broadcast
			prefix("2001::/23"),        // protocol assignments, Teredo among them
			prefix("2001:db8::/32"),    // documentation
			prefix("3fff::/20"),        // documentation
		},
	}
})

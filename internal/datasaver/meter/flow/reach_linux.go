package flow

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"satchel/internal/datasaver/meter/netlink"
	"satchel/internal/safehttp"
)

// maxRoutes bounds the memory for routes, as under a torrent or a port scan.
const maxRoutes = 4096

// reach tells the connections that leave this machine from those that stay.
type reach struct {
	routing    netlink.Routing
	proxyPorts []uint16
	leaving    map[netip.Addr]bool
	inward     map[int]bool // the interfaces that lead to containers and virtual machines
}

func openReach(getenv func(string) string) (*reach, error) {
	routing, err := netlink.OpenRouting()
	return &reach{routing: routing, proxyPorts: loopbackProxies(getenv)}, err
}

// loopbackProxies returns the ports of the proxies on this machine that the environment names.
func loopbackProxies(getenv func(string) string) (ports []uint16) {
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		address := strings.TrimSpace(getenv(name))
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		if proxy, err := url.Parse(address); err == nil && safehttp.IsLoopback(proxy.Hostname()) {
			if port, err := strconv.ParseUint(proxy.Port(), 10, 16); err == nil {
				ports = append(ports, uint16(port))
			}
		}
	}
	return ports
}

// leaves reports whether what is sent to an address goes on to a network.
func (r *reach) leaves(remote netip.AddrPort) bool {
	address := remote.Addr()
	if address.IsLoopback() || address.IsUnspecified() {
		return slices.Contains(r.proxyPorts, remote.Port())
	}
	leaves, known := r.leaving[address]
	if !known {
		if r.leaving == nil || len(r.leaving) >= maxRoutes {
			r.leaving = map[netip.Addr]bool{}
		}
		route, _ := r.routing.RouteTo(address) // with no route now, it had one before
		leaves = !route.Local && !slices.ContainsFunc(route.Links, r.leadsInward)
		r.leaving[address] = leaves
	}
	return leaves
}

// passesProxy reports whether there is a proxy on this machine and the address is not its.
func (r *reach) passesProxy(remote netip.AddrPort) bool {
	return len(r.proxyPorts) > 0 && !remote.Addr().IsLoopback()
}

func (r *reach) leadsInward(index int) bool {
	if _, known := r.inward[index]; !known {
		links, _ := r.routing.Links()
		defaults, err := r.routing.DefaultLinks()
		r.inward = map[int]bool{index: false}
		for _, link := range links {
			r.inward[link.Index] = err == nil && (link.Kind == "bridge" || link.Kind == "veth") && !slices.Contains(defaults, link.Index)
		}
	}
	return r.inward[index]
}

// forget drops what may change while nothing is watched.
func (r *reach) forget() { r.leaving, r.inward = nil, nil }

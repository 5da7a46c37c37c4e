package netlink

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// Routing answers questions about interfaces and routes.
type Routing struct{ *conn }

// OpenRouting returns a Routing, which must be closed.
func OpenRouting() (Routing, error) {
	c, err := open(unix.NETLINK_ROUTE)
	return Routing{c}, err
}

// A Link is a network interface.
type Link struct {
	Index    int
	Kind     string // of a virtual interface, such as "veth"; empty for hardware
	Hardware uint16 // an ARPHRD constant
	Running  bool

	ReceivedBytes, ReceivedPackets uint64
	SentBytes, SentPackets         uint64
}

// Links returns every interface of this network namespace.
func (r Routing) Links() (links []Link, err error) {
	err = r.ask(unix.RTM_GETLINK, unix.NLM_F_DUMP, make([]byte, unix.SizeofIfInfomsg), func(reply []byte) {
		if link, ok := parseLink(reply); ok {
			links = append(links, link)
		}
	})
	return links, err
}

func parseLink(reply []byte) (Link, bool) {
	if len(reply) < unix.SizeofIfInfomsg {
		return Link{}, false
	}
	attributes := reply[unix.SizeofIfInfomsg:]
	link := Link{
		Index:    int(u32(reply[4:])),
		Kind:     unix.ByteSliceToString(attribute(attribute(attributes, unix.IFLA_LINKINFO), unix.IFLA_INFO_KIND)),
		Hardware: u16(reply[2:]),
		Running:  u32(reply[8:])&unix.IFF_RUNNING != 0,
	}
	if stats := attribute(attributes, unix.IFLA_STATS64); len(stats) >= 32 {
		link.ReceivedPackets, link.SentPackets = u64(stats), u64(stats[8:])
		link.ReceivedBytes, link.SentBytes = u64(stats[16:]), u64(stats[24:])
	}
	return link, true
}

// A Route says where packets go.
type Route struct {
	Local     bool  // to this machine itself
	Links     []int // the indexes of the interfaces that they leave by
	isDefault bool
}

// DefaultLinks returns the indexes of the interfaces that have a default route.
func (r Routing) DefaultLinks() (indexes []int, err error) {
	err = r.ask(unix.RTM_GETROUTE, unix.NLM_F_DUMP, make([]byte, unix.SizeofRtMsg), func(reply []byte) {
		if route := parseRoute(reply); route.isDefault {
			indexes = append(indexes, route.Links...)
		}
	})
	return indexes, err
}

// RouteTo looks an address up in the routing tables. It sends no packet.
func (r Routing) RouteTo(address netip.Addr) (route Route, err error) {
	request := make([]byte, unix.SizeofRtMsg)
	request[0], request[1] = unix.AF_INET6, byte(address.BitLen())
	if address.Is4() {
		request[0] = unix.AF_INET
	}
	request = binary.NativeEndian.AppendUint16(request, uint16(unix.NLA_HDRLEN+address.BitLen()/8))
	request = binary.NativeEndian.AppendUint16(request, unix.RTA_DST)
	err = r.ask(unix.RTM_GETROUTE, 0, append(request, address.AsSlice()...), func(reply []byte) { route = parseRoute(reply) })
	return route, err
}

func parseRoute(reply []byte) (route Route) {
	if len(reply) < unix.SizeofRtMsg {
		return route
	}
	prefixBits, kind, attributes := reply[1], reply[7], reply[unix.SizeofRtMsg:]
	route.Local, route.isDefault = kind == unix.RTN_LOCAL, kind == unix.RTN_UNICAST && prefixBits == 0
	if index := attribute(attributes, unix.RTA_OIF); len(index) == 4 {
		route.Links = append(route.Links, int(u32(index)))
	}
	for hop := range records(attribute(attributes, unix.RTA_MULTIPATH), unix.SizeofRtNexthop) {
		route.Links = append(route.Links, int(u32(hop[4:])))
	}
	return route
}

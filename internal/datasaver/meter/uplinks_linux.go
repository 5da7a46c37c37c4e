package meter

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"satchel/internal/datasaver/meter/netlink"
)

// identity holds what cannot change while the program runs.
var identity struct {
	sync.Once
	boot, namespace string
}

func (s *Snapshot) read() error {
	identity.Do(func() {
		boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
		identity.boot = strings.TrimSpace(string(boot))
		identity.namespace, _ = os.Readlink("/proc/self/ns/net")
	})
	s.Boot, s.Namespace = identity.boot, identity.namespace

	routing, err := netlink.OpenRouting()
	if err != nil {
		return err
	}
	defer routing.Close()
	links, err := routing.Links()
	if err != nil {
		return err
	}
	uplinks, err := chooseUplinks(links, routing.DefaultLinks)
	for _, link := range uplinks {
		s.Uplinks[strconv.Itoa(link.Index)] = Uplink{
			Received: Counter{link.ReceivedBytes, link.ReceivedPackets},
			Sent:     Counter{link.SentBytes, link.SentPackets},
			Virtual:  !isHardware(link),
		}
	}
	return err
}

func isHardware(link netlink.Link) bool {
	return link.Kind == "wwan" || link.Kind == "" && slices.Contains(
		[]uint16{unix.ARPHRD_ETHER, unix.ARPHRD_RAWIP, unix.ARPHRD_NONE, unix.ARPHRD_PPP, unix.ARPHRD_INFINIBAND}, link.Hardware)
}

// chooseUplinks returns the hardware and, if none of it is running, the
// interfaces with a default route. Of those, a tunnel counts only if there is
// no other, because the other carries the tunnel's bytes too.
func chooseUplinks(links []netlink.Link, defaultLinks func() ([]int, error)) ([]netlink.Link, error) {
	hardware := where(links, isHardware)
	if slices.ContainsFunc(hardware, func(link netlink.Link) bool { return link.Running }) {
		return hardware, nil
	}
	defaults, err := defaultLinks()
	routed := where(links, func(link netlink.Link) bool {
		return slices.Contains(defaults, link.Index) && !isHardware(link) && link.Hardware != unix.ARPHRD_LOOPBACK
	})
	if direct := where(routed, func(link netlink.Link) bool { return link.Hardware == unix.ARPHRD_ETHER }); len(direct) > 0 {
		routed = direct
	}
	return append(hardware, routed...), err
}

package meter

import (
	"os"
	"strings"
	"unsafe"

	"golang.org/x/net/route"
	"golang.org/x/sys/unix"

	"satchel/internal/datasaver/meter/iflist"
)

func (s *Snapshot) read() error {
	s.Boot, _ = unix.Sysctl("kern.bootsessionuuid")
	list, err := route.FetchRIB(unix.AF_UNSPEC, unix.NET_RT_IFLIST2, 0)
	if err != nil {
		return os.NewSyscallError("sysctl", err)
	}
	for _, i := range iflist.Parse(list) {
		// Wi-Fi, Ethernet and a tethered phone are all "en"; "pdp_ip" is a built-in modem.
		if strings.HasPrefix(i.Name, "en") || strings.HasPrefix(i.Name, "pdp_ip") {
			s.Uplinks[i.Name] = Uplink{Received: Counter{i.ReceivedBytes, i.ReceivedPackets}, Sent: Counter{i.SentBytes, i.SentPackets}}
		}
	}
	return nil
}

// These compile only if the layout that iflist reads is the system's.
var (
	_ [iflist.InfoMessage]byte   = [unix.RTM_IFINFO2]byte{}
	_ [iflist.HeaderSize]byte    = [unix.SizeofIfMsghdr2]byte{}
	_ [iflist.PacketsOffset]byte = [unsafe.Offsetof(unix.IfMsghdr2{}.Data) + unsafe.Offsetof(unix.IfData64{}.Ipackets)]byte{}
	_ [iflist.BytesOffset]byte   = [unsafe.Offsetof(unix.IfMsghdr2{}.Data) + unsafe.Offsetof(unix.IfData64{}.Ibytes)]byte{}
)

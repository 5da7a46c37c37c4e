// Package iflist reads the list of interfaces that macOS gives for the sysctl
// NET_RT_IFLIST2. Package route of golang.org/x/net drops its counters.
package iflist

import "encoding/binary"

// From net/route.h, net/if.h and net/if_var.h.
const (
	// InfoMessage is RTM_IFINFO2.
	InfoMessage = 0x12
	// HeaderSize is that of struct if_msghdr2, which a struct sockaddr_dl follows.
	HeaderSize = 160
	// PacketsOffset is that of ifi_ipackets in it.
	PacketsOffset = 56
	// BytesOffset is that of ifi_ibytes.
	BytesOffset = 96

	nameOffset = HeaderSize + 8
)

// An Interface has a name such as "en0". Its bytes wrap at 4 GiB, and come in
// whole KiB, for a program that Apple has not signed.
type Interface struct {
	Name                           string
	ReceivedBytes, ReceivedPackets uint64
	SentBytes, SentPackets         uint64
}

// Parse returns the interfaces in a list, up to the first malformed message.
func Parse(list []byte) (found []Interface) {
	for len(list) >= 4 {
		size := int(binary.LittleEndian.Uint16(list))
		if size < 4 || size > len(list) {
			break
		}
		message := list[:size]
		list = list[size:]
		if message[3] != InfoMessage || size < nameOffset || size < nameOffset+int(message[HeaderSize+5]) {
			continue
		}
		at := func(offset int) uint64 { return binary.LittleEndian.Uint64(message[offset:]) }
		found = append(found, Interface{
			Name:          string(message[nameOffset:][:message[HeaderSize+5]]),
			ReceivedBytes: at(BytesOffset), ReceivedPackets: at(PacketsOffset),
			SentBytes: at(BytesOffset + 8), SentPackets: at(PacketsOffset + 16),
		})
	}
	return found
}

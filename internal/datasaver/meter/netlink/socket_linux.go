package netlink

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// From linux/inet_diag.h and linux/tcp.h.
const (
	getSocket     = 18 // TCPDIAG_GETSOCK, which alone dumps both families in one pass over the kernel's table
	requestSize   = 60 // struct inet_diag_req
	replySize     = 72 // struct inet_diag_msg
	infoAttribute = 2  // INET_DIAG_INFO

	// withTraffic leaves out the states SYN_RECV, TIME_WAIT and LISTEN.
	withTraffic = 0xffe &^ (1<<3 | 1<<6 | 1<<10)
)

// A SocketID finds a socket again: its family and struct inet_diag_sockid.
type SocketID struct {
	family byte
	id     [48]byte
}

// A Socket is a TCP connection.
type Socket struct {
	ID     SocketID
	Cookie uint64 // never used for another socket
	Remote netip.AddrPort
	// Inode is zero if no process holds the socket, and then UID means nothing.
	Inode, UID uint32
	// Received and Sent are the payload of its whole life.
	Received, Sent int64
	// SinceReceived and SinceSent count from the last payload, or else from the handshake.
	SinceReceived, SinceSent time.Duration
}

// Sockets answers questions about the TCP sockets of this network namespace.
type Sockets struct{ *conn }

// OpenSockets returns a Sockets, which must be closed.
func OpenSockets() (Sockets, error) {
	c, err := open(unix.NETLINK_SOCK_DIAG)
	return Sockets{c}, err
}

// All returns every connection. The kernel walks a table whose size goes with
// the machine's memory, so this is a hundred times slower than Find.
func (s Sockets) All() ([]Socket, error) { return s.query(SocketID{}, unix.NLM_F_DUMP) }

// Find returns a connection as it is now, and whether it still exists.
func (s Sockets) Find(id SocketID) (Socket, bool, error) {
	found, err := s.query(id, 0)
	if len(found) > 0 {
		return found[0], true, nil
	}
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESTALE) {
		err = nil
	}
	return Socket{}, false, err
}

func (s Sockets) query(id SocketID, flags uint16) (found []Socket, err error) {
	request := make([]byte, requestSize)
	request[0], request[3] = id.family, 1<<(infoAttribute-1)
	copy(request[4:], id.id[:])
	binary.NativeEndian.PutUint32(request[52:], withTraffic)
	err = s.ask(getSocket, flags, request, func(reply []byte) {
		if socket, ok := parseSocket(reply); ok {
			found = append(found, socket)
		}
	})
	return found, err
}

// parseSocket reports false for the remnant of a closed socket, which has no counters.
func parseSocket(reply []byte) (Socket, bool) {
	if len(reply) < replySize {
		return Socket{}, false
	}
	var info unix.TCPInfo // older kernels send a shorter one
	size := copy(unsafe.Slice((*byte)(unsafe.Pointer(&info)), unsafe.Sizeof(info)), attribute(reply[replySize:], infoAttribute))
	id := SocketID{family: reply[0], id: [48]byte(reply[4:])}
	address := netip.AddrFrom16([16]byte(id.id[20:])).Unmap()
	if id.family == unix.AF_INET {
		address = netip.AddrFrom4([4]byte(id.id[20:]))
	}
	return Socket{
		ID:            id,
		Cookie:        u64(id.id[40:]),
		Remote:        netip.AddrPortFrom(address, binary.BigEndian.Uint16(id.id[2:])),
		UID:           u32(reply[64:]),
		Inode:         u32(reply[68:]),
		Received:      int64(info.Bytes_received),
		Sent:          int64(max(info.Bytes_acked, info.Bytes_sent-info.Bytes_retrans)),
		SinceReceived: time.Duration(info.Last_data_recv) * time.Millisecond,
		SinceSent:     time.Duration(info.Last_data_sent) * time.Millisecond,
	}, uintptr(size) >= unsafe.Offsetof(info.Segs_out)
}

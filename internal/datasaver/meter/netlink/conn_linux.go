package netlink

import (
	"encoding/binary"
	"errors"
	"iter"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// bufferSize is the most that the kernel puts in one datagram of a dump.
const bufferSize = 32 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

var errMalformed = errors.New("netlink: malformed reply")

func u16(b []byte) uint16 { return binary.NativeEndian.Uint16(b) }
func u32(b []byte) uint32 { return binary.NativeEndian.Uint32(b) }
func u64(b []byte) uint64 { return binary.NativeEndian.Uint64(b) }

// A conn puts one question at a time to the kernel.
type conn struct {
	fd       int
	sequence uint32
}

func open(protocol int) (*conn, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, protocol)
	if err != nil {
		return nil, os.NewSyscallError("netlink socket", err)
	}
	return &conn{fd: fd}, nil
}

// Close releases the socket.
func (c *conn) Close() { _ = unix.Close(c.fd) }

// ask sends a request and passes on the body of each reply, which is valid only during the call.
func (c *conn) ask(kind, flags uint16, body []byte, each func(reply []byte)) error {
	c.sequence++
	request := make([]byte, unix.NLMSG_HDRLEN, unix.NLMSG_HDRLEN+len(body))
	binary.NativeEndian.PutUint32(request, uint32(unix.NLMSG_HDRLEN+len(body)))
	binary.NativeEndian.PutUint16(request[4:], kind)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST|flags)
	binary.NativeEndian.PutUint32(request[8:], c.sequence)
	if err := unix.Sendto(c.fd, append(request, body...), 0, &unix.SockaddrNetlink{}); err != nil {
		return os.NewSyscallError("netlink send", err)
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	for {
		n, err := unix.Read(c.fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return os.NewSyscallError("netlink read", err)
		}
		for header, reply := range records(buffer[:n], unix.NLMSG_HDRLEN) {
			if u32(header[8:]) != c.sequence {
				continue
			}
			if kind := u16(header[4:]); kind == unix.NLMSG_DONE || kind == unix.NLMSG_ERROR {
				return status(reply)
			}
			each(reply)
			if flags&unix.NLM_F_DUMP == 0 {
				return nil
			}
		}
	}
}

func status(reply []byte) error {
	if len(reply) < 4 {
		return errMalformed
	}
	if code := int32(u32(reply)); code < 0 {
		return os.NewSyscallError("netlink", unix.Errno(-code))
	}
	return nil
}

// records yields the header and body of each message or attribute. Both start
// with their length, which a message has in 32 bits and an attribute in 16.
func records(data []byte, headerSize int) iter.Seq2[[]byte, []byte] {
	return func(yield func(header, body []byte) bool) {
		for len(data) >= headerSize {
			size := int(u16(data))
			if headerSize == unix.NLMSG_HDRLEN {
				size = int(u32(data))
			}
			if size < headerSize || size > len(data) || !yield(data[:headerSize], data[headerSize:size]) {
				return
			}
			data = data[min(len(data), (size+3)&^3):]
		}
	}
}

// attribute returns the value of an attribute, or nil.
func attribute(data []byte, kind uint16) []byte {
	for header, value := range records(data, unix.NLA_HDRLEN) {
		if u16(header[2:])&^(unix.NLA_F_NESTED|unix.NLA_F_NET_BYTEORDER) == kind {
			return value
		}
	}
	return nil
}

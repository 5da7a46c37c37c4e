package netlink

import (
	"errors"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// From linux/sock_diag.h.
const (
	tcp4Destroyed = 1
	tcp6Destroyed = 3
)

// maxPending bounds the memory that waits for the next Take.
const maxPending = 1 << 14

// Closings collects the last state of each TCP socket that the kernel
// destroys. It collects nothing, and uses no CPU, unless it is listening.
type Closings struct {
	file *os.File
	raw  syscall.RawConn

	mu      sync.Mutex
	buffer  [2048]byte
	pending []Socket
	lost    bool
}

// OpenClosings returns a Closings that is not yet listening. It must be closed.
func OpenClosings() (*Closings, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, os.NewSyscallError("netlink socket", err)
	}
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 4<<20) // as much of it as is allowed
	c := &Closings{file: os.NewFile(uintptr(fd), "sock_diag")}
	c.raw, err = c.file.SyscallConn()
	if err := errors.Join(err, unix.Bind(fd, &unix.SockaddrNetlink{})); err != nil {
		c.Close()
		return nil, err
	}
	go func() {
		_ = c.raw.Read(func(fd uintptr) bool { c.drain(fd); return false }) // until closed
	}()
	return c, nil
}

// Close releases the socket.
func (c *Closings) Close() { _ = c.file.Close() }

// Listen starts or stops the collecting.
func (c *Closings) Listen(on bool) (err error) {
	option := unix.NETLINK_DROP_MEMBERSHIP
	if on {
		option = unix.NETLINK_ADD_MEMBERSHIP
	}
	closed := c.raw.Control(func(fd uintptr) {
		err = errors.Join(
			unix.SetsockoptInt(int(fd), unix.SOL_NETLINK, option, tcp4Destroyed),
			unix.SetsockoptInt(int(fd), unix.SOL_NETLINK, option, tcp6Destroyed))
	})
	return errors.Join(closed, err)
}

// Take returns the sockets destroyed since the last call, and whether there
// were more than could be kept.
func (c *Closings) Take() (closed []Socket, lost bool) {
	_ = c.raw.Control(c.drain)
	c.mu.Lock()
	defer c.mu.Unlock()
	closed, lost = c.pending, c.lost
	c.pending, c.lost = nil, false
	return closed, lost
}

func (c *Closings) drain(fd uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		n, err := unix.Read(int(fd), c.buffer[:])
		if errors.Is(err, unix.ENOBUFS) || err == nil && len(c.pending) >= maxPending {
			c.lost = true
			continue
		} else if err != nil {
			return
		}
		for _, reply := range records(c.buffer[:n], unix.NLMSG_HDRLEN) {
			if socket, ok := parseSocket(reply); ok {
				c.pending = append(c.pending, socket)
			}
		}
	}
}

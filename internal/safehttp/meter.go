package safehttp

import (
	"errors"
	"math"
	"net"
	"sync/atomic"
)

// ReadSize is the most that a client with a limit reads at once.
const ReadSize = 4096

// ErrLimit means that the client has transferred its MaxBytes.
var ErrLimit = errors.New("the limit on traffic is reached")

// A meter counts the bytes of many connections against one limit.
type meter struct {
	limit int64 // none unless positive
	total atomic.Int64
}

func (m *meter) remaining() int64 {
	if m.limit <= 0 {
		return math.MaxInt64
	}
	return max(0, m.limit-m.total.Load())
}

type meteredConn struct {
	net.Conn
	meter *meter
}

func (c meteredConn) Read(p []byte) (int, error) {
	if c.meter.limit > 0 {
		left := c.meter.remaining()
		if left == 0 {
			return 0, ErrLimit
		}
		p = p[:min(int64(len(p)), left, ReadSize)]
	}
	n, err := c.Conn.Read(p)
	c.meter.total.Add(int64(n))
	return n, err
}

// Write counts first, so that a request is on the meter before its answer arrives.
func (c meteredConn) Write(p []byte) (int, error) {
	if int64(len(p)) > c.meter.remaining() {
		return 0, ErrLimit
	}
	c.meter.total.Add(int64(len(p)))
	n, err := c.Conn.Write(p)
	c.meter.total.Add(int64(n - len(p)))
	return n, err
}

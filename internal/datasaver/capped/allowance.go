package capped

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"

	"satchel/internal/datasaver/meter"
)

var errCut = errors.New("the data cap is reached")

// An allowance is the bytes that all connections to the network share.
type allowance struct {
	// over ends, with the cause errCut, once more is wanted than is left.
	over context.Context
	end  context.CancelCauseFunc

	mu      sync.Mutex
	left    int64
	traffic meter.Traffic
}

func newAllowance(limit int64) *allowance {
	a := &allowance{left: limit}
	a.over, a.end = context.WithCancelCause(context.Background())
	return a
}

func (a *allowance) isCut() bool { return errors.Is(context.Cause(a.over), errCut) }

// spend grants n bytes, or what is left along with errCut.
func (a *allowance) spend(column *int64, n int) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	granted := min(int64(n), a.left)
	a.left -= granted
	*column += granted
	if granted < int64(n) {
		a.end(errCut)
		return int(granted), errCut
	}
	return n, nil
}

func (a *allowance) spent() meter.Traffic {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.traffic
}

// attach charges a connection's traffic to the allowance, and closes it when that is over.
func (a *allowance) attach(conn net.Conn) net.Conn {
	return &chargedConn{conn, a, context.AfterFunc(a.over, func() { _ = conn.Close() })}
}

type chargedConn struct {
	net.Conn
	allowance *allowance
	detach    func() bool
}

func (c *chargedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	n, cut := c.allowance.spend(&c.allowance.traffic.Received, n)
	return n, cmp.Or(cut, err)
}

func (c *chargedConn) Write(p []byte) (int, error) {
	granted, cut := c.allowance.spend(&c.allowance.traffic.Sent, len(p))
	n, err := c.Conn.Write(p[:granted])
	return n, cmp.Or(cut, err)
}

func (c *chargedConn) CloseWrite() error { return closeWrite(c.Conn) }

func (c *chargedConn) Close() error {
	c.detach()
	return c.Conn.Close()
}

// closeWrite tells the peer that nothing more will come, and goes on reading.
func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

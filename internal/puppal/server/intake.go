package server

import (
	"context"
	"io"
	"net/http"
	"time"
)

// The limits on a connection are on standing still, not on being slow: a phone
// with one bar of signal may need minutes for a photo.
const (
	stallLimit  = time.Minute
	uploadLimit = 30 * time.Minute
	slowestLink = 2 << 10 // bytes a second
)

const (
	// uploadMemory is how much of request bodies is taken in at once. Handlers
	// need about three times as much, to decode them.
	uploadMemory = 32 << 20
	portion      = 64 << 10
)

// An intake bounds the memory of concurrent uploads.
//
// A request pays for its body a portion at a time as its handler reads it, so neither
// a declared length nor a body that is refused unread costs anything. The first
// portion is free: a note never waits behind photos. When none is left, one
// request may finish regardless, or half-read ones could all wait for each other.
type intake struct {
	portions  chan struct{} // holds one value for each that is in use
	overdraft chan struct{}
}

func newIntake(memory int) *intake {
	return &intake{portions: make(chan struct{}, memory/portion), overdraft: make(chan struct{}, 1)}
}

func (in *intake) limit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength == 0 {
			next.ServeHTTP(w, r)
			return
		}
		u := &upload{ReadCloser: r.Body, intake: in, ctx: r.Context(), conn: http.NewResponseController(w), giveUp: time.Now().Add(uploadLimit)}
		u.renew() // also for the server, which reads what a handler leaves
		inner := *r
		inner.Body = u
		defer func() {
			u.refund()
			r.Pattern, r.MultipartForm = inner.Pattern, inner.MultipartForm // to be logged, and removed
		}()
		next.ServeHTTP(w, &inner)
	})
}

// An upload is a request's body.
type upload struct {
	io.ReadCloser
	*intake
	ctx    context.Context
	conn   *http.ResponseController
	giveUp time.Time

	read, paid int // bytes and portions
	overdrawn  bool
	err        error
}

func (u *upload) Read(p []byte) (n int, err error) {
	if u.err != nil {
		return 0, u.err
	}
	if u.err = u.pay(); u.err != nil {
		return 0, u.err
	}
	u.renew()
	n, u.err = u.ReadCloser.Read(p[:min(len(p), portion-u.read%portion)])
	u.read += n
	return n, u.err
}

func (u *upload) renew() {
	_ = u.conn.SetReadDeadline(time.Now().Add(min(stallLimit, time.Until(u.giveUp))))
}

// pay waits until the next byte is paid for.
func (u *upload) pay() error {
	if u.overdrawn || u.read/portion <= u.paid {
		return nil
	}
	select {
	case u.portions <- struct{}{}:
		u.paid++
		return nil
	default:
	}
	_ = u.conn.SetReadDeadline(time.Time{}) // the wait is not the client's fault
	select {
	case u.portions <- struct{}{}:
		u.paid++
	case u.overdraft <- struct{}{}:
		u.overdrawn = true
	case <-u.ctx.Done():
		return u.ctx.Err()
	}
	return nil
}

func (u *upload) refund() {
	for range u.paid {
		<-u.portions
	}
	if u.overdrawn {
		<-u.overdraft
	}
}

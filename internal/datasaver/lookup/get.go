package lookup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// A Request asks a server for something. It can only read.
type Request struct {
	URL string
	// Header must hold nothing from the command. Of the credentials, only
	// Authorization may be used: it reaches neither another host nor the cache.
	Header http.Header
	Head   bool
	// Range asks for part of a file. A server may ignore it: a small file then
	// comes whole, with status 200 instead of 206, and a large one is an error.
	Range       *ByteRange
	NoRedirects bool
	Keep        Freshness
}

// A ByteRange is the bytes from First to Last, both included. A negative First
// means that many bytes at the end of the file.
type ByteRange struct{ First, Last int64 }

// String returns the range as a Range header has it.
func (r ByteRange) String() string {
	if r.First < 0 {
		return fmt.Sprintf("bytes=%d", r.First)
	}
	return fmt.Sprintf("bytes=%d-%d", r.First, r.Last)
}

// Freshness says how long the cache may stand in for the server.
type Freshness int

const (
	// Never keeps the answer off the disk. It is the choice for tokens.
	Never Freshness = iota
	// Briefly uses an answer for ten minutes, and then asks whether it has changed.
	Briefly
	// Forever is for what cannot change. "Not found" is still kept only briefly.
	Forever
)

// A Response is a server's answer.
type Response struct {
	Status int
	// Header, from the cache, has only the fields that describe the content.
	Header http.Header
	// Body is decompressed.
	Body []byte
	// URL is the address after redirects. The cache forgets one that is signed,
	// and gives the request's instead.
	URL string
}

func (r *Response) succeeded() bool { return r.Status >= 200 && r.Status < 300 }

func (r *Response) clone() *Response {
	return &Response{Status: r.Status, Header: r.Header.Clone(), Body: bytes.Clone(r.Body), URL: r.URL}
}

// ErrSecret means that an address was left alone, because asking could leak a
// token or spend a one-time link.
var ErrSecret = errors.New("the address seems to hold a secret, so it was not contacted")

// Get answers a request from the cache or the server. A status outside 2xx is
// a [*StatusError].
func (s *Session) Get(ctx context.Context, req Request) (*Response, error) {
	if req.Head {
		return s.answer(ctx, http.MethodHead, req, s.exchange)
	}
	return s.answer(ctx, http.MethodGet, req, s.exchange)
}

// A fetcher asks the server. Any status is an answer, not an error.
type fetcher func(context.Context, Request) (*Response, error)

func (s *Session) answer(ctx context.Context, question string, req Request, fetch fetcher) (*Response, error) {
	if err := s.admit(req.URL); err != nil {
		return nil, err
	}
	key := req.key(question)
	resp, err := s.once(ctx, key+req.Header.Get("Authorization"), func(ctx context.Context) (*Response, error) {
		return s.throughCache(ctx, key, req, fetch)
	})
	if err != nil {
		return nil, err
	}
	if !resp.succeeded() {
		return nil, &StatusError{resp}
	}
	return resp, nil
}

func (s *Session) admit(rawURL string) error {
	u, err := url.Parse(rawURL)
	switch {
	case err != nil:
		return fmt.Errorf("%q is not a valid URL", Redact(rawURL))
	case u.User != nil || HasSecret(rawURL):
		return ErrSecret
	}
	return nil
}

// key identifies a request. It says whether there is a token but not which,
// since registries issue a new one for every visit.
func (r Request) key(question string) string {
	var key strings.Builder
	fmt.Fprintln(&key, question, r.URL, r.Range, r.NoRedirects, r.Header.Get("Authorization") != "")
	_ = r.Header.WriteSubset(&key, map[string]bool{"Authorization": true}) // a Builder cannot fail
	return key.String()
}

// once runs work, or waits for the same work if it is already under way.
func (s *Session) once(ctx context.Context, key string, work func(context.Context) (*Response, error)) (*Response, error) {
	for ctx.Err() == nil {
		flight := s.flights.DoChan(key, func() (any, error) { return work(ctx) })
		select {
		case <-ctx.Done():
		case result := <-flight:
			switch {
			case errors.Is(result.Err, errAbandoned) && s.alive.Err() == nil:
				continue // Whoever began the work has left, so it falls to us.
			case errors.Is(result.Err, errAbandoned):
				return nil, s.whyEnded(ctx)
			case result.Err != nil:
				return nil, result.Err
			case result.Shared:
				return result.Val.(*Response).clone(), nil
			}
			return result.Val.(*Response), nil
		}
	}
	return nil, s.whyEnded(ctx)
}

// errAbandoned means that the context of a fetch ended.
var errAbandoned = errors.New("abandoned")

func (s *Session) throughCache(ctx context.Context, key string, req Request, fetch fetcher) (*Response, error) {
	kept, fresh := s.cache.load(key, req)
	switch {
	case kept != nil && (fresh || s.Offline()):
		return kept, nil
	case s.Offline():
		return nil, ErrOffline
	}
	ctx, cancel := s.bound(ctx)
	defer cancel()
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, errAbandoned
	}
	resp, err := fetch(ctx, req.unlessSame(kept))
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, errAbandoned
	case err != nil:
		return nil, err
	case kept != nil && resp.Status == http.StatusNotModified:
		s.cache.renew(key)
		return kept, nil
	}
	s.cache.store(key, req, resp)
	return resp, nil
}

// unlessSame makes the request conditional on a change to an earlier answer.
func (r Request) unlessSame(earlier *Response) Request {
	if earlier == nil || !earlier.succeeded() || earlier.Header.Get("Etag") == "" {
		return r
	}
	return r.with("If-None-Match", earlier.Header.Get("Etag"))
}

// with sets a header without touching the caller's map.
func (r Request) with(name, value string) Request {
	if r.Header = r.Header.Clone(); r.Header == nil {
		r.Header = http.Header{}
	}
	r.Header.Set(name, value)
	return r
}

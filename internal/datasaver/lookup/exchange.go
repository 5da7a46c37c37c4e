package lookup

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"satchel/internal/safehttp"
	"satchel/internal/version"
)

const (
	// Registries' JSON shrinks about tenfold, so these are above what the
	// traffic limit lets through honestly.
	maxUnpacked      = 64_000_000
	maxUnpackedInAll = 2 * maxUnpacked
	// maxErrorBody is as much of a refusal as is kept.
	maxErrorBody = 16 << 10
	// maxWholeFile is the most that is accepted in place of a range.
	maxWholeFile = 256 << 10
)

var (
	// ErrNoRanges means that a server offered all of a large file instead of the part asked for.
	ErrNoRanges = errors.New("the server cannot send part of a file")

	errUnpacked = fmt.Errorf("the answer unpacks to more than the limit of %d MB, or %d MB in all",
		maxUnpacked/1_000_000, maxUnpackedInAll/1_000_000)
)

// exchange sends a request and reads its answer.
func (s *Session) exchange(ctx context.Context, req Request) (*Response, error) {
	resp, err := s.send(ctx, req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	answer := describe(resp)
	if req.Head {
		return answer, nil
	}
	if !answer.succeeded() {
		// The status is the answer, even if its explanation is cut short.
		answer.Body, _ = s.readBody(resp, maxErrorBody)
		return answer, nil
	}
	limit, tooLong := int64(maxUnpacked), errUnpacked
	if req.Range != nil && resp.StatusCode != http.StatusPartialContent {
		limit, tooLong = maxWholeFile, ErrNoRanges
		if resp.ContentLength > limit {
			return nil, tooLong
		}
	}
	if resp.ContentLength > s.client.Remaining() {
		return nil, ErrTraffic // without spending what the other lookups need
	}
	if answer.Body, err = s.readBody(resp, limit+1); err != nil {
		return nil, s.explain(resp.Request.URL.Host, err)
	}
	if int64(len(answer.Body)) > limit {
		return nil, tooLong
	}
	return answer, nil
}

// send returns an answer whose body is still to be read and closed.
func (s *Session) send(ctx context.Context, req Request) (*http.Response, error) {
	method, encoding := http.MethodGet, "gzip"
	if req.Head {
		method, encoding = http.MethodHead, "identity"
	}
	if req.Range != nil {
		req, encoding = req.with("Range", req.Range.String()), "identity"
	}
	if req.Header.Get("Accept-Encoding") == "" {
		req = req.with("Accept-Encoding", encoding)
	}
	out, err := http.NewRequestWithContext(ctx, method, req.URL, nil)
	if err != nil {
		return nil, s.explain("the server", err)
	}
	out.Header = req.with("User-Agent", "satchel/"+version.Number).Header
	do := s.client.Do
	if req.NoRedirects {
		do = s.client.RoundTrip
	}
	resp, err := do(out)
	if err != nil {
		return nil, s.explain(out.URL.Host, err)
	}
	return resp, nil
}

func describe(resp *http.Response) *Response {
	return &Response{Status: resp.StatusCode, Header: resp.Header, URL: resp.Request.URL.String()}
}

// readBody returns the decompressed body, cut off at limit.
func (s *Session) readBody(resp *http.Response, limit int64) ([]byte, error) {
	var body io.Reader = resp.Body
	if strings.EqualFold(resp.Header.Get("Content-Encoding"), "gzip") {
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return nil, err
		}
		body = unpackCounter{unzipped, &s.unpacked}
	}
	return io.ReadAll(io.LimitReader(body, limit))
}

// An unpackCounter holds all of a session's readers to maxUnpackedInAll.
type unpackCounter struct {
	from  io.Reader
	total *atomic.Int64
}

func (c unpackCounter) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if c.total.Add(int64(n)) > maxUnpackedInAll {
		return n, errUnpacked
	}
	return n, err
}

// explain words a failure for people, without the URL that net/http puts in it.
func (s *Session) explain(host string, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if errors.Is(err, safehttp.ErrLimit) || s.client.Remaining() <= 0 {
		return ErrTraffic
	}
	if private, ok := errors.AsType[*safehttp.PrivateError](err); ok {
		return fmt.Errorf("%w; add it to trusted_hosts to have it looked up", private)
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("the name %s does not resolve", dns.Name)
	}
	return fmt.Errorf("asking %s failed: %w", host, redactedError{err})
}

// A redactedError hides the secrets of any URL that its cause quotes.
type redactedError struct{ cause error }

func (e redactedError) Error() string { return redactText(e.cause.Error()) }
func (e redactedError) Unwrap() error { return e.cause }

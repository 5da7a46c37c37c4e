package lookup

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// maxLength is far above any real file, and low enough that sums cannot overflow.
const maxLength = 1 << 48

// ErrNoLength means that a server does not say how long a file is.
var ErrNoLength = errors.New("the server does not say how large the file is")

// Length returns the size of a file without fetching it. It asks by HEAD, and
// failing that for the first byte. The request's Head and Range are ignored.
func (s *Session) Length(ctx context.Context, req Request) (int64, error) {
	length, _, err := s.Stat(ctx, req)
	return length, err
}

// Stat is Length with the headers that describe the file.
func (s *Session) Stat(ctx context.Context, req Request) (int64, http.Header, error) {
	req.Head, req.Range = false, nil
	resp, err := s.answer(ctx, "length", req, s.probe)
	if err != nil {
		return 0, nil, err
	}
	length, ok := parseLength(resp.Header.Get("Content-Length"))
	if !ok {
		return 0, nil, ErrNoLength
	}
	return length, resp.Header, nil
}

// probe returns what a truthful HEAD would. Real ones may give no length or a
// false zero, or be refused because a signature covers the method.
func (s *Session) probe(ctx context.Context, req Request) (*Response, error) {
	req.Head = true
	resp, err := s.exchange(ctx, req)
	if err != nil {
		return nil, err
	}
	length, _ := parseLength(resp.Header.Get("Content-Length"))
	if resp.succeeded() && length > 0 || resp.Redirects() || resp.rateLimited() || resp.Status == http.StatusNotModified {
		return resp, nil
	}
	return s.probeFirstByte(ctx, req)
}

func (s *Session) probeFirstByte(ctx context.Context, req Request) (*Response, error) {
	req.Head, req.Range = false, &ByteRange{}
	resp, err := s.send(ctx, req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.ContentLength >= 0 && resp.ContentLength <= maxErrorBody {
		_, _ = io.Copy(io.Discard, resp.Body) // only so that the connection can be used again
	}
	answer := describe(resp)
	// RFC 9110, 14.4: "bytes 0-0/total", or "bytes */0" for a file with no first byte.
	_, total, _ := strings.Cut(resp.Header.Get("Content-Range"), "/")
	if resp.StatusCode == http.StatusPartialContent || resp.StatusCode == http.StatusRequestedRangeNotSatisfiable && total == "0" {
		answer.Status = http.StatusOK
		answer.Header.Set("Content-Length", total)
		answer.Header.Set("Accept-Ranges", "bytes")
	}
	return answer, nil
}

func parseLength(text string) (int64, bool) {
	length, err := strconv.ParseInt(text, 10, 64)
	if err != nil || length < 0 || length > maxLength {
		return 0, false
	}
	return length, true
}

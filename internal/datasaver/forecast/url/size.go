package url

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

const (
	// parallelProbes is lower than the session's limit, since the servers may be small ones.
	parallelProbes = 16
	maxNotes       = 5
)

func (p *plan) size(ctx context.Context) forecast.Size {
	sizes := make([]forecast.Size, len(p.transfers))
	var probes errgroup.Group
	probes.SetLimit(parallelProbes)
	for i, t := range p.transfers {
		probes.Go(func() error {
			sizes[i] = t.size(ctx, p.session)
			return nil
		})
	}
	_ = probes.Wait() // a failure is part of its size
	sizes = slices.DeleteFunc(sizes, func(size forecast.Size) bool { return size.None })
	if len(sizes) == 0 && len(p.gaps) == 0 {
		return forecast.Size{None: true}
	}
	if len(p.gaps) > 0 {
		sizes = slices.Insert(sizes, 0, unknown(p.gaps...))
	}
	return sum(sizes)
}

func sum(sizes []forecast.Size) forecast.Size {
	total := forecast.Size{Certainty: sizes[0].Certainty}
	for _, size := range sizes {
		total.Files = append(total.Files, size.Files...)
		total.Certainty = total.Certainty.And(size.Certainty)
		total.Cheaper = cmp.Or(total.Cheaper, size.Cheaper)
		for _, note := range size.Notes {
			if len(total.Notes) < maxNotes && !slices.Contains(total.Notes, note) {
				total.Notes = append(total.Notes, note)
			}
		}
	}
	return total
}

func unknown(reasons ...string) forecast.Size {
	return forecast.Size{Certainty: forecast.Unknown, Notes: reasons}
}

func (t *transfer) size(ctx context.Context, s *lookup.Session) forecast.Size {
	if s.IsLocal(t.origin()) {
		return forecast.Size{None: true}
	}
	have := t.existing(s)
	if have != nil && t.ifExists == skip {
		return forecast.Size{Certainty: forecast.Exact, Notes: []string{"what is already there is kept"}}
	}
	if reason := t.whyUnprobed(); reason != "" {
		return unknown(reason)
	}
	length, header, err := s.Stat(ctx, lookup.Request{URL: t.address.Text, NoRedirects: t.noRedirects, Keep: lookup.Briefly})
	if answer, ok := errors.AsType[*lookup.StatusError](err); ok && answer.Redirects() && t.noRedirects {
		page, _ := strconv.ParseUint(answer.Header.Get("Content-Length"), 10, 20) // else it is next to nothing
		t.qualify(forecast.Estimate, "the address redirects, and the command does not follow redirects")
		return t.report(int64(page))
	}
	if err != nil {
		return unknown(err.Error())
	}
	t.doubt(header)
	size := t.report(t.needed(length, header, have))
	if have != nil && t.ifExists == fetchAgain && have.Size() > 0 && have.Size() <= length && servesRanges(header) {
		size.Cheaper = fmt.Sprintf("if the file that is already there is an earlier attempt, %s fetches only the rest", t.resumeFlag)
	}
	return size
}

// existing returns the file that the transfer would write, if it is already there.
func (t *transfer) existing(s *lookup.Session) os.FileInfo {
	if s.Remote() {
		return nil
	}
	if t.file == "" && t.ifExists != fetchAgain {
		t.qualify(forecast.AtMost, "some of it may already be there")
	}
	info, err := os.Stat(t.file)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// doubt qualifies an answer that the client, with its headers, may not get.
func (t *transfer) doubt(header http.Header) {
	switch kind := header.Get("Content-Type"); {
	case !t.withheld:
	case strings.Contains(kind, "html") || strings.Contains(kind, "json"):
		t.qualify(forecast.AtLeast, "without the command's headers and credentials, the answer may be only a login page or a summary")
	default:
		t.qualify(forecast.Estimate, "asked without the command's headers and credentials")
	}
}

// needed returns how much of a file the client would fetch.
func (t *transfer) needed(length int64, header http.Header, have os.FileInfo) int64 {
	if have != nil && t.ifExists == skipUnlessNewer {
		if changed, err := http.ParseTime(header.Get("Last-Modified")); err == nil && !changed.After(have.ModTime()) {
			t.qualify(forecast.Exact, "what is already there is up to date")
			return 0
		}
	}
	part := length
	if covered, ok := rangeBytes(t.ranges, length); ok {
		part = covered
	} else if t.offset > 0 {
		part = max(0, length-t.offset)
	} else if have != nil && t.ifExists == resume {
		part = max(0, length-have.Size())
	}
	switch {
	case part < length && !servesRanges(header):
		t.qualify(forecast.AtMost, "the server does not say that it can send part of a file")
		return length
	case t.maxSize > 0 && part > t.maxSize:
		t.qualify(forecast.Exact, "a file over the command's own limit is refused")
		return 0
	case part < length:
		t.qualify(forecast.Exact, "only the part that is asked for or missing is counted")
	}
	return part
}

func servesRanges(header http.Header) bool {
	return strings.EqualFold(header.Get("Accept-Ranges"), "bytes")
}

func (t *transfer) report(bytes int64) forecast.Size {
	size := forecast.Size{Certainty: forecast.Exact}
	if bytes > 0 {
		address, _, _ := strings.Cut(lookup.Redact(t.address.Text), "?")
		size.Files = []forecast.File{{Name: path.Base(address), Bytes: bytes}}
	}
	for _, c := range t.caveats {
		size.Certainty, size.Notes = size.Certainty.And(c.certainty), append(size.Notes, c.note)
	}
	return size
}

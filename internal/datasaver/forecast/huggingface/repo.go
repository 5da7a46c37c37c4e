package huggingface

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"satchel/internal/datasaver/lookup"
)

const (
	defaultEndpoint = "https://huggingface.co"
	defaultRevision = "main"
	uriScheme       = "hf://"

	// maxPages is 100,000 files, more than the session's byte limit lets through.
	maxPages = 100
	// maxFileBytes is far above the Hub's own limit, and keeps sums from overflowing.
	maxFileBytes = 1 << 43
)

var (
	repoID     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`) })
	objectHash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`) })
	nextLink   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^>]*)>[^<]*;\s*rel="?next\b`) })
	// uriRevision matches the revision after "@". Only two kinds may hold a bare slash.
	uriRevision = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(refs/pr/\d+|refs/convert/[\w.-]+|[^/]*)`) })
)

var errRepoID = errors.New("the repository's name is not of the form OWNER/NAME")

// A repo is one revision of a repository on a hub.
type repo struct {
	endpoint string // without a final slash
	kind     string // in the plural, as in addresses: "models"
	id       string // "owner/name"
	revision string
}

// parseURI reads [KIND/]OWNER/NAME[@REVISION][/PATH], the part after hf://.
func parseURI(uri string) (r repo, path string, err error) {
	r = repo{kind: "models", revision: defaultRevision}
	if kind, rest, ok := strings.Cut(uri, "/"); ok && isKind(kind) {
		r.kind, uri = kind, rest
	}
	parts := strings.SplitN(uri, "/", 3)
	r.id = strings.Join(parts[:min(2, len(parts))], "/")
	r.id, _, _ = strings.Cut(r.id, "@")
	if !repoID().MatchString(r.id) {
		return repo{}, "", errRepoID
	}
	path = uri[len(r.id):]
	if rest, ok := strings.CutPrefix(path, "@"); ok {
		written := uriRevision().FindString(rest)
		if r.revision, err = url.PathUnescape(written); err != nil || written == "" {
			return repo{}, "", errors.New("the revision after @ is empty or wrongly escaped")
		}
		path = rest[len(written):]
	}
	return r, strings.TrimPrefix(path, "/"), nil
}

func isKind(s string) bool {
	return s == "models" || s == "datasets" || s == "spaces" || s == "kernels"
}

// An entry is a file or folder in the tree API's reply.
type entry struct {
	Type string `json:"type"`
	Path string `json:"path"`
	Size int64  `json:"size"`
	OID  string `json:"oid"`
	LFS  *struct {
		OID string `json:"oid"`
	} `json:"lfs"`
}

// hash returns the name under which the client caches the file. It is empty if
// the Hub withholds it, as it may for a gated repository.
func (e entry) hash() string {
	hash := e.OID
	if e.LFS != nil {
		hash = e.LFS.OID
	}
	if !objectHash().MatchString(hash) {
		return ""
	}
	return hash
}

// list returns the files in a folder. With an error, it returns those of the
// pages that were read before it.
func (r repo) list(ctx context.Context, s *lookup.Session, folder string, recursive bool) ([]entry, error) {
	request := lookup.Request{
		URL:  fmt.Sprintf("%s/api/%s/%s/tree/%s", r.endpoint, r.kind, r.id, url.PathEscape(r.revision)),
		Keep: lookup.Briefly,
	}
	if folder != "" {
		request.URL += "/" + url.PathEscape(folder)
	}
	if recursive {
		request.URL += "?recursive=true"
	}
	if objectHash().MatchString(r.revision) {
		request.Keep = lookup.Forever
	}
	var files []entry
	for range maxPages {
		response, err := s.Get(ctx, request)
		if err != nil {
			return files, explain(err)
		}
		page, err := parsePage(response.Body)
		if err != nil {
			return files, err
		}
		files = append(files, page...)
		if request.URL, err = nextPage(response); request.URL == "" {
			return files, err
		}
	}
	return files, fmt.Errorf("the list of files has over %d pages", maxPages)
}

func parsePage(body []byte) ([]entry, error) {
	var entries, files []entry
	if err := json.Unmarshal(body, &entries); err != nil || entries == nil {
		return nil, errors.New("the hub's reply is not a list of files")
	}
	for _, e := range entries {
		switch {
		case e.Type == "directory":
		case e.Type != "file" || e.Path == "" || e.Size < 0 || e.Size > maxFileBytes:
			return nil, errors.New("the hub lists a file without a name or a possible size")
		default:
			files = append(files, e)
		}
	}
	return files, nil
}

// nextPage returns the address in a Link header (RFC 8288), or "" on the last page.
func nextPage(response *lookup.Response) (string, error) {
	match := nextLink().FindStringSubmatch(strings.Join(response.Header.Values("Link"), ","))
	if match == nil {
		return "", nil
	}
	next, err := url.Parse(response.URL)
	if err == nil {
		next, err = next.Parse(match[1])
	}
	if err != nil {
		return "", errors.New("the hub's link to the next page of files is malformed")
	}
	return next.String(), nil
}

// explain words the Hub's refusals. It answers 401 for a repository that does
// not exist too, so as not to reveal which private ones do.
func explain(err error) error {
	status, ok := errors.AsType[*lookup.StatusError](err)
	if !ok {
		return err
	}
	switch code := status.Header.Get("X-Error-Code"); {
	case code == "GatedRepo":
		return errors.New("the repository is gated, and a forecast sends no token")
	case code == "RevisionNotFound":
		return errors.New("the repository has no such revision")
	case code == "EntryNotFound":
		return errors.New("the repository has no such folder")
	case status.Status == http.StatusUnauthorized:
		return errors.New("the repository is private or does not exist, and a forecast sends no token")
	}
	return err
}

package lookup

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// cacheVersion names the folder of this format's entries.
	cacheVersion = "v1"
	briefly      = 10 * time.Minute
	cacheLimit   = 128_000_000
	// diskBlock is the least room that a file takes.
	diskBlock = 4096
)

// keptHeaders describe content. Others, such as cookies, may hold a token.
var keptHeaders = [...]string{
	"Accept-Ranges", "Content-Disposition", "Content-Length", "Content-Range", "Content-Type",
	"Docker-Content-Digest", "Etag", "Last-Modified", "Link",
	"X-Error-Code", "X-Linked-Etag", "X-Linked-Size", "X-Repo-Commit",
}

// A cache keeps answers on disk, one to a file, named by a hash of the request
// and dated by when the server last confirmed it. A file holds a checksum, a
// line of JSON and the body.
//
// Files are replaced whole, so processes need no lock. Every failure is a miss.
type cache struct {
	dir   string // empty if there is no cache
	limit int64
	grown atomic.Bool
}

// An envelope is a Response without its body.
type envelope struct {
	Status int         `json:"status"`
	Header http.Header `json:"header"`
	URL    string      `json:"url,omitempty"`
}

func newCache(dir string) *cache {
	if dir == "" {
		return &cache{}
	}
	return &cache{dir: filepath.Join(dir, cacheVersion), limit: cacheLimit}
}

func (c *cache) path(key string) string {
	hash := sha256.Sum256([]byte(key))
	return filepath.Join(c.dir, hex.EncodeToString(hash[:]))
}

// load returns the kept answer, if any, and whether it may be used unconfirmed.
func (c *cache) load(key string, req Request) (resp *Response, fresh bool) {
	if c.dir == "" || req.Keep == Never {
		return nil, false
	}
	path := c.path(key)
	info, err := os.Stat(path)
	if err != nil {
		return nil, false
	}
	data, err := ReadFile(path)
	if err != nil {
		return nil, false
	}
	if resp = decodeEntry(data); resp == nil {
		return nil, false
	}
	if resp.URL == "" {
		resp.URL = req.URL
	}
	return resp, req.Keep == Forever && resp.succeeded() || time.Since(info.ModTime()).Abs() < briefly
}

func (c *cache) renew(key string) {
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // else it is confirmed again next time
}

func (c *cache) store(key string, req Request, resp *Response) {
	if c.dir == "" || req.Keep == Never || !resp.succeeded() && !resp.notFound() || holdsToken(req, resp) {
		return
	}
	if os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	draft, err := os.CreateTemp(c.dir, "draft-")
	if err != nil {
		return
	}
	c.grown.Store(true)
	_, err = draft.Write(encodeEntry(req, resp))
	if errors.Join(err, draft.Close()) != nil || os.Rename(draft.Name(), c.path(key)) != nil {
		os.Remove(draft.Name())
	}
}

// holdsToken reports whether an answer may repeat the request's secret, or grants one.
func holdsToken(req Request, resp *Response) bool {
	if credentials := strings.Fields(req.Header.Get("Authorization")); len(credentials) > 0 &&
		bytes.Contains(resp.Body, []byte(credentials[len(credentials)-1])) {
		return true
	}
	var grant struct {
		Token       string `json:"token"`
		AccessToken string `json:"access_token"`
	}
	return len(resp.Body) <= maxErrorBody && json.Unmarshal(resp.Body, &grant) == nil && grant.Token+grant.AccessToken != ""
}

func encodeEntry(req Request, resp *Response) []byte {
	head := envelope{Status: resp.Status, Header: http.Header{}}
	for _, name := range keptHeaders {
		if values := resp.Header[name]; values != nil {
			head.Header[name] = values
		}
	}
	if resp.URL != req.URL && !HasSecret(resp.URL) {
		head.URL = resp.URL
	}
	line, _ := json.Marshal(head) // numbers and strings cannot fail
	data := slices.Concat(make([]byte, crc32.Size), line, []byte("\n"), resp.Body)
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	return data
}

// decodeEntry returns nil for a damaged entry.
func decodeEntry(data []byte) *Response {
	if len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return nil
	}
	line, body, _ := bytes.Cut(data[crc32.Size:], []byte("\n"))
	var head envelope
	if json.Unmarshal(line, &head) != nil {
		return nil
	}
	return &Response{Status: head.Status, Header: head.Header, Body: body, URL: head.URL}
}

// trim removes the oldest files of a cache that has grown past its limit.
func (c *cache) trim() {
	if !c.grown.Swap(false) {
		return
	}
	entries, _ := os.ReadDir(c.dir) // what cannot be listed cannot be trimmed
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += max(file.Size(), diskBlock); total > c.limit {
			os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}

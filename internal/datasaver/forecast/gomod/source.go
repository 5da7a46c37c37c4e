package gomod

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"satchel/internal/datasaver/lookup"
)

var (
	errNotFound = errors.New("no proxy has it")
	errDirect   = errors.New("it comes from its repository, whose size is unknown")
	errPrivate  = errors.New("it is private, so no proxy was asked")
	// errNoTransfer means that go would get it from this machine, or not at all.
	errNoTransfer = errors.New("it is not fetched over the network")
)

// A proxy is one entry of GOPROXY: an address, "direct" or "off".
type proxy struct {
	url string
	// skipOnError means that the next is tried after any failure, not only "not found".
	skipOnError bool
}

func (p proxy) isHTTP() bool {
	return strings.HasPrefix(p.url, "http://") || strings.HasPrefix(p.url, "https://")
}

func parseProxies(list string) []proxy {
	var proxies []proxy
	for group := range strings.SplitSeq(list, ",") {
		entries := strings.Split(group, "|")
		for i, entry := range entries {
			switch entry = strings.TrimSpace(entry); {
			case entry == "":
				continue
			case entry == "direct" || entry == "off":
				return append(proxies, proxy{url: entry})
			case !strings.Contains(entry, ":/"):
				entry = "https://" + entry
			}
			proxies = append(proxies, proxy{strings.TrimSuffix(entry, "/"), i < len(entries)-1})
		}
	}
	return proxies
}

// A source is where modules come from: the module cache, then the proxies ("GOPROXY protocol").
type source struct {
	session *lookup.Session
	cache   string // empty if it is another machine's
	proxies []proxy
	private string // GONOPROXY
}

// isRemote reports whether any module can come from another machine.
func (src *source) isRemote() bool {
	for _, p := range src.proxies {
		if p.url == "direct" || p.isHTTP() && !src.session.IsLocal(p.url) {
			return true
		}
	}
	return src.private != "" && len(src.proxies) > 0 && src.proxies[0].url != "off"
}

func (src *source) isPrivate(path string) bool { return module.MatchPrefixPatterns(src.private, path) }

// versionFile returns the name of a version's .info, .mod or .zip below its module.
func versionFile(version, extension string) (string, error) {
	escaped, err := module.EscapeVersion(version)
	return "@v/" + escaped + extension, err
}

// cached returns where the cache keeps a version's file, or "" if it has none.
func (src *source) cached(m module.Version, extension string) string {
	dir, err := module.EscapePath(m.Path)
	name, nameErr := versionFile(m.Version, extension)
	if err != nil || nameErr != nil {
		return ""
	}
	return src.inCache("cache/download/" + dir + "/" + name)
}

// unpacked returns the folder of a module's files, or "" if the cache has none.
func (src *source) unpacked(m module.Version) string {
	dir, err := module.EscapePath(m.Path)
	version, versionErr := module.EscapeVersion(m.Version)
	if err != nil || versionErr != nil {
		return ""
	}
	return src.inCache(dir + "@" + version)
}

func (src *source) inCache(name string) string {
	if path := filepath.Join(src.cache, name); src.cache != "" && exists(path) {
		return path
	}
	return ""
}

func (src *source) has(m module.Version) bool {
	return src.cached(m, ".zip") != "" || src.cached(m, ".ziphash") != "" && src.unpacked(m) != ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// goMod returns the text of a version's go.mod.
func (src *source) goMod(ctx context.Context, m module.Version) ([]byte, error) {
	if path := src.cached(m, ".mod"); path != "" {
		return src.session.ReadFile(path)
	}
	name, err := versionFile(m.Version, ".mod")
	if err != nil {
		return nil, err
	}
	return src.read(ctx, m.Path, name, lookup.Forever)
}

func (src *source) read(ctx context.Context, path, name string, keep lookup.Freshness) (body []byte, err error) {
	err = src.try(path, name, func(address string) error {
		if file, ok := localFile(address); ok {
			body, err = src.session.ReadFile(file)
			return err
		}
		response, err := src.session.Get(ctx, lookup.Request{URL: address, Keep: keep})
		if err == nil {
			body = response.Body
		}
		return err
	})
	return body, err
}

func (src *source) archiveSize(ctx context.Context, m module.Version) (size int64, err error) {
	name, err := versionFile(m.Version, ".zip")
	if err != nil {
		return 0, err
	}
	err = src.try(m.Path, name, func(address string) error {
		if _, ok := localFile(address); ok {
			return errNoTransfer
		}
		size, err = src.session.Length(ctx, lookup.Request{URL: address, Keep: lookup.Forever})
		return err
	})
	return size, err
}

// try calls fetch with a file's address on each proxy in turn, as go would.
func (src *source) try(path, name string, fetch func(address string) error) error {
	if src.isPrivate(path) {
		return errPrivate
	}
	dir, err := module.EscapePath(path)
	if err != nil {
		return errNotFound
	}
	err = errNotFound
	for _, p := range src.proxies {
		address := p.url + "/" + dir + "/" + name
		switch file, isFile := localFile(address); {
		case p.url == "direct":
			if len(src.proxies) == 1 {
				return errDirect
			}
			return fmt.Errorf("%w, so %w", err, errDirect)
		case p.url == "off":
			return err
		case isFile && !exists(file):
			continue
		case !isFile && src.session.IsLocal(address):
			return errNoTransfer
		}
		err = fetch(address)
		if status, ok := errors.AsType[*lookup.StatusError](err); ok &&
			(status.Status == http.StatusNotFound || status.Status == http.StatusGone) {
			err = errNotFound
		} else if err == nil || errors.Is(err, errNoTransfer) || !p.skipOnError {
			break
		}
	}
	return err
}

func localFile(address string) (string, bool) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "file" {
		return "", false
	}
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
		return drive, true
	}
	return u.Path, true
}

// Package registry reads manifests, anonymously, from a registry that follows
// the OCI Distribution Specification.
//
// Registry libraries bring their own transport, credential helpers and start-up
// work. These few requests go through a [lookup.Session] instead, which guards,
// counts and caches them.
package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"satchel/internal/datasaver/lookup"
	"satchel/internal/safehttp"
)

const manifestTypes = "application/vnd.oci.image.index.v1+json, " +
	"application/vnd.oci.image.manifest.v1+json, " +
	"application/vnd.docker.distribution.manifest.list.v2+json, " +
	"application/vnd.docker.distribution.manifest.v2+json"

var challengeParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]*))`)
})

// A Repository is one named repository in a registry. It is not safe for concurrent use.
type Repository struct {
	session *lookup.Session
	origin  string
	name    string
	token   string
}

// Open returns a repository such as "library/alpine" on host. It sends nothing.
// Plain HTTP is used for loopback alone, which the session reaches only if trusted.
func Open(s *lookup.Session, host, name string) *Repository {
	scheme := "https://"
	if safehttp.IsLoopback((&url.URL{Host: host}).Hostname()) {
		scheme = "http://"
	}
	return &Repository{session: s, origin: scheme + host, name: name}
}

// IsLocal reports whether pulling from the repository is no download.
func (r *Repository) IsLocal() bool { return r.session.IsLocal(r.origin) }

// Resolve returns the digest that a tag stands for, or the tag itself if the
// registry does not say. Docker Hub rations GETs of manifests but not this HEAD,
// and a manifest that is fetched by digest is cached for good.
func (r *Repository) Resolve(ctx context.Context, tag string) (string, error) {
	response, err := r.get(ctx, "manifests/"+tag, lookup.Request{Head: true, Keep: lookup.Briefly})
	if status := statusOf(err); status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented {
		return tag, nil
	}
	if err != nil {
		return "", err
	}
	if digest := response.Header.Get("Docker-Content-Digest"); IsDigest(digest) {
		return digest, nil
	}
	return tag, nil
}

// Manifest returns the manifest or index that a tag or digest names.
func (r *Repository) Manifest(ctx context.Context, reference string) (*Manifest, error) {
	body, err := r.content(ctx, "manifests/", reference)
	if err != nil {
		return nil, err
	}
	return parseManifest(body)
}

// Blob returns a small blob, such as an image's configuration.
func (r *Repository) Blob(ctx context.Context, digest string) ([]byte, error) {
	return r.content(ctx, "blobs/", digest)
}

func (r *Repository) content(ctx context.Context, folder, reference string) ([]byte, error) {
	request := lookup.Request{Keep: lookup.Briefly}
	if IsDigest(reference) {
		request.Keep = lookup.Forever
	}
	response, err := r.get(ctx, folder+reference, request)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(reference, "sha256:") && reference != fmt.Sprintf("sha256:%x", sha256.Sum256(response.Body)) {
		return nil, errors.New("the registry's reply does not match its digest")
	}
	return response.Body, nil
}

// get sends a request, answering one bearer challenge if need be.
func (r *Repository) get(ctx context.Context, path string, request lookup.Request) (*lookup.Response, error) {
	request.URL = r.origin + "/v2/" + r.name + "/" + path
	send := func() (*lookup.Response, error) {
		request.Header = http.Header{"Accept": {manifestTypes}}
		if r.token != "" {
			request.Header.Set("Authorization", "Bearer "+r.token)
		}
		return r.session.Get(ctx, request)
	}
	response, err := send()
	switch refusal, refused := errors.AsType[*lookup.StatusError](err); {
	case r.token != "":
	case refused && refusal.Status == http.StatusUnauthorized:
		if err = r.authorize(ctx, refusal.Header); err == nil {
			response, err = send()
		}
	case errors.Is(err, lookup.ErrOffline):
		// The cache tells requests with a token from those without, but not one token from another.
		r.token = "offline"
		response, err = send()
	}
	if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return nil, errLogin
	}
	return response, err
}

var errLogin = errors.New("it needs a login or does not exist, and a forecast sends no credentials")

// authorize gets the token that the registry gives to anyone.
func (r *Repository) authorize(ctx context.Context, challenge http.Header) error {
	address, err := tokenURL(challenge.Values("Www-Authenticate"), r.origin, r.name)
	if err != nil {
		return err
	}
	response, err := r.session.Get(ctx, lookup.Request{URL: address, Keep: lookup.Never})
	if err != nil {
		return fmt.Errorf("asking for an anonymous token: %w", err)
	}
	var reply struct {
		Token       string `json:"token"`
		AccessToken string `json:"access_token"`
	}
	err = json.Unmarshal(response.Body, &reply)
	if r.token = cmp.Or(reply.Token, reply.AccessToken); err != nil || r.token == "" {
		return errors.New("the registry's token service gave no token")
	}
	return nil
}

// tokenURL reads a bearer challenge (RFC 6750, section 3). The registry chooses
// the realm, so the session checks it like any address from a command, and only
// a loopback registry may name one without TLS.
func tokenURL(challenges []string, origin, name string) (string, error) {
	for _, challenge := range challenges {
		scheme, rest, _ := strings.Cut(challenge, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			continue
		}
		parameters := make(map[string]string)
		for _, match := range challengeParameter().FindAllStringSubmatch(rest, -1) {
			parameters[strings.ToLower(match[1])] = match[2] + match[3]
		}
		realm, err := url.Parse(parameters["realm"])
		if err != nil || realm.Host == "" || realm.User != nil {
			return "", errors.New("the registry names no usable token service")
		}
		bothLoopback := strings.HasPrefix(origin, "http://") && realm.Scheme == "http" && safehttp.IsLoopback(realm.Hostname())
		if realm.Scheme != "https" && !bothLoopback {
			return "", errors.New("the registry's token service does not use HTTPS")
		}
		query := realm.Query()
		query.Set("scope", "repository:"+name+":pull")
		if service := parameters["service"]; service != "" {
			query.Set("service", service)
		}
		realm.RawQuery = query.Encode()
		return realm.String(), nil
	}
	return "", errLogin
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*lookup.StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

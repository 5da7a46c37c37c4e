package oci

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"

	"satchel/internal/datasaver/forecast/oci/registry"
)

// dockerHub is where the names without a registry, and those under docker.io, live.
const dockerHub = "registry-1.docker.io"

// maxReference is room for the longest name, tag and digest that registries allow.
const maxReference = 600

var (
	hostPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([a-zA-Z0-9][a-zA-Z0-9.-]*|\[[0-9a-fA-F:]+\])(:\d+)?$`)
	})
	// namePattern is <name>[:<tag>] from "Pulling manifests" in the OCI Distribution Specification.
	namePattern = sync.OnceValue(func() *regexp.Regexp {
		const component = `[a-z0-9]+(?:(?:\.|_|__|-+)[a-z0-9]+)*`
		return regexp.MustCompile(`^(` + component + `(?:/` + component + `)*)(?::(\w[\w.-]{0,127}))?$`)
	})
)

var errReference = errors.New("the image's name is not of the form [REGISTRY/]NAME[:TAG][@DIGEST]")

// A reference is an image's name with its defaults filled in.
type reference struct {
	host, repository, tag string
	digest                string // overrules the tag
}

func parseReference(image string) (reference, error) {
	ref := reference{host: dockerHub}
	name, digest, pinned := strings.Cut(image, "@")
	if len(image) > maxReference || pinned && !registry.IsDigest(digest) {
		return reference{}, errReference
	}
	if first, rest, ok := strings.Cut(name, "/"); ok && (strings.ContainsAny(first, ".:") || first == "localhost") {
		if name = rest; first != "docker.io" && first != "index.docker.io" {
			ref.host = first
		}
	}
	match := namePattern().FindStringSubmatch(name)
	if match == nil || !hostPattern().MatchString(ref.host) {
		return reference{}, errReference
	}
	ref.repository, ref.tag, ref.digest = match[1], cmp.Or(match[2], "latest"), digest
	if ref.host == dockerHub && !strings.Contains(ref.repository, "/") {
		ref.repository = "library/" + ref.repository
	}
	return ref, nil
}

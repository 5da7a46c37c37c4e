package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/oci/registry"
	"satchel/internal/datasaver/lookup"
)

// maxIndexDepth bounds indexes within indexes. Real images have one.
const maxIndexDepth = 3

// A policy says when an image is pulled.
type policy int

const (
	ifMissing policy = iota
	always
	never
)

// parsePolicy reads --pull or pull_policy. What depends on time or on the
// registry ("daily", "newer") or is unknown counts as always.
func parsePolicy(s string, byDefault policy) policy {
	switch s {
	case "", "policy":
		return byDefault
	case "missing", "if_not_present":
		return ifMissing
	case "never", "build":
		return never
	}
	return always
}

// A pull is the fetching of one image.
type pull struct {
	image    command.Word
	platform command.Word // empty for the engine's own
	when     policy
}

func (p pull) size(ctx context.Context, s *lookup.Session, e *engine) (forecast.Size, error) {
	if !isKnown(p.image) || !isKnown(p.platform) {
		return forecast.Size{}, errors.New("the image or its platform depends on a variable or on another command's output")
	}
	ref, err := parseReference(p.image.Text)
	if err != nil {
		return forecast.Size{}, err
	}
	repository := registry.Open(s, ref.host, ref.repository)
	if repository.IsLocal() {
		return forecast.Size{None: true}, nil
	}
	if p.when == ifMissing && e.has(ctx, p.image.Text, p.platform.Text) {
		return forecast.Size{Certainty: forecast.Exact, Notes: []string{show(p.image) + " is already here"}}, nil
	}
	size := forecast.Size{Certainty: forecast.Exact}
	manifest, platform, err := findManifest(ctx, repository, ref, registry.ParsePlatform(p.platform.Text))
	if err != nil {
		return forecast.Size{}, err
	}
	if platform != nil {
		size.Notes = append(size.Notes, "for "+platform.String())
	}
	present, err := presentLayers(ctx, repository, manifest, e)
	if err != nil {
		size.Certainty = forecast.AtMost
		size.Notes = append(size.Notes, "nothing is subtracted: "+err.Error())
	} else if present > 0 {
		size.Notes = append(size.Notes, fmt.Sprintf("%d of the %d layers of %s are already here", present, len(manifest.Layers), show(p.image)))
		if present == len(manifest.Layers) {
			return size, nil
		}
	}
	missing := registry.Manifest{Config: manifest.Config, Layers: manifest.Layers[present:]}
	for _, blob := range missing.Blobs() {
		name := show(p.image) + " layer " + blob.ShortDigest()
		if blob.Digest == manifest.Config.Digest {
			name = show(p.image) + " configuration"
		}
		size.Files = append(size.Files, forecast.File{Name: name, Bytes: blob.Size, ID: e.id + blob.Digest})
	}
	size.Cheaper = slimmer(ref)
	return size, nil
}

// findManifest follows a reference to an image. It returns the platform too if
// there was a choice.
func findManifest(ctx context.Context, repository *registry.Repository, ref reference, want registry.Platform) (_ *registry.Manifest, chosen *registry.Platform, err error) {
	next := ref.digest
	if next == "" {
		if next, err = repository.Resolve(ctx, ref.tag); err != nil {
			return nil, nil, err
		}
	}
	for range maxIndexDepth + 1 {
		manifest, err := repository.Manifest(ctx, next)
		if err != nil || len(manifest.Manifests) == 0 {
			return manifest, chosen, err
		}
		entry, err := manifest.Choose(want)
		if err != nil {
			return nil, nil, err
		}
		next, chosen = entry.Digest, &want
	}
	return nil, nil, fmt.Errorf("the image has over %d levels of indexes", maxIndexDepth)
}

// presentLayers returns how many of an image's first layers the engine has. An
// engine knows layers by their unpacked digests, which only the image's
// configuration gives, and reuses one only on top of the same layers.
func presentLayers(ctx context.Context, repository *registry.Repository, manifest *registry.Manifest, e *engine) (int, error) {
	stacks, err := e.layerStacks(ctx)
	if err != nil || len(stacks) == 0 || manifest.Config.Digest == "" {
		return 0, err
	}
	body, err := repository.Blob(ctx, manifest.Config.Digest)
	if err != nil {
		return 0, fmt.Errorf("reading the image's configuration: %w", err)
	}
	var config struct {
		RootFS struct {
			DiffIDs []string `json:"diff_ids"`
		} `json:"rootfs"`
	}
	if json.Unmarshal(body, &config) != nil || len(config.RootFS.DiffIDs) != len(manifest.Layers) {
		return 0, errors.New("the image's configuration does not list its layers")
	}
	longest, wanted := 0, config.RootFS.DiffIDs
	for _, stack := range stacks {
		n := 0
		for n < min(len(stack), len(wanted)) && stack[n] == wanted[n] {
			n++
		}
		longest = max(longest, n)
	}
	return longest, nil
}

// smallVariants are the official images that come in a much smaller variant.
var smallVariants = []struct{ suffix, images string }{
	{"slim", "python node ruby rust perl"},
	{"alpine", "golang nginx postgres redis httpd haproxy memcached rabbitmq"},
}

// slimmer suggests the small variant of an official image, for a plain version tag.
func slimmer(ref reference) string {
	name, official := strings.CutPrefix(ref.repository, "library/")
	isVersion := strings.Trim(ref.tag, "0123456789.") == ""
	if ref.host != dockerHub || !official || ref.digest != "" || !isVersion && ref.tag != "latest" {
		return ""
	}
	for _, variant := range smallVariants {
		if slices.Contains(strings.Fields(variant.images), name) {
			tag := strings.TrimPrefix(ref.tag+"-"+variant.suffix, "latest-")
			return fmt.Sprintf("%s:%s is a smaller image with fewer tools", name, tag)
		}
	}
	return ""
}

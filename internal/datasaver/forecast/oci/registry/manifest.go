package registry

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxBlobBytes is far above any real layer, and keeps sums from overflowing.
const maxBlobBytes = 1 << 43

var digestPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$`)
})

// IsDigest reports whether s is a digest, and so safe in an address or a file's name.
func IsDigest(s string) bool { return digestPattern().MatchString(s) }

// A Manifest is an image manifest or, if it has Manifests, an index of them, as
// the OCI Image Format Specification defines both.
type Manifest struct {
	Config    Descriptor   `json:"config"`
	Layers    []Descriptor `json:"layers"`
	Manifests []Descriptor `json:"manifests"`
}

// A Descriptor names a piece of content. Its digest and size have been checked.
type Descriptor struct {
	MediaType   string            `json:"mediaType"`
	Digest      string            `json:"digest"`
	Size        int64             `json:"size"`
	Platform    *Platform         `json:"platform"`
	Annotations map[string]string `json:"annotations"`
}

// ShortDigest returns the twelve digits by which clients show the content.
func (d Descriptor) ShortDigest() string {
	_, digits, _ := strings.Cut(d.Digest, ":")
	return digits[:12]
}

// Blobs returns the layers and the configuration, each once.
func (m *Manifest) Blobs() []Descriptor {
	seen := make(map[string]bool)
	return slices.DeleteFunc(append(slices.Clone(m.Layers), m.Config), func(d Descriptor) bool {
		repeated := seen[d.Digest]
		seen[d.Digest] = true
		return repeated || d.Digest == ""
	})
}

func parseManifest(body []byte) (*Manifest, error) {
	var m Manifest
	if err := json.Unmarshal(body, &m); err != nil {
		return nil, errors.New("the registry's reply is not a manifest")
	}
	all := slices.Concat(m.Layers, m.Manifests)
	if m.Config.Digest != "" {
		all = append(all, m.Config)
	}
	if len(all) == 0 {
		return nil, errors.New("the registry's manifest gives no sizes")
	}
	for _, d := range all {
		if !IsDigest(d.Digest) || d.Size < 0 || d.Size > maxBlobBytes {
			return nil, errors.New("the registry's manifest has an impossible digest or size")
		}
	}
	return &m, nil
}

package registry

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

// A Platform is what an image runs on.
type Platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
	Variant      string `json:"variant"`
}

// ParsePlatform reads OS[/ARCH[/VARIANT]] or a lone architecture. What is left
// out is Linux on this processor, which is what engines on macOS and Windows run too.
func ParsePlatform(s string) Platform {
	p := Platform{OS: "linux", Architecture: runtime.GOARCH}
	parts := strings.SplitN(strings.ToLower(s), "/", 3)
	switch {
	case len(parts) == 3:
		p = Platform{parts[0], parts[1], parts[2]}
	case len(parts) == 2:
		p = Platform{OS: parts[0], Architecture: parts[1]}
	case slices.Contains([]string{"linux", "windows", "freebsd"}, parts[0]):
		p.OS = parts[0]
	case s != "":
		p.Architecture = parts[0]
	}
	return p.normal()
}

func (p Platform) String() string { return path.Join(p.OS, p.Architecture, p.Variant) }

// normal returns p under the names that indexes use, without a variant that is
// its architecture's baseline.
func (p Platform) normal() Platform {
	switch p.Architecture {
	case "x86_64", "x86-64":
		p.Architecture = "amd64"
	case "aarch64":
		p.Architecture = "arm64"
	case "i386":
		p.Architecture = "386"
	case "armhf":
		p.Architecture = "arm"
	case "armel":
		p.Architecture, p.Variant = "arm", "v6"
	}
	switch p.Architecture + "/" + p.Variant {
	case "amd64/v1", "arm64/v8":
		p.Variant = ""
	case "arm/":
		p.Variant = "v7"
	}
	return p
}

// Choose returns the entry of an index that an engine would pull for want: the
// first with the newest variant that is not newer than the one wanted.
func (m *Manifest) Choose(want Platform) (Descriptor, error) {
	var best, anyPlatform *Descriptor
	for _, d := range m.Manifests {
		if d.Annotations["vnd.docker.reference.type"] == "attestation-manifest" {
			continue
		}
		if d.Platform == nil {
			anyPlatform = cmp.Or(anyPlatform, &d)
			continue
		}
		p := d.Platform.normal()
		fits := p.OS == want.OS && p.Architecture == want.Architecture && p.Variant <= want.Variant
		if fits && (best == nil || p.Variant > best.Platform.normal().Variant) {
			best = &d
		}
	}
	if best = cmp.Or(best, anyPlatform); best == nil {
		return Descriptor{}, fmt.Errorf("there is no image for %s", want)
	}
	return *best, nil
}

package oci

import (
	"io"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/cache"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"satchel/internal/datasaver/forecast"
)

// TestAgainstARealPull compares forecasts with the blobs that go-containerregistry
// fetches through its cache of layers, which like an engine keeps what it already has.
func TestAgainstARealPull(t *testing.T) {
	s := newServer(t)
	base := imageOf(300_000, 200_000)
	entry := func(image v1.Image, platform string) mutate.IndexAddendum {
		return mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: must(v1.ParsePlatform(platform))}}
	}
	attestation := entry(imageOf(900), "unknown/unknown")
	attestation.Annotations = map[string]string{"vnd.docker.reference.type": "attestation-manifest"}
	app := s.push(t, "team/app:1", mutate.AppendManifests(empty.Index,
		attestation,
		entry(imageOf(700_000), "windows/"+runtime.GOARCH),
		entry(imageOf(150_000), "linux/arm/v6"),
		entry(imageOf(160_000, 90_000), "linux/arm/v7"),
		entry(imageOf(300_000, 200_000, 400_000, 100_000), "linux/"+runtime.GOARCH),
	))

	for _, test := range []struct {
		state, options, platform string
		local                    map[string]v1.Image
	}{
		{"cold", "", "linux/" + runtime.GOARCH, nil},
		{"half", "", "linux/" + runtime.GOARCH, map[string]v1.Image{"base": base}},
		{"other-platform", "--platform linux/arm/v7 ", "linux/arm/v7", map[string]v1.Image{"base": base}},
	} {
		size, err := sizeOf(t, s.session(t, script(t, test.local)), "docker pull "+test.options+app)
		if err != nil || size.Certainty != forecast.Exact {
			t.Fatalf("%s: %+v, %v", test.state, size, err)
		}

		store := cache.NewFilesystemCache(t.TempDir())
		for _, image := range test.local {
			readAll(t, cache.Image(image, store))
		}
		s.Reset()
		platform := remote.WithPlatform(*must(v1.ParsePlatform(test.platform)))
		readAll(t, cache.Image(must(remote.Image(must(name.ParseReference(app)), direct(), platform)), store))
		fetched := make(map[string]int64)
		for path, n := range s.Bytes() {
			if _, digest, ok := strings.Cut(path, "/blobs/"); ok {
				fetched[digest] = n
			}
		}

		var total int64
		for _, file := range size.Files {
			total += file.Bytes
		}
		// All that the registry sent, so manifests and the token too.
		sent := s.Total()
		t.Logf("accuracy: go-containerregistry %s files=%d forecast=%d real=%d", test.state, len(size.Files), total, sent)
		if !maps.Equal(blobsOf(size), fetched) || sent-total > sent/50 {
			t.Errorf("%s:\nforecast %v\nfetched  %v, %d bytes in all", test.state, blobsOf(size), fetched, sent)
		}
	}
}

func readAll(t *testing.T, image v1.Image) {
	t.Helper()
	must(image.ConfigFile())
	for _, layer := range must(image.Layers()) {
		content := must(layer.Compressed())
		must(io.Copy(io.Discard, content))
		if err := content.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

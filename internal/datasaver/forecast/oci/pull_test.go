package oci

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup/lookuptest"
)

func TestLocalImagesAreSubtracted(t *testing.T) {
	s := newServer(t)
	image, older := imageOf(1000, 2000, 3000, 3000), imageOf(1000, 2500, 3000)
	app := s.push(t, "app:1", image)
	aboveTheBase := blobsIn(image)
	delete(aboveTheBase, must(image.Manifest()).Layers[0].Digest.String())
	for _, test := range []struct {
		text  string
		local v1.Image
		want  map[string]int64
	}{
		{"docker pull", nil, blobsIn(image)},
		{"docker run", nil, blobsIn(image)},
		{"docker pull", image, nil},
		{"docker run", older, nil},
		{"podman create", older, nil},
		{"podman pull --policy missing", older, nil},
		{"docker run --platform linux/amd64", older, nil},
		// The third layer is here, but on top of a different second one.
		{"docker pull", older, aboveTheBase},
		{"nerdctl run --pull always", older, aboveTheBase},
		{"docker run --platform linux/arm64", older, aboveTheBase},
	} {
		local := map[string]v1.Image{}
		if test.local != nil {
			local[app] = test.local
		}
		s.Reset()
		size, err := sizeOf(t, s.session(t, script(t, local)), test.text+" "+app)
		if err != nil || size.Certainty != forecast.Exact || !maps.Equal(blobsOf(size), test.want) {
			t.Errorf("%s: %+v, %v; want exactly %v", test.text, size, err, test.want)
		}
		if test.local == older && test.want == nil && len(s.Requests()) > 0 {
			t.Errorf("%s: sent %q for an image that is here", test.text, s.Requests())
		}
	}
}

func TestOnlyTheUsersOwnEngineIsAsked(t *testing.T) {
	s := newServer(t)
	image := imageOf(1000)
	app := s.push(t, "app:1", image)
	for _, test := range []struct{ text, ownHost, note string }{
		{"docker -H ssh://me@box.example run", "", "the engine on box.example downloads it"},
		{"docker run", "tcp://box.example:2376", "the engine on box.example downloads it"},
		{"podman --url ssh://box.example/run/podman.sock run", "", "the engine on box.example downloads it"},
		{"DOCKER_HOST=unix:///nowhere.sock docker run", "", "chooses its own engine"},
		{"DOCKER_HOST=tcp://$SECRET docker run", "", "chooses its own engine"},
		{"docker --context other run", "", "chooses its own engine"},
		{"nerdctl --namespace other run", "", "chooses its own engine"},
	} {
		e := script(t, map[string]v1.Image{app: image})
		size, err := sizeOf(t, s.session(t, e, "DOCKER_HOST", test.ownHost), test.text+" "+app)
		if err != nil || size.Certainty != forecast.AtMost || !maps.Equal(blobsOf(size), blobsIn(image)) || !strings.Contains(fmt.Sprint(size.Notes), test.note) || e.log() != "" {
			t.Errorf("%s: %+v, %v, asked %q; want at most the image, because %s", test.text, size, err, e.log(), test.note)
		}
	}

	e := script(t, map[string]v1.Image{app: image})
	if size, err := sizeOf(t, s.session(t, e).Away(), "docker run "+app); err != nil || size.Certainty != forecast.AtMost || e.log() != "" {
		t.Errorf("on another machine: %+v, %v, asked %q", size, err, e.log())
	}
	size, err := sizeOf(t, s.session(t, e, "DOCKER_HOST", "unix:///own.sock"), "docker run "+app)
	if err != nil || len(size.Files) > 0 || !strings.HasPrefix(e.log(), "docker unix:///own.sock image inspect") {
		t.Errorf("with the user's own socket: %+v, %v, asked %q", size, err, e.log())
	}
	size, err = sizeOf(t, lookuptest.Session(t, nil, s.host), "docker run "+app)
	if err != nil || size.Certainty != forecast.AtMost || !strings.Contains(fmt.Sprint(size.Notes), "docker did not say") {
		t.Errorf("without a client: %+v, %v", size, err)
	}
}

func TestPlatformSources(t *testing.T) {
	s := newServer(t)
	image := imageOf(1000)
	inner := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: "s390x"}}})
	app := s.push(t, "app:1", mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: inner}))
	for text, own := range map[string]string{
		"docker pull": "linux/s390x",
		"DOCKER_DEFAULT_PLATFORM=linux/s390x docker pull": "linux/mips",
		"docker pull --platform=s390x":                    "linux/mips",
		"podman pull --arch s390x":                        "",
	} {
		size, err := sizeOf(t, s.session(t, script(t, nil), "DOCKER_DEFAULT_PLATFORM", own), text+" "+app)
		if err != nil || !maps.Equal(blobsOf(size), blobsIn(image)) {
			t.Errorf("%s: %+v, %v", text, size, err)
		}
	}
	if _, err := sizeOf(t, s.session(t, script(t, nil)), "docker pull --platform linux/mips "+app); err == nil || err.Error() != "there is no image for linux/mips" {
		t.Errorf("a platform that is not there: error %v", err)
	}
}

func TestManifestsAreFetchedOnce(t *testing.T) {
	s := newServer(t)
	image := imageOf(1000)
	s.push(t, "app:1", image)
	s.push(t, "app:latest", image)
	config := lookuptest.Config(t, nil, s.host)
	for _, tag := range []string{"1", "latest", "offline"} {
		if config.Offline = tag == "offline"; config.Offline {
			tag = "1"
		}
		size, err := sizeOf(t, lookuptest.Open(t, config), "docker pull "+s.host+"/app:"+tag)
		if err != nil || !maps.Equal(blobsOf(size), blobsIn(image)) {
			t.Errorf("%s, offline %t: %+v, %v", tag, config.Offline, size, err)
		}
	}
	requests := strings.Join(s.Requests(), "\n")
	if strings.Count(requests, "GET /v2/") != 1 || !strings.Contains(requests, "GET /v2/app/manifests/sha256:") {
		t.Errorf("want one GET, by digest; got\n%s", requests)
	}
}

func TestUnknownSizes(t *testing.T) {
	s := newServer(t)
	e := script(t, nil)
	for image, want := range map[string]string{
		"/private/app": "needs a login",
		"/missing":     "not found",
		"/App":         "not of the form",
		"/$SECRET":     "depends on a variable",
		"/$(cat name)": "depends on a variable",
	} {
		if _, err := sizeOf(t, s.session(t, e), "docker run "+s.host+image); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", image, err, want)
		}
	}
	if told := fmt.Sprint(s.Requests(), e.log()); strings.Contains(told, "hunter2") {
		t.Errorf("an inherited value was passed on: %s", told)
	}
	s.Reset()
	if size, err := sizeOf(t, lookuptest.Session(t, nil), "docker pull "+s.host+"/app"); err != nil || !size.None || len(s.Requests()) > 0 {
		t.Errorf("from an untrusted loopback registry: %+v, %v, sent %q; want no download", size, err, s.Requests())
	}
}

func TestCompose(t *testing.T) {
	s := newServer(t)
	web, db, tool := imageOf(1000, 2000), imageOf(1000, 3000), imageOf(4000)
	s.push(t, "web:1", web)
	s.push(t, "db:latest", db)
	s.push(t, "tool:1", tool)
	file := strings.ReplaceAll(`
name: shop
services:
  web: {image: "HOST/web:1", depends_on: [db]}
  db: {image: "HOST/db"}
  tool: {image: "HOST/tool:1", profiles: [tools], build: .}
  worker: {build: ., profiles: [built]}
  unpublished: {image: "HOST/unpublished", build: ., profiles: [built]}
  broken: {image: "HOST/missing", profiles: [broken]}
`, "HOST", s.host)
	other := imageOf(5000)
	stale := map[string]v1.Image{s.host + "/web:1": other, s.host + "/db": other, "shop-worker": other, s.host + "/unpublished": other}
	for _, test := range []struct {
		args      string
		local     map[string]v1.Image
		want      map[string]int64
		certainty forecast.Certainty
		note      string
	}{
		{"up -d", nil, blobsIn(web, db), forecast.Exact, ""},
		{"up --no-deps web", nil, blobsIn(web), forecast.Exact, ""},
		{"run web sh", nil, blobsIn(web, db), forecast.Exact, ""},
		{"pull web", nil, blobsIn(web), forecast.Exact, ""},
		{"pull --include-deps web", nil, blobsIn(web, db), forecast.Exact, ""},
		{"--profile tools create", nil, blobsIn(web, db, tool), forecast.Exact, ""},
		{"--profile tools pull --ignore-buildable", nil, blobsIn(web, db), forecast.Exact, ""},
		{"up", stale, nil, forecast.Exact, "already here"},
		{"up --pull always", stale, blobsIn(web, db), forecast.Exact, ""},
		{"pull", stale, blobsIn(web, db), forecast.Exact, ""},
		{"pull --policy missing", stale, blobsIn(db), forecast.Exact, ""},
		{"up db worker", nil, blobsIn(db), forecast.AtLeast, "worker is not counted: it is built"},
		{"up unpublished", nil, nil, forecast.AtLeast, "unpublished is not counted: it is built"},
		{"up worker unpublished", stale, nil, forecast.Exact, "worker is already built"},
		{"-p other up worker", stale, nil, forecast.AtLeast, "it is built"},
		{"up --build worker", stale, nil, forecast.AtLeast, "it is built"},
		{"up --no-build db worker", nil, blobsIn(db), forecast.Exact, ""},
		{"up db broken", nil, blobsIn(db), forecast.AtLeast, "not found"},
	} {
		session := s.session(t, script(t, test.local))
		if err := os.WriteFile(filepath.Join(session.Home(), "compose.yaml"), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		size, err := sizeOf(t, session, "docker compose "+test.args)
		if err != nil || size.None || !maps.Equal(blobsOf(size), test.want) || size.Certainty != test.certainty || !strings.Contains(fmt.Sprint(size.Notes), test.note) {
			t.Errorf("%s: %+v, %v; want %v, %s, %q", test.args, size, err, test.want, test.certainty, test.note)
		}
	}

	size, err := sizeOf(t, s.session(t, script(t, nil)), "docker-compose -f - up <<'EOF'\n"+file+"EOF\n")
	if err != nil || !maps.Equal(blobsOf(size), blobsIn(web, db)) {
		t.Errorf("from standard input: %+v, %v", size, err)
	}
}

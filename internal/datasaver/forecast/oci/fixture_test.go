package oci

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	realregistry "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/forecasttest"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
)

// TestMain empties PATH, so that no test can find a real container client and
// reach this machine's engine. The only clients are those that script writes.
func TestMain(m *testing.M) {
	os.Unsetenv("PATH")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// imageOf returns an image with a layer of about each given size. Layers of one size are equal.
func imageOf(sizes ...int64) v1.Image {
	image := empty.Image
	for _, size := range sizes {
		image = must(mutate.AppendLayers(image, must(random.Layer(size, types.DockerLayer, random.WithSource(rand.NewSource(size))))))
	}
	return image
}

// A server is go-containerregistry's registry behind an anonymous bearer challenge.
type server struct {
	lookuptest.Counter
	host string
}

func newServer(t *testing.T) *server {
	s := &server{}
	inner := realregistry.New(realregistry.Logger(log.New(io.Discard, "", 0)))
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			fmt.Fprint(w, `{"token": "anonymous"}`)
		case r.Header.Get("Authorization") != "Bearer anonymous", strings.Contains(r.URL.Path, "/private/"):
			w.Header().Set("Www-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			inner.ServeHTTP(w, r)
		}
	})
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	s.host = listening.Listener.Addr().String()
	return s
}

// direct is a transport that uses no proxy.
func direct() remote.Option { return remote.WithTransport(&http.Transport{DisableKeepAlives: true}) }

// push stores an image or index, and returns its full name.
func (s *server) push(t *testing.T, tag string, content remote.Taggable) string {
	t.Helper()
	if err := remote.Push(must(name.ParseReference(s.host+"/"+tag)), content, direct()); err != nil {
		t.Fatal(err)
	}
	s.Reset()
	return s.host + "/" + tag
}

// An engineScript stands in for docker, podman and nerdctl.
type engineScript struct{ dir string }

// script writes clients that have the given images, by name. They know only the
// three questions that a forecast asks, and keep a log.
func script(t *testing.T, images map[string]v1.Image) engineScript {
	if runtime.GOOS == "windows" {
		t.Skip("the scripted client needs a POSIX shell")
	}
	e := engineScript{t.TempDir()}
	var names, ids, stacks strings.Builder
	for name, image := range images {
		id := must(image.ConfigName())
		fmt.Fprintf(&names, "'image inspect --format {{.Os}}/{{.Architecture}} %s') echo linux/amd64;;\n", name)
		fmt.Fprintf(&ids, "echo %s; ", id)
		fmt.Fprintf(&stacks, "%s) echo '%s';;\n", id, must(json.Marshal(must(image.ConfigFile()).RootFS.DiffIDs)))
	}
	text := fmt.Sprintf(`#!/bin/sh
echo "${0##*/} $DOCKER_HOST $*" >>%q
case "$*" in
%s'image ls --quiet --no-trunc') %s;;
'image inspect --format {{json .RootFS.Layers}} '*) shift 4; for id; do case $id in
%s*) exit 1;; esac; done;;
*) exit 1;;
esac
`, filepath.Join(e.dir, "log"), &names, &ids, &stacks)
	for _, program := range []string{"docker", "podman", "nerdctl"} {
		if err := os.WriteFile(filepath.Join(e.dir, program), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return e
}

func (e engineScript) log() string {
	text, _ := os.ReadFile(filepath.Join(e.dir, "log"))
	return string(text)
}

// session trusts the server and finds the scripted clients. env is pairs of name and value.
func (s *server) session(t *testing.T, e engineScript, env ...string) *lookup.Session {
	all := map[string]string{"PATH": e.dir}
	for pair := range slices.Chunk(env, 2) {
		all[pair[0]] = pair[1]
	}
	return lookuptest.Session(t, all, s.host)
}

// downloads recognises a command that runs in dir, where $SECRET is inherited.
func downloads(t *testing.T, dir, text string) []forecast.Download {
	t.Helper()
	return forecasttest.Downloads(t, Ecosystem, command.Terminal{
		Dir:    dir,
		Getenv: func(name string) (string, bool) { return "hunter2", name == "SECRET" },
	}, text)
}

// sizeOf sizes a command that runs in the session's home.
func sizeOf(t *testing.T, s *lookup.Session, text string) (forecast.Size, error) {
	t.Helper()
	all := downloads(t, s.Home(), text)
	if len(all) != 1 {
		t.Fatalf("%s: %d downloads, want 1", text, len(all))
	}
	return all[0].Size(t.Context(), s)
}

// blobsOf maps the digests of a size's files to their bytes.
func blobsOf(size forecast.Size) map[string]int64 {
	blobs := make(map[string]int64)
	for _, file := range size.Files {
		_, digits, _ := strings.Cut(file.ID, "sha256:")
		blobs["sha256:"+digits] += file.Bytes
	}
	return blobs
}

// blobsIn maps the digests of images' layers and configurations to their bytes.
func blobsIn(images ...v1.Image) map[string]int64 {
	blobs := make(map[string]int64)
	for _, image := range images {
		manifest := must(image.Manifest())
		for _, d := range append(manifest.Layers, manifest.Config) {
			blobs[d.Digest.String()] = d.Size
		}
	}
	return blobs
}

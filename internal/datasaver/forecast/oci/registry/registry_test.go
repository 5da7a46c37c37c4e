package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"satchel/internal/datasaver/lookup/lookuptest"
)

var (
	someDigest = "sha256:" + strings.Repeat("ab", 32)
	someImage  = `{"layers": [{"digest": "` + someDigest + `", "size": 5}]}`
)

func open(t *testing.T, handler http.HandlerFunc) *Repository {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Open(lookuptest.Session(t, nil, server.URL), server.Listener.Addr().String(), "team/app")
}

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for host, want := range map[string]string{"images.example:80": "https", "10.0.0.1:5000": "https", "localhost:5000": "http", "[::1]:5000": "http"} {
		if got := Open(nil, host, "app").origin; got != want+"://"+host {
			t.Errorf("%s is reached at %s", host, got)
		}
	}
}

func TestTokenURL(t *testing.T) {
	const scope = "scope=repository%3Ateam%2Fapp%3Apull"
	for challenge, want := range map[string]string{
		`Bearer realm="https://auth.example/token",service="a,b",scope="repository:other:push"`: "https://auth.example/token?" + scope + "&service=a%2Cb",
		`bearer Realm=https://auth.example/t?x=1, error="none"`:                                 "https://auth.example/t?" + scope + "&x=1",

		`Basic realm="https://auth.example"`:        "",
		`Bearer service="a"`:                        "",
		`Bearer realm="http://auth.example/token"`:  "",
		`Bearer realm="http://127.0.0.1/token"`:     "",
		`Bearer realm="https://me:pw@auth.example"`: "",
		`Bearer realm="file:///etc/passwd"`:         "",
	} {
		if got, err := tokenURL([]string{challenge}, "https://images.example", "team/app"); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q, %v; want %q", challenge, got, err, want)
		}
	}
}

func TestRealmIsNotTrustedWithItsRegistry(t *testing.T) {
	counter := &lookuptest.Counter{Handler: http.NotFoundHandler()}
	realm := httptest.NewServer(counter)
	defer realm.Close()
	repository := open(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Www-Authenticate", `Bearer realm="`+realm.URL+`"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	if _, err := repository.Manifest(t.Context(), "1"); err == nil || !strings.Contains(err.Error(), "trusted_hosts") || len(counter.Requests()) > 0 {
		t.Errorf("error %v, and the realm got %q", err, counter.Requests())
	}
}

func TestResolveFallsBackOnTheTag(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusMethodNotAllowed} {
		repository := open(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Docker-Content-Digest", "../../elsewhere")
			w.WriteHeader(status)
		})
		if got, err := repository.Resolve(t.Context(), "1"); got != "1" || err != nil {
			t.Errorf("after HTTP %d: %q, %v", status, got, err)
		}
	}
}

func TestOddReplies(t *testing.T) {
	for _, test := range []struct{ reference, body, want string }{
		{"1", `<html>`, "not a manifest"},
		{"1", `{"schemaVersion": 1, "fsLayers": [{}]}`, "gives no sizes"},
		{"1", strings.Replace(someImage, "5}", "-5}", 1), "impossible"},
		{"1", strings.Replace(someImage, "5}", "9000000000000000000}", 1), "impossible"},
		{"1", `{"config": {"digest": "sha256:../x"}}`, "impossible"},
		{someDigest, someImage, "does not match its digest"},
	} {
		repository := open(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, test.body) })
		if _, err := repository.Manifest(t.Context(), test.reference); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: error %v, want %q", test.body, err, test.want)
		}
	}
}

func TestChoose(t *testing.T) {
	index := Manifest{Manifests: []Descriptor{
		{Digest: "attestation", Annotations: map[string]string{"vnd.docker.reference.type": "attestation-manifest"}},
		{Digest: "amd64 v3", Platform: &Platform{"linux", "amd64", "v3"}},
		{Digest: "amd64", Platform: &Platform{"linux", "amd64", ""}},
		{Digest: "arm v5", Platform: &Platform{"linux", "arm", "v5"}},
		{Digest: "arm v6", Platform: &Platform{"linux", "arm", "v6"}},
		{Digest: "arm64", Platform: &Platform{"linux", "arm64", "v8"}},
		{Digest: "windows", Platform: &Platform{"windows", "amd64", ""}},
	}}
	for platform, want := range map[string]string{
		"linux/x86_64":   "amd64",
		"linux/amd64/v2": "amd64",
		"linux/amd64/v4": "amd64 v3",
		"aarch64":        "arm64",
		"Linux/ARM64/v8": "arm64",
		"linux/arm":      "arm v6",
		"linux/arm/v5":   "arm v5",
		"windows/amd64":  "windows",
		"linux/riscv64":  "",
	} {
		if got, err := index.Choose(ParsePlatform(platform)); got.Digest != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q, %v; want %q", platform, got.Digest, err, want)
		}
	}
}

func FuzzTokenURL(f *testing.F) {
	f.Add(`Bearer realm="https://auth.example/token",service="x"`)
	f.Fuzz(func(t *testing.T, challenge string) {
		if address, err := tokenURL([]string{challenge}, "https://images.example", "app"); err == nil {
			if u, err := url.Parse(address); err == nil && (u.Scheme != "https" || u.User != nil) {
				t.Errorf("%q gives %q", challenge, address)
			}
		}
	})
}

func FuzzParseManifest(f *testing.F) {
	f.Add([]byte(someImage), "linux/arm/v7")
	f.Add([]byte(strings.Replace(someImage, "layers", "manifests", 1)), "")
	f.Fuzz(func(t *testing.T, body []byte, platform string) {
		m, err := parseManifest(body)
		if err != nil {
			return
		}
		all := m.Blobs()
		if chosen, err := m.Choose(ParsePlatform(platform)); err == nil {
			all = append(all, chosen)
		}
		for _, d := range all {
			if d.Size < 0 || !strings.Contains(d.Digest, ":"+d.ShortDigest()) {
				t.Errorf("accepted %+v", d)
			}
		}
	})
}

package lookup_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/datasaver/lookup"
	"satchel/internal/testenv"
)

func (s *site) entries(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.config.CacheDir, "v1", "*"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func (s *site) ageCache(t *testing.T) {
	t.Helper()
	for _, path := range s.entries(t) {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
}

// wantBody asks for a path in a new session.
func (s *site) wantBody(t *testing.T, path string, keep lookup.Freshness, want string) {
	t.Helper()
	resp, err := s.session(t).Get(t.Context(), lookup.Request{URL: s.url + path, Keep: keep})
	if err != nil || string(resp.Body) != want || resp.URL != s.url+path {
		t.Errorf("%s: %v, %v; want %q", path, resp, err, want)
	}
}

func hello(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }

func TestFreshness(t *testing.T) {
	version := "one"
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Etag", `"`+version+`"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(version))
	})
	askAll := func(wantBriefly string) {
		t.Helper()
		site.wantBody(t, "/never", lookup.Never, version)
		site.wantBody(t, "/briefly", lookup.Briefly, wantBriefly)
		site.wantBody(t, "/forever", lookup.Forever, "one")
	}
	askAll("one")
	site.wantRequests(t, "GET /never", "GET /briefly", "GET /forever")

	site.ageCache(t)
	askAll("one")
	if sent := site.Bytes()["/briefly"]; sent != 0 {
		t.Errorf("confirming an answer fetched %d bytes of it", sent)
	}
	site.wantRequests(t, "GET /never", "GET /briefly")

	version = "two"
	askAll("one")
	site.wantRequests(t, "GET /never")
	site.ageCache(t)
	askAll("two")
}

func TestOfOtherStatusesOnlyNotFoundIsKeptAndBriefly(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(map[string]int{"/absent": 404, "/busy": 429}[r.URL.Path])
	})
	for _, want := range [][]string{{"GET /absent", "GET /busy"}, {"GET /busy"}, {"GET /absent", "GET /busy"}} {
		for _, path := range []string{"/absent", "/busy"} {
			if _, err := site.session(t).Get(t.Context(), lookup.Request{URL: site.url + path, Keep: lookup.Forever}); err == nil {
				t.Errorf("%s succeeded", path)
			}
		}
		if site.wantRequests(t, want...); len(want) == 1 {
			site.ageCache(t)
		}
	}
}

func TestHeadersTellRequestsApartButTokensDoNot(t *testing.T) {
	site := serve(t, hello)
	for _, header := range []http.Header{nil, {"Accept": {"a"}}, {"Accept": {"b"}}, {"Authorization": {"Bearer one"}}, {"Authorization": {"Bearer two"}}} {
		if _, err := site.session(t).Get(t.Context(), lookup.Request{URL: site.url, Header: header, Keep: lookup.Forever}); err != nil {
			t.Fatal(err)
		}
	}
	site.wantRequests(t, "GET /", "GET /", "GET /", "GET /")
}

func TestOfflineUsesTheCacheHoweverOld(t *testing.T) {
	site := serve(t, hello)
	site.wantBody(t, "/known", lookup.Briefly, "hello")
	site.ageCache(t)
	site.config.Offline = true
	site.wantBody(t, "/known", lookup.Briefly, "hello")
	if _, err := site.session(t).Get(t.Context(), lookup.Request{URL: site.url + "/new", Keep: lookup.Briefly}); !errors.Is(err, lookup.ErrOffline) {
		t.Error(err)
	}
	site.wantRequests(t, "GET /known")
}

func TestTheCacheIsPrivateAndHoldsNoToken(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "id=hunter2")
		switch r.URL.Path {
		case "/echo":
			fmt.Fprint(w, r.Header.Get("Authorization"))
		case "/grant":
			fmt.Fprint(w, `{"access_token": "hunter3"}`)
		case "/blob":
			http.Redirect(w, r, "/store?signature=hunter4", http.StatusFound)
		case "/page":
			t.Errorf("%s was asked for, though it holds a secret", r.URL)
		}
	})
	for _, path := range []string{"/plain", "/echo", "/grant", "/blob", "/page?token=hunter5"} {
		req := lookup.Request{URL: site.url + path, Header: http.Header{"Authorization": {"Bearer hunter6"}}, Keep: lookup.Forever}
		if _, err := site.session(t).Get(t.Context(), req); err != nil && !lookup.HasSecret(req.URL) {
			t.Fatal(err)
		}
	}
	entries := site.entries(t)
	if len(entries) != 2 {
		t.Fatalf("%d entries, want those of /plain and /blob", len(entries))
	}
	for _, path := range entries {
		if data := testenv.Read(t, path); bytes.Contains(data, []byte("hunter")) {
			t.Errorf("an entry holds %q", data)
		}
	}
	for _, path := range append(entries, filepath.Dir(entries[0])) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestABrokenCacheIsOnlyAMiss(t *testing.T) {
	site := serve(t, hello)
	site.wantBody(t, "/", lookup.Forever, "hello")
	path := site.entries(t)[0]
	whole := testenv.Read(t, path)
	for _, damaged := range [][]byte{nil, whole[:3], whole[:len(whole)-1], bytes.Replace(whole, []byte("hello"), []byte("jello"), 1)} {
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		site.wantBody(t, "/", lookup.Forever, "hello")
		if !bytes.Equal(testenv.Read(t, path), whole) {
			t.Errorf("%q was not repaired", damaged)
		}
	}
	site.config.CacheDir = testenv.Write(t, "not-a-folder", nil)
	site.wantBody(t, "/", lookup.Forever, "hello")
}

func TestSessionsShareTheCacheWithoutLocks(t *testing.T) {
	site := serve(t, hello)
	var all sync.WaitGroup
	for i := range 40 {
		all.Go(func() { site.wantBody(t, fmt.Sprint("/", i%2), lookup.Forever, "hello") })
	}
	all.Wait()
	if entries := site.entries(t); len(entries) != 2 {
		t.Errorf("the cache holds %q", entries)
	}
}

func TestCloseTrimsTheOldestEntries(t *testing.T) {
	site := serve(t, hello)
	site.wantBody(t, "/old", lookup.Forever, "hello")
	old := site.entries(t)[0]
	if err := os.Truncate(old, 128_000_000); err != nil {
		t.Fatal(err)
	}
	site.ageCache(t)
	s := site.session(t)
	if _, err := s.Get(t.Context(), lookup.Request{URL: site.url + "/new", Keep: lookup.Forever}); err != nil {
		t.Fatal(err)
	}
	s.Close()
	if entries := site.entries(t); len(entries) != 1 || entries[0] == old {
		t.Errorf("the cache holds %q", entries)
	}
}

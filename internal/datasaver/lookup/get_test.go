package lookup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

// A site is a loopback server, and a configuration that trusts it.
type site struct {
	*lookuptest.Counter
	url    string
	config lookup.Config
}

func serve(tb testing.TB, handler http.HandlerFunc) *site {
	tb.Helper()
	counter := &lookuptest.Counter{Handler: handler}
	server := httptest.NewServer(counter)
	tb.Cleanup(server.Close)
	return &site{counter, server.URL, lookuptest.Config(tb, nil, server.URL)}
}

func (s *site) session(tb testing.TB) *lookup.Session { return lookuptest.Open(tb, s.config) }

func (s *site) wantRequests(t *testing.T, want ...string) {
	t.Helper()
	if got := s.Requests(); !slices.Equal(got, want) {
		t.Errorf("the server got %q, want %q", got, want)
	}
	s.Reset()
}

func file(size int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "f.bin", time.Time{}, bytes.NewReader(make([]byte, size)))
	}
}

func endless(w http.ResponseWriter, _ *http.Request) {
	for block := make([]byte, 32<<10); ; {
		if _, err := w.Write(block); err != nil {
			return
		}
	}
}

func zipped(size int) http.HandlerFunc {
	var body bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed)
	_, _ = zip.Write(make([]byte, size))
	zip.Close()
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", r.Header.Get("Accept-Encoding"))
		_, _ = w.Write(body.Bytes())
	}
}

func TestCostIsWhatCrossedTheWire(t *testing.T) {
	site := serve(t, zipped(1_000_000))
	s := site.session(t)
	resp, err := s.Away().Get(t.Context(), lookup.Request{URL: site.url})
	if err != nil || len(resp.Body) != 1_000_000 {
		t.Fatal(err)
	}
	if headers := s.Cost() - site.Total(); headers < 150 || headers > 500 {
		t.Errorf("cost %d for a body of %d", s.Cost(), site.Total())
	}
}

func TestRefusalsAreWordedForPeople(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var status int
		_, _ = fmt.Sscanf(r.URL.Path, "/%d", &status)
		w.Header().Set("X-Ratelimit-Remaining", r.FormValue("left"))
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, "details", status)
	})
	s := site.session(t)
	for path, want := range map[string]string{
		"/401": "login", "/403": "login", "/403?left=0": "rate limit", "/429": "rate limit",
		"/404": "not found", "/503": "failing", "/302": "redirects", "/418": "unexpected",
	} {
		_, err := s.Get(t.Context(), lookup.Request{URL: site.url + path, NoRedirects: true})
		status, ok := errors.AsType[*lookup.StatusError](err)
		if !ok || !strings.Contains(err.Error(), want) || string(status.Body) != "details\n" {
			t.Errorf("%s: %v, want %q", path, err, want)
		}
	}
}

func TestUntrustedLoopbackIsLocalAndNotContacted(t *testing.T) {
	site := serve(t, file(1))
	s := lookuptest.Session(t, nil)
	if _, err := s.Get(t.Context(), lookup.Request{URL: site.url}); err == nil || !strings.Contains(err.Error(), "trusted_hosts") || !s.IsLocal(site.url) {
		t.Errorf("%v; local: %v", err, s.IsLocal(site.url))
	}
	site.wantRequests(t)
	s.Trust(site.url + "/simple/")
	if _, err := s.Get(t.Context(), lookup.Request{URL: site.url}); err != nil || s.IsLocal(site.url) {
		t.Errorf("once trusted: %v; local: %v", err, s.IsLocal(site.url))
	}
	if !s.IsLocal("127.0.0.1:1") || s.IsLocal("https://files.test/") {
		t.Error("trust spread to another port, or a name counts as local")
	}
}

func TestSecretsAreNeitherSentNorShown(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.FormValue("to")+"?token=hunter2")
		w.WriteHeader(http.StatusFound)
	})
	s := site.session(t)
	for _, url := range []string{"http://files.test/?token=hunter2", strings.Replace(site.url, "//", "//me:hunter2@", 1)} {
		if _, err := s.Length(t.Context(), lookup.Request{URL: url}); !errors.Is(err, lookup.ErrSecret) {
			t.Errorf("%s: %v", url, err)
		}
	}
	site.wantRequests(t)
	for _, url := range []string{"http://me:hunter2@files.test/%zz", site.url + "?to=http://files.test/", site.url + "?to=/%25zz"} {
		if _, err := s.Get(t.Context(), lookup.Request{URL: url}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestTrafficEndsWithinFiveMB(t *testing.T) {
	site := serve(t, endless)
	s := site.session(t)
	var all sync.WaitGroup
	for i := range 50 {
		all.Go(func() {
			if _, err := s.Get(t.Context(), lookup.Request{URL: fmt.Sprint(site.url, "/", i)}); !errors.Is(err, lookup.ErrTraffic) {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if s.Cost() < 4_800_000 || s.Cost() > 5_000_000 {
		t.Errorf("cost %d", s.Cost())
	}
}

func TestAnAnswerThatCannotFitCostsLittle(t *testing.T) {
	site := serve(t, file(6_000_000))
	s := site.session(t)
	if _, err := s.Get(t.Context(), lookup.Request{URL: site.url}); !errors.Is(err, lookup.ErrTraffic) || s.Cost() > 20_000 {
		t.Errorf("%v after %d bytes", err, s.Cost())
	}
}

func TestUnpackingIsBounded(t *testing.T) {
	site := serve(t, zipped(65_000_000))
	if _, err := site.session(t).Get(t.Context(), lookup.Request{URL: site.url}); err == nil || !strings.Contains(err.Error(), "64 MB") {
		t.Error(err)
	}
}

func TestTimeRunsOut(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	site.config.Timeout = 50 * time.Millisecond
	s := site.session(t)
	for range 2 {
		if _, err := s.Get(t.Context(), lookup.Request{URL: site.url}); !errors.Is(err, lookup.ErrTimeout) {
			t.Error(err)
		}
	}
}

func TestRanges(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			endless(w, r)
		case "/whole":
			fmt.Fprint(w, "0123456789")
		default:
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("0123456789"))
		}
	})
	s := site.session(t)
	for _, test := range []struct {
		path  string
		part  lookup.ByteRange
		want  string
		fails error
	}{
		{"/", lookup.ByteRange{First: 2, Last: 4}, "234", nil},
		{"/", lookup.ByteRange{First: -2}, "89", nil},
		{"/whole", lookup.ByteRange{First: -2}, "0123456789", nil},
		{"/endless", lookup.ByteRange{First: -2}, "", lookup.ErrNoRanges},
	} {
		resp, err := s.Get(t.Context(), lookup.Request{URL: site.url + test.path, Range: &test.part, Keep: lookup.Forever})
		if !errors.Is(err, test.fails) || err == nil && string(resp.Body) != test.want {
			t.Errorf("%s %v: %v, %v", test.path, test.part, resp, err)
		}
	}
}

func TestLength(t *testing.T) {
	const size = 3_000_000
	answers := func(status int, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for pair := range slices.Chunk(header, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
		}
	}
	noRanges := func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		file(size)(w, r)
	}
	for name, test := range map[string]struct {
		head, get http.HandlerFunc
		want      int64
		fails     error
	}{
		"by HEAD":        {file(size), answers(500), size, nil},
		"HEAD refused":   {answers(403), file(size), size, nil},
		"no length":      {answers(200), file(size), size, nil},
		"false zero":     {answers(200, "Content-Length", "0"), file(size), size, nil},
		"range ignored":  {answers(405), noRanges, size, nil},
		"empty":          {file(0), answers(416, "Content-Range", "bytes */0"), 0, nil},
		"stream":         {answers(200), endless, 0, lookup.ErrNoLength},
		"total withheld": {answers(200), answers(206, "Content-Range", "bytes 0-0/*"), 0, lookup.ErrNoLength},
		"absurd":         {answers(200), answers(206, "Content-Range", "bytes 0-0/9000000000000000000"), 0, lookup.ErrNoLength},
	} {
		t.Run(name, func(t *testing.T) {
			site := serve(t, func(w http.ResponseWriter, r *http.Request) {
				map[string]http.HandlerFunc{"HEAD": test.head, "GET": test.get}[r.Method](w, r)
			})
			for _, mostCost := range []int64{20_000, 0} { // cold, then warm
				s := site.session(t)
				got, err := s.Length(t.Context(), lookup.Request{URL: site.url, Keep: lookup.Forever})
				if got != test.want || !errors.Is(err, test.fails) || s.Cost() > mostCost {
					t.Errorf("got %d, %v at a cost of %d", got, err, s.Cost())
				}
			}
		})
	}
}

func TestRequestsRunSideBySideAndTwinsAreMadeOnce(t *testing.T) {
	release := make(chan struct{})
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		<-release
		fmt.Fprint(w, r.URL.Path)
	})
	s := site.session(t)
	var all sync.WaitGroup
	for i := range 120 {
		all.Go(func() {
			path := fmt.Sprint("/", i%40)
			if resp, err := s.Get(t.Context(), lookup.Request{URL: site.url + path, Keep: lookup.Briefly}); err != nil || string(resp.Body) != path {
				t.Errorf("%s: %v, %v", path, resp, err)
			}
		})
	}
	testenv.Eventually(t, "32 requests are waiting", func() bool { return len(site.Requests()) >= 32 })
	waiting := len(site.Requests())
	close(release)
	all.Wait()
	if waiting != 32 || len(site.Requests()) != 40 {
		t.Errorf("%d requests at once and %d in all, want 32 and 40", waiting, len(site.Requests()))
	}
}

func TestOneCallerLeavingDoesNotFailAnother(t *testing.T) {
	var first sync.Once
	site := serve(t, func(_ http.ResponseWriter, r *http.Request) { first.Do(func() { <-r.Context().Done() }) })
	s := site.session(t)
	results := make(chan error)
	ask := func(ctx context.Context) {
		_, err := s.Get(ctx, lookup.Request{URL: site.url})
		results <- err
	}
	impatient, leave := context.WithCancel(t.Context())
	go ask(impatient)
	testenv.Eventually(t, "the request arrives", func() bool { return len(site.Requests()) == 1 })
	go ask(t.Context())
	time.AfterFunc(20*time.Millisecond, leave)
	if left, stayed := <-results, <-results; !errors.Is(errors.Join(left, stayed), context.Canceled) || left != nil && stayed != nil {
		t.Errorf("got %v and %v, want one cancelled and one answered", left, stayed)
	}
}

// BenchmarkSixtyPackages asks for an index page, metadata and a length for each
// package of a tree four levels deep, at 100 ms a request.
func BenchmarkSixtyPackages(b *testing.B) {
	page := zipped(100_000)
	site := serve(b, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(100 * time.Millisecond)
		page(w, r)
	})
	forecast := func(b *testing.B) {
		s := lookup.New(site.config)
		defer s.Close()
		for level, packages := range []int{1, 14, 35, 10} {
			var all sync.WaitGroup
			for i := range packages {
				all.Go(func() {
					url := fmt.Sprint(site.url, "/", level, "/", i)
					_, indexErr := s.Get(b.Context(), lookup.Request{URL: url, Keep: lookup.Briefly})
					_, metadataErr := s.Get(b.Context(), lookup.Request{URL: url + ".metadata", Keep: lookup.Forever})
					_, lengthErr := s.Length(b.Context(), lookup.Request{URL: url + ".whl", Keep: lookup.Forever})
					if err := errors.Join(indexErr, metadataErr, lengthErr); err != nil {
						b.Error(err)
					}
				})
			}
			all.Wait()
		}
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			site.config.CacheDir = b.TempDir()
			forecast(b)
		}
	})
	b.Run("warm", func(b *testing.B) {
		site.config.CacheDir = b.TempDir()
		forecast(b)
		for b.Loop() {
			forecast(b)
		}
	})
}

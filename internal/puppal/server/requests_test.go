package server

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyProxiesAreBelievedAboutTheClient(t *testing.T) {
	for _, c := range []struct{ peer, forwardedFor, want string }{
		{"203.0.113.9:1", "198.51.100.1", "203.0.113.9:1"},
		{"10.0.1.1:1", "198.51.100.1", "10.0.1.1:1"},
		{"127.0.0.1:1", "", "127.0.0.1:1"},
		{"127.0.0.1:1", "198.51.100.1", "198.51.100.1:0"},
		{"[::1]:1", "[2001:db8::1]:443", "[2001:db8::1]:0"},
		{"[::ffff:10.0.0.2]:1", "::ffff:198.51.100.1", "198.51.100.1:0"},
		{"127.0.0.1:1", "127.0.0.1, 192.0.2.66, 198.51.100.1, 10.0.0.7", "198.51.100.1:0"},
		{"127.0.0.1:1", "192.0.2.66\n198.51.100.1", "198.51.100.1:0"},
		{"127.0.0.1:1", "192.0.2.66, unknown", "127.0.0.1:1"},
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, strings.Split(c.forwardedFor, "\n")
		r.Header.Set("X-Forwarded-Proto", "https")
		proxies{netip.MustParsePrefix("10.0.0.0/24")}.identify(http.NotFoundHandler()).ServeHTTP(httptest.NewRecorder(), r)
		stranger := strings.HasPrefix(c.peer, "203.") || strings.HasPrefix(c.peer, "10.0.1.")
		if r.RemoteAddr != c.want || (r.Header.Get("X-Forwarded-Proto") == "") != stranger {
			t.Errorf("from %s for %q: the client is %s with %v, want %s", c.peer, c.forwardedFor, r.RemoteAddr, r.Header, c.want)
		}
	}
}

func TestMetricsArePrivate(t *testing.T) {
	const local, away = "127.0.0.1:1", "192.168.1.7:1"
	public, guarded := Config{PublicURL: "https://pets.example"}, Config{PublicURL: "https://pets.example", MetricsToken: "open"}
	for _, c := range []struct {
		config              Config
		peer, header, value string
		want                int
	}{
		{Config{}, local, "Accept", "*/*", 200},
		{Config{}, away, "Authorization", "Bearer ", 403},
		{Config{}, local, "X-Real-IP", "203.0.113.9", 403},
		{public, local, "Accept", "*/*", 403},
		{guarded, local, "Authorization", "Bearer shut", 403},
		{guarded, away, "Authorization", "bearer open", 200},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/metrics", nil)
		r.RemoteAddr = c.peer
		r.Header.Set(c.header, c.value)
		if metrics(c.config)(w, r); w.Code != c.want || strings.Contains(w.Body.String(), "go_goroutines") != (c.want == 200) {
			t.Errorf("%+v: status %d", c, w.Code)
		}
	}
}

func TestAPanicCostsOneRequestAndNoSecret(t *testing.T) {
	var log bytes.Buffer
	mux := http.NewServeMux()
	mux.HandleFunc("POST /early/{code}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=1")
		panic(errors.New(r.PathValue("code")))
	})
	mux.HandleFunc("POST /late", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "half")
		w.(http.Flusher).Flush()
		panic("late")
	})
	observer := newObserver(slog.New(slog.NewTextHandler(&log, nil)))
	site := httptest.NewServer(observer.watch(newIntake(portion).limit(mux)))
	for path, want := range map[string]int{"/early/hunter2?pin=hunter2": 500, "/late": 200} {
		reply, err := http.Post(site.URL+path, "text/plain", strings.NewReader("hunter2"))
		if err != nil {
			t.Fatal(err)
		}
		_, err = io.ReadAll(reply.Body)
		if reply.Body.Close(); reply.StatusCode != want || (err != nil) != (want == 200) || len(reply.Cookies()) > 0 {
			t.Errorf("%s: status %d with %v, and the body ends with %v", path, reply.StatusCode, reply.Cookies(), err)
		}
	}
	site.Close()
	if text := log.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, `route="POST /early/{code}" status=500`) || !strings.Contains(text, "requests_test.go") {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestUploadsShareABoundedMemoryAndAllFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const memory, size, uploads = 16 * portion, 10 * portion, 20
		var held, finished atomic.Int64
		stored := make(chan struct{})
		handler := newIntake(memory).limit(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			var total int64
			for n := int64(1); n > 0; total += n {
				n, _ = io.CopyN(io.Discard, r.Body, 5000)
				held.Add(n)
				time.Sleep(time.Millisecond) // so that they all read side by side
			}
			if r.URL.Path == "/photo" {
				<-stored
			}
			if held.Add(-total); total == r.ContentLength {
				finished.Add(1)
			}
		}))
		post := func(path string, size int) {
			handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, path, bytes.NewReader(make([]byte, size))))
		}
		for range uploads {
			go post("/photo", size)
		}
		time.Sleep(time.Minute)
		post("/note", 2000)
		for range uploads {
			time.Sleep(time.Minute)
			if most := int64(memory + size + uploads*portion); held.Load() > most {
				t.Errorf("%d bytes are held, want at most %d", held.Load(), most)
			}
			stored <- struct{}{}
		}
		if synctest.Wait(); finished.Load() != uploads+1 {
			t.Errorf("%d requests were read whole, want %d", finished.Load(), uploads+1)
		}
	})
}

// pipeListener accepts one connection, whose time limits run on a test's clock.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error { close(l); return nil }
func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func dial(t *testing.T, handler http.HandlerFunc) net.Conn {
	client, conn := net.Pipe()
	listener := make(pipeListener, 1)
	listener <- conn
	server := &http.Server{Handler: newObserver(slog.New(slog.DiscardHandler)).watch(newIntake(uploadMemory).limit(handler))}
	go server.Serve(listener) //nolint:errcheck // it ends by being closed
	t.Cleanup(func() {
		client.Close()
		server.Close()
		time.Sleep(time.Second)
	})
	return client
}

func TestASlowPhoneIsServedAndAStalledOneIsDropped(t *testing.T) {
	for _, c := range []struct {
		pause  time.Duration
		pieces int
		want   error
	}{
		{stallLimit - time.Second, 20, nil},
		{stallLimit + time.Second, 2, os.ErrDeadlineExceeded},
		{stallLimit - time.Second, 40, os.ErrDeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			read := make(chan error, 1)
			phone := dial(t, func(_ http.ResponseWriter, r *http.Request) {
				_, err := io.ReadAll(r.Body)
				time.Sleep(10 * stallLimit) // waiting for the result
				read <- errors.Join(err, r.Context().Err())
			})
			go io.Copy(io.Discard, bufio.NewReader(phone)) //nolint:errcheck // it ends with the connection
			fmt.Fprintf(phone, "POST / HTTP/1.1\r\nHost: pets\r\nContent-Length: %d\r\n\r\n", c.pieces)
			for range c.pieces {
				time.Sleep(c.pause)
				fmt.Fprint(phone, "x")
			}
			if err := <-read; !errors.Is(err, c.want) {
				t.Errorf("%d pieces, %s apart: %v, want %v", c.pieces, c.pause, err, c.want)
			}
		})
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wrote := make(chan error)
		phone := dial(t, func(w http.ResponseWriter, _ *http.Request) {
			_, err := w.Write(make([]byte, 300<<10))
			wrote <- err
		})
		began := time.Now()
		fmt.Fprint(phone, "GET / HTTP/1.1\r\nHost: pets\r\n\r\n")
		if err := <-wrote; !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(began) != 210*time.Second {
			t.Errorf("after %s: %v", time.Since(began), err)
		}
	})
}

func TestPlainHTTPLeadsToTheDomainWhateverHostItNames(t *testing.T) {
	w := httptest.NewRecorder()
	redirectTo("https://pets.example")(w, httptest.NewRequest(http.MethodGet, "http://other.example/c/CODE?lang=zh", nil))
	if got := w.Header().Get("Location"); got != "https://pets.example/c/CODE?lang=zh" {
		t.Errorf("it leads to %q", got)
	}
}

// Package notifytest is a Web Push service on loopback, and the browser behind it.
//
// It shares no code with the sender: it checks each request by RFC 8030, its
// signature by RFC 8292, and decrypts it by RFC 8291.
package notifytest

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"satchel/internal/puppal/notify"
	"satchel/internal/safehttp"
	"satchel/internal/testenv"
)

// A Push is one message as it arrived.
type Push struct {
	Title, Body, Link, Tag string // of the payload
	Urgent                 bool

	TTL            time.Duration `json:"-"`
	Urgency, Topic string        `json:"-"`
	Subject        string        `json:"-"` // whom the sender names as its contact
	Key            string        `json:"-"` // the public key that signed it
}

// A Browser has one subscription. A request that breaks the standards fails the test.
type Browser struct {
	Subscription notify.Subscription
	// Client trusts the push service's loopback address, for [notify.Pusher].
	Client *safehttp.Client

	tb     testing.TB
	key    *ecdh.PrivateKey
	auth   []byte
	origin string

	mu      sync.Mutex
	pushes  []Push
	refusal int
}

// NewBrowser starts a push service that ends with the test, and subscribes to it.
func NewBrowser(tb testing.TB) *Browser {
	tb.Helper()
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		tb.Fatal(err)
	}
	b := &Browser{tb: tb, key: key, auth: []byte(rand.Text()[:16])}
	path, mux := "/push/"+rand.Text(), http.NewServeMux()
	mux.HandleFunc("POST "+path, b.serve)
	server := httptest.NewUnstartedServer(mux)
	b.origin = "http://" + server.Listener.Addr().String()
	server.Start()
	encode := base64.RawURLEncoding.EncodeToString
	b.Subscription = notify.Subscription{Endpoint: b.origin + path, P256dh: encode(key.PublicKey().Bytes()), Auth: encode(b.auth)}
	b.Client = safehttp.New(safehttp.Config{Trusted: []string{b.origin}, Getenv: func(string) string { return "" }})
	tb.Cleanup(server.Close)
	tb.Cleanup(b.Client.Close)
	return b
}

// Refuse makes the service answer with status from now on, or if that is zero, accept messages again.
func (b *Browser) Refuse(status int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refusal = status
}

// Pushes returns the messages so far, oldest first.
func (b *Browser) Pushes() []Push {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.pushes)
}

// Await returns the messages once there are at least n.
func (b *Browser) Await(n int) []Push {
	b.tb.Helper()
	testenv.Eventually(b.tb, fmt.Sprintf("the browser has %d pushes", n), func() bool { return len(b.Pushes()) >= n })
	return b.Pushes()
}

func (b *Browser) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil { // the sender died
		return
	}
	push, err := b.read(r.Header, body)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case err != nil:
		b.tb.Errorf("the push service got a bad request: %v", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
	case b.refusal != 0:
		http.Error(w, "refused for "+r.URL.Path, b.refusal)
	default:
		b.pushes = append(b.pushes, push)
		w.WriteHeader(http.StatusCreated)
	}
}

func (b *Browser) read(header http.Header, body []byte) (Push, error) {
	seconds, err := strconv.Atoi(header.Get("TTL"))
	push := Push{TTL: time.Duration(seconds) * time.Second, Urgency: header.Get("Urgency"), Topic: header.Get("Topic")}
	switch {
	case err != nil || seconds < 0:
		return push, errors.New("it has no TTL")
	case header.Get("Content-Encoding") != "aes128gcm":
		return push, errors.New("it is not in aes128gcm")
	case !slices.Contains([]string{"", "very-low", "low", "normal", "high"}, push.Urgency):
		return push, fmt.Errorf("its urgency is %q", push.Urgency)
	case !regexp.MustCompile(`^[\w-]{0,32}$`).MatchString(push.Topic):
		return push, fmt.Errorf("its topic is %q", push.Topic)
	case len(body) > 3000:
		return push, fmt.Errorf("its %d bytes would not reach Firefox on Android", len(body))
	}
	if push.Key, push.Subject, err = verify(header.Get("Authorization"), b.origin); err != nil {
		return push, err
	}
	payload, err := decrypt(body, b.key, b.auth)
	if err != nil {
		return push, err
	}
	err = json.Unmarshal(payload, &push)
	return push, err
}

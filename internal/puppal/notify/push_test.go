package notify_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/notify/notifytest"
	"satchel/internal/safehttp"
)

func subscribe(t *testing.T) (*notifytest.Browser, notify.Pusher) {
	t.Helper()
	keys, err := notify.NewKeys()
	if err != nil {
		t.Fatal(err)
	}
	browser := notifytest.NewBrowser(t)
	return browser, notify.Pusher{Keys: keys, Subscriber: "mailto:owner@example.com", Client: browser.Client}
}

func TestPush(t *testing.T) {
	t.Parallel()
	browser, pusher := subscribe(t)
	tagged, padded := alert, browser.Subscription
	tagged.Tag = "alert: 豆豆"
	key, _ := base64.RawURLEncoding.DecodeString(padded.P256dh)
	padded.P256dh = base64.StdEncoding.EncodeToString(key)
	if err := errors.Join(pusher.Push(t.Context(), browser.Subscription, tagged), pusher.Push(t.Context(), padded, notify.Message{Body: "hello"})); err != nil {
		t.Fatal(err)
	}
	got := browser.Await(2)
	want := notifytest.Push{
		Title: alert.Title, Body: note, Link: link, Tag: tagged.Tag, Urgent: true,
		TTL: 48 * time.Hour, Urgency: "high", Topic: got[0].Topic, Subject: "mailto:owner@example.com", Key: pusher.Keys.Public,
	}
	if got[0] != want || got[0].Topic == "" {
		t.Errorf("got %+v, want %+v", got[0], want)
	}
	if got[1].Body != "hello" || got[1].Urgent || got[1].Urgency != "normal" || got[1].Topic != "" {
		t.Errorf("an ordinary message is %+v", got[1])
	}
}

func TestAnyMessageFitsAPush(t *testing.T) {
	t.Parallel()
	browser, pusher := subscribe(t)
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		alphabet := [][]rune{[]rune(`"\`), []rune("汪🐕"), []rune("a<")}[random.IntN(3)]
		runes := make([]rune, 1+random.IntN(1<<random.IntN(14)))
		for i := range runes {
			runes[i] = alphabet[random.IntN(2)]
		}
		return string(runes)
	}
	for i := range 100 {
		m := notify.Message{Title: text(), Body: text(), Link: text(), Tag: text()}
		if err := pusher.Push(t.Context(), browser.Subscription, m); err != nil {
			t.Fatal(err)
		}
		got := browser.Pushes()[i]
		start, wasCut := strings.CutSuffix(got.Body, "…")
		if !strings.HasPrefix(m.Body, start) || wasCut && len(start) < 400 || !wasCut && start != m.Body || got.Link != m.Link && got.Link != "" {
			t.Fatalf("%+v arrived as %+v", m, got)
		}
	}
}

func TestPushRefusals(t *testing.T) {
	t.Parallel()
	browser, pusher := subscribe(t)
	for status, gone := range map[int]bool{404: true, 410: true, 403: false, 429: false, 500: false} {
		browser.Refuse(status)
		err := pusher.Push(t.Context(), browser.Subscription, alert)
		if err == nil || errors.Is(err, notify.ErrGone) != gone || strings.Contains(err.Error(), path.Base(browser.Subscription.Endpoint)) {
			t.Errorf("%d gives %v", status, err)
		}
	}
	pusher.Keys = notify.Keys{}
	if err := pusher.Push(t.Context(), browser.Subscription, alert); !strings.Contains(fmt.Sprint(err), "keys") {
		t.Errorf("no keys give %v", err)
	}
}

// homeNetwork has a private address for every name, and connects to nothing.
type homeNetwork struct{ t *testing.T }

func (homeNetwork) Resolve(context.Context, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("10.0.0.7")}, nil
}

func (n homeNetwork) Dial(_ context.Context, address netip.AddrPort) (net.Conn, error) {
	n.t.Errorf("%v was dialled", address)
	return nil, net.ErrClosed
}

func TestAnEndpointIsNotTrusted(t *testing.T) {
	t.Parallel()
	browser, pusher := subscribe(t)
	refused := func(what string, client *safehttp.Client, endpoint string) error {
		t.Helper()
		sub := browser.Subscription
		sub.Endpoint, pusher.Client = endpoint, client
		err := pusher.Push(t.Context(), sub, alert)
		if err == nil || len(browser.Pushes()) > 0 || strings.Contains(err.Error(), path.Base(endpoint)) {
			t.Errorf("%s gives %v", what, err)
		}
		return err
	}
	guarded := safehttp.New(safehttp.Config{Network: homeNetwork{t}, Getenv: func(string) string { return "" }})
	for _, err := range []error{refused("loopback", nil, browser.Subscription.Endpoint), refused("a private name", guarded, "https://push.example/hunter22")} {
		if _, private := errors.AsType[*safehttp.PrivateError](err); !private {
			t.Errorf("the guard did not stop it: %v", err)
		}
	}
	redirect := httptest.NewServer(http.RedirectHandler(browser.Subscription.Endpoint, http.StatusTemporaryRedirect))
	defer redirect.Close()
	_ = refused("a redirect", safehttp.New(safehttp.Config{Trusted: []string{"127.0.0.1"}}), redirect.URL+"/hunter22")
}

func TestCheckSubscription(t *testing.T) {
	t.Parallel()
	good := notifytest.NewBrowser(t).Subscription
	good.Endpoint = "https://push.example/abc"
	if err := good.Check(); err != nil {
		t.Error(err)
	}
	for sub, field := range map[notify.Subscription]string{
		{"http://push.example/abc", good.P256dh, good.Auth}:                 "endpoint",
		{"https://me@push.example/", good.P256dh, good.Auth}:                "endpoint",
		{good.Endpoint + strings.Repeat("a", 5000), good.P256dh, good.Auth}: "endpoint",
		{"", good.P256dh, good.Auth}:                                        "endpoint",
		{good.Endpoint, "B" + strings.Repeat("A", 86), good.Auth}:           "p256dh",
		{good.Endpoint, good.P256dh, good.Auth[:8]}:                         "auth",
	} {
		if err := sub.Check(); !strings.Contains(fmt.Sprint(err), field) {
			t.Errorf("%+v gives %v, want a word on %s", sub, err, field)
		}
	}
}

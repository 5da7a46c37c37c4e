package notify

import (
	"cmp"
	"context"
	"crypto/ecdh"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/SherClockHolmes/webpush-go"

	"satchel/internal/safehttp"
)

const (
	// recordSize is below the 3000 bytes that reach Firefox on Android.
	recordSize = 2800
	// maxPayload leaves room for the header, the delimiter and the tag (RFC 8291, section 4).
	maxPayload  = recordSize - 86 - 1 - 16
	maxEndpoint = 4096
	maxTag      = 128
	// keptFor is how long a push service holds a message for a phone that is off.
	keptFor = 48 * time.Hour
)

// ErrGone means that a subscription has ended for good, and should be forgotten.
var ErrGone = errors.New("the browser's subscription has ended")

// Keys identify this installation to push services (RFC 8292). They are in
// base64url, and Public is a browser's applicationServerKey. New keys end every subscription.
type Keys struct{ Public, Private string }

// NewKeys returns new keys, to be stored.
func NewKeys() (Keys, error) {
	private, public, err := webpush.GenerateVAPIDKeys()
	return Keys{Public: public, Private: private}, err
}

// A Subscription is a browser's PushSubscription. Its keys are in base64.
type Subscription struct{ Endpoint, P256dh, Auth string }

// Check reports whether s is well formed. Whether its host may be contacted is
// decided at each push.
func (s Subscription) Check() error {
	const fix = "; turn notifications off and on again in that browser"
	if u, err := url.Parse(s.Endpoint); err != nil || u.Hostname() == "" || u.User != nil || len(s.Endpoint) > maxEndpoint ||
		u.Scheme != "https" && (u.Scheme != "http" || !safehttp.IsLoopback(u.Hostname())) {
		return errors.New("the subscription's endpoint is not an https address" + fix)
	}
	if _, err := ecdh.P256().NewPublicKey(decodeKey(s.P256dh)); err != nil {
		return errors.New("the subscription's p256dh is not a P-256 public key" + fix)
	}
	if len(decodeKey(s.Auth)) != 16 {
		return errors.New("the subscription's auth is not 16 bytes in base64" + fix)
	}
	return nil
}

// decodeKey reads base64 of either alphabet, padded or not, or returns nil.
func decodeKey(text string) []byte {
	key, err := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_").Replace(strings.TrimRight(text, "=")))
	if err != nil {
		return nil
	}
	return key
}

// A Pusher sends Web Push messages.
type Pusher struct {
	Keys Keys
	// Subscriber is a mail address or an https URL at which a push service can
	// reach whoever runs this installation. Apple refuses an empty one, or localhost.
	Subscriber string
	// Client contacts the endpoints. If nil, it is one that trusts no private address.
	Client *safehttp.Client
}

var publicOnly = sync.OnceValue(func() *safehttp.Client { return safehttp.New(safehttp.Config{}) })

// Push sends the JSON object {title, body, link, tag, urgent} to a browser.
func (p Pusher) Push(ctx context.Context, sub Subscription, m Message) error {
	if err := sub.Check(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	if p.Client == nil {
		p.Client = publicOnly()
	}
	options := &webpush.Options{
		HTTPClient: noRedirects{p.Client}, RecordSize: recordSize, TTL: int(keptFor.Seconds()), Urgency: webpush.UrgencyNormal,
		Subscriber: strings.TrimPrefix(p.Subscriber, "mailto:"), VAPIDPublicKey: p.Keys.Public, VAPIDPrivateKey: p.Keys.Private,
	}
	if m.Urgent {
		options.Urgency = webpush.UrgencyHigh
	}
	encode := base64.RawURLEncoding.EncodeToString
	if m.Tag != "" { // a topic is at most 32 characters of base64url, which the service can read
		digest := sha256.Sum256([]byte(m.Tag))
		options.Topic = encode(digest[:24])
	}
	if len(decodeKey(p.Keys.Private)) != 32 {
		return errors.New("the Web Push keys are missing or damaged")
	}
	to := &webpush.Subscription{Endpoint: sub.Endpoint, Keys: webpush.Keys{P256dh: encode(decodeKey(sub.P256dh)), Auth: encode(decodeKey(sub.Auth))}}
	resp, err := webpush.SendNotificationWithContext(ctx, payload(m), to, options)
	if err != nil {
		return fmt.Errorf("the push service cannot be reached: %w", cmp.Or(ctx.Err(), err))
	}
	defer resp.Body.Close()
	reason, _ := io.ReadAll(io.LimitReader(resp.Body, 4096))
	switch {
	case resp.StatusCode/100 == 2:
		return nil
	case resp.StatusCode == http.StatusNotFound, resp.StatusCode == http.StatusGone:
		return ErrGone
	default:
		return fmt.Errorf("the push service answered %d: %s", resp.StatusCode, conceal(string(reason), sub.Endpoint))
	}
}

// noRedirects sends a request once. Unlike those of [http.Client], its errors
// do not quote the address, which lets anyone who has it send to the browser.
type noRedirects struct{ client *safehttp.Client }

func (n noRedirects) Do(req *http.Request) (*http.Response, error) { return n.client.RoundTrip(req) }

func payload(m Message) []byte {
	m = m.tidy()
	return []byte(fit(m.Body, maxPayload, func(body string) string {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(map[string]any{"title": m.Title, "body": body, "link": m.Link, "tag": cut(oneLine(m.Tag), maxTag), "urgent": m.Urgent})
		return text.String()
	}))
}

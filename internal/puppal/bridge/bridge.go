// Package bridge lets an app manage PupPal's Hermes profile and its gateway over HTTP.
//
// Every answer is JSON, and a failure is {"error", "how_to_fix"}. No request can name
// a program, an argument, a source or an address to contact.
package bridge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/hermesprofile"
	"satchel/internal/tool"
)

const (
	// DefaultListen is where the bridge listens unless it is told otherwise.
	DefaultListen = "127.0.0.1:8742"
	// TokenVariable holds the bearer token.
	TokenVariable = "PUPPAL_BRIDGE_TOKEN"
	// WorkerVariable holds [Config.WorkerURL].
	WorkerVariable = "PUPPAL_WORKER_URL"

	minTokenLength   = 16
	minTokenAlphabet = 6 // different characters
)

// A Config says how to run the bridge.
type Config struct {
	Token string
	// /worker/status probes WorkerURL, or else ServiceURL. For one that is empty, the profile's .env says.
	WorkerURL, ServiceURL string
	// Install adds what the bridge does not know to the options, and installs.
	Install func(context.Context, hermesctl.Hermes, hermesprofile.Options) (hermesprofile.Report, error)
	Log     *slog.Logger
}

type bridge struct {
	Config
	digest [sha256.Size]byte
	// changing is held while the profile or the gateway is changed.
	changing sync.Mutex

	finding sync.Mutex
	hermes  hermesctl.Hermes
	foundAt time.Time
}

// New returns the bridge's handler. It refuses a token that could be guessed.
func New(config Config) (_ http.Handler, err error) {
	token := strings.TrimSpace(config.Token)
	if err := checkToken(token); err != nil {
		return nil, err
	}
	if _, err := hermesprofile.CleanURL(config.WorkerURL); err != nil {
		return nil, errWorkerURL
	}
	if config.ServiceURL, err = hermesprofile.CleanURL(config.ServiceURL); err != nil {
		return nil, err
	}
	return &bridge{Config: config, digest: sha256.Sum256([]byte(token))}, nil
}

func checkToken(token string) error {
	const fix = "set it to a random secret, such as the output of `openssl rand -hex 32`"
	switch alphabet := slices.Compact(slices.Sorted(slices.Values([]byte(token)))); {
	case token == "":
		return tool.Problemf("%s is not set, and the bridge does not start without a token", TokenVariable).Fixf(fix)
	case !regexp.MustCompile(`^[!-~]+$`).MatchString(token):
		return tool.Problemf("%s has a space or a character that a header cannot carry", TokenVariable).Fixf(fix)
	case len(token) < minTokenLength || len(alphabet) < minTokenAlphabet:
		return tool.Problemf("%s is too easy to guess: it needs %d characters, %d of them different", TokenVariable, minTokenLength, minTokenAlphabet).Fixf(fix)
	}
	return nil
}

// Listen listens on a host and a port. A port alone is on loopback, and nothing means [DefaultListen].
func Listen(address string) (net.Listener, error) {
	address = cmp.Or(strings.TrimSpace(address), DefaultListen)
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, tool.Problemf("cannot listen on %s: %v", address, err).Fixf("choose a free port with --listen, as in %s", DefaultListen)
	}
	return listener, nil
}

// Serve answers requests until the context ends, and then finishes those that it has begun.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

// A failure is a refusal with a status other than 500.
type failure struct {
	status int
	*tool.Refusal
}

func (b *bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status := http.StatusOK
	answer, err := b.answer(w.Header(), r)
	if f, ok := errors.AsType[failure](err); ok {
		status, answer = f.status, f.Refusal
	} else if err != nil {
		status, answer = http.StatusInternalServerError, asRefusal(err)
	}
	if r.Method == http.MethodPost && routes[r.URL.Path].serve != nil {
		b.Log.Info("bridge", "route", r.URL.Path, "status", status, "from", r.RemoteAddr)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // the client has gone
}

func asRefusal(err error) *tool.Refusal {
	if refusal, ok := errors.AsType[*tool.Refusal](err); ok {
		return refusal
	}
	return tool.Problemf("%v", err).Fixf("try again; if it persists, run `puppal hermes install` on that machine")
}

func (b *bridge) answer(header http.Header, r *http.Request) (any, error) {
	route, known := routes[r.URL.Path]
	switch {
	case !b.admits(r):
		header.Set("WWW-Authenticate", `Bearer realm="puppal-bridge"`)
		return nil, failure{http.StatusUnauthorized, tool.Problemf("the token is missing or wrong").Fixf("send the header Authorization: Bearer, followed by the bridge's %s", TokenVariable)}
	case !known:
		return nil, failure{http.StatusNotFound, tool.Problemf("there is no such route").Fixf("use one of %s", routeList())}
	case r.Method != route.method:
		header.Set("Allow", route.method)
		return nil, failure{http.StatusMethodNotAllowed, tool.Problemf("%s does not take that method", r.URL.Path).Fixf("use %s", route.method)}
	}
	asked, err := readRequest(r)
	if err != nil {
		return nil, err
	}
	ctx := r.Context()
	if r.Method == http.MethodPost {
		ctx = context.WithoutCancel(ctx) // a phone that loses its signal must not leave half an update
		b.changing.Lock()
		defer b.changing.Unlock()
	}
	asked.hermes, asked.noHermes = b.findHermes(ctx)
	if route.needs >= hermes && asked.noHermes != nil {
		return nil, failure{http.StatusServiceUnavailable, asked.noHermes}
	}
	if route.needs >= profile && !hermesctl.ReadProfile().Installed {
		return nil, failure{http.StatusConflict, tool.Problem(hermesctl.ErrNoProfile.Problem).Fixf("POST /profile/install, or %s", hermesctl.ErrNoProfile.Fix)}
	}
	return route.serve(b, ctx, asked)
}

// admits compares digests, so that the time taken shows nothing of the token, not even its length.
func (b *bridge) admits(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	digest := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return subtle.ConstantTimeCompare(digest[:], b.digest[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

// findHermes remembers a usable Hermes for a minute, as to ask takes Python a second.
func (b *bridge) findHermes(ctx context.Context) (hermesctl.Hermes, *tool.Refusal) {
	b.finding.Lock()
	defer b.finding.Unlock()
	if time.Since(b.foundAt) > time.Minute {
		h, err := hermesctl.Find(ctx)
		if err != nil {
			return h, asRefusal(err)
		}
		b.hermes, b.foundAt = h, time.Now()
	}
	return b.hermes, nil
}

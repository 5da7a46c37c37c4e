package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/hermesprofile"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// A need is what a route cannot do without. Each includes those before it.
type need int

const (
	nothing need = iota
	hermes
	profile
)

var routes = map[string]struct {
	method string
	needs  need
	serve  func(*bridge, context.Context, request) (any, error)
}{
	"/health":          {http.MethodGet, nothing, (*bridge).health},
	"/worker/status":   {http.MethodGet, nothing, (*bridge).workerStatus},
	"/profile/list":    {http.MethodGet, hermes, (*bridge).profileList},
	"/profile/status":  {http.MethodGet, hermes, (*bridge).profileStatus},
	"/profile/install": {http.MethodPost, hermes, (*bridge).profileInstall},
	"/skills":          {http.MethodGet, profile, (*bridge).skills},
	"/gateway/status":  {http.MethodGet, hermes, (*bridge).gatewayStatus},
	"/gateway/start":   {http.MethodPost, profile, (*bridge).gatewayStart},
	"/gateway/stop":    {http.MethodPost, profile, (*bridge).gatewayStop},
}

func routeList() string { return strings.Join(slices.Sorted(maps.Keys(routes)), ", ") }

// A request is an optional body, and the Hermes to answer it with.
type request struct {
	// Profile can only be ours. It is read so that another is refused, and not taken for ours.
	Profile  string `json:"profile"`
	To       string `json:"to"`
	Jobs     *bool  `json:"jobs"`
	Timezone string `json:"timezone"`

	hermes   hermesctl.Hermes
	noHermes *tool.Refusal
}

const maxBody = 4 << 10

func readRequest(r *http.Request) (asked request, err error) {
	body := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxBody))
	body.DisallowUnknownFields()
	if err := body.Decode(&asked); err != nil && !errors.Is(err, io.EOF) {
		return asked, failure{http.StatusBadRequest, tool.Problemf("cannot use the body: %v", err).
			Fixf("send none, or up to %d bytes of JSON with to, jobs or timezone; the bridge installs only PupPal's own profile", maxBody)}
	}
	for _, name := range append(r.URL.Query()["profile"], asked.Profile) {
		if name = strings.TrimSpace(name); name != "" && !strings.EqualFold(name, hermesctl.ProfileName) {
			return asked, failure{http.StatusBadRequest, tool.Problemf("the bridge manages only the profile %s", hermesctl.ProfileName).Fixf("leave profile out")}
		}
	}
	return asked, nil
}

type object = map[string]any

// withProblem makes a route that works without Hermes say what to install all the same.
func (r request) withProblem(answer object) object {
	if r.noHermes != nil {
		answer["problem"] = r.noHermes
	}
	return answer
}

func (*bridge) health(_ context.Context, r request) (any, error) {
	return r.withProblem(object{"status": "ok", "version": version.Number, "hermes": r.hermes}), nil
}

func (*bridge) profileList(context.Context, request) (any, error) {
	return object{"profiles": hermesctl.ReadProfiles()}, nil
}

func (*bridge) profileStatus(_ context.Context, r request) (any, error) {
	return r.hermes.Status(), nil
}

func (b *bridge) profileInstall(ctx context.Context, r request) (any, error) {
	options := hermesprofile.Options{To: r.To, Jobs: r.Jobs, Timezone: r.Timezone}
	if err := options.Clean(); err != nil {
		return nil, failure{http.StatusBadRequest, asRefusal(err)}
	}
	report, err := b.Install(ctx, r.hermes, options)
	if err != nil {
		return nil, asRefusal(err).With("done", report.Done)
	}
	return object{"profile": hermesctl.ReadProfile(), "done": report.Done, "next": report.Next}, nil
}

func (*bridge) skills(context.Context, request) (any, error) {
	return object{"skills": hermesctl.ReadSkills()}, nil
}

func (*bridge) gatewayStatus(context.Context, request) (any, error) {
	return hermesctl.ReadGateway(), nil
}

func (*bridge) gatewayStart(ctx context.Context, r request) (any, error) {
	return withGateway(r.hermes.StartGateway(ctx))
}

func (*bridge) gatewayStop(ctx context.Context, r request) (any, error) {
	return withGateway(r.hermes.StopGateway(ctx))
}

func withGateway(g hermesctl.Gateway, err error) (any, error) {
	if err != nil {
		return nil, asRefusal(err).With("gateway", g)
	}
	return g, nil
}

var errWorkerURL = tool.Problemf("%s cannot be used", WorkerVariable).Fixf("set it to an http:// or https:// address with no password or query, or unset it")

// workerStatus asks our own service for its health, and any other address as it is.
func (b *bridge) workerStatus(ctx context.Context, r request) (any, error) {
	address, err := hermesprofile.CleanURL(cmp.Or(b.WorkerURL, hermesctl.ReadEnv()[WorkerVariable]))
	if err != nil {
		return nil, errWorkerURL
	}
	if service := cmp.Or(b.ServiceURL, hermesprofile.Client().URL); address == "" || address == service {
		address = service + "/healthz"
	}
	start := time.Now()
	status, err := hermesprofile.Probe(ctx, address)
	if err != nil {
		return r.withProblem(object{"url": address, "reachable": false, "healthy": false, "reason": err.Error()}), nil
	}
	return r.withProblem(object{
		"url": address, "reachable": true, "healthy": status < http.StatusBadRequest, "status": status, "latency_ms": time.Since(start).Milliseconds(),
	}), nil
}

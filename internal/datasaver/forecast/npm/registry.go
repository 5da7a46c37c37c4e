package npm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/forecast/npm/semver"
	"satchel/internal/datasaver/lookup"
)

// listingBudget is the session's cost after which no more lists of versions are
// fetched, so that the packages found so far can still be measured.
const listingBudget = 3 << 20

var (
	errLocalRegistry = errors.New("the registry is on this machine")
	errOddReply      = errors.New("the registry's answer is not package metadata")
)

// A registry answers for the registries that the settings name.
type registry struct {
	*settings
	releases sync.Map // address to func() (*lookup.Response, error)
	listings sync.Map // address to func() (*listing, error)
	lengths  sync.Map // address to func() (int64, error)
	nodeOnce sync.Once
	node     semver.Version
	hasNode  bool
}

// A release is a registry's record of one version.
type release struct {
	graph.Manifest
	Deprecated any
	Engines    struct{ Node string }
}

// A listing is a package's abbreviated metadata.
type listing struct {
	Tags     map[string]string          `json:"dist-tags"`
	Versions map[string]json.RawMessage `json:"versions"`
}

// pick returns the package that the client would choose for a spec.
func (r *registry) pick(ctx context.Context, spec graph.Spec) (*graph.Package, error) {
	if spec.Origin != graph.Registry {
		p := &graph.Package{Name: show(spec.Name), Origin: spec.Origin}
		if spec.Origin == graph.Tarball {
			p.URL = spec.Selector
		}
		return p, nil
	}
	chosen, err := r.choose(ctx, spec)
	if err != nil {
		return nil, &packageError{show(spec.Name), err}
	}
	if r.client != npm && r.client != pnpm { // the others fetch bundled packages all the same
		chosen.BundleDependencies, chosen.BundledDependencies = nil, nil
	}
	p := chosen.Package()
	p.Name = spec.Name
	return p, nil
}

// choose first asks for the one version that is likely to do. That takes a few
// kilobytes, where the list of a busy package's versions takes megabytes.
func (r *registry) choose(ctx context.Context, spec graph.Spec) (*release, error) {
	if !graph.ValidName(spec.Name) {
		return nil, errors.New("this is not a package's name")
	}
	base, err := r.registry(spec.Name)
	if err != nil {
		return nil, err
	} else if r.session.IsLocal(base) {
		return nil, errLocalRegistry
	}
	address := base + "/" + strings.Replace(spec.Name, "/", "%2f", 1)

	wanted, isRange := semver.ParseRange(spec.Selector)
	selector, keep := r.defaultTag(), lookup.Briefly
	version, exact := semver.Parse(spec.Selector)
	if exact {
		selector, keep = version.String(), lookup.Forever
	} else if !isRange {
		selector = spec.Selector
	}
	decides := func(one *release) bool {
		return one != nil && spec.Accepts(&graph.Package{Version: one.Version}) && (exact || !isRange || r.prefersTagged(ctx, one))
	}
	likely := r.release(ctx, address, selector, keep)
	if decides(likely) {
		return likely, nil
	}

	list, err := r.listing(ctx, address)
	if errors.Is(err, lookup.ErrTraffic) && likely != nil && spec.Accepts(likely.Package()) {
		return likely, nil // seldom far from the client's choice
	} else if err != nil {
		return nil, err
	}
	if tagged := decodeRelease(list.Versions[list.Tags[selector]]); decides(tagged) {
		return tagged, nil
	}
	if best := r.best(ctx, list, wanted); best != nil {
		return best, nil
	}
	return nil, errors.New("no version matches")
}

func (r *registry) defaultTag() string { return cmp.Or(r.text("tag"), "latest") }

// prefersTagged reports whether the default tag's release wins over the others in a range.
func (r *registry) prefersTagged(ctx context.Context, tagged *release) bool {
	return r.client != berry && (r.client != npm || r.drawbacks(ctx, tagged) == 0)
}

// best returns the highest release in a range among those with the fewest drawbacks.
func (r *registry) best(ctx context.Context, list *listing, wanted semver.Range) *release {
	type candidate struct {
		semver.Version
		record json.RawMessage
	}
	var candidates []candidate
	for text, record := range list.Versions {
		if version, ok := semver.Parse(text); ok && wanted.Contains(version) {
			candidates = append(candidates, candidate{version, record})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return b.Compare(a.Version) })
	var best *release
	for _, c := range candidates {
		if one := decodeRelease(c.record); one != nil && (best == nil || r.drawbacks(ctx, one) < r.drawbacks(ctx, best)) {
			if best = one; r.drawbacks(ctx, best) == 0 {
				break
			}
		}
	}
	return best
}

// drawbacks ranks a release as npm does: needing another Node is worse than
// being deprecated. pnpm and later Yarns mind only the second.
func (r *registry) drawbacks(ctx context.Context, one *release) int {
	rank := 0
	if r.client != yarn && r.client != bun && one.Deprecated != nil && one.Deprecated != false && one.Deprecated != "" {
		rank++
	}
	if r.client == npm && one.Engines.Node != "" && !r.session.Remote() {
		r.nodeOnce.Do(func() {
			out, _ := r.session.Ask(ctx, "node", nil, "--version") // without an answer, any will do
			r.node, r.hasNode = semver.Parse(string(out))
		})
		if wanted, ok := semver.ParseRange(one.Engines.Node); r.hasNode && (!ok || !wanted.Contains(r.node)) {
			rank += 2
		}
	}
	return rank
}

// release returns the record of a version or tag, or nil: not every registry serves them.
func (r *registry) release(ctx context.Context, address, selector string, keep lookup.Freshness) *release {
	if !graph.ValidName(selector) || selector[0] == '@' {
		return nil
	}
	address += "/" + selector
	response, err := once(&r.releases, address, func() (*lookup.Response, error) {
		return r.session.Get(ctx, lookup.Request{URL: address, Keep: keep})
	})
	if err != nil {
		return nil
	}
	return decodeRelease(response.Body)
}

func decodeRelease(data []byte) *release {
	var one release
	if graph.Decode(data, &one) != nil || one.Version == "" || one.Dist.Tarball == "" {
		return nil
	}
	return &one
}

func (r *registry) listing(ctx context.Context, address string) (*listing, error) {
	return once(&r.listings, address, func() (*listing, error) {
		if r.session.Cost() > listingBudget {
			return nil, lookup.ErrTraffic
		}
		header := http.Header{"Accept": {"application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8"}}
		response, err := r.session.Get(ctx, lookup.Request{URL: address, Header: header, Keep: lookup.Briefly})
		if err != nil {
			return nil, err
		}
		var list listing
		if graph.Decode(response.Body, &list) != nil || list.Versions == nil {
			return nil, errOddReply
		}
		return &list, nil
	})
}

// tarball returns the address that the client would fetch a package from. In a
// lock, none or the default registry's stands for the configured registry.
func (r *registry) tarball(p *graph.Package) (string, error) {
	base, err := r.registry(p.Name)
	rest, atDefault := strings.CutPrefix(p.URL, defaultRegistry()+"/")
	switch {
	case p.URL != "" && !atDefault:
		return p.URL, nil
	case err != nil:
		return "", err
	case atDefault:
		return base + "/" + rest, nil
	case !graph.ValidName(p.Name) || p.Version == "":
		return "", errors.New("the lock does not say where it is")
	default:
		return fmt.Sprintf("%s/%s/-/%s-%s.tgz", base, p.Name, path.Base(p.Name), url.PathEscape(p.Version)), nil
	}
}

// measure returns the address and length of a package's tarball.
func (r *registry) measure(ctx context.Context, p *graph.Package) (address string, length int64, err error) {
	if address, err = r.tarball(p); err != nil {
		return "", 0, err
	} else if r.session.IsLocal(address) {
		return "", 0, errLocalRegistry
	}
	keep := lookup.Forever // a published version never changes
	if p.Origin == graph.Tarball {
		keep = lookup.Briefly
	}
	length, err = once(&r.lengths, address, func() (int64, error) {
		return r.session.Length(ctx, lookup.Request{URL: address, Keep: keep})
	})
	return address, length, err
}

// once computes the value of a key once, however many ask at the same time.
func once[T any](results *sync.Map, key string, compute func() (T, error)) (T, error) {
	result, _ := results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (T, error))()
}

package gomod

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/module"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

var nothing = forecast.Size{Certainty: forecast.Exact, None: true}

func (r *request) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	set, err := loadSettings(ctx, s, r)
	if err != nil {
		return forecast.Size{}, err
	}
	src := &source{session: s, cache: set["GOMODCACHE"], proxies: parseProxies(set["GOPROXY"]), private: set["GONOPROXY"]}
	if !src.isRemote() || set["GO111MODULE"] == "off" {
		return nothing, nil
	}
	p := &plan{
		graph:   &graph{source: src, selected: map[string]string{}},
		request: r, settings: set, flags: set.withDefaults(r.flags),
		needed: map[module.Version]bool{}, certainty: forecast.Exact,
	}
	if err := p.openProject(); errors.Is(err, errNoModule) && (r.action == compile || r.action == tool) {
		return nothing, nil
	} else if err != nil {
		return forecast.Size{}, err
	}
	p.make(ctx)
	return p.size(ctx)
}

func (p *plan) openProject() error {
	r := p.request
	if p.project = (&project{}); r.action == outside {
		return nil
	}
	work := p.settings["GOWORK"]
	if r.action == get || r.action == tidy {
		work = "off" // they work on one module
	}
	loaded, err := loadProject(p.source.session, r.dir, work, p.flags["modfile"].Text)
	switch {
	case err == nil:
		p.project = loaded
	case (r.action == get || r.action == download) && len(r.operands) > 0 && !isLocal(r.operands[0].Text):
		if !errors.Is(err, errNoModule) {
			p.doubt(forecast.Estimate, "sized as for a new module: "+err.Error())
		}
	default:
		return err
	}
	return nil
}

// size asks for the length of each needed archive that the cache lacks.
func (p *plan) size(ctx context.Context) (forecast.Size, error) {
	archives := map[module.Version]bool{}
	for m, certain := range p.needed {
		if p.isMissing(m) {
			archives[p.actual(m)] = true
			if !certain {
				p.doubt(forecast.AtMost, "includes required modules that may never be imported")
			}
		}
	}
	var size forecast.Size
	if m, ok := p.settings.toolchain(p.toolchains); ok && p.source.unpacked(m) == "" && !p.source.has(m) {
		archives[m] = true
		p.notes = append(p.notes, "includes another Go toolchain")
		size.Cheaper = "GOTOOLCHAIN=local, with versions that accept " + p.settings["GOVERSION"] + ", fetches no toolchain"
	}
	missing := slices.Collect(maps.Keys(archives))
	module.Sort(missing)
	lengths, errs := forecast.InParallel(missing, func(m module.Version) (int64, error) { return p.source.archiveSize(ctx, m) })
	for i, m := range missing {
		if errs[i] != nil {
			p.fail(m, errs[i])
			continue
		}
		size.Files = append(size.Files, forecast.File{Name: m.Path + " " + m.Version, Bytes: lengths[i], ID: "go " + m.String()})
	}

	if len(p.failures) > 0 {
		reason := p.failures[0]
		if others := len(slices.Compact(slices.Sorted(slices.Values(p.failures)))) - 1; others > 0 {
			reason += fmt.Sprintf(" (and %d more)", others)
		}
		if len(size.Files) == 0 {
			return forecast.Size{}, errors.New(reason)
		}
		p.doubt(forecast.AtLeast, "left out "+reason)
	}
	if p.source.cache != "" {
		p.notes = append(p.notes, "less what the module cache holds")
	}
	// A command that asks for modules by name deserves the answer "nothing needed".
	named := p.request.action == get || p.request.action == outside && p.request.verb != "run"
	size.None = len(size.Files) == 0 && !named
	size.Certainty, size.Notes = p.certainty, p.notes
	return size, nil
}

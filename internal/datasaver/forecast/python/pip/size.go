package pip

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
	"satchel/internal/datasaver/lookup"
)

// maxSkipped is how many of the unread words and lines a note spells out.
const maxSkipped = 3

func (r run) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	target := r.environment(ctx, s)
	r.args = r.configured(s, target.Prefix)
	w, err := r.sources(ctx, s)
	if err != nil {
		return forecast.Size{}, err
	}
	offline := len(w.Skipped) == 0 && !w.indexes().Remote(s)
	w.gather()
	request := r.request(w, target)
	request.Cached = r.cache(s, target).holds
	size, err := w.size(ctx, s, request)
	switch {
	case err != nil && len(w.Skipped) > 0:
		return size, fmt.Errorf("%w; %s", err, w.whySkipped())
	case err != nil, size.None && offline:
		return size, err
	case len(w.Skipped) > 0 && len(size.Files) == 0:
		return forecast.Size{}, errors.New(w.whySkipped())
	case len(w.Skipped) > 0:
		size.Certainty, size.Failed, size.Notes = forecast.AtLeast, true, append(size.Notes, w.whySkipped())
	case len(size.Files) == 0 && w.onlyPaths():
		size.None = true
	case r.args.Has("--dry-run") && len(size.Files) > 0:
		size.Certainty = size.Certainty.And(forecast.AtMost)
		size.Notes = append(size.Notes, "in a dry run, only older versions of pip fetch the files")
	}
	return size, nil
}

func (r run) request(w *wanted, target resolve.Target) resolve.Request {
	request := resolve.Request{
		Target: retarget(target, r.args), Indexes: w.indexes(), Requirements: w.Requirements, Constraints: w.Constraints,
		Pre: w.Pre, Formats: w.Formats, PreferBinary: w.PreferBinary,
		Reinstall:            resolve.Selection{All: r.args.Has("--force-reinstall")},
		NoDeps:               r.args.Has("--no-deps", "--no-dependencies"),
		IgnoreRequiresPython: r.args.Has("--ignore-requires-python"),
		NoBuildIsolation:     r.args.Has("--no-build-isolation"),
		Client:               "pip",
		DownloadsToInspect:   true,
	}
	if r.subcommand != "install" || r.args.Has("-I", "--ignore-installed", "-t", "--target") {
		request.Target.Installed = nil
	}
	if r.args.Has("-U", "--upgrade") {
		strategy, _ := r.args.Value("--upgrade-strategy")
		request.Upgrade.All = strategy.Text == "eager"
		for _, requirement := range w.Requirements {
			request.Upgrade.Names = append(request.Upgrade.Names, requirement.Name)
		}
	}
	limit, _ := r.args.Value("--uploaded-prior-to")
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if date, err := time.ParseInLocation(layout, limit.Text, time.Local); err == nil {
			request.ExcludeNewer = date
		}
	}
	return request
}

// size adds the packages of lock files to those that need resolving.
func (w *wanted) size(ctx context.Context, s *lookup.Session, request resolve.Request) (forecast.Size, error) {
	resolved, err := request.Size(ctx, s)
	if err != nil || len(w.locks) == 0 {
		return resolved, err
	}
	var packages []pep.LockedPackage
	for _, lock := range w.locks {
		packages = append(packages, lock.Select(request.Target.Markers, nil, lock.DefaultGroups)...)
	}
	size, err := request.SizeLocked(ctx, s, packages)
	if err == nil && !resolved.None {
		size.Files, size.Notes = append(size.Files, resolved.Files...), append(size.Notes, resolved.Notes...)
		size.Certainty = size.Certainty.And(resolved.Certainty)
	}
	return size, err
}

func (w *wanted) onlyPaths() bool {
	return len(w.locks) == 0 && !slices.ContainsFunc(w.Requirements, func(r pep.Requirement) bool { return r.Path == "" })
}

func (w *wanted) whySkipped() string {
	reasons := strings.Join(w.Skipped[:min(len(w.Skipped), maxSkipped)], "; ")
	if more := len(w.Skipped) - maxSkipped; more > 0 {
		reasons += fmt.Sprintf("; %d more like these", more)
	}
	return reasons
}

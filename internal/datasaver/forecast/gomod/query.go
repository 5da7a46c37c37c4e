package gomod

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// providers returns the modules that may hold a package at a version, longest
// path first. The go command fetches them all to look inside.
func (g *graph) providers(ctx context.Context, pattern, query string) ([]module.Version, error) {
	importPath, _, _ := strings.Cut(pattern, "/...")
	if g.source.isPrivate(importPath) {
		return nil, errPrivate // and the paths above it would hint at it
	}
	if module.CheckImportPath(importPath) != nil {
		return nil, errors.New("it is no package path")
	}
	paths := prefixes(importPath)
	versions, errs := forecast.InParallel(paths, func(path string) (string, error) { return g.query(ctx, path, query) })
	var found []module.Version
	for i, path := range paths {
		switch {
		case errs[i] == nil:
			found = append(found, module.Version{Path: path, Version: versions[i]})
		case len(found) == 0 && !errors.Is(errs[i], errNotFound):
			return nil, errs[i]
		}
	}
	if len(found) == 0 {
		return nil, errs[0]
	}
	return found, nil
}

// query returns the version of a module that a query means ("Version queries").
func (g *graph) query(ctx context.Context, path, query string) (string, error) {
	current := g.selected[path]
	switch {
	case query == "latest":
		return g.newest(ctx, path)
	case query == "upgrade" || query == "patch" && current == "":
		version, err := g.newest(ctx, path)
		return later(version, current), err
	case query == "patch":
		version, err := g.query(ctx, path, semver.MajorMinor(current))
		if errors.Is(err, errNotFound) && current != "" {
			return current, nil
		}
		return later(version, current), err
	case semver.IsValid(query) && strings.Count(query, ".") < 2:
		return g.best(ctx, path, false, func(v string) bool { return strings.HasPrefix(v, query+".") })
	case strings.HasPrefix(query, "<") || strings.HasPrefix(query, ">"):
		bound := strings.TrimLeft(query, "<>=")
		above, inclusive := query[0] == '>', strings.Contains(query, "=")
		return g.best(ctx, path, above, func(v string) bool {
			order := semver.Compare(v, bound)
			return order == 0 && inclusive || order != 0 && order > 0 == above
		})
	case module.Check(path, query) == nil && module.CanonicalVersion(query) == query:
		_, err := g.goMod(ctx, module.Version{Path: path, Version: query})
		return query, err
	}
	name, err := versionFile(query, ".info")
	if err != nil {
		return "", errors.New("its version is not valid")
	}
	return g.info(ctx, path, name)
}

func later(a, b string) string {
	if semver.Compare(a, b) < 0 {
		return b
	}
	return a
}

func (g *graph) newest(ctx context.Context, path string) (string, error) {
	version, err := g.best(ctx, path, false, func(string) bool { return true })
	if errors.Is(err, errNoVersion) {
		return g.info(ctx, path, "@latest")
	}
	return version, err
}

// errNoVersion is "not found" for a module that exists.
var errNoVersion = noVersionError{}

type noVersionError struct{}

func (noVersionError) Error() string { return "it has no such version" }
func (noVersionError) Unwrap() error { return errNotFound }

// best returns the highest or lowest tagged version that matches, is neither
// retracted nor excluded, and is a release if any such version is.
func (g *graph) best(ctx context.Context, path string, lowest bool, matches func(string) bool) (string, error) {
	list, err := g.source.read(ctx, path, "@v/list", lookup.Briefly)
	if err != nil {
		return "", err
	}
	versions := parseList(list)
	compatible := slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return semver.Build(v) == "+incompatible" })
	var retracted []*modfile.Retract
	if len(compatible) > 0 {
		file, err := g.goMod(ctx, module.Version{Path: path, Version: preferred(compatible)})
		if err != nil {
			return "", err
		}
		retracted = file.Retract
		// A module that has taken up go.mod has left its +incompatible versions behind.
		if file.Go != nil && slices.ContainsFunc(compatible, matches) {
			versions = compatible
		}
	}
	versions = slices.DeleteFunc(versions, func(v string) bool {
		return !matches(v) || g.exclude[module.Version{Path: path, Version: v}] ||
			slices.ContainsFunc(retracted, func(r *modfile.Retract) bool {
				return semver.Compare(r.Low, v) <= 0 && semver.Compare(v, r.High) <= 0
			})
	})
	if len(versions) == 0 {
		return "", errNoVersion
	}
	if lowest {
		slices.Reverse(versions)
	}
	return preferred(versions), nil
}

// parseList returns the tagged versions of an @v/list, in ascending order.
func parseList(list []byte) []string {
	var versions []string
	for line := range strings.Lines(string(list)) {
		if f := strings.Fields(line); len(f) > 0 && semver.IsValid(f[0]) && !module.IsPseudoVersion(f[0]) {
			versions = append(versions, f[0])
		}
	}
	semver.Sort(versions)
	return versions
}

// preferred returns the last release, or else the last version.
func preferred(versions []string) string {
	for _, v := range slices.Backward(versions) {
		if semver.Prerelease(v) == "" {
			return v
		}
	}
	return versions[len(versions)-1]
}

func (g *graph) info(ctx context.Context, path, name string) (string, error) {
	body, err := g.source.read(ctx, path, name, lookup.Briefly)
	if err != nil {
		return "", err
	}
	var info struct{ Version string }
	if json.Unmarshal(body, &info) != nil || !semver.IsValid(info.Version) {
		return "", errors.New("the proxy's answer names no version")
	}
	return info.Version, nil
}

package npm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/npm/graph"
	"satchel/internal/datasaver/lookup"
)

// resolveTime is the part of a forecast's ten seconds that choosing versions may
// take. The rest is for measuring what was chosen.
const resolveTime = 7 * time.Second

// A packageError says why a package's size is missing.
type packageError struct {
	name string
	err  error
}

func (e *packageError) Error() string { return e.name + ": " + e.err.Error() }
func (e *packageError) Unwrap() error { return e.err }

var (
	errGit          = errors.New("the size of a git repository is not known")
	errProtocol     = errors.New("it is not from a registry that can be asked")
	errDependencies = errors.New("its own dependencies are not known before it is unpacked")
)

func (r *request) size(ctx context.Context, session *lookup.Session) (forecast.Size, error) {
	p, err := newPlan(*r, session)
	if errors.Is(err, errPresent) {
		return forecast.Size{None: true}, nil
	} else if err != nil {
		return forecast.Size{}, err
	}
	t := &tally{plan: p, source: &registry{settings: p.settings}, stock: p.stock(p.project.dir)}
	defer t.probes.Wait()
	solution := t.solve(ctx)
	t.gaps = append(t.gaps, solution.Gaps...)
	t.measure(ctx, t.missing(solution.Needed))
	return t.result(solution.Locked)
}

// A tally adds up a plan's downloads.
type tally struct {
	*plan
	source *registry
	stock  stock
	probes sync.WaitGroup

	files    []forecast.File
	devBytes int64
	held     int      // packages that are installed or cached
	scripted []string // packages whose install script will run
}

func (t *tally) solve(ctx context.Context) graph.Solution {
	resolving, cancel := context.WithTimeoutCause(ctx, resolveTime, lookup.ErrTimeout)
	defer cancel()
	t.Pick = func(spec graph.Spec) (*graph.Package, error) {
		p, err := t.source.pick(resolving, spec)
		// Measuring at once keeps the figure if the session's limits are reached later.
		if err == nil && p.URL != "" && t.Omit == 0 && p.Fits(t.Platform) && !t.stock.cached(p) {
			t.probes.Go(func() { _, _, _ = t.source.measure(ctx, p) }) // asked again if it is needed
		}
		return p, err
	}
	return graph.Solve(t.Problem)
}

// missing returns the packages to download, and notes what cannot be measured.
func (t *tally) missing(needed []graph.Placement) []graph.Placement {
	var missing []graph.Placement
	for _, p := range needed {
		if t.stock.installed(p) && !t.refetches(p) {
			t.held++
			continue
		}
		if p.InstallScript {
			t.scripted = append(t.scripted, p.Name)
		}
		if err := unmeasured(p.Origin); err != nil {
			t.gaps = append(t.gaps, &packageError{p.Name, err})
		}
		if t.stock.cached(p.Package) {
			t.held++
		} else if p.Origin == graph.Registry || p.Origin == graph.Tarball {
			missing = append(missing, p)
		}
	}
	return missing
}

// refetches reports whether the command names a source whose contents may have changed.
func (t *tally) refetches(p graph.Placement) bool {
	return p.Origin != graph.Registry && t.Lock.Tree[p.Folder] != p.Package
}

func unmeasured(origin graph.Origin) error {
	switch origin {
	case graph.Git:
		return errGit
	case graph.Foreign:
		return errProtocol
	case graph.Tarball, graph.File:
		return errDependencies
	default:
		return nil
	}
}

func (t *tally) measure(ctx context.Context, packages []graph.Placement) {
	type result struct {
		address string
		length  int64
		err     error
	}
	results := make([]result, len(packages))
	var all sync.WaitGroup
	for i, p := range packages {
		all.Go(func() { // the session bounds the requests in flight
			r := &results[i]
			r.address, r.length, r.err = t.source.measure(ctx, p.Package)
		})
	}
	all.Wait()
	index := map[string]int{}
	for i, r := range results {
		p := packages[i]
		if r.err != nil {
			t.gaps = append(t.gaps, &packageError{p.Name, r.err})
			continue
		}
		at, repeated := index[r.address]
		if !repeated {
			at, index[r.address] = len(t.files), len(t.files)
			t.files = append(t.files, forecast.File{Name: p.String(), ID: string(t.client) + " " + r.address})
		} else if t.client != npm {
			continue
		}
		// npm fills all its folders at once, so its cache spares it no copy.
		t.files[at].Bytes += r.length
		if p.DevOnly {
			t.devBytes += r.length
		}
	}
}

func (t *tally) result(locked bool) (forecast.Size, error) {
	gaps := slices.DeleteFunc(slices.Clone(t.gaps), func(err error) bool { return errors.Is(err, errLocalRegistry) })
	reasons := summarize(gaps)
	switch {
	case len(t.files) > 0:
	case len(gaps) > 0:
		return forecast.Size{}, errors.New(strings.Join(reasons, "; "))
	case len(t.gaps) > 0:
		return forecast.Size{None: true}, nil
	}
	size := forecast.Size{Files: t.files, Certainty: forecast.Exact, Cheaper: t.cheaper()}
	note := func(certainty forecast.Certainty, notes ...string) {
		if len(notes) > 0 {
			size.Certainty, size.Notes = size.Certainty.And(certainty), append(size.Notes, notes...)
		}
	}
	switch counted := count(len(t.files), "package"); {
	case len(t.files) == 0:
	case locked && t.lockName != "":
		note(forecast.Exact, counted+" from "+t.lockName)
	default:
		note(forecast.Estimate, counted+" with dependencies, not counting the registry's metadata")
	}
	if t.held > 0 {
		note(forecast.Exact, count(t.held, "package")+" already installed or cached")
	}
	note(forecast.Estimate, t.doubts...)
	note(forecast.AtLeast, reasons...)
	certainty, warnings := t.scripts()
	note(certainty, warnings...)
	if t.action == create || t.action == run && strings.Contains(t.target(), "create-") {
		note(forecast.AtLeast, "the initializer may download a template and its packages")
	}
	return size, nil
}

// scripts says what install scripts, which can download anything, do to the size.
func (t *tally) scripts() (forecast.Certainty, []string) {
	switch {
	case t.text("ignore-scripts") == "true" || t.text("enable-scripts") == "false":
	case len(t.scripted) > 0:
		return forecast.AtLeast, []string{"install scripts may download more: " + some(t.scripted)}
	case t.Lock.OmitsScripts && len(t.files) > 0:
		return forecast.Estimate, []string{"the lock does not show install scripts, which may download more"}
	}
	return forecast.Exact, nil
}

// cheaper suggests leaving out the development dependencies, if they are a quarter or more.
func (t *tally) cheaper() string {
	var total int64
	for _, file := range t.files {
		total += file.Bytes
	}
	option := "--omit=dev"
	if t.client == pnpm {
		option = "--prod"
	}
	if t.devBytes == 0 || t.devBytes < total/4 || t.Layout == graph.Independent || len(t.packages) > 0 {
		return ""
	}
	return fmt.Sprintf("%s leaves out the development dependencies, %.0f%% of this", option, 100*float64(t.devBytes)/float64(total))
}

// summarize returns a phrase for each of the first few reasons, with the packages that it is about.
func summarize(gaps []error) []string {
	const maxReasons = 4
	var reasons []string
	names := map[string][]string{}
	for _, err := range gaps {
		reason, about := err.Error(), []string{}
		if e, ok := errors.AsType[*packageError](err); ok {
			reason, about = e.err.Error(), []string{e.name}
		}
		if _, seen := names[reason]; !seen {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], about...)
	}
	reasons = reasons[:min(maxReasons, len(reasons))]
	for i, reason := range reasons {
		if len(names[reason]) > 0 {
			reasons[i] = some(names[reason]) + ": " + reason
		}
	}
	return reasons
}

// some lists the first few distinct names.
func some(names []string) string {
	const shown = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

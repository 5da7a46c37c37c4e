package resolve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/units"
)

const (
	// maxReasons is how many gaps the notes spell out.
	maxReasons = 3
	// maxFileSize is far above any real file, and keeps a sum of claimed sizes from overflowing.
	maxFileSize = 1 << 40
)

const cpuOnlyTorch = "without an NVIDIA GPU, install torch's CPU-only build, which needs no CUDA libraries: " +
	"give PyTorch's own index (its address ends in /whl/cpu) with --index-url"

// A tally sorts the chosen candidates by what they cost.
type tally struct {
	fetched           []*candidate
	installed, cached int
	builds            bool
	gaps              []string
	sources           int // how many of the gaps are only source archives
}

func (r Request) tally(ctx context.Context, s *lookup.Session, chosen []*candidate) (forecast.Size, error) {
	var t tally
	seen := map[string]bool{}
	for _, c := range chosen {
		if c.URL != "" && seen[c.URL] {
			continue
		}
		seen[c.URL] = true
		t.add(c, isRemote(s, c.URL), r.Cached)
	}
	size := forecast.Size{Certainty: forecast.Exact, Files: t.measure(ctx, s, r.Client)}
	if len(size.Files) == 0 && len(t.gaps) > 0 {
		return forecast.Size{}, errors.New(strings.Join(t.gapNotes(), "; "))
	}
	if len(size.Files) > 0 {
		size.Notes = append(size.Notes, units.Count(len(size.Files), "package"))
	}
	if t.installed > 0 {
		size.Notes = append(size.Notes, fmt.Sprintf("%d already installed", t.installed))
	}
	if t.cached > 0 {
		size.Notes = append(size.Notes, fmt.Sprintf("%d in %s's cache", t.cached, r.Client))
	}
	if r.Target.Guessed {
		size.Certainty = forecast.Estimate
		size.Notes = append(size.Notes, fmt.Sprintf("assuming Python %s on %s with nothing installed", r.Target.Environment()["python_version"], r.Target.System))
	}
	if t.builds && !r.NoBuildIsolation {
		size.Certainty = forecast.Estimate
		size.Notes = append(size.Notes, "building a local project may fetch a little more")
	}
	if len(t.gaps) > 0 {
		size.Certainty, size.Notes = forecast.AtLeast, append(size.Notes, t.gapNotes()...)
		size.Failed = len(t.gaps) > t.sources
	}
	if bringsCUDA(t.fetched) {
		size.Cheaper = cpuOnlyTorch
	}
	return size, nil
}

func (t *tally) add(c *candidate, remote bool, cached func(Distribution) bool) {
	switch {
	case c.gap != nil:
		t.gap(c, c.gap)
	case c.isSource():
		t.sources++
		t.gap(c, errors.New("it is built from source, which may download more"))
	}
	switch {
	case c.origin == fromEnvironment:
		t.installed++
	case c.origin == fromProject:
		t.builds = true
	case !remote:
	case cached != nil && cached(c.Distribution):
		t.cached++
	default:
		t.fetched = append(t.fetched, c)
	}
}

func (t *tally) gap(c *candidate, reason error) {
	t.gaps = append(t.gaps, c.String()+": "+reason.Error())
}

func (t *tally) gapNotes() []string {
	if len(t.gaps) <= maxReasons {
		return t.gaps
	}
	return append(t.gaps[:maxReasons:maxReasons], fmt.Sprintf("%d more like these", len(t.gaps)-maxReasons))
}

// measure returns the fetched files, asking for the sizes that no index gave.
func (t *tally) measure(ctx context.Context, s *lookup.Session, client string) []forecast.File {
	sizes, errs := make([]int64, len(t.fetched)), make([]error, len(t.fetched))
	var probes group
	for i, c := range t.fetched {
		probes.run(func() { sizes[i], errs[i] = c.length(ctx, s) })
	}
	probes.wait()
	var files []forecast.File
	for i, c := range t.fetched {
		if errs[i] != nil {
			t.gap(c, fmt.Errorf("its size is not known: %w", errs[i]))
			continue
		}
		address, _, _ := strings.Cut(c.URL, "?")
		files = append(files, forecast.File{Name: c.String(), Bytes: sizes[i], ID: client + " " + address})
	}
	return files
}

func (c *candidate) length(ctx context.Context, s *lookup.Session) (size int64, err error) {
	if size = c.Size; size <= 0 {
		size, err = s.Length(ctx, lookup.Request{URL: c.URL, Keep: c.freshness()})
	}
	if err == nil && (size <= 0 || size > maxFileSize) {
		err = fmt.Errorf("the server gave it as %d bytes", size)
	}
	return size, err
}

// freshness trusts a file never to change only if its hash was given.
func (c *candidate) freshness() lookup.Freshness {
	if c.SHA256 != "" {
		return lookup.Forever
	}
	return lookup.Briefly
}

func bringsCUDA(fetched []*candidate) bool {
	return slices.ContainsFunc(fetched, func(c *candidate) bool { return c.Name == "torch" }) &&
		slices.ContainsFunc(fetched, func(c *candidate) bool {
			return strings.HasPrefix(c.Name, "nvidia-") || strings.HasPrefix(c.Version.Local(), "cu")
		})
}

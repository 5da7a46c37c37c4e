package cargo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// maxAttempts bounds the resolutions that conflicting requirements may cause.
const maxAttempts = 50

var nothing = forecast.Size{Certainty: forecast.Exact, None: true}

// A plan gathers the crates that one request needs.
type plan struct {
	*chooser
	// needed holds how surely each crate that is not cached will be fetched.
	needed   map[*node]verdict
	cached   bool     // some crate was subtracted
	leftOut  []string // what will be fetched but has no size, and why
	vendored bool     // so git dependencies are on disk too
}

func (r *request) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	configDir := r.in.Dir
	if r.installsFromRegistry() {
		configDir = "" // install reads no project's configuration
	}
	config, err := loadConfig(s, r, configDir)
	if err != nil {
		return forecast.Size{}, err
	}
	if config.offline {
		return nothing, nil
	}
	source, _ := config.replacement(s, r, "") // an error is reported where a crate needs it
	p := &plan{needed: map[*node]verdict{}, vendored: source.Directory != "", chooser: &chooser{
		session: s, request: r, config: config, patches: map[string]dependency{},
		manifests: manifests{s, map[string]*manifest{}}, registries: map[string]*registry{},
	}}
	if err := p.make(ctx); errors.Is(err, errNoProject) {
		return nothing, nil
	} else if err != nil {
		return forecast.Size{}, err
	}
	if slices.ContainsFunc(r.args.Values("-F", "--features"), func(w command.Word) bool { return w.Unknown }) {
		p.leftOut = append(p.leftOut, "features that are known only when the command runs")
	}
	if channel := r.missingToolchain(s); channel != "" {
		p.leftOut = append(p.leftOut, "the "+channel+" toolchain, which rustup would install")
	}
	return p.size(ctx)
}

func (p *plan) make(ctx context.Context) error {
	r := p.request
	if r.installsFromRegistry() {
		for _, word := range r.args.Operands { // each is resolved by itself
			crate, err := p.named([]command.Word{word})
			if err != nil {
				p.leftOut = append(p.leftOut, err.Error())
			} else if err := p.resolve(ctx, []root{crate}); err != nil {
				return err
			}
		}
		return nil
	}
	var roots []root
	dir, err := r.projectDir(p.session.Remote())
	if err == nil {
		roots, err = p.openProject(dir)
	}
	if r.verb == "add" { // the project may be made earlier in the same command
		var added root
		added, err = p.named(r.args.Operands)
		roots = append(roots, added)
	}
	if err != nil {
		return err
	}
	return p.resolve(ctx, roots)
}

// resolve adds what roots need to the plan.
func (p *plan) resolve(ctx context.Context, roots []root) error {
	r := p.request
	everything := r.takesAll() || r.args.Has("--all-features")
	p.demands = map[nodeKey]requirement{}
	for range maxAttempts {
		g := &graph{nodes: map[nodeKey]*node{}}
		p.failures = map[link]error{}
		nodes := make([]*node, len(roots))
		for i, root := range roots {
			nodes[i] = g.add(root.choice, r.needsDevDependencies())
			if g.enable(nodes[i], root.features...); everything {
				g.enableAll(nodes[i])
			}
		}
		if !g.complete(ctx, p.chooser) {
			continue
		}
		if everything && r.installsFromRegistry() && nodes[0].edges[0].to != nil {
			if g.enableAll(nodes[0].edges[0].to); !g.complete(ctx, p.chooser) {
				continue
			}
		}
		if r.installsFromRegistry() && p.isInstalled(nodes[0].edges[0].to) {
			p.collect(map[link]verdict{{nodes[0], 0}: yes})
			return nil
		}
		p.collect(reach(nodes, p.platforms()))
		return nil
	}
	return fmt.Errorf("the requirements still conflict after %d attempts", maxAttempts)
}

// isInstalled reports whether install would stop after reading a crate, because it has that version.
func (p *plan) isInstalled(n *node) bool {
	if n == nil || p.config.home == "" ||
		p.request.args.Has("-f", "--force", "--root", "-F", "--features", "--all-features", "--no-default-features", "--target") {
		return false
	}
	record, _ := p.session.ReadFile(filepath.Join(p.config.home, ".crates.toml")) // there is none before the first install
	return strings.Contains(string(record), `"`+n.label()+" (")
}

// platforms returns those that are built for, or none if the command fetches for all.
func (p *plan) platforms() []platform {
	r := p.request
	var triples []string
	for _, word := range r.args.Values("--target", "--filter-platform") {
		triples = append(triples, word.Text)
	}
	var platforms []platform
	switch {
	case r.verb == "vendor" || slices.Contains(triples, "all"):
		return nil
	case r.verb == "fetch" || r.verb == "metadata":
		// They take all platforms unless told, and do not add the host.
	case p.session.Remote():
		platforms = []platform{newPlatform("")}
	default:
		// Build scripts and macros run on the host.
		platforms = []platform{newPlatform(hostTriple())}
		if len(triples) == 0 || r.verb == "add" {
			triples = p.config.targets
		}
	}
	for _, triple := range triples {
		platforms = append(platforms, newPlatform(triple))
	}
	return platforms
}

func (p *plan) collect(links map[link]verdict) {
	for l, surely := range links {
		if l.dependency().locked != nil && p.request.takesAll() && p.platforms() == nil {
			surely = yes // the whole lock is just what is asked for
		}
		switch n := l.from.edges[l.i].to; {
		case n == nil:
			p.leftOut = append(p.leftOut, fmt.Sprintf("%s: %v", lookup.Redact(l.dependency().crate()), p.failures[l]))
		case n.git != "" && !p.vendored && !strings.HasPrefix(n.git, "file:"):
			p.leftOut = append(p.leftOut, n.Name+": it comes from a git repository, whose size is unknown")
		case n.registry == nil || n.registry.local:
		case n.registry.has(n.release):
			p.cached = true
		default:
			p.needed[n] = max(p.needed[n], surely)
		}
	}
}

func (p *plan) size(ctx context.Context) (forecast.Size, error) {
	size := forecast.Size{Certainty: forecast.Exact}
	doubt := func(certainty forecast.Certainty, note string) {
		size.Certainty, size.Notes = size.Certainty.And(certainty), append(size.Notes, note)
	}
	crates := slices.SortedFunc(maps.Keys(p.needed), func(a, b *node) int { return cmp.Compare(a.label(), b.label()) })
	crates = slices.CompactFunc(crates, func(a, b *node) bool { return a.label() == b.label() && a.registry == b.registry })
	lengths, errs := forecast.InParallel(crates, func(n *node) (int64, error) { return n.registry.archiveSize(ctx, n.release) })
	for i, n := range crates {
		if errs[i] != nil {
			p.leftOut = append(p.leftOut, fmt.Sprintf("%s: %v", n.Name, errs[i]))
		} else {
			size.Files = append(size.Files, forecast.File{Name: n.label(), Bytes: lengths[i], ID: "cargo " + n.label() + " " + n.Checksum})
		}
	}
	if p.leftOut = slices.Compact(slices.Sorted(slices.Values(p.leftOut))); len(p.leftOut) > 0 {
		reason := p.leftOut[0]
		if others := len(p.leftOut) - 1; others > 0 {
			reason += fmt.Sprintf(" (and %d more)", others)
		}
		if len(size.Files) == 0 {
			return forecast.Size{}, errors.New("cannot size " + reason)
		}
		doubt(forecast.AtLeast, "left out "+reason)
	}
	if len(size.Files) == 0 {
		// A command that asks for crates by name deserves the answer "nothing needed".
		size.None = !namesCrates(p.request.verb) || !p.cached
		size.Notes = []string{"cargo has cached every crate"}
		return size, nil
	}
	if slices.ContainsFunc(crates, func(n *node) bool { return p.needed[n] == maybe }) {
		doubt(forecast.AtMost, "includes crates that may be for other platforms or features")
	}
	if p.fresh {
		doubt(forecast.Estimate, "versions were chosen from the index")
	}
	if p.request.onlyLocks() {
		doubt(forecast.Estimate, "the crates are fetched by the next build")
	}
	size.Notes = append(size.Notes, "archives only, without index files")
	if p.config.home != "" {
		size.Notes = append(size.Notes, "less what cargo has cached")
	}
	if p.request.verb == "fetch" && p.platforms() == nil {
		size.Cheaper = "--target " + hostTriple() + " leaves out other platforms' crates"
	}
	return size, nil
}

func (n *node) label() string { return n.Name + " " + n.Version }

package huggingface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// RepoSize returns the size of a git clone of a repository on the Hub: the files
// of its main branch, large ones included. The address is in any of git's forms.
func RepoSize(ctx context.Context, s *lookup.Session, repoURL string) (forecast.Size, error) {
	r, err := parseCloneURL(repoURL)
	if err != nil {
		return forecast.Size{}, err
	}
	if s.IsLocal(r.endpoint) {
		return forecast.Size{None: true}, nil
	}
	files, err := r.list(ctx, s, "", true)
	if err != nil && len(files) == 0 {
		return forecast.Size{}, err
	}
	size := forecast.Size{
		Certainty: forecast.Estimate,
		Notes:     []string{"the files of the main branch, with those in Git LFS; history is not counted"},
		Cheaper:   fmt.Sprintf("hf download %s%s/%s --include PATTERN fetches only the files that you need", uriScheme, r.kind, r.id),
	}
	seen := make(map[string]bool)
	for _, e := range files {
		if hash := e.hash(); hash == "" || !seen[hash] {
			seen[hash] = true
			size.Files = append(size.Files, forecast.File{Name: e.Path, Bytes: e.Size})
		}
	}
	if err != nil {
		cutShort(&size, err)
	}
	return size, nil
}

func parseCloneURL(address string) (repo, error) {
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	u, err := url.Parse(address)
	if err != nil {
		return repo{}, errors.New("the repository's address is malformed")
	}
	r, _, err := parseURI(strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"))
	r.endpoint = u.Scheme + "://" + u.Host
	if u.Scheme == "ssh" || u.Host == "hf.co" {
		r.endpoint = defaultEndpoint
	}
	return r, err
}

func (d *download) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	offline := cmp.Or(d.variable(s, "HF_HUB_OFFLINE").Text, d.variable(s, "TRANSFORMERS_OFFLINE").Text)
	if isTrue(offline) && !s.Remote() {
		return forecast.Size{None: true}, nil
	}
	r, chosen, err := d.resolve(s)
	if err != nil {
		return forecast.Size{}, err
	}
	if s.IsLocal(r.endpoint) {
		return forecast.Size{None: true}, nil
	}
	folder, recursive := chosen.scope()
	files, listErr := r.list(ctx, s, folder, recursive)
	if files = chosen.apply(files); len(files) == 0 {
		return forecast.Size{}, cmp.Or(listErr, errors.New("no file in the repository matches"))
	}

	size := d.destination(s, r).subtract(files)
	if d.ambiguous {
		size.Certainty = size.Certainty.And(forecast.Estimate)
		size.Notes = append(size.Notes, "from version 1.0, hf takes one pattern for each --include or --exclude and the rest as file names")
	}
	if listErr != nil {
		cutShort(&size, listErr)
	} else if r.kind == "models" && len(chosen.include) == 0 {
		size.Cheaper = oneFormat(size.Files, d.invocation.Program == legacyClient)
	}
	return size, nil
}

func cutShort(size *forecast.Size, reason error) {
	size.Certainty = forecast.AtLeast
	size.Notes = append(size.Notes, "only some of the files were listed: "+reason.Error())
}

// resolve works out which files of which repository the words ask for.
func (d *download) resolve(s *lookup.Session) (repo, filter, error) {
	kind, _ := d.options.Value("--repo-type", "--type")
	revision, _ := d.options.Value("--revision")
	endpoint := d.variable(s, "HF_ENDPOINT")
	for _, w := range slices.Concat([]command.Word{d.repo, kind, revision, endpoint}, d.filenames, d.include, d.exclude) {
		if w.Unknown || w.Inherited {
			return repo{}, filter{}, errors.New("what is fetched depends on a variable or on another command's output")
		}
	}

	r := repo{kind: cmp.Or(kind.Text, "model") + "s", id: d.repo.Text, revision: cmp.Or(revision.Text, defaultRevision)}
	filenames := paths(d.filenames)
	if uri, ok := strings.CutPrefix(d.repo.Text, uriScheme); ok {
		named, path, err := parseURI(uri)
		if err != nil {
			return repo{}, filter{}, err
		}
		if r = named; path != "" {
			filenames = append(filenames, path)
		}
	}
	if !repoID().MatchString(r.id) {
		return repo{}, filter{}, errRepoID
	}
	if !isKind(r.kind) {
		return repo{}, filter{}, errors.New("--repo-type is not model, dataset or space")
	}
	r.endpoint = strings.TrimRight(cmp.Or(endpoint.Text, defaultEndpoint), "/")
	if own := s.Getenv("HF_ENDPOINT"); own != "" {
		s.Trust(own)
	}

	switch {
	case len(filenames) == 0:
		return r, filter{include: paths(d.include), exclude: paths(d.exclude)}, nil
	case len(filenames) == 1 && !strings.HasSuffix(filenames[0], "/"):
		// A lone name is fetched as it stands; several are patterns.
		filenames[0] = strings.ReplaceAll(filenames[0], "[", "[[]")
	}
	return r, filter{include: filenames}, nil
}

// variable returns a variable as the client will see it.
func (d *download) variable(s *lookup.Session, name string) command.Word {
	if w, ok := d.invocation.Env[name]; ok {
		return w
	}
	return command.Word{Text: s.Getenv(name)}
}

// paths returns words as the client reads them, with a backslash for a slash.
func paths(words []command.Word) []string {
	var all []string
	for _, w := range words {
		all = append(all, strings.ReplaceAll(w.Text, `\`, "/"))
	}
	return all
}

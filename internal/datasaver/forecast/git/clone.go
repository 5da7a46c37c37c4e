package git

import (
	"context"
	"errors"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/huggingface"
	"satchel/internal/datasaver/lookup"
)

const (
	shallowHint = "--depth 1 fetches the latest commit without the history"
	// hubLFSThreshold is the size from which Hugging Face keeps a file out of git itself.
	hubLFSThreshold = 10 << 20
)

// --include and --exclude are those of git lfs clone.
var cloneOptions = command.Options{
	Interspersed: true, Abbreviated: true,
	Valued: `-b -c -I -j -o -u -X --branch --bundle-uri --config --depth --exclude --filter --include --jobs --origin
		--ref-format --reference --reference-if-able --revision --separate-git-dir --server-option
		--shallow-exclude --shallow-since --template --upload-pack`,
	Optional: "--bare --mirror --no-checkout --recurse-submodules --recursive --single-branch",
}

// A clone is the copying of a whole repository.
type clone struct {
	from command.Word
	// locate says where the repository is.
	locate func(*lookup.Session) (remote, error)

	partial    bool // less than the whole history
	submodules bool
	skipsLFS   bool
}

func gitClone(inv command.Invocation, rest, config []command.Word) []forecast.Download {
	args := cloneOptions.Split(rest)
	if len(args.Operands) == 0 {
		return nil
	}
	c := newClone(inv, args.Operands[0], args)
	for _, setting := range slices.Concat(config, args.Values("-c", "--config")) {
		name, prefix, _ := strings.Cut(setting.Text, "=")
		if strings.HasSuffix(strings.ToLower(name), ".insteadof") && strings.HasPrefix(c.from.Text, prefix) {
			return unsized("git", show(c.from), "the command rewrites the address")
		}
	}
	return c.downloads("git")
}

func newClone(inv command.Invocation, from command.Word, args command.Parsed) clone {
	c := clone{
		from: from,
		partial: args.Has("--depth", "--shallow-since", "--shallow-exclude", "--filter", "--single-branch",
			"--revision", "--reference", "--reference-if-able"),
		submodules: args.Has("--recursive", "--recurse-submodules"),
		skipsLFS:   args.Has("--bare", "--mirror", "-n", "--no-checkout") || isTrue(inv.Env["GIT_LFS_SKIP_SMUDGE"].Text),
	}
	if address, ok := parseRemote(from.Text); ok || from.Unknown && !isPath(from.Text) {
		c.locate = func(*lookup.Session) (remote, error) { return address, nil }
	}
	return c
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}

// downloads returns none for the clone of a local path.
func (c clone) downloads(kind string) []forecast.Download {
	if c.locate == nil {
		return nil
	}
	download := forecast.Download{Ecosystem: forecast.Git, Kind: kind, Target: show(c.from), Size: c.size}
	switch {
	case c.partial:
	case kind == "gh":
		download.Cheaper = "-- " + shallowHint
	default:
		download.Cheaper = shallowHint
	}
	return []forecast.Download{download}
}

func (c clone) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	address, err := c.locate(s)
	if err != nil {
		return forecast.Size{}, err
	}
	api, onGitHub := gitHubAPI(s, address.host)
	onHub := isHub(s, address)
	if !onGitHub && !onHub && s.IsLocal(address.origin()) {
		return forecast.Size{None: true}, nil
	}
	switch err := sendable(c.from); {
	case err != nil:
		return forecast.Size{}, err
	case onGitHub:
		return c.sizeOnGitHub(ctx, api, address)
	case onHub:
		return c.sizeOnHub(ctx, s, address)
	}
	return forecast.Size{}, errors.New("only GitHub and Hugging Face say how large a repository is")
}

func (c clone) sizeOnGitHub(ctx context.Context, api gitHub, address remote) (forecast.Size, error) {
	bytes, err := api.repositorySize(ctx, address.path)
	if err != nil {
		return forecast.Size{}, err
	}
	size := forecast.Size{
		Files:     []forecast.File{{Name: address.path, Bytes: bytes}},
		Certainty: forecast.Estimate,
		Notes:     []string{"GitHub's figure for the whole history, without any Git LFS files"},
	}
	if c.partial {
		size.Certainty = forecast.AtMost
		size.Notes = append(size.Notes, "a shallow or partial clone is smaller, often by far")
	}
	if c.submodules {
		size.Certainty = forecast.AtLeast
		if c.partial { // neither a floor nor a ceiling
			size.Certainty = forecast.Estimate
		}
		size.Notes = append(size.Notes, "submodules come on top")
	}
	return size, nil
}

// isHub reports whether a repository is on Hugging Face, or on the
// user's own mirror of it, which it then trusts.
func isHub(s *lookup.Session, address remote) bool {
	if mirror, ok := parseRemote(s.Getenv("HF_ENDPOINT")); ok && address.host == mirror.host {
		s.Trust(mirror.origin())
		return true
	}
	return address.host == "huggingface.co" || address.host == "hf.co"
}

func (c clone) sizeOnHub(ctx context.Context, s *lookup.Session, address remote) (forecast.Size, error) {
	size, err := huggingface.RepoSize(ctx, s, address.origin()+"/"+address.path)
	if err != nil {
		return size, err
	}
	if c.skipsLFS || isTrue(s.Getenv("GIT_LFS_SKIP_SMUDGE")) {
		size.Files = slices.DeleteFunc(size.Files, func(f forecast.File) bool { return f.Bytes >= hubLFSThreshold })
		size.Certainty = size.Certainty.And(forecast.Estimate)
		size.Notes, size.Cheaper = append(size.Notes, "the large files are left out, since this clone does not fetch them"), ""
	}
	return size, nil
}

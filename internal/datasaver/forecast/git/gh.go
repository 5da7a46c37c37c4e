package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

var ghOptions = command.Options{Interspersed: true, Valued: `-A -b -D -n -O -p -R -u --archive --branch --dir --fork-name
	--name --org --output --pattern --pin --remote-name --repo --upstream-remote-name`}

func recognizeGH(inv command.Invocation) []forecast.Download {
	own, forGit := inv.Args, []command.Word(nil)
	if i := slices.IndexFunc(own, func(w command.Word) bool { return w.Text == "--" }); i >= 0 {
		own, forGit = own[:i], own[i+1:]
	}
	args := ghOptions.Split(own)
	if len(args.Operands) < 2 || asksForHelp(own) {
		return nil
	}
	verb := args.Operands[0].Text + " " + args.Operands[1].Text
	args.Operands = args.Operands[2:]
	switch verb {
	case "repo clone":
		return ghClone(inv, args.Operands, forGit)
	case "repo fork":
		if clones, ok := args.Value("--clone"); ok && clones.Text != "false" {
			return ghClone(inv, args.Operands, forGit)
		}
	case "release download":
		return release{inv, args}.downloads()
	case "run download", "gist clone", "pr checkout", "extension install", "extension upgrade", "ext install":
		return unsized("gh", verb, "its size is not looked up")
	}
	return nil
}

func ghClone(inv command.Invocation, operands, forGit []command.Word) []forecast.Download {
	if len(operands) == 0 {
		return nil
	}
	c := newClone(inv, operands[0], cloneOptions.Split(forGit))
	c.locate = func(s *lookup.Session) (remote, error) { return ghRepository(inv, s, c.from) }
	return c.downloads("gh")
}

// ghRepository reads a URL, HOST/OWNER/NAME or OWNER/NAME.
func ghRepository(inv command.Invocation, s *lookup.Session, name command.Word) (remote, error) {
	if address, ok := parseRemote(name.Text); ok {
		return address, nil
	}
	if err := sendable(name); err != nil {
		return remote{}, err
	}
	full := name.Text
	switch strings.Count(full, "/") {
	case 0:
		return remote{}, errors.New("the owner is whoever gh is logged in as, so it was not looked up")
	case 1:
		host := cmp.Or(inv.Env["GH_HOST"].Text, s.Getenv("GH_HOST"), publicHost)
		full = host + "/" + full
	}
	address, _ := parseRemote("https://" + full)
	return address, nil
}

// A release is an invocation of gh release download.
type release struct {
	inv  command.Invocation
	args command.Parsed
}

func (r release) downloads() []forecast.Download {
	var names []string
	if repository, ok := r.repository(); ok {
		names = append(names, show(repository))
	}
	names = append(names, cmp.Or(show(r.tag()), "latest"), "release")
	target := strings.Join(names, " ")
	if r.args.Has("-A", "--archive") {
		return unsized("gh", target, "GitHub makes source archives on demand, and gives no size for them")
	}
	download := forecast.Download{Ecosystem: forecast.Git, Kind: "gh", Target: target, Size: r.size}
	return []forecast.Download{download}
}

func (r release) tag() command.Word {
	if len(r.args.Operands) == 0 {
		return command.Word{}
	}
	return r.args.Operands[0]
}

func (r release) repository() (command.Word, bool) {
	if name, ok := r.args.Value("-R", "--repo"); ok {
		return name, true
	}
	name, ok := r.inv.Env["GH_REPO"]
	return name, ok
}

// locate finds the repository as gh does: by option, by variable, or by the folder's remotes.
func (r release) locate(s *lookup.Session) (remote, error) {
	name, named := r.repository()
	if !named {
		name.Text = s.Getenv("GH_REPO")
	}
	if name.Text == "" {
		return baseRemote(s, r.inv.Dir)
	}
	if err := sendable(name); err != nil {
		return remote{}, err
	}
	return ghRepository(r.inv, s, name)
}

func (r release) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	address, err := r.locate(s)
	if err = cmp.Or(err, sendable(r.tag())); err != nil {
		return forecast.Size{}, err
	}
	api, ok := gitHubAPI(s, address.host)
	if !ok {
		return forecast.Size{}, errors.New("the server is neither github.com nor the one that your own GH_HOST names")
	}
	assets, err := api.releaseAssets(ctx, address.path, r.tag().Text)
	if err != nil {
		return forecast.Size{}, err
	}
	return r.choose(s, assets)
}

// choose returns the size of the assets that the command asks for.
func (r release) choose(s *lookup.Session, assets []asset) (forecast.Size, error) {
	size := forecast.Size{Certainty: forecast.Exact}
	patterns := r.args.Values("-p", "--pattern")
	if slices.ContainsFunc(patterns, func(w command.Word) bool { return w.Unknown }) {
		size.Certainty, size.Notes = forecast.AtMost, []string{"a pattern is known only once the command runs, so all files are counted"}
	} else if len(patterns) > 0 {
		assets = slices.DeleteFunc(assets, func(a asset) bool { return !matchesAny(patterns, a.Name) })
	}
	if len(assets) == 0 {
		return size, errors.New("GitHub lists no such file in the release")
	}
	for _, a := range assets {
		if !r.skips(s, a) {
			size.Files = append(size.Files, forecast.File{Name: a.Name, Bytes: int64(a.Size)})
		}
	}
	if len(size.Files) < len(assets) {
		size.Notes = append(size.Notes, "files that are already there are skipped")
	}
	if len(patterns) == 0 && len(size.Files) > 1 {
		size.Cheaper = "--pattern GLOB fetches only the files that match"
	}
	return size, nil
}

func matchesAny(patterns []command.Word, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern command.Word) bool {
		matched, _ := path.Match(pattern.Text, name) // as in gh, a malformed one matches nothing
		return matched
	})
}

func (r release) skips(s *lookup.Session, a asset) bool {
	dir, _ := r.args.Value("-D", "--dir")
	name := filepath.Join(dir.Text, filepath.Base(a.Name))
	output, named := r.args.Value("-O", "--output")
	if named {
		name = output.Text
	}
	file, known := r.inv.Resolve(name)
	if !r.args.Has("--skip-existing") || s.Remote() || !known || dir.Unknown || output.Unknown {
		return false
	}
	_, err := os.Stat(file)
	return err == nil
}

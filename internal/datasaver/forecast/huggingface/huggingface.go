// Package huggingface sizes downloads from the Hugging Face Hub: those of hf
// and its predecessor huggingface-cli, and git clones.
//
// Sizes come from the Hub's tree API, asked without a token. The Hub lists the
// files of a gated repository to anyone, but not those of a private one.
package huggingface

import (
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// Ecosystem recognises hf download and huggingface-cli download.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

const legacyClient = "huggingface-cli"

var downloadOptions = command.Options{
	Valued: "--repo-type --type --revision --include --exclude --cache-dir --local-dir " +
		"--local-dir-use-symlinks --token --max-workers --format",
	Interspersed: true,
}

// A download is one run of the download subcommand.
type download struct {
	invocation command.Invocation
	options    command.Parsed
	repo       command.Word
	filenames  []command.Word
	include    []command.Word
	exclude    []command.Word
	// ambiguous reports that hf reads these words differently before and after 1.0.
	ambiguous bool
}

func recognize(inv command.Invocation) []forecast.Download {
	if inv.Program != "hf" && inv.Program != legacyClient || len(inv.Args) == 0 || inv.Args[0].Text != "download" {
		return nil
	}
	d := download{invocation: inv}
	d.options = downloadOptions.Split(d.takePatterns(inv.Args[1:]))
	if len(d.options.Operands) == 0 || d.options.Has("-h", "--help", "--dry-run") || isTrue(inv.Env["HF_HUB_OFFLINE"].Text) {
		return nil
	}
	d.repo, d.filenames = d.options.Operands[0], d.options.Operands[1:]
	d.include = append(d.include, d.options.Values("--include")...)
	d.exclude = append(d.exclude, d.options.Values("--exclude")...)
	return []forecast.Download{{Ecosystem: forecast.HuggingFace, Kind: "hf", Target: d.target(), Size: d.size}}
}

// takePatterns moves --include and --exclude from args into d.
//
// huggingface-cli, and hf before 1.0, take every word up to the next option as a
// pattern, and keep only the last use of each option. Later versions take one
// pattern for each use. The words do not show which hf will run, but a wildcard
// shows that a pattern was meant.
func (d *download) takePatterns(args []command.Word) (rest []command.Word) {
	legacy := d.invocation.Program == legacyClient
	for len(args) > 0 {
		option := args[0]
		args = args[1:]
		var patterns *[]command.Word
		switch option.Text {
		case "--include":
			patterns = &d.include
		case "--exclude":
			patterns = &d.exclude
		default:
			rest = append(rest, option)
			continue
		}
		n := slices.IndexFunc(args, func(w command.Word) bool { return strings.HasPrefix(w.Text, "-") })
		if n < 0 {
			n = len(args)
		}
		switch {
		case legacy:
			*patterns = nil
		case n > 1 && slices.ContainsFunc(args[1:n], func(w command.Word) bool { return hasWildcard(w.Text) }):
			d.ambiguous = true
		default:
			n = min(n, 1)
		}
		*patterns = append(*patterns, args[:n]...)
		args = args[n:]
	}
	return rest
}

func (d *download) target() string {
	// An address is no repository name, and may carry a token.
	if name := strings.TrimPrefix(d.repo.String(), uriScheme); strings.Contains(name, "://") {
		return "a repository"
	}
	switch len(d.filenames) {
	case 0:
		return d.repo.String()
	case 1:
		return d.repo.String() + " " + d.filenames[0].String()
	default:
		return d.repo.String() + " " + d.filenames[0].String() + " and more"
	}
}

// isTrue reads a switch in the environment as the client does.
func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

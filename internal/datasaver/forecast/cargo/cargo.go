// Package cargo sizes the crates that cargo downloads.
//
// cargo cannot be asked: even `cargo metadata` downloads, and rustup may fetch a
// toolchain to run it. So the forecast reads manifests, Cargo.lock and the sparse
// index, and takes cargo's two steps: it activates dependencies by feature for
// all platforms at once, then keeps those that the target platform reaches.
// No Go library does this. Section names in comments are those of the Cargo Book.
package cargo

import (
	"cmp"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises cargo.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

const globalValued = "--color --config -Z -C --explain"

var (
	globalOptions = command.Options{Valued: globalValued}
	options       = command.Options{
		Valued: globalValued + " -p --package --exclude --bin --example --test --bench -F --features --profile " +
			"-j --jobs --target --target-dir --artifact-dir --manifest-path --message-format --lockfile-path " +
			"--version --vers --index --registry --git --branch --tag --rev --path --root --rename --base " +
			"--precise --sync --filter-platform --format-version -e --edges -i --invert --prune --depth " +
			"--prefix --charset --format --crate-type",
		Interspersed: true,
	}
)

// A request is a cargo command that may download.
type request struct {
	in      command.Invocation
	verb    string
	args    command.Parsed
	channel string // from +nightly
}

func recognize(in command.Invocation) []forecast.Download {
	if in.Program != "cargo" {
		return nil
	}
	r := &request{in: in}
	words := in.Args
	if len(words) > 0 && strings.HasPrefix(words[0].Text, "+") {
		r.channel, words = words[0].Text[1:], words[1:]
	}
	global := globalOptions.Split(words)
	if len(global.Operands) == 0 {
		return nil
	}
	r.verb, words = global.Operands[0].Text, global.Operands[1:]
	r.verb = cmp.Or(expandAlias(r.verb), r.verb)
	r.args = options.Split(ownWords(r.verb, words))
	r.args.Options = append(global.Options, r.args.Options...)
	if !r.downloads() || r.args.Has("-h", "--help", "-V", "--list", "--offline", "--frozen") ||
		in.Env["CARGO_NET_OFFLINE"].Text == "true" {
		return nil
	}
	if dir, ok := r.args.Value("-C"); ok {
		r.in.Dir = r.path(dir)
	}

	download := forecast.Download{Ecosystem: forecast.Cargo, Kind: "cargo", Target: r.target(), Size: r.size}
	switch {
	case r.verb == "binstall":
		download.Size, download.Note = nil, "prebuilt programs come from each project's own releases"
	case r.args.Has("--git"):
		download.Size, download.Note = nil, "a git repository, and the crates that it needs"
	}
	return []forecast.Download{download}
}

func expandAlias(verb string) string {
	if i := strings.Index("bcdrt", verb); len(verb) == 1 && i >= 0 {
		return [...]string{"build", "check", "doc", "run", "test"}[i]
	}
	return ""
}

// ownWords leaves out the arguments of the program that cargo runs.
func ownWords(verb string, words []command.Word) []command.Word {
	if verb == "run" {
		first := options
		first.Interspersed = false
		return words[:len(words)-len(first.Split(words).Operands)]
	}
	if end := slices.IndexFunc(words, func(w command.Word) bool { return w.Text == "--" }); end >= 0 && !namesCrates(verb) {
		return words[:end]
	}
	return words
}

func namesCrates(verb string) bool { return verb == "install" || verb == "add" || verb == "binstall" }

func (r *request) downloads() bool {
	switch r.verb {
	case "build", "check", "run", "test", "bench", "doc", "rustc", "rustdoc", "fix", "fetch", "vendor",
		"tree", "nextest", "publish":
		return true
	case "clippy":
		return !r.args.Has("--version", "--explain")
	case "package":
		return !r.args.Has("--no-verify", "-l")
	case "metadata":
		return !r.args.Has("--no-deps")
	case "update", "generate-lockfile":
		return !r.args.Has("--dry-run", "-n")
	case "add":
		return len(r.args.Operands) > 0 && !r.args.Has("--dry-run", "-n", "--path")
	case "install", "binstall":
		return len(r.args.Operands) > 0 || r.args.Has("--path", "--git")
	}
	return false
}

// onlyLocks reports whether the verb leaves the crates that it chooses to the next build.
func (r *request) onlyLocks() bool {
	return r.verb == "add" || r.verb == "update" || r.verb == "generate-lockfile"
}

// takesAll reports whether the verb fetches for every member and feature.
func (r *request) takesAll() bool { return r.verb == "fetch" || r.verb == "vendor" }

func (r *request) needsDevDependencies() bool {
	switch r.verb {
	case "test", "bench", "nextest", "fix", "fetch", "vendor", "metadata", "tree":
		return true
	}
	return r.args.Has("--all-targets", "--tests", "--test", "--benches", "--bench", "--examples", "--example", "--dev")
}

func (r *request) target() string {
	words := []string{r.verb}
	if namesCrates(r.verb) {
		for _, word := range slices.Concat(r.args.Operands, r.args.Values("--git", "--path")) {
			if text := word.String(); strings.Contains(text, "/") {
				words = append(words, lookup.Redact(text))
			} else {
				words = append(words, text)
			}
		}
	}
	return strings.Join(words, " ")
}

// path returns the absolute path that a word names, or "" if that cannot be known.
func (r *request) path(word command.Word) string {
	if path, ok := r.in.Resolve(word.Text); ok && !word.Unknown {
		return path
	}
	return ""
}

func (r *request) features() []string {
	var features []string
	for _, word := range r.args.Values("-F", "--features") {
		features = append(features, strings.Fields(strings.ReplaceAll(word.Text, ",", " "))...)
	}
	return features
}

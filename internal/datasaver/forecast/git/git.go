// Package git forecasts git and the GitHub CLI.
//
// Git's protocol cannot say how large a clone is without sending it, so sizes
// come from the hosts that publish them: GitHub and Hugging Face. They are asked
// anonymously, with only the repository's name.
package git

import (
	"context"
	"errors"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises git and gh.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

var (
	gitOptions   = command.Options{Valued: "-C -c --attr-source --config-env --git-dir --namespace --super-prefix --work-tree"}
	fetchOptions = command.Options{Interspersed: true, Valued: `-j -o -s -X --deepen --depth --filter --jobs --negotiation-tip
		--refmap --server-option --shallow-exclude --shallow-since --strategy --strategy-option --upload-pack`}
	submoduleOptions = command.Options{Interspersed: true, Valued: "-b -j --branch --depth --filter --jobs --name --reference --ref-format"}
	subtreeOptions   = command.Options{Interspersed: true, Valued: "-P -m --prefix --message"}
	lfsOptions       = command.Options{Interspersed: true, Valued: "-I -X --include --exclude"}
)

func recognize(inv command.Invocation) []forecast.Download {
	switch inv.Program {
	case "git":
		return recognizeGit(inv)
	case "git-lfs":
		return lfs(inv, inv.Args)
	case "gh":
		return recognizeGH(inv)
	}
	return nil
}

func recognizeGit(inv command.Invocation) []forecast.Download {
	global := gitOptions.Split(inv.Args)
	if len(global.Operands) == 0 || global.Has("-v", "--version") || asksForHelp(inv.Args) {
		return nil
	}
	switch verb, rest := global.Operands[0].Text, global.Operands[1:]; verb {
	case "clone":
		return gitClone(inv, rest, global.Values("-c", "--config-env"))
	case "fetch", "pull":
		return fetch(verb, fetchOptions.Split(rest).Operands)
	case "remote":
		if action(command.Options{Interspersed: true}.Split(rest)) == "update" {
			return fetch("remote update", nil)
		}
	case "subtree":
		if args := subtreeOptions.Split(rest); len(args.Operands) == 3 && (action(args) == "add" || action(args) == "pull") {
			return fetch("subtree "+action(args), args.Operands[1:])
		}
	case "submodule":
		return submodule(inv, submoduleOptions.Split(rest))
	case "lfs":
		return lfs(inv, rest)
	}
	return nil
}

func asksForHelp(args []command.Word) bool {
	return slices.ContainsFunc(args, func(w command.Word) bool { return w.Text == "-h" || w.Text == "--help" })
}

// action returns the first operand.
func action(args command.Parsed) string {
	if len(args.Operands) == 0 {
		return ""
	}
	return args.Operands[0].Text
}

// fetch is the download of whatever a repository lacks. The first operand, if
// any, is a remote's name or an address.
func fetch(verb string, operands []command.Word) []forecast.Download {
	const note = "git cannot say how much is new without fetching it"
	if len(operands) == 0 {
		return unsized("git", verb, note)
	}
	from := operands[0]
	address, isAddress := parseRemote(from.Text)
	if !isAddress && isPath(from.Text) {
		return nil
	}
	downloads := unsized("git", verb+" "+show(from), note)
	if isAddress {
		downloads[0].Size = func(_ context.Context, s *lookup.Session) (forecast.Size, error) {
			if s.IsLocal(address.origin()) {
				return forecast.Size{None: true}, nil
			}
			return forecast.Size{}, errors.New(note)
		}
	}
	return downloads
}

func isPath(text string) bool {
	return strings.HasPrefix(text, ".") || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "file://") || hasDrive(text)
}

func submodule(inv command.Invocation, args command.Parsed) []forecast.Download {
	const note = "the sizes of submodules are not looked up"
	switch action(args) {
	case "update":
		downloads := unsized("git", "submodule update", note)
		if args.Has("--init") && !args.Has("--depth") {
			downloads[0].Cheaper = shallowHint
		}
		return downloads
	case "add":
		if len(args.Operands) < 2 {
			return nil
		}
		from := args.Operands[1]
		if strings.HasPrefix(from.Text, "../") { // beside this repository's own remote
			return unsized("git", "submodule add "+show(from), note)
		}
		return newClone(inv, from, args).downloads("git")
	}
	return nil
}

func lfs(inv command.Invocation, rest []command.Word) []forecast.Download {
	args := lfsOptions.Split(rest)
	switch verb := action(args); {
	case asksForHelp(rest) || args.Has("-d", "--dry-run"):
	case verb == "clone":
		return gitClone(inv, rest[1:], nil)
	case verb == "pull" || verb == "fetch":
		downloads := unsized("git", "lfs "+verb, "the sizes of Git LFS files are not looked up, and are often large")
		if !args.Has("-I", "--include") {
			downloads[0].Cheaper = "--include PATTERN fetches only the files that match"
		}
		return downloads
	}
	return nil
}

func unsized(kind, target, note string) []forecast.Download {
	return []forecast.Download{{Ecosystem: forecast.Git, Kind: kind, Target: target, Note: note}}
}

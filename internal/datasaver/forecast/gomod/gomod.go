// Package gomod sizes what the go command downloads: module archives and toolchains.
//
// The go command fetches a module only when a package is imported from it, so a
// forecast follows imports through the project and the module cache. What a
// missing module imports cannot be seen without fetching it; there its go.mod
// stands in, which gives an upper bound.
//
// The only question put to the go command is `go env`: `go list` would download.
// Section names in comments are those of the Go Modules Reference.
package gomod

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// Ecosystem recognises the go command.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

// An action is one of the ways in which the go command chooses modules.
type action int

const (
	none     action = iota
	compile         // what some packages import
	outside         // the same for PACKAGE@VERSION, with no main module
	tool            // the same for a tool that go.mod declares
	get             // the same, adding and upgrading requirements
	download        // whole modules: those named, or all that are required
	tidy            // all that is required or imported, and what its tests need
)

// A request is a go command that may download.
type request struct {
	action   action
	verb     string // "build", "mod tidy"
	operands []command.Word
	flags    flags
	dir      string
	env      map[string]command.Word
}

func recognize(in command.Invocation) []forecast.Download {
	if in.Program != "go" {
		return nil
	}
	r := parse(in)
	if r.action == none || r.flags.has("h") || r.flags.has("help") || r.flags["mod"].Text == "vendor" ||
		in.Env["GOPROXY"].Text == "off" || in.Env["GO111MODULE"].Text == "off" {
		return nil
	}
	return []forecast.Download{{Ecosystem: forecast.Go, Kind: "go", Target: r.target(), Size: r.size}}
}

func parse(in command.Invocation) *request {
	r := &request{flags: flags{}, dir: in.Dir, env: in.Env}
	args := r.flags.take(in.Args)
	if len(args) == 0 {
		return r
	}
	r.verb, args = args[0].Text, args[1:]
	if args = r.flags.take(args); (r.verb == "mod" || r.verb == "work") && len(args) > 0 {
		r.verb, args = r.verb+" "+args[0].Text, r.flags.take(args[1:])
	}
	r.operands = operands(r.verb, args, r.flags)
	r.action = r.chooseAction()
	if dir, ok := r.flags["C"]; ok {
		if r.dir, ok = in.Resolve(dir.Text); !ok || dir.Unknown {
			r.dir = ""
		}
	}
	return r
}

// operands leaves out what belongs to the program that is run or tested.
func operands(verb string, args []command.Word, f flags) []command.Word {
	end := len(args)
	switch {
	case end == 0:
	case verb == "run" && strings.HasSuffix(args[0].Text, ".go"):
		end = slices.IndexFunc(args, func(w command.Word) bool { return !strings.HasSuffix(w.Text, ".go") })
	case verb == "run" || verb == "tool":
		end = 1
	default:
		if end = slices.IndexFunc(args, isFlag); end >= 0 {
			f.take(args[end:])
		}
	}
	if end < 0 {
		return args
	}
	return args[:end]
}

func (r *request) chooseAction() action {
	versioned := slices.ContainsFunc(r.operands, func(w command.Word) bool {
		return strings.Contains(w.Text, "@") && !isLocal(w.Text)
	})
	switch r.verb {
	case "install", "run":
		if versioned {
			return outside
		}
		return compile
	case "build", "test", "vet", "fix", "generate":
		return compile
	case "list":
		if !r.flags.has("m") {
			return compile
		}
	case "tool":
		if len(r.operands) > 0 && !slices.Contains(strings.Fields(bundledTools), r.operands[0].Text) {
			return tool
		}
	case "get":
		r.operands = slices.DeleteFunc(slices.Clone(r.operands), func(w command.Word) bool { return strings.HasSuffix(w.Text, "@none") })
		if len(r.operands) > 0 || !versioned {
			return get
		}
	case "mod download", "mod vendor", "work vendor", "work sync":
		return download
	case "mod tidy":
		return tidy
	case "mod why":
		r.operands = nil
		return tidy
	}
	return none
}

const bundledTools = "addr2line asm buildid cgo compile covdata cover dist doc fix link nm objdump pack pprof preprofile test2json trace vet"

func (r *request) target() string {
	var words []string
	if r.action != get && r.action != outside || len(r.operands) == 0 {
		words = append(words, r.verb)
	}
	for _, word := range r.operands {
		if isAddress(word.String()) {
			words = append(words, "(an address)")
		} else {
			words = append(words, word.String())
		}
	}
	return strings.Join(words, " ")
}

// isAddress reports whether an operand is a URL, which go refuses, and which may hold a password.
func isAddress(operand string) bool {
	before, _, hasAt := strings.Cut(operand, "@")
	return strings.Contains(operand, "://") || hasAt && strings.Contains(before, ":")
}

// isLocal reports whether a package pattern names files instead of an import path.
func isLocal(pattern string) bool {
	return strings.HasPrefix(pattern, ".") || filepath.IsAbs(pattern) || strings.HasSuffix(pattern, ".go") && !strings.Contains(pattern, "@")
}

// flags are the go command's options. They cannot be clustered, and one dash
// is as good as two, so [command.Options] does not fit.
type flags map[string]command.Word

const valuedFlags = " C o p f asmflags buildmode compiler covermode coverpkg coverprofile exec gccgoflags gcflags " +
	"installsuffix ldflags mod modfile overlay pgo pkgdir tags toolexec vettool fixtool go compat reuse " +
	"bench benchtime blockprofile blockprofilerate count cpu cpuprofile fuzz fuzzminimizetime fuzztime list " +
	"memprofile memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout trace vet "

func isFlag(w command.Word) bool { return strings.HasPrefix(w.Text, "-") }

// take records the flags that args begins with, and returns the rest.
func (f flags) take(args []command.Word) []command.Word {
	for len(args) > 0 && isFlag(args[0]) {
		value := args[0]
		args = args[1:]
		name, text, attached := strings.Cut(strings.TrimLeft(value.Text, "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		switch {
		case name == "args":
			return nil
		case name == "":
			return args
		case !attached && len(args) > 0 && strings.Contains(valuedFlags, " "+name+" "):
			value, args = args[0], args[1:]
		default:
			value.Text = cmp.Or(text, "true")
		}
		f[name] = value
	}
	return args
}

func (f flags) has(name string) bool {
	value, ok := f[name]
	return ok && value.Text != "false"
}

package cargo

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"text/scanner"
)

// A verdict is the value of a condition that may depend on what we cannot see.
// The order makes min "and" and max "or".
type verdict int

const (
	no verdict = iota
	maybe
	yes
)

func verdictOf(b bool) verdict {
	if b {
		return yes
	}
	return no
}

// A platform is a target triple, and the cfg values that follow from its name.
// Those that it lacks are not known.
type platform struct {
	triple string
	cfg    map[string]string
}

func hostTriple() string {
	arch := map[string]string{"amd64": "x86_64", "arm64": "aarch64", "386": "i686"}[runtime.GOARCH]
	system := map[string]string{"linux": "unknown-linux-gnu", "darwin": "apple-darwin", "windows": "pc-windows-msvc"}[runtime.GOOS]
	return cmp.Or(arch, runtime.GOARCH) + "-" + cmp.Or(system, "unknown-"+runtime.GOOS)
}

func newPlatform(triple string) platform {
	cfg := map[string]string{}
	arch, system, _ := strings.Cut(triple, "-")
	switch arch {
	case "x86_64", "aarch64":
		cfg["target_arch"], cfg["target_pointer_width"], cfg["target_endian"] = arch, "64", "little"
	case "i686":
		cfg["target_arch"], cfg["target_pointer_width"], cfg["target_endian"] = "x86", "32", "little"
	case "wasm32":
		cfg["target_arch"], cfg["target_pointer_width"], cfg["target_endian"] = arch, "32", "little"
	}
	set := func(vendor, os, env, family string) {
		cfg["target_vendor"], cfg["target_os"], cfg["target_env"], cfg["target_family"] = vendor, os, env, family
		cfg["target_abi"] = ""
	}
	switch env := system[strings.LastIndex(system, "-")+1:]; system {
	case "unknown-linux-gnu", "unknown-linux-musl":
		set("unknown", "linux", env, "unix")
	case "apple-darwin":
		set("apple", "macos", "", "unix")
	case "pc-windows-msvc", "pc-windows-gnu":
		set("pc", "windows", env, "windows")
	case "unknown-unknown":
		set("unknown", "unknown", "", "wasm")
	}
	return platform{triple, cfg}
}

// matches evaluates the key of a [target] table: a triple, or cfg(...)
// ("Platform specific dependencies").
func (p platform) matches(target string) verdict {
	if !strings.HasPrefix(target, "cfg(") {
		return verdictOf(target == p.triple)
	}
	e := evaluator{platform: p}
	e.Init(strings.NewReader(target))
	e.Error = func(*scanner.Scanner, string) { e.invalid = true }
	e.next()
	if result := e.predicate(0); !e.invalid && e.token == "" {
		return result
	}
	return maybe
}

// maxNesting is far beyond any real condition.
const maxNesting = 64

type evaluator struct {
	scanner.Scanner
	platform
	token   string // empty at the end
	invalid bool
}

func (e *evaluator) next() (previous string) {
	previous = e.token
	e.Scan()
	e.token = e.TokenText()
	return previous
}

func (e *evaluator) accept(token string) bool {
	if e.token != token {
		return false
	}
	e.next()
	return true
}

func (e *evaluator) predicate(depth int) verdict {
	name := e.next()
	switch {
	case name == "" || depth > maxNesting:
		e.invalid = true
		return maybe
	case e.accept("="):
		return e.has(name, strings.Trim(e.next(), `"`))
	case name == "unix" || name == "windows":
		return e.has("target_family", name)
	case !e.accept("("):
		return verdictOf(name == "true" || name == "debug_assertions")
	}
	var operands []verdict
	for !e.invalid && !e.accept(")") {
		operands = append(operands, e.predicate(depth+1))
		e.accept(",")
	}
	switch name {
	case "any":
		return slices.Max(append(operands, no))
	case "not":
		return yes - slices.Min(append(operands, yes))
	}
	return slices.Min(append(operands, yes))
}

func (p platform) has(key, value string) verdict {
	if actual, known := p.cfg[key]; known {
		return verdictOf(actual == value)
	}
	if strings.HasPrefix(key, "target_") || key == "panic" {
		return maybe
	}
	return no // a crate's own switch, such as getrandom_backend
}

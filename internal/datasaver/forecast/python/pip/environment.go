package pip

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
	"satchel/internal/datasaver/lookup"
)

// environment finds the Python that pip installs into. It runs no program that
// the command names: such a path is read as a virtual environment or guessed at.
func (r run) environment(ctx context.Context, s *lookup.Session) resolve.Target {
	if s.Remote() {
		return r.guess(s)
	}
	prefix, known := r.prefix(s)
	if prefix != "" {
		if target, err := resolve.VirtualEnv(ctx, s, prefix); err == nil {
			return target
		}
	}
	target, err := resolve.OnPath(ctx, s, r.python)
	if err != nil && r.python == "python3" {
		target, err = resolve.OnPath(ctx, s, "python")
	}
	switch {
	case err != nil:
		return r.guess(s)
	case known && (prefix == "" || prefix == target.Prefix || prefix == r.prefixOnPath(s.Getenv("PATH"))):
		return target
	default:
		// Most likely an environment that the command is about to make from that Python.
		return resolve.Target{Interpreter: target.Interpreter, Guessed: true}
	}
}

func (r run) guess(s *lookup.Session) resolve.Target {
	return resolve.Guess(s, strings.TrimPrefix(r.python, "python"))
}

// prefix returns the folder above the one that holds the program. It is empty
// if the program is not on PATH, or if it is not known.
func (r run) prefix(s *lookup.Session) (dir string, known bool) {
	if python, ok := r.args.Value("--python"); ok {
		path, known := r.path(python)
		if info, err := os.Stat(path); err == nil && info.IsDir() || !known {
			return path, known
		}
		return prefixOf(path), true
	}
	if strings.ContainsAny(r.Path.Text, `/\`) {
		path, known := r.path(r.Path)
		return prefixOf(path), known
	}
	if active := r.Env["VIRTUAL_ENV"]; active.Text != "" {
		return r.path(active)
	}
	if search, ok := r.Env["PATH"]; ok {
		// Its first folder is the one that the command cares about, even if it is still to be made.
		first, _, _ := strings.Cut(search.Text, string(os.PathListSeparator))
		if dir, ok := r.Resolve(first); ok && !strings.Contains(first, "$") {
			if _, err := os.Stat(dir); err != nil || r.prefixOnPath(dir) != "" {
				return filepath.Dir(dir), true
			}
		}
	}
	return r.prefixOnPath(s.Getenv("PATH")), true
}

func (r run) prefixOnPath(search string) string {
	for _, dir := range filepath.SplitList(search) {
		if path, err := exec.LookPath(filepath.Join(dir, r.Program)); err == nil && filepath.IsAbs(dir) {
			return prefixOf(path)
		}
	}
	return ""
}

func prefixOf(program string) string {
	if program == "" {
		return ""
	}
	return filepath.Dir(filepath.Dir(program))
}

// path makes a word absolute.
func (r run) path(word command.Word) (_ string, known bool) {
	if word.Unknown {
		return "", false
	}
	return r.Resolve(word.Text)
}

// retarget applies the options that choose wheels for another Python or platform.
// pip still evaluates markers for the one that it runs on.
func retarget(target resolve.Target, args command.Parsed) resolve.Target {
	target.Markers = target.Environment()
	target.Platforms, target.ABIs = texts(args.Values("--platform")), texts(args.Values("--abi"))
	if word, ok := args.Value("--python-version"); ok {
		text := word.Text
		if len(text) > 1 && !strings.Contains(text, ".") {
			text = text[:1] + "." + text[1:] // 312
		}
		if version, err := pep.ParseVersion(text); err == nil {
			target.Version, target.FreeThreaded = version, false
		}
	}
	implementation, _ := args.Value("--implementation")
	target.Implementation = cmp.Or(map[string]string{"cp": "cpython", "pp": "pypy"}[implementation.Text], target.Implementation)
	return target
}

func texts(words []command.Word) []string {
	var all []string
	for _, word := range words {
		all = append(all, word.Text)
	}
	return all
}

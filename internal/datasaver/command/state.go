package command

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A state is what is known of a shell on one path through the text.
type state struct {
	vars      map[string]variable // with the positional parameters as "@"
	functions map[string]function // replaced, never changed
	dir       string              // empty if unknown, like the next two
	lastDir   string
	dirStack  []string
	exportAll bool
	files     files
	status    status
	ended     bool // the path has jumped away, so nothing more runs on it
}

type function struct {
	body     *syntax.Stmt
	source   string
	exported bool
}

// A status is what is known of an exit status.
type status int

const (
	succeeds status = iota
	fails
	// likely is the status of a program that is run for its effect. What follows
	// it after && is taken to happen, as the cd does in "git clone x && cd x".
	likely
	// undecided is the status of a test whose answer is not known.
	undecided
)

func statusOf(ok bool) status {
	if ok {
		return succeeds
	}
	return fails
}

func (s status) not() status {
	if s == succeeds || s == fails {
		return statusOf(s == fails)
	}
	return undecided
}

// or returns the status of something that has one status or the other.
func (s status) or(other status) status {
	if s != other && (s == fails || other == fails) {
		return undecided
	}
	return max(s, other)
}

func newState(dir string) state {
	return state{vars: map[string]variable{}, dir: dir}
}

// snapshot returns a copy of the current state.
func (w *walker) snapshot() state {
	w.spend(len(w.vars) / 8)
	s := w.state
	s.vars = maps.Clone(s.vars)
	return s
}

// fork follows two paths, either of which may be taken, and joins them.
func (w *walker) fork(one, other func()) {
	w.descend()
	defer w.ascend()
	start := w.snapshot()
	one()
	first := w.state
	w.state = start
	other()
	w.join(first)
}

// join widens the current state to cover another path too: whatever differs
// becomes unknown. It reports whether the result says less than other did.
func (w *walker) join(other state) (widened bool) {
	switch {
	case other.ended:
		return false
	case w.ended:
		w.state = other
		return false
	}
	widened = w.joinVariables(other.vars)
	if w.dir != other.dir {
		w.dir, widened = "", widened || other.dir != ""
	}
	if w.lastDir != other.lastDir {
		w.lastDir = ""
	}
	if !slices.Equal(w.dirStack, other.dirStack) {
		w.dirStack = []string{""}
	}
	w.spend(len(other.functions) / 8)
	for name, f := range other.functions {
		if _, ok := w.functions[name]; !ok {
			w.define(name, f)
		}
	}
	w.joinFiles(other.files)
	w.status = w.status.or(other.status)
	return widened
}

func (w *walker) joinVariables(others map[string]variable) (widened bool) {
	either := maps.Clone(others)
	maps.Copy(either, w.vars)
	w.spend(len(either) / 8)
	for name := range either {
		ours, haveOurs := w.vars[name]
		theirs, haveTheirs := others[name]
		exported := ours.exported || theirs.exported
		switch {
		case haveOurs == haveTheirs && slices.Equal(ours.values, theirs.values), theirs.varies:
			theirs.exported = exported
			w.vars[name] = theirs
		default:
			w.vars[name] = variable{values: []string{w.unknown("$" + name)}, exported: exported, varies: true}
			widened = true
		}
	}
	return widened
}

func (w *walker) define(name string, f function) {
	w.spend(len(w.functions) / 8)
	w.functions = with(w.functions, name, f)
}

// with returns a copy of m in which key has the value.
func with[V any](m map[string]V, key string, value V) map[string]V {
	changed := make(map[string]V, len(m)+1)
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}

// A jump is a path that exit, return, break or continue has taken elsewhere.
type jump struct {
	to    destination
	state state
}

type destination struct {
	builtin string
	loop    int // how deep the loop is, for break and continue
}

func (w *walker) jump(to destination) {
	w.jumps = append(w.jumps, jump{to, w.snapshot()})
	w.ended = true
}

// land runs body, and then joins the paths that jumped out of it to here.
func (w *walker) land(here destination, body func()) {
	start := len(w.jumps)
	body()
	w.spend(len(w.jumps) - start)
	onward := w.jumps[:start]
	for _, j := range w.jumps[start:] {
		if j.to == here {
			w.join(j.state)
		} else {
			onward = append(onward, j)
		}
	}
	w.jumps = onward
}

// subshell runs body in a copy of the shell, of which only files and status last.
func (w *walker) subshell(body func()) {
	defer w.restore(w.frame)
	w.loops, w.locals = 0, nil
	outer := w.snapshot()
	w.land(destination{builtin: "exit"}, func() {
		w.land(destination{builtin: "return"}, body)
	})
	outer.files, outer.status = w.files, w.status
	w.state = outer
}

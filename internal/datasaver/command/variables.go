package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const defaultIFS = " \t\n"

// A variable is one that the text has set, unset or exported.
type variable struct {
	values   []string // one unless it is an array; never changed in place
	exported bool
	removed  bool // from the environment, by unset
	varies   bool // it differs between paths, and so is unknown
}

// getenv asks the terminal's environment, if that applies here.
func (w *walker) getenv(name string) (string, bool) {
	if w.terminal.Getenv == nil || w.cleanEnv {
		return "", false
	}
	return w.terminal.Getenv(name)
}

// values returns a variable's elements. One that neither the text nor the
// environment sets is unknown, since an earlier command may have set it.
func (w *walker) values(name string) []string {
	if v, ok := w.vars[name]; ok {
		return v.values
	}
	written := "$" + name
	value, inherited := w.getenv(name)
	switch {
	case name == "@":
		return nil
	case name == "#":
		value = w.count(w.values("@"), written)
	case name == "?" && w.status == succeeds:
		value = "0"
	case name == "IFS":
		value = defaultIFS
	case name == "PWD":
		value = w.place(w.dir, written)
	case name == "OLDPWD":
		value = w.place(w.lastDir, written)
	case name == "HOME":
		value = w.place(value, written)
	case inherited:
		value = w.inherit(w.hideMarks(value), written)
	default:
		value = w.unknown(written)
	}
	return []string{value}
}

func (w *walker) value(name string) string {
	if values := w.values(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// place returns the value for a directory, which is empty if it is unknown.
func (w *walker) place(dir, written string) string {
	if dir == "" {
		return w.unknown(written)
	}
	return w.mark(hole{kind: placeHole, text: dir, written: written})
}

// absent reports whether a variable is set neither by the text nor in the
// terminal's environment, so that a default for it applies.
func (w *walker) absent(name string) bool {
	_, set := w.vars[name]
	_, inherited := w.getenv(name)
	return !set && !inherited && w.terminal.Getenv != nil && w.elsewhere == "" &&
		syntax.ValidName(name) && !listed("PWD IFS RANDOM UID EUID OSTYPE HOSTNAME BASH_VERSION", name)
}

// ifs returns the field separators. Unknown or absurdly many count as the default.
func (w *walker) ifs() string {
	const maxSeparators = 32
	if v := w.vars["IFS"]; len(v.values) > 0 && len(v.values[0]) <= maxSeparators && !mayHaveMarks(v.values[0]) {
		return v.values[0]
	}
	return defaultIFS
}

func (w *walker) set(name, value string) {
	values := []string{value}
	if old := w.vars[name].values; len(old) > 1 {
		values = append(values, old[1:]...)
	}
	w.setList(name, values)
}

func (w *walker) setList(name string, values []string) {
	w.spend(len(values) / 8)
	old, exists := w.vars[name]
	if !exists {
		_, old.exported = w.getenv(name)
	}
	w.vars[name] = variable{values: values, exported: old.exported || w.exportAll && syntax.ValidName(name)}
}

func (w *walker) setenv(name, value string) {
	w.vars[name] = variable{values: []string{value}, exported: true}
}

func (w *walker) unset(name string) { w.vars[name] = variable{removed: true} }

func (w *walker) export(name string, exported bool) {
	if w.absent(name) {
		w.vars[name] = variable{}
	}
	if v, ok := w.vars[name]; ok {
		v.exported = exported
		w.vars[name] = v
	}
}

// environment returns what the text has exported or unset.
func (w *walker) environment() map[string]Word {
	var env map[string]Word
	w.spend(len(w.vars) / 8)
	for name, v := range w.vars {
		if v.removed || v.exported && len(v.values) == 1 {
			if env == nil {
				env = map[string]Word{}
			}
			env[name] = w.word(w.value(name))
		}
	}
	return env
}

// shadowed holds variables as they were before a function or a command hid them.
// One that did not exist is nil.
type shadowed map[string]*variable

func (w *walker) shadow(s shadowed, name string) {
	if _, done := s[name]; done {
		return
	}
	s[name] = nil
	if v, ok := w.vars[name]; ok {
		s[name] = &v
	}
}

func (w *walker) unshadow(s shadowed) {
	for name, v := range s {
		if delete(w.vars, name); v != nil {
			w.vars[name] = *v
		}
	}
}

// assign carries out an assignment. Sparse and associative arrays become unknown.
func (w *walker) assign(a *syntax.Assign) {
	name := a.Name.Value
	var old []string
	if (a.Append || a.Index != nil) && !w.absent(name) {
		old = w.values(name)
	}
	if a.Array != nil {
		w.setList(name, slices.Concat(old, w.arrayElements(a)))
		return
	}
	value := w.literal(a.Value)
	i, known := 0, true
	if a.Index != nil {
		i, known = w.integer(a.Index)
	}
	switch {
	case a.Index == nil && !a.Append:
		w.set(name, value)
	case !known || i < 0 || i > len(old):
		w.setList(name, []string{w.unknown("$" + name)})
	case i == len(old):
		w.setList(name, append(slices.Clip(old), value))
	default:
		if a.Append {
			value = old[i] + value
			w.spendOn(value)
		}
		w.setList(name, slices.Replace(slices.Clone(old), i, i+1, value))
	}
}

func (w *walker) arrayElements(a *syntax.Assign) []string {
	var values []string
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			w.literal(element.Value) // for the commands in it
			values = append(values, w.unknown("$"+a.Name.Value))
		} else {
			values = append(values, w.fields(element.Value)...)
		}
	}
	return values
}

// declare follows export, local, declare, typeset and readonly.
func (w *walker) declare(clause *syntax.DeclClause) {
	d := declaration{builtin: clause.Variant.Value}
	for _, a := range clause.Args {
		if a.Name != nil {
			w.declareOne(d, a)
			continue
		}
		for _, field := range w.fields(a.Value) {
			name, value, assigns := strings.Cut(field, "=")
			if strings.HasPrefix(field, "-") {
				d.flags += field
			} else if syntax.ValidName(name) {
				w.declareOne(d, &syntax.Assign{Name: &syntax.Lit{Value: name}, Value: quotedWord(value), Naked: !assigns})
			}
		}
	}
	w.status = succeeds
	if strings.ContainsAny(d.flags, "pfF") {
		w.status = undecided
	}
}

type declaration struct{ builtin, flags string }

func (w *walker) declareOne(d declaration, a *syntax.Assign) {
	name := a.Name.Value
	if strings.ContainsAny(d.flags, "pfF") {
		if f, ok := w.functions[name]; ok && (d.builtin == "export" || strings.Contains(d.flags, "x")) {
			f.exported = true
			w.define(name, f)
		}
		return
	}
	if w.locals != nil && listed("local declare typeset", d.builtin) && !strings.Contains(d.flags, "g") {
		if w.shadow(w.locals, name); a.Naked {
			w.setList(name, nil)
		}
	}
	if !a.Naked {
		w.assign(a)
	}
	switch {
	case d.builtin == "export":
		w.export(name, !strings.Contains(d.flags, "n"))
	case strings.ContainsAny(d.flags, "Anlu"): // the value is not what was assigned
		w.setList(name, []string{w.unknown("$" + name)})
	case strings.Contains(d.flags, "x"):
		w.export(name, true)
	}
}

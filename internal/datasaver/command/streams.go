package command

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A stream is the text in a pipe, a here-document or a redirection.
type stream struct {
	text   []byte
	target string // the file that output goes to, as it was given
}

func (w *walker) print(text string) {
	if w.out != nil {
		w.spendOn(text)
		w.out.text = append(w.out.text, text...)
	}
}

// readAll consumes standard input.
func (w *walker) readAll() string {
	if w.in == nil {
		return w.unknown("standard input")
	}
	text := string(w.in.text)
	w.in.text = nil
	return text
}

// capture returns what body prints in a subshell.
func (w *walker) capture(body func()) string {
	defer w.restore(w.frame)
	w.out = &stream{}
	w.subshell(body)
	return string(w.out.text)
}

func (w *walker) commandSubstitution(subst *syntax.CmdSubst) string {
	w.substitutions++
	text := strings.TrimRight(w.capture(func() {
		if stmts := subst.Stmts; len(stmts) == 1 && stmts[0].Cmd == nil { // $(<file)
			w.redirected(stmts[0].Redirs, func() { w.print(w.readAll()) })
		} else {
			w.list(stmts)
		}
	}), "\n")
	if h, ok := w.loneUnknown(text); ok {
		h.written = w.sourceOf(subst)
		return w.mark(h)
	}
	return text
}

// processSubstitution returns the name of a file that holds the command's output.
func (w *walker) processSubstitution(subst *syntax.ProcSubst) string {
	defer w.restore(w.frame)
	w.substitutions++
	name := "/dev/fd/" + strconv.Itoa(62+w.substitutions)
	if subst.Op == syntax.CmdOut {
		w.in = &stream{text: []byte(w.unknown("standard input"))}
	}
	w.writeFile(name, w.capture(func() { w.list(subst.Stmts) }), false)
	return name
}

// redirected runs body with standard input and output redirected.
func (w *walker) redirected(redirects []*syntax.Redirect, body func()) {
	if len(redirects) == 0 {
		body()
		return
	}
	w.descend()
	defer w.ascend()
	defer w.restore(w.frame)
	r := redirects[0]
	descriptor := ""
	if r.N != nil {
		descriptor = r.N.Value
	}
	rest := func() { w.redirected(redirects[1:], body) }
	switch r.Op {
	case syntax.RdrIn, syntax.RdrInOut, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		if text := w.input(r); descriptor == "" || descriptor == "0" {
			w.in = &stream{text: []byte(text)}
		}
	case syntax.DplIn:
		w.in = nil
	default:
		if target := w.literal(r.Word); descriptor == "" || descriptor == "1" {
			w.output(r.Op, target, rest)
			return
		}
	}
	rest()
}

func (w *walker) input(r *syntax.Redirect) string {
	switch r.Op {
	case syntax.WordHdoc:
		return w.literal(r.Word) + "\n"
	case syntax.Hdoc, syntax.DashHdoc:
		return w.document(r)
	}
	return w.readFile(w.literal(r.Word))
}

func (w *walker) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	var e expansion
	if strings.ContainsAny(w.sourceOf(r.Word), `'"\`) {
		e.add(r.Hdoc.Lit(), true)
		w.spendOn(string(e.current))
	} else {
		w.expandParts(&e, r.Hdoc.Parts, inDocument)
	}
	if r.Op == syntax.Hdoc {
		return string(e.current)
	}
	var stripped strings.Builder
	for line := range strings.Lines(string(e.current)) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
}

// output runs body with standard output sent to a file or another descriptor.
func (w *walker) output(op syntax.RedirOperator, target string, body func()) {
	_, err := strconv.Atoi(target)
	switch {
	case target == "/dev/stdout", op == syntax.DplOut && target == "1":
		body()
	case target == "/dev/stderr", op == syntax.DplOut && (err == nil || target == "-"):
		w.out = nil
		body()
	default:
		out, key := &stream{target: target}, w.fileKey(target)
		w.out = out
		body()
		w.store(key, string(out.text), op == syntax.AppOut || op == syntax.AppAll)
		if w.status == succeeds && target != "/dev/null" {
			w.status = likely // the file may not be writable
		}
	}
}

// files holds what the text has written. Its maps are replaced, never changed.
type files struct {
	contents map[string]string // by fileKey
	words    map[string]Word   // those whose path is known, for Invocation.Files
}

// fileKey returns a file's absolute path, or else something that starts with "?"
// and is the same for the same name.
func (w *walker) fileKey(name string) string {
	if text, known := w.reveal(name); known {
		if absolute, ok := resolve(w.dir, text); ok {
			return absolute
		}
	}
	return "?" + path.Clean(name)
}

// readFile returns a file's contents as far as the text gives them. What is on
// disk stays a hole, which is filled only if a shell comes to run it.
func (w *walker) readFile(name string) string {
	switch name {
	case "/dev/null":
		return ""
	case "/dev/stdin":
		return w.readAll()
	}
	return w.contents(w.fileKey(name))
}

func (w *walker) contents(key string) string {
	if text, ok := w.files.contents[key]; ok {
		w.spendOn(text)
		return text
	}
	return w.mark(hole{written: "$(<" + strings.TrimPrefix(key, "?") + ")", file: key})
}

func (w *walker) writeFile(name, text string, appends bool) {
	w.store(w.fileKey(name), text, appends)
}

func (w *walker) store(key, text string, appends bool) {
	if key == w.fileKey("/dev/null") {
		return
	}
	if appends {
		old := w.contents(key)
		if _, unknown := w.loneUnknown(old); unknown {
			old += "\n"
		}
		text = old + text
	}
	w.spend(len(w.files.contents) / 4)
	w.files.contents = with(w.files.contents, key, text)
	if !strings.HasPrefix(key, "?") {
		w.files.words = with(w.files.words, key, w.word(text))
	}
}

// joinFiles makes unknown the files that another path leaves different. Their
// text is kept, so that a script that one path writes is still followed.
func (w *walker) joinFiles(other files) {
	ours := w.files
	w.spend((len(ours.contents) + len(other.contents)) / 8)
	for key, text := range other.contents {
		if mine := ours.contents[key]; mine != text {
			if !strings.HasPrefix(text, mine) {
				text = mine + "\n" + text
			}
			w.spendOn(text)
			w.store(key, text+"\n"+w.unknown("…")+"\n", false)
		}
	}
	for key, text := range ours.contents {
		if _, ok := other.contents[key]; !ok {
			w.store(key, text+"\n"+w.unknown("…")+"\n", false)
		}
	}
}

package command

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// program follows a command that is not a function or one of the shell's own.
func (w *walker) program(words []string) {
	if len(words) == 0 {
		return
	}
	w.descend()
	defer w.ascend()
	name := w.programName(words[0])
	w.status = likely
	switch {
	case name == "":
		w.unknownProgram(words)
	case w.utility(name, words[1:]), w.wrapper(name, words[1:]):
	case isShell(name):
		w.shellProgram(words)
	default:
		w.ordinaryProgram(name, words)
	}
}

// programName returns the name for Invocation.Program.
func (w *walker) programName(command string) string {
	if !w.isKnown(command[strings.LastIndexAny(command, `/\`)+1:]) {
		return ""
	}
	text, _ := w.reveal(command)
	return strings.TrimSuffix(strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:]), ".exe")
}

func (w *walker) unknownProgram(words []string) {
	h, lone := w.loneUnknown(words[0])
	switch {
	case lone && len(words) == 1:
		w.interpretUnknown(h)
	case w.runsWrittenScript(words):
		w.scriptProgram(w.record(words), words)
	default:
		w.printOutputOf(w.record(words))
		// It may be nothing or a wrapper, as in "$SUDO apt-get install".
		if lone && !strings.HasPrefix(words[1], "-") {
			w.subshell(func() { w.program(words[1:]) })
		}
	}
	w.status = likely
}

// record notes an invocation.
func (w *walker) record(words []string) *Invocation {
	if len(w.found) >= maxInvocations {
		panic(limitError(fmt.Sprintf("it runs over %d programs", maxInvocations)))
	}
	w.spend(len(words))
	inv := &Invocation{
		Program: w.programName(words[0]), Path: w.word(words[0]), Args: make([]Word, len(words)-1),
		Dir: w.dir, Env: w.environment(), Files: w.files.words, Repeats: w.repeats, Elsewhere: w.elsewhere,
	}
	for i, arg := range words[1:] {
		inv.Args[i] = w.word(arg)
	}
	if w.in != nil {
		inv.Input = new(w.word(string(w.in.text)))
		w.spendOn(inv.Input.Text)
	}
	if w.out != nil && w.out.target != "" {
		inv.Output = new(w.word(w.out.target))
	}
	w.found = append(w.found, inv)
	return inv
}

func (w *walker) printOutputOf(inv *Invocation) {
	if w.out == nil {
		return
	}
	h := hole{written: "$(" + inv.Path.String() + ")", producer: inv}
	if w.in != nil {
		h.input = string(w.in.text)
	}
	w.print(w.mark(h) + "\n")
}

func (w *walker) ordinaryProgram(name string, words []string) {
	inv, args := w.record(words), words[1:]
	switch {
	case w.filter(name, args):
	case w.runner(name, args), w.remote(name, args):
	case w.runsWrittenScript(words), mayBeScript(inv):
		w.scriptProgram(inv, words)
	default:
		w.printOutputOf(inv)
		if listed("grep egrep fgrep rg pgrep cmp diff ls stat nvidia-smi", name) {
			w.status = undecided
		}
	}
}

// utility follows the commands that are both builtins and programs, and reports
// whether name is one. They are not recorded.
func (w *walker) utility(name string, args []string) bool {
	switch name {
	case "true", ":":
		w.status = succeeds
	case "false":
		w.status = fails
	case "test":
		w.status = w.test(args)
	case "[":
		w.status = w.test(args[:max(0, len(args)-1)])
	case "pwd":
		w.print(w.place(w.dir, "$PWD") + "\n")
	case "echo":
		w.echo(args)
	case "printf":
		w.printf(args)
	default:
		return false
	}
	return true
}

func (w *walker) echo(args []string) {
	flags := ""
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		flags, args = flags+args[0], args[1:]
	}
	text := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		text = w.unescape(text)
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	w.print(text)
	w.status = succeeds
}

func (w *walker) printf(args []string) {
	p, args := split(Options{Valued: "-v"}, args)
	if len(args) == 0 {
		return
	}
	if name, ok := p.Value("-v"); ok {
		w.set(name.Text, w.format(args[0], args[1:]))
	} else if w.out != nil {
		w.print(w.format(args[0], args[1:]))
	}
}

// format returns what printf prints.
func (w *walker) format(format string, args []string) string {
	if !formatsExactly(format, slices.ContainsFunc(args, mayHaveMarks)) {
		return w.unknown("$(printf)")
	}
	var result strings.Builder
	for {
		var used int
		text, ok := guarded(func() (text string, err error) {
			text, used, err = expand.Format(&expand.Config{}, format, args)
			return text, err
		})
		if !ok {
			return w.unknown("$(printf)")
		}
		w.spendOn(format + text)
		result.WriteString(text)
		if args = after(args, used); used == 0 || len(args) == 0 {
			return result.String()
		}
	}
}

// formatsExactly reports whether a format has no huge width, and only copies
// its arguments if they have marks.
func formatsExactly(format string, marked bool) bool {
	for _, directive := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		verb := strings.TrimLeft(directive, "-+ #.0123456789")
		if modifiers := len(directive) - len(verb); modifiers > 3 || marked && !strings.HasPrefix(directive, "s") {
			return false
		}
	}
	return true
}

// filter works out the output of the few programs that scripts are glued together
// with, and reports whether it did.
func (w *walker) filter(name string, args []string) bool {
	if !listed("cat tee which dirname basename", name) {
		return false
	}
	p, args := split(Options{Interspersed: true}, args)
	switch {
	case name == "tee":
		text := w.readAll()
		for _, file := range args {
			w.writeFile(file, text, p.Has("-a", "--append"))
		}
		w.print(text)
	case len(p.Options) > 0:
		return false
	case name == "cat":
		w.cat(args)
	case name == "which":
		w.which(args)
	case len(args) == 0:
		return false
	default:
		w.print(w.pathPart(name, args) + "\n")
	}
	return true
}

func (w *walker) cat(names []string) {
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		if name == "-" {
			name = "/dev/stdin"
		}
		text := w.readFile(name)
		if _, unknown := w.loneUnknown(text); unknown {
			text += "\n"
		}
		w.print(text)
	}
}

// which prints programs' names for their paths: run as commands, they are the same.
func (w *walker) which(names []string) {
	w.print(strings.Join(names, "\n") + "\n")
	w.status = undecided
}

// pathPart returns the output of dirname or basename.
func (w *walker) pathPart(program string, args []string) string {
	part := func(args []string) (string, bool) {
		if program == "dirname" {
			return path.Dir(strings.TrimSuffix(args[0], "/")), true
		}
		return strings.TrimSuffix(path.Base(args[0]), first(args[1:], "")), true
	}
	return w.derive("$("+program+" "+args[0]+")", part, args...)
}

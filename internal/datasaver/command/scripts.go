package command

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func isShell(program string) bool { return listed("sh bash zsh dash ksh ash", program) }

func isFetcher(program string) bool { return listed("curl wget wget2 aria2c", program) }

// interpret follows a value as shell text in the current shell. It reports false
// if the text can neither be read nor be put down to a download.
func (w *walker) interpret(text string) bool {
	if h, ok := w.loneUnknown(strings.TrimSpace(text)); ok {
		return w.interpretUnknown(h)
	}
	w.run(text, "a script that the command runs")
	return true
}

func (w *walker) interpretUnknown(h hole) bool {
	fetched := w.feedShell(h)
	if h.file == "" {
		return fetched
	}
	text, err := w.load(h.file)
	if err != nil {
		// With no program before it to make the file, the shell just fails.
		return fetched || errors.Is(err, fs.ErrNotExist) && len(w.found) == 0
	}
	w.runPrivate(text, "the script "+filepath.Base(h.file))
	return true
}

// feedShell marks the programs that an unknown script comes from, and reports
// whether one of them downloads it.
func (w *walker) feedShell(h hole) (fetched bool) {
	w.descend()
	defer w.ascend()
	if h.producer != nil {
		h.producer.FeedsShell = true
		fetched = isFetcher(h.producer.Program)
	}
	w.spendOn(h.input)
	for _, source := range w.holesIn(h.input) {
		fetched = w.feedShell(source) || fetched
	}
	if h.file == "" {
		return fetched
	}
	name := filepath.Base(w.word(strings.TrimPrefix(h.file, "?")).Text)
	w.spend(len(w.found) / 8)
	for _, inv := range w.found {
		if isFetcher(inv.Program) && slices.ContainsFunc(inv.Args, func(arg Word) bool { return namesFile(arg.Text, name) }) {
			inv.FeedsShell, fetched = true, true
		}
	}
	return fetched
}

// namesFile reports whether an argument, a URL or a path, ends in the file's name.
func namesFile(arg, name string) bool {
	arg, _, _ = strings.Cut(arg, "?")
	return arg[strings.LastIndexAny(arg, "/=")+1:] == name
}

// load reads a script from the terminal's disk.
func (w *walker) load(key string) (string, error) {
	if w.terminal.ReadFile == nil || w.elsewhere != "" || key == "" || key[0] == '?' {
		return "", errors.ErrUnsupported
	}
	w.spend(bytesPerStep)
	data, err := w.terminal.ReadFile(key)
	return string(data), err
}

// runPrivate follows text from the disk. What it leaves in variables or prints
// counts as inherited, because files such as .env are where secrets are kept.
func (w *walker) runPrivate(text, what string) {
	before, printed := maps.Clone(w.vars), 0
	if w.out != nil {
		printed = len(w.out.text)
	}
	w.land(destination{builtin: "return"}, func() { w.run(w.hideMarks(text), what) })
	for name, v := range w.vars {
		if !slices.Equal(v.values, before[name].values) {
			v.values = slices.Clone(v.values)
			for i, value := range v.values {
				v.values[i] = w.inherit(value, "$"+name)
			}
			w.vars[name] = v
		}
	}
	if w.out != nil {
		w.out.text = append(w.out.text[:printed], w.inherit(string(w.out.text[printed:]), "…")...)
	}
}

// sourceFile follows source and ".".
func (w *walker) sourceFile(args []string) {
	if len(args) == 0 {
		return
	}
	file, _ := w.reveal(args[0])
	switch name := path.Base(file); {
	case name == "activate":
		w.activateScript(args)
	case listed(startupFiles, name):
	default:
		defer w.restore(w.frame)
		hidden := shadowed{}
		defer w.unshadow(hidden)
		w.shadow(hidden, "BASH_SOURCE")
		w.setList("BASH_SOURCE", args[:1])
		if len(args) > 1 {
			w.shadow(hidden, "@")
			w.setList("@", args[1:])
		}
		w.canReturn = true
		w.land(destination{builtin: "return"}, func() { w.interpret(w.readFile(args[0])) })
		w.status = w.status.or(likely)
	}
}

// startupFiles set up a shell. They are not read: they are long, and their
// functions would hide the commands that they stand for, such as nvm and conda.
const startupFiles = ".bashrc .bash_profile .profile .zshrc .zprofile profile bashrc os-release env " +
	"nvm.sh conda.sh mamba.sh sdkman-init.sh asdf.sh rvm virtualenvwrapper.sh"

// activateScript follows "source ENV/bin/activate", and conda's "source activate NAME".
func (w *walker) activateScript(args []string) {
	if len(args) > 1 {
		w.activateConda(args[1])
	} else {
		w.activate(args[0] + "/../..")
	}
}

func (w *walker) activate(folder string) {
	text, known := w.reveal(folder)
	absolute, ok := resolve(w.dir, text)
	if !known || !ok {
		absolute = ""
	}
	w.setenv("VIRTUAL_ENV", w.place(absolute, "$VIRTUAL_ENV"))
}

// activateConda activates a conda environment, given its name or its folder.
func (w *walker) activateConda(environment string) {
	if !strings.Contains(environment, "/") {
		environment = w.unknown(environment)
	}
	w.activate(environment)
	w.setenv("CONDA_PREFIX", w.value("VIRTUAL_ENV"))
}

// newShell follows a script in a shell of its own. The first of params is $0.
func (w *walker) newShell(script string, params ...string) (understood bool) {
	w.subshell(func() {
		for name, v := range w.vars {
			if !v.exported && !v.removed {
				w.vars[name] = variable{}
			}
		}
		w.spend(len(w.functions) / 8)
		w.functions = maps.Clone(w.functions)
		maps.DeleteFunc(w.functions, func(_ string, f function) bool { return !f.exported })
		w.dirStack, w.exportAll, w.canReturn, w.status = nil, false, false, succeeds
		w.setList("0", []string{first(params, "sh")})
		w.setList("BASH_SOURCE", w.values("0"))
		w.setList("@", after(params, 1))
		understood = w.interpret(script)
	})
	w.status = w.status.or(likely)
	return understood
}

// shellProgram follows sh and its kin, which are recorded only if they are opaque.
func (w *walker) shellProgram(words []string) {
	flags, args := shellFlags(words[1:])
	var script string
	switch {
	case strings.Contains(flags, "n"):
		return
	case strings.Contains(flags, "c"):
		script, args = first(args, ""), after(args, 1)
	case len(args) > 0 && !strings.Contains(flags, "s"):
		script = w.readFile(args[0])
	case w.in != nil:
		script, args = w.readAll(), slices.Concat(words[:1], args)
	}
	if !w.newShell(script, args...) {
		w.record(words).Opaque = true
	}
}

// shellFlags returns the letters of a shell's options, and its operands.
func shellFlags(args []string) (flags string, operands []string) {
	for len(args) > 0 && strings.IndexAny(args[0], "-+") == 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "-" || arg == "--":
			return flags, args
		case arg == "--version" || arg == "--help":
			flags += "n"
		case arg == "--rcfile" || arg == "--init-file":
			args = after(args, 1)
		case !strings.HasPrefix(arg, "--"):
			flags += arg
			args = after(args, strings.Count(strings.ToLower(arg), "o"))
		}
	}
	return flags, args
}

// runsWrittenScript reports whether a command names a file that the text has written.
func (w *walker) runsWrittenScript(words []string) bool {
	_, written := w.files.contents[w.fileKey(words[0])]
	return written && strings.Contains(words[0], "/")
}

// mayBeScript reports whether a program is worth reading: it is named by a path,
// and is not something installed or generated.
func mayBeScript(inv *Invocation) bool {
	folder, _ := path.Split(inv.Path.Text)
	switch extension := path.Ext(inv.Program); {
	case folder == "":
		return false
	case extension != "":
		return extension == ".sh" || extension == ".bash"
	}
	installed := listed("bin sbin .bin Scripts shims", path.Base(folder)) && path.Clean(folder) != "bin"
	return !installed && !listed("configure gradlew mvnw", inv.Program)
}

// scriptProgram follows a file that is run by its name, if it is a shell script.
func (w *walker) scriptProgram(inv *Invocation, words []string) {
	script := w.readFile(words[0])
	head := script
	h, unknown := w.loneUnknown(strings.TrimSpace(script))
	if unknown {
		var err error
		if head, err = w.load(h.file); err != nil {
			missing := errors.Is(err, fs.ErrNotExist) && len(w.found) == 1
			inv.Opaque = path.Ext(inv.Program) != "" && !w.feedShell(h) && !missing
			w.printOutputOf(inv)
			return
		}
	}
	if isShellScript(head) {
		w.newShell(script, words...)
	} else {
		w.printOutputOf(inv)
	}
}

// isShellScript reports whether a file names a shell on its first line, or is
// text that names no interpreter.
func isShellScript(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(line, "#!") {
		return !strings.Contains(text, "\x00")
	}
	return slices.ContainsFunc(strings.Fields(line[2:]), func(word string) bool { return isShell(path.Base(word)) })
}

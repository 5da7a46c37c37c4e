package command

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// split sorts out the arguments of a builtin or a wrapper. The words in the
// result are the walker's own values, with their marks.
func split(o Options, args []string) (_ Parsed, operands []string) {
	words := make([]Word, len(args))
	for i, arg := range args {
		words[i].Text = arg
	}
	p := o.Split(words)
	for _, operand := range p.Operands {
		operands = append(operands, operand.Text)
	}
	return p, operands
}

// first returns the first of args, or else fallback.
func first(args []string, fallback string) string {
	if len(args) == 0 {
		return fallback
	}
	return args[0]
}

// after returns what follows the first n of args.
func after(args []string, n int) []string { return args[min(n, len(args)):] }

func (w *walker) builtinOrProgram(words []string) {
	if len(words) == 0 {
		return
	}
	w.descend()
	defer w.ascend()
	name, args := words[0], words[1:]
	if listed("exit return break continue", name) {
		w.leave(name, args)
		return
	}
	w.status = likely
	switch name {
	case "cd", "pushd", "popd":
		w.changeDirectory(name, args)
	case "eval":
		w.interpret(strings.Join(args, " "))
	case "source", ".":
		w.sourceFile(args)
	case "trap":
		if _, args = split(Options{}, args); len(args) > 1 {
			w.subshell(func() { w.interpret(args[0]) })
		}
	case "command", "builtin":
		w.commandBuiltin(args)
	case "exec":
		if _, args = split(Options{Valued: "-a"}, args); len(args) > 0 {
			w.program(args)
			w.jump(destination{builtin: "exit"})
		}
	case "set":
		w.setBuiltin(args)
	case "shift":
		w.shift(first(args, "1"))
	case "unset":
		w.unsetBuiltin(args)
	case "read":
		w.read(args)
	case "mapfile", "readarray":
		w.mapfile(args)
	case "getopts":
		w.setUnknown(first(after(args, 1), "OPTARG"), "OPTARG", "OPTIND")
	case "type", "hash", "shopt":
		w.print(w.unknown(name))
		w.status = undecided
	case "deactivate":
		w.unset("VIRTUAL_ENV")
	case "workon":
		w.setenv("VIRTUAL_ENV", w.unknown("$VIRTUAL_ENV"))
	case "alias", "unalias", "wait", "disown", "umask", "ulimit":
	default:
		w.program(words)
	}
}

// leave follows exit, return, break and continue.
func (w *walker) leave(builtin string, args []string) {
	n, err := strconv.Atoi(first(args, "1"))
	if builtin == "break" || builtin == "continue" {
		if w.status = succeeds; w.loops > 0 && err == nil && n > 0 {
			w.jump(destination{builtin, max(1, w.loops-n+1)})
		}
		return
	}
	if err != nil {
		w.status = undecided
	} else if len(args) > 0 {
		w.status = statusOf(n%256 == 0)
	}
	if builtin == "exit" || w.canReturn {
		w.jump(destination{builtin: builtin})
	}
}

func (w *walker) changeDirectory(builtin string, args []string) {
	_, args = split(Options{}, args)
	from := w.dir
	top := len(w.dirStack) - 1
	switch {
	case builtin == "cd" && len(args) == 0:
		w.chdir(w.value("HOME"))
	case builtin == "cd" && args[0] == "-":
		w.dir = w.lastDir
	case builtin == "cd":
		w.chdir(args[0])
	case builtin == "pushd" && len(args) > 0 && !strings.HasPrefix(args[0], "+"):
		w.dirStack = append(slices.Clip(w.dirStack), from)
		w.chdir(args[0])
	case builtin == "popd" && len(args) == 0 && top >= 0:
		w.dir, w.dirStack = w.dirStack[top], w.dirStack[:top]
	default:
		w.dir, w.dirStack = "", nil
	}
	w.lastDir = from
}

func (w *walker) chdir(name string) {
	text, known := w.reveal(name)
	if w.dir, _ = resolve(w.dir, text); !known || strings.ContainsAny(text, "*?") {
		w.dir = ""
	}
	w.spendOn(w.dir)
}

func (w *walker) commandBuiltin(args []string) {
	p, args := split(Options{}, args)
	if p.Has("-v", "-V") {
		w.which(args)
	} else {
		w.builtinOrProgram(args)
	}
}

func (w *walker) setBuiltin(args []string) {
	for len(args) > 0 && len(args[0]) > 1 && strings.IndexAny(args[0], "-+") == 0 {
		flags := args[0]
		if args = args[1:]; flags == "--" {
			w.setList("@", args)
			return
		}
		if strings.Contains(flags, "a") || strings.Contains(flags, "o") && first(args, "") == "allexport" {
			w.exportAll = flags[0] == '-'
		}
		args = after(args, strings.Count(flags, "o"))
	}
	if len(args) > 0 {
		w.setList("@", args)
	}
}

func (w *walker) shift(count string) {
	params := w.values("@")
	n, err := strconv.Atoi(count)
	switch {
	case err != nil || n < 0 || n >= len(params) && !w.countKnown(params):
		w.setList("@", []string{w.unknown("$@")})
	case n <= len(params):
		w.setList("@", params[n:])
	}
}

func (w *walker) unsetBuiltin(args []string) {
	p, names := split(Options{}, args)
	for _, name := range names {
		array, _, isElement := strings.Cut(name, "[")
		switch {
		case p.Has("-f"):
			w.spend(len(w.functions) / 8)
			w.functions = maps.Clone(w.functions)
			delete(w.functions, name)
		case isElement:
			w.setUnknown(array)
		default:
			w.unset(name)
		}
	}
}

func (w *walker) setUnknown(names ...string) {
	for _, name := range names {
		w.setList(name, []string{w.unknown("$" + name)})
	}
	w.status = undecided
}

func (w *walker) read(args []string) {
	p, names := split(Options{Valued: "-a -d -i -n -N -p -t -u"}, args)
	array, toArray := p.Value("-a")
	if toArray {
		names = []string{array.Text}
	} else if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if w.in == nil || w.repeats || p.Has("-d", "-n", "-N", "-u") {
		w.setUnknown(names...)
		return
	}
	line, rest, complete := strings.Cut(string(w.in.text), "\n")
	w.spendOn(rest)
	if !w.isKnown(line) || !p.Has("-r") && strings.Contains(line, `\`) {
		w.setUnknown(names...)
		return
	}
	w.in.text, w.status = w.in.text[len(w.in.text)-len(rest):], statusOf(complete)
	if toArray {
		e := expansion{splits: true, ifs: w.ifs()}
		e.addResult(line, unquoted)
		e.endField()
		w.setList(array.Text, e.fields)
		return
	}
	for i, field := range cutFields(line, w.ifs(), len(names)) {
		w.set(names[i], field)
	}
}

// cutFields cuts a line into n fields as read does: the last has all that is left.
func cutFields(line, ifs string, n int) []string {
	isSpace := func(r rune) bool { return strings.ContainsRune(ifs, r) && strings.ContainsRune(defaultIFS, r) }
	fields := make([]string, n)
	line = strings.TrimFunc(line, isSpace)
	for i := range fields {
		end := strings.IndexAny(line, ifs)
		if end < 0 || i == n-1 {
			fields[i] = line
			break
		}
		fields[i], line = line[:end], strings.TrimLeftFunc(line[end:], isSpace)
		if strings.IndexAny(line, ifs) == 0 {
			line = strings.TrimLeftFunc(line[1:], isSpace)
		}
	}
	return fields
}

func (w *walker) mapfile(args []string) {
	p, names := split(Options{Valued: "-d -n -O -s -u -C -c"}, args)
	name := first(names, "MAPFILE")
	if len(p.Options) != 1 || !p.Has("-t") {
		w.setUnknown(name)
		return
	}
	var lines []string
	for line := range strings.Lines(w.readAll()) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	w.setList(name, lines)
}

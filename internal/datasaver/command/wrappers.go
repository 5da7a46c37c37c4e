package command

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A prefix is a wrapper that only changes how the rest of its arguments is run.
type prefix struct {
	names    string
	valued   string // its options that take a value
	operands int    // how many come before the command
	inert    string // its options with which it runs no command
}

var prefixes = [...]prefix{
	{names: "nohup setsid unbuffer busybox eatmydata fakeroot chronic torsocks"},
	{names: "timeout gtimeout", valued: "-k --kill-after -s --signal", operands: 1},
	{names: "nice", valued: "-n --adjustment"},
	{names: "ionice", valued: "-c --class -n --classdata", inert: "-p --pid -P --pgid -u --uid"},
	{names: "time gtime", valued: "-f --format -o --output"},
	{names: "stdbuf", valued: "-i --input -o --output -e --error"},
	{names: "taskset chrt", operands: 1, inert: "-p --pid"},
	{names: "caffeinate", valued: "-t -w"},
	{names: "arch", valued: "-arch"},
	{names: "proxychains proxychains4", valued: "-f"},
	{names: "trickle", valued: "-d -u -w -t -l"},
	{names: "sshpass", valued: "-p -f -d -P"},
	{names: "strace ltrace", valued: "-e -o -p -s -u -E -P"},
	{names: "xvfb-run", valued: "-e --error-file -f --auth-file -n --server-num -p --xauth-protocol -s --server-args -w --wait"},
}

// wrapper follows a program that exists to run another, and reports whether name is one.
func (w *walker) wrapper(name string, args []string) bool {
	var follow func(args []string)
	switch name {
	case "sudo", "doas":
		follow = w.sudo
	case "su", "runuser":
		follow = w.su
	case "env":
		follow = w.env
	case "watch":
		follow = w.watch
	case "flock":
		follow = w.flock
	case "xargs":
		follow = w.xargs
	case "parallel":
		follow = w.parallel
	default:
		i := slices.IndexFunc(prefixes[:], func(p prefix) bool { return listed(p.names, name) })
		if i < 0 {
			return false
		}
		follow = func(args []string) { w.prefixed(prefixes[i], args) }
	}
	w.subshell(func() { follow(args) })
	w.status = w.status.or(likely)
	return true
}

func (w *walker) prefixed(wrapper prefix, args []string) {
	p, args := split(Options{Valued: wrapper.valued, Abbreviated: true}, args)
	if !p.Has("--help", "--version") && !p.Has(strings.Fields(wrapper.inert)...) {
		w.program(after(args, wrapper.operands))
	}
}

// withAssignments runs a command that may start with NAME=value.
func (w *walker) withAssignments(args []string) {
	for len(args) > 0 {
		name, value, ok := strings.Cut(args[0], "=")
		if !ok {
			break
		}
		w.setenv(name, value)
		args = args[1:]
	}
	w.program(args)
}

// dropExports forgets what the text has exported, except the variables listed.
func (w *walker) dropExports(except string) {
	maps.DeleteFunc(w.vars, func(name string, _ variable) bool { return !listed(except, name) })
	w.functions = nil
}

func (w *walker) sudo(args []string) {
	p, args := split(Options{Valued: "-u --user -g --group -C --close-from -D --chdir -h --host -p --prompt " +
		"-R --chroot -r --role -t --type -T --command-timeout -U --other-user"}, args)
	if p.Has("-l", "--list", "-e", "--edit", "-v", "--validate", "-V", "--version", "--help") {
		return
	}
	if kept, ok := p.Value("-E", "--preserve-env"); !ok || kept.Text != "" {
		w.dropExports(strings.ReplaceAll(kept.Text, ",", " "))
	}
	if p.Has("-i", "--login") {
		w.dir = ""
	}
	if dir, ok := p.Value("-D", "--chdir"); ok {
		w.chdir(dir.Text)
	}
	if len(args) == 0 && p.Has("-i", "--login", "-s", "--shell") {
		args = []string{"sh"}
	}
	w.withAssignments(args)
}

func (w *walker) su(args []string) {
	p, args := split(Options{Interspersed: true, Valued: "-c --command --session-command -s --shell " +
		"-g --group -G --supp-group -w --whitelist-environment -u --user"}, args)
	if p.Has("-l", "--login") || first(args, "") == "-" {
		w.dropExports("")
		w.dir = ""
	}
	if script, ok := p.Value("-c", "--command", "--session-command"); ok {
		w.program([]string{"sh", "-c", script.Text})
	} else if p.Has("-u", "--user") {
		w.program(args)
	} else {
		w.program([]string{"sh"})
	}
}

func (w *walker) env(args []string) {
	p, args := split(Options{Valued: "-u --unset -C --chdir -S --split-string -a --argv0 -P", Abbreviated: true}, args)
	if first(args, "") == "-" || p.Has("-i", "--ignore-environment") {
		w.dropExports("")
		w.cleanEnv = true
	}
	if first(args, "") == "-" {
		args = args[1:]
	}
	for _, name := range p.Values("-u", "--unset") {
		w.unset(name.Text)
	}
	if dir, ok := p.Value("-C", "--chdir"); ok {
		w.chdir(dir.Text)
	}
	if line, ok := p.Value("-S", "--split-string"); ok {
		args = append(splitQuoted(line.Text), args...)
	}
	if len(args) == 0 {
		w.print(w.unknown("$(env)"))
	}
	w.withAssignments(args)
}

func (w *walker) watch(args []string) {
	p, args := split(Options{Valued: "-n --interval -q --equexit", Optional: "-d --differences"}, args)
	w.repeats = true
	if p.Has("-x", "--exec") {
		w.program(args)
	} else {
		w.newShell(strings.Join(args, " "))
	}
}

func (w *walker) flock(args []string) {
	_, args = split(Options{Valued: "-w --wait --timeout -E --conflict-exit-code"}, args)
	if args = after(args, 1); listed("-c --command", first(args, "")) {
		w.newShell(first(args[1:], ""))
	} else {
		w.program(args)
	}
}

// runner follows the command that a tool is asked to run on this machine, and
// reports whether there was one. The tool itself has been recorded.
func (w *walker) runner(name string, args []string) bool {
	switch name {
	case "uv":
		return w.uvRun(args)
	case "conda", "mamba", "micromamba":
		return w.conda(args)
	case "poetry", "pipenv", "pdm", "hatch", "rye", "pixi":
		return w.projectRun(args)
	case "bundle":
		if first(args, "") == "exec" {
			w.subshell(func() { w.program(args[1:]) })
			return true
		}
	case "find":
		w.findExec(args)
	case "tmux", "screen":
		w.subshell(func() { w.detached(name, args) })
	}
	return false
}

// subcommand splits the arguments of "TOOL [options] NAME [options] operands".
// It reports false if the subcommand is not one of names.
func subcommand(o Options, args []string, names string) (p Parsed, operands []string, ok bool) {
	global, args := split(o, args)
	if !listed(names, first(args, "")) {
		return Parsed{}, nil, false
	}
	p, operands = split(o, args[1:])
	p.Options = append(global.Options, p.Options...)
	return p, operands, !p.Has("--help")
}

// inEnvironment runs a command in a Python environment that a tool picks.
func (w *walker) inEnvironment(dirs []Word, words []string) {
	w.subshell(func() {
		for _, dir := range dirs {
			w.chdir(dir.Text)
		}
		w.setenv("VIRTUAL_ENV", w.unknown("$VIRTUAL_ENV"))
		w.program(words)
	})
}

const uvRunValued = "--with -w --with-editable --with-requirements --extra --no-extra --group --no-group --only-group " +
	"--package --env-file -p --python --python-platform --python-preference --directory --project --config-file " +
	"--cache-dir --color --allow-insecure-host --index --default-index -i --index-url --extra-index-url -f --find-links " +
	"--index-strategy --keyring-provider -P --upgrade-package --reinstall-package --refresh-package --resolution " +
	"--prerelease --fork-strategy --exclude-newer --exclude-newer-package --link-mode -C --config-setting " +
	"--config-settings-package --no-build-isolation-package --no-build-package --no-binary-package"

func (w *walker) uvRun(args []string) bool {
	p, words, ok := subcommand(Options{Valued: uvRunValued}, args, "run")
	if !ok || len(words) == 0 {
		return false
	}
	if p.Has("-m", "--module") {
		words = append([]string{"python", "-m"}, words...)
	}
	w.inEnvironment(p.Values("--directory"), words)
	return true
}

func (w *walker) projectRun(args []string) bool {
	const valued = "-C --directory -P --project -p -e --environment --manifest-path --venv --python"
	p, words, ok := subcommand(Options{Valued: valued}, args, "run")
	if ok {
		w.inEnvironment(p.Values("-C", "--directory"), words)
	}
	return ok
}

func (w *walker) conda(args []string) bool {
	o := Options{Valued: "-n --name -p --prefix --cwd -r --root-prefix"}
	if _, names, ok := subcommand(o, args, "activate"); ok {
		w.activateConda(first(names, "base"))
		return true
	}
	if first(args, "") == "deactivate" {
		w.unset("VIRTUAL_ENV")
		w.unset("CONDA_PREFIX")
	}
	p, words, ok := subcommand(o, args, "run")
	if ok {
		w.subshell(func() {
			if environment, ok := p.Value("-n", "--name", "-p", "--prefix"); ok {
				w.activateConda(environment.Text)
			}
			if dir, ok := p.Value("--cwd"); ok {
				w.chdir(dir.Text)
			}
			w.program(words)
		})
	}
	return ok
}

// detached follows the command of a new tmux or screen window, or the keys that tmux is sent.
func (w *walker) detached(name string, args []string) {
	w.in, w.out = nil, nil
	if name == "screen" {
		if p, words := split(Options{Valued: "-S -c -e -h -p -t -T -Logfile"}, args); p.Has("-m") {
			w.program(words)
		}
		return
	}
	o := Options{Valued: "-L -S -f -c -e -F -l -n -s -t -x -y"}
	if _, keys, ok := subcommand(o, args, "send-keys send"); ok {
		// The keys may be meant for any program, so they count only if they are shell text.
		if i := slices.IndexFunc(keys, func(key string) bool { return listed("Enter C-m", key) }); i > 0 && parses(keys[i-1]) {
			w.dir = ""
			w.newShell(keys[i-1])
		}
	}
	if p, words, ok := subcommand(o, args, "new-session new new-window neww split-window splitw"); ok {
		if dir, ok := p.Value("-c"); ok {
			w.chdir(dir.Text)
		}
		if len(words) == 1 {
			w.newShell(words[0])
		} else {
			w.program(words)
		}
	}
}

func parses(text string) bool {
	_, err := syntax.NewParser().Parse(&shallowReader{text}, "")
	return err == nil
}

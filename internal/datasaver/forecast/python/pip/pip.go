// Package pip forecasts pip's install, download and wheel commands.
package pip

import (
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises pip, under its own name or as a module of Python.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

// options covers pip itself and the three subcommands.
var options = command.Options{
	Valued: "-r --requirement -c --constraint --build-constraint -e --editable --group --requirements-from-script " +
		"-i --index-url --pypi-url --extra-index-url -f --find-links --no-binary --only-binary --uploaded-prior-to " +
		"--all-releases --only-final -t --target -d --dest --destination-dir --destination-directory -w --wheel-dir " +
		"--root --prefix --src --source --source-dir --source-directory --upgrade-strategy --report " +
		"--platform --python-version --implementation --abi -C --config-settings --global-option --build-option " +
		"--install-option --progress-bar --root-user-action --python --log --log-file --local-log --keyring-provider " +
		"--proxy --retries --resume-retries --timeout --default-timeout --exists-action --trusted-host --cert " +
		"--client-cert --cache-dir --use-feature --use-deprecated",
	Optional: "--help --version --isolated --no-cache-dir --no-index --pre --prefer-binary --no-deps --no-dependencies " +
		"--upgrade --force-reinstall --ignore-installed --ignore-requires-python --no-build-isolation --dry-run " +
		"--user --require-hashes --require-virtualenv --use-pep517 --compile --debug",
	Interspersed: true,
	Abbreviated:  true,
}

// A run is one use of a subcommand that downloads.
type run struct {
	command.Invocation
	// python is the interpreter's name on PATH: "python3.12".
	python     string
	subcommand string
	// args has the subcommand's operands, and the command line's options.
	args command.Parsed
}

func recognize(inv command.Invocation) []forecast.Download {
	python, words, ok := pipArguments(inv)
	if !ok {
		return nil
	}
	args := options.Split(words)
	if len(args.Operands) == 0 || args.Has("-h", "--help", "-V", "--version") {
		return nil
	}
	r := run{inv, python, args.Operands[0].Text, args}
	if !slices.Contains([]string{"install", "download", "wheel"}, r.subcommand) {
		return nil
	}
	r.args.Operands = args.Operands[1:]
	target := r.describe()
	if target == "" || r.staysOnDisk() {
		return nil
	}
	return []forecast.Download{{Ecosystem: forecast.Python, Kind: "pip", Target: target, Size: r.size}}
}

// pipArguments returns pip's own arguments, if the invocation runs pip.
func pipArguments(inv command.Invocation) (python string, args []command.Word, ok bool) {
	name := strings.TrimRight(inv.Program, "0123456789.")
	switch version := inv.Program[len(name):]; {
	case name == "pip" && version == "":
		return "python3", inv.Args, true
	case name == "pip":
		return "python" + version, inv.Args, true
	case name == "py":
		return launchedPip(inv.Args)
	case name == "python" || name == "pypy" || strings.HasPrefix(name, "python3.") && strings.HasSuffix(name, "t"):
		args, ok = afterModule(inv.Args)
		return inv.Program, args, ok
	default:
		return "", nil, false
	}
}

// launchedPip reads the arguments of Windows' launcher, whose first may pick a version.
func launchedPip(args []command.Word) (python string, rest []command.Word, ok bool) {
	python = "python"
	if len(args) > 0 {
		if version := strings.TrimPrefix(strings.TrimPrefix(args[0].Text, "-"), "V:"); strings.HasPrefix(version, "3") {
			series, _, _ := strings.Cut(version, "-")
			python, args = python+series, args[1:]
		}
	}
	rest, ok = afterModule(args)
	return python, rest, ok
}

// afterModule returns what follows "-m pip" among Python's options.
func afterModule(args []command.Word) ([]command.Word, bool) {
	const maxPythonOptions = 16
	interpreter := command.Options{Valued: "-c -m -W -X --check-hash-based-pycs"}
	for n := 1; n <= min(len(args), maxPythonOptions); n++ {
		p := interpreter.Split(args[:n])
		if len(p.Operands) > 0 || p.Has("-c", "-h", "--help", "-V", "--version") {
			break
		}
		if module, _ := p.Value("-m"); module.Text != "" {
			return args[n:], module.Text == "pip"
		}
	}
	return nil, false
}

// describe says what is asked for, without secrets. It is empty if nothing is.
func (r run) describe() string {
	var parts []string
	for _, operand := range r.args.Operands {
		parts = append(parts, show(operand))
	}
	for _, o := range r.args.Options {
		switch o.Name {
		case "-r", "--requirement", "-e", "--editable", "--group", "--requirements-from-script":
			parts = append(parts, o.Name, show(o.Value))
		}
	}
	return strings.Join(parts, " ")
}

func show(word command.Word) string {
	text := word.String()
	if !strings.Contains(text, "://") {
		return text
	}
	if name, address, ok := strings.Cut(text, "@"); ok && !strings.Contains(name, "://") {
		return name + "@" + lookup.Redact(strings.TrimSpace(address))
	}
	return lookup.Redact(text)
}

// staysOnDisk reports whether the words alone show that nothing is fetched.
func (r run) staysOnDisk() bool {
	if r.args.Has("-r", "--requirement", "--group", "--requirements-from-script") {
		return false
	}
	sources := slices.Concat(r.args.Operands, r.args.Values("-e", "--editable", "-f", "--find-links"))
	if slices.ContainsFunc(sources, func(w command.Word) bool { return w.Unknown || strings.Contains(w.Text, "://") }) {
		return false
	}
	onlyWheels := !slices.ContainsFunc(sources, func(w command.Word) bool { return !pep.IsWheel(w.Text) })
	return r.args.Has("--no-index") || onlyWheels && r.args.Has("--no-deps", "--no-dependencies")
}

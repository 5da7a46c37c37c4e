// Package apt sizes what apt, apt-get and aptitude download.
//
// apt knows every size from its package lists, so the forecast asks
// `apt-get --print-uris` and contacts nobody. The question is built from checked
// package names and a fixed list of options. The command's own -o and -c are
// never passed on, because apt's configuration can name programs to run.
package apt

import (
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// Ecosystem recognises Debian's package managers.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

var (
	aptOptions = command.Options{
		Valued: "-o --option -c --config-file -t --target-release --default-release -a --host-architecture " +
			"-P --build-profiles -S --snapshot --solver --planner --with-source --comment",
		Interspersed: true,
	}
	aptitudeOptions = command.Options{
		Valued: "-o -t --target-release -F --display-format -w --width -O --sort -S --group-by --log-file " +
			"--log-level --add-user-tag --add-user-tag-to --remove-user-tag --remove-user-tag-from",
		Interspersed: true,
	}
)

func recognize(in command.Invocation) []forecast.Download {
	var args command.Parsed
	switch in.Program {
	case "apt", "apt-get":
		if args = aptOptions.Split(in.Args); args.Has("-v") {
			return nil
		}
	case "aptitude":
		args = aptitudeOptions.Split(in.Args)
	default:
		return nil
	}
	if len(args.Operands) == 0 || args.Has("-h", "--help", "--version", "--print-uris", "--no-download",
		"-s", "--simulate", "--just-print", "--dry-run", "--recon", "--no-act") {
		return nil
	}

	var downloads []forecast.Download
	action := args.Operands[0].Text
	if action == "update" || args.Has("-U", "--update") {
		downloads = append(downloads, forecast.Download{
			Ecosystem: forecast.APT, Kind: in.Program, Target: "package lists",
			Note: "only the server knows which lists have changed",
		})
	}
	download := forecast.Download{Ecosystem: forecast.APT, Kind: in.Program, Target: target(args.Operands)}
	if action == "satisfy" {
		download.Note = "dependency expressions are not sized"
		return append(downloads, download)
	}
	if q, ok := newQuestion(in, args); ok {
		download.Size = q.size
		downloads = append(downloads, download)
	}
	return downloads
}

// target names the packages, and the action unless it is a plain install.
func target(operands []command.Word) string {
	if len(operands) > 1 && operands[0].Text == "install" {
		operands = operands[1:]
	}
	names := make([]string, len(operands))
	for i, word := range operands {
		names[i] = word.String()
		if strings.Contains(names[i], "://") {
			names[i] = "(an address)" // which apt refuses, and which may hold a password
		}
	}
	return strings.Join(names, " ")
}

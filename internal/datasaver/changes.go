package datasaver

import (
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// changes is what the earlier programs of a command may have done to the disk,
// which a forecast can only read as it is now.
type changes struct {
	packages bool // to a manifest, an environment or a cache
	deleted  bool // to any file at all
}

// Parts of the names under which clients keep what they want or have downloaded.
var packageNames = []string{
	"requirements", "constraints", "package", "pyproject", "lock", "go.mod", "cargo", "compose",
	"node_", "env", "cache", "vendor", ".npm", ".ollama", "pkg/mod",
}

// outdate reports whether the changes may add to a download.
func (c changes) outdate(download forecast.Download) bool {
	switch download.Ecosystem {
	case forecast.Git:
		return false
	case forecast.URL: // which may have been going to skip or resume a file
		return c.deleted
	default:
		return c.packages
	}
}

// add takes account of one more program.
func (c *changes) add(invocation command.Invocation) {
	anyArg := func(matches func(string) bool) bool {
		return slices.ContainsFunc(invocation.Args, func(arg command.Word) bool { return matches(arg.Text) })
	}
	has := func(words ...string) bool {
		return anyArg(func(arg string) bool { return slices.Contains(words, arg) })
	}
	var touches bool
	switch program := invocation.Program; program {
	case "rm", "rmdir", "rimraf", "mv":
		c.deleted, touches = true, anyArg(namesPackages)
	case "cp", "ln":
		touches = anyArg(namesPackages)
	case "sed", "perl":
		touches = anyArg(editsInPlace) && anyArg(namesPackages)
	case "find":
		touches = has("-delete") && anyArg(namesPackages)
	case "patch":
		touches = true
	case "git":
		touches = has("clean", "checkout", "switch", "restore", "reset", "stash", "pull", "merge", "rebase", "apply", "cherry-pick")
	case "go":
		touches = has("-modcache", "edit")
	case "docker", "podman", "nerdctl", "docker-compose":
		touches = has("rmi", "prune", "--rmi") || has("image") && has("rm")
	case "apt", "apt-get", "npm", "pnpm", "yarn", "uv", "poetry", "pipx", "hf", "ollama":
		touches = has("uninstall", "remove", "rm", "purge", "prune", "clean", "clear", "--clear", "pkg")
	default:
		touches = (strings.HasPrefix(program, "pip") || strings.HasPrefix(program, "python")) && has("uninstall", "purge", "--clear")
	}
	c.packages = c.packages || touches
}

func namesPackages(arg string) bool {
	name := strings.ReplaceAll(strings.ToLower(arg), "__pycache__", "")
	return strings.HasSuffix(name, "*") || strings.Contains(name, "$") ||
		slices.ContainsFunc(packageNames, func(part string) bool { return strings.Contains(name, part) })
}

func editsInPlace(arg string) bool {
	return strings.HasPrefix(arg, "--in-place") || len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, "i")
}

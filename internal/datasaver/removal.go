package datasaver

import (
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
)

// Parts of the names under which clients keep what they have downloaded or chosen.
var storeNames = []string{"node_modules", "venv", "site-packages", "cache", "vendor", "lock", ".npm", ".cargo", ".ollama", "pkg/mod"}

// removesDownloads reports whether an invocation may delete something that a
// forecast, which sees the disk as it is now, would take as already there.
func removesDownloads(invocation command.Invocation) bool {
	hasWord := func(words ...string) bool {
		return slices.ContainsFunc(invocation.Args, func(arg command.Word) bool { return slices.Contains(words, arg.Text) })
	}
	switch invocation.Program {
	case "rm", "rmdir", "rimraf", "mv":
		return slices.ContainsFunc(invocation.Args, func(arg command.Word) bool {
			name := strings.ReplaceAll(arg.Text, "__pycache__", "")
			return arg.Unknown || slices.ContainsFunc(storeNames, func(store string) bool { return strings.Contains(name, store) })
		})
	case "go":
		return hasWord("-modcache")
	case "git":
		return hasWord("clean")
	case "docker", "podman", "nerdctl", "docker-compose":
		return hasWord("rmi", "prune", "--rmi") || hasWord("image") && hasWord("rm")
	case "apt", "apt-get", "npm", "pnpm", "yarn", "uv", "poetry", "pipx", "hf", "ollama":
		return hasWord("uninstall", "remove", "rm", "purge", "prune", "clean", "clear", "--clear")
	default:
		isPython := strings.HasPrefix(invocation.Program, "pip") || strings.HasPrefix(invocation.Program, "python")
		return isPython && hasWord("uninstall", "purge", "--clear")
	}
}

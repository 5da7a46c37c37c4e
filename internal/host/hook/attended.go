package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// canAsk reports whether the host will put a question to its user, or else refuse.
// Codex has no such question for a hook.
func (d dialect) canAsk(e event) bool {
	switch d.host {
	case "claude":
		return e.PermissionMode != "bypassPermissions" && e.PermissionMode != "dontAsk"
	case "gemini":
		return geminiIsInteractive(os.Getppid())
	default:
		return false
	}
}

// geminiIsInteractive applies Gemini CLI's own rule to its process, which only
// Linux shows. Its events do not say, and asked without a user it waits for ever.
func geminiIsInteractive(pid int) bool {
	folder := fmt.Sprint("/proc/", pid)
	line, err := os.ReadFile(folder + "/cmdline")
	if err != nil || os.Getenv("CI") == "true" || os.Getenv("GITHUB_ACTIONS") == "true" {
		return false
	}
	args := strings.Split(string(line), "\x00")
	if among("sh bash zsh dash", filepath.Base(args[0])) { // which stands between it and the hook
		status, _ := os.ReadFile(folder + "/status")
		_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
		rest, _, _ = strings.Cut(rest, "\n")
		parent, _ := strconv.Atoi(rest)
		return geminiIsInteractive(parent)
	}
	onTerminal := func(descriptor string) bool {
		device, _ := os.Readlink(folder + "/fd/" + descriptor)
		return strings.HasPrefix(device, "/dev/pts/") || strings.HasPrefix(device, "/dev/tty")
	}
	isGemini := func(arg string) bool { return strings.Contains(arg, "gemini") }
	return onTerminal("0") && onTerminal("1") && slices.ContainsFunc(args, isGemini) && !slices.ContainsFunc(args, isPromptFlag)
}

func isPromptFlag(arg string) bool {
	flag, _, _ := strings.Cut(arg, "=")
	return flag == "--prompt" || strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.Contains(flag, "p")
}

// Package hermesctl runs the hermes command for PupPal's profile, never through
// a shell, and reads the profile's state from the files that Hermes keeps.
package hermesctl

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"satchel/internal/host/hermeshome"
	"satchel/internal/tool"
)

const (
	// ProfileName is the one profile that this package acts on.
	ProfileName = "puppal"
	// Oldest is the first release of Hermes that the profile works with.
	Oldest = "0.19.0"
	// Install is how to get a Hermes that has all that the profile needs.
	Install = `pip install --upgrade "hermes-agent[mcp]"`

	// commandLimit allows for Python's start on a small, busy machine.
	commandLimit = 2 * time.Minute
)

// Home returns the profile's folder, which may not exist.
func Home() string {
	root, _ := hermeshome.Root()
	return filepath.Join(root, "profiles", ProfileName)
}

// Hermes is a hermes command.
type Hermes struct {
	Path    string `json:"path,omitempty"`
	Version string `json:"version,omitempty"`
}

// Find returns the hermes command. If it is missing, broken or too old, the error
// says what to install, and the result holds as much as is known.
func Find(ctx context.Context) (Hermes, error) {
	h := Hermes{Path: Program()}
	if _, err := exec.LookPath(h.Path); err != nil {
		return Hermes{}, tool.Problemf("Hermes Agent is not installed: cannot find the command %s", h.Path).
			Fixf("install Hermes Agent %s or later with `%s`, or name the one that you have in PUPPAL_HERMES", Oldest, Install)
	}
	switch h.Version = h.askVersion(ctx); {
	case ctx.Err() != nil:
		return h, ctx.Err()
	case h.Version == "":
		return h, tool.Problemf("`%s --version` does not name a release of Hermes Agent", h.Path).
			Fixf("install Hermes Agent %s or later with `%s`", Oldest, Install)
	case semver.Compare("v"+h.Version, "v"+Oldest) < 0:
		return h, tool.Problemf("Hermes Agent %s is too old for PupPal", h.Version).
			Fixf("install %s or later with `hermes update` or `%s`", Oldest, Install)
	}
	return h, nil
}

// Program returns PUPPAL_HERMES, or the command's path, or its bare name if it is nowhere. It
// also looks where Hermes's installer puts it, which the PATH of a system service often lacks.
func Program() string {
	if named := strings.TrimSpace(os.Getenv("PUPPAL_HERMES")); named != "" {
		return named
	}
	home, _ := os.UserHomeDir()
	for _, name := range []string{"hermes", filepath.Join(home, ".local", "bin", "hermes")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return "hermes"
}

// askVersion ends Hermes once it has answered, as it would go on to look for updates online.
func (h Hermes) askVersion(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	cmd := h.command(ctx, "--version")
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return ""
	}
	defer func() {
		cancel()
		_ = cmd.Wait()
	}()
	context.AfterFunc(ctx, func() { out.Close() }) // a wrapper's child may hold it open
	release := regexp.MustCompile(`Hermes Agent v(\d+\.\d+\.\d+)`)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if match := release.FindStringSubmatch(lines.Text()); match != nil {
			return match[1]
		}
	}
	return ""
}

func (h Hermes) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, h.Path, args...)
	cmd.Env, cmd.WaitDelay = environment(), time.Second
	return cmd
}

// environment leaves out the service's variables, whose secrets would let an agent past its
// token, and those by which a gateway would take our service manager for its own.
func environment() []string {
	withheld := regexp.MustCompile(`^(PUPPAL_\w*|WORKER_WEBHOOK_SECRET|HONCHO_API_KEY|PGPASSWORD|AWS_ACCESS_KEY_ID|AWS_SECRET_ACCESS_KEY|INVOCATION_ID|XPC_SERVICE_NAME)=`)
	env := slices.DeleteFunc(os.Environ(), withheld.MatchString)
	return append(env, "NO_COLOR=1", "PYTHONUTF8=1", "PYTHONUNBUFFERED=1")
}

// Run runs a command and returns all that it printed. Hermes exits with 0 after
// many failures, so check what it did. Others can see the arguments: pass no secret.
func (h Hermes) Run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	out, err := h.command(ctx, args...).CombinedOutput()
	if err != nil {
		return string(out), Failed(cmp.Or(strings.TrimSpace(string(out)), err.Error()), args...)
	}
	return string(out), nil
}

// InProfile is [Hermes.Run] for a command that acts on the profile.
func (h Hermes) InProfile(ctx context.Context, args ...string) (string, error) {
	return h.Run(ctx, append([]string{"-p", ProfileName}, args...)...)
}

// Failed returns the refusal for a command that did not do its work, with the end of its output.
func Failed(output string, args ...string) *tool.Refusal {
	return tool.Problemf("`hermes %s` failed: %s", strings.Join(args, " "), lastLine(output)).
		Fixf("run it yourself to see more, or `hermes -p %s doctor`", ProfileName)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"satchel/internal/host/hermeshome"
	"satchel/internal/tool"
)

// A Profile is one Hermes home, with its own settings and plugins.
type Profile struct {
	Name string
	Home string
}

const defaultProfile = "default"

// Profiles returns the user's profiles, the default one first. It is there even
// if Hermes has never run.
func Profiles() []Profile {
	var profiles []Profile
	for _, home := range hermeshome.All() {
		profiles = append(profiles, Profile{filepath.Base(home), home})
	}
	profiles[0].Name = defaultProfile
	return profiles
}

// FindProfile returns the named profile, or if name is empty the one that a
// bare `hermes` command would use.
func FindProfile(name string) (Profile, error) {
	name = cmp.Or(strings.ToLower(strings.TrimSpace(name)), activeProfile())
	profiles := Profiles()
	if i := slices.IndexFunc(profiles, func(p Profile) bool { return p.Name == name }); i >= 0 {
		return profiles[i], nil
	}
	var names []string
	for _, p := range profiles {
		names = append(names, p.Name)
	}
	return Profile{}, tool.Problemf("Hermes has no profile named %q", name).
		Fixf("use one of %s, or make it with `hermes profile create`", strings.Join(names, ", "))
}

func activeProfile() string {
	root, named := hermeshome.Root()
	sticky, _ := os.ReadFile(filepath.Join(root, "active_profile"))
	return cmp.Or(named, string(bytes.TrimSpace(sticky)), defaultProfile)
}

// FindHermes returns the path of the hermes command.
func FindHermes() (string, error) {
	home, _ := os.UserHomeDir()
	for _, name := range []string{"hermes", filepath.Join(home, ".local", "bin", "hermes")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", tool.Problemf("the hermes command is not on PATH").
		Fixf("install Hermes Agent, or activate the environment that has it, and run this again")
}

// command spells a hermes command for this profile, for the user to type.
func (p Profile) command(words string) string {
	if p.Name == activeProfile() {
		return "hermes " + words
	}
	return fmt.Sprintf("hermes -p %s %s", p.Name, words)
}

// hermes runs a hermes command in this profile and returns its output.
// Its settings are changed only this way, since Hermes knows their format.
func (p Profile) hermes(ctx context.Context, args ...string) ([]byte, error) {
	program, err := FindHermes()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, append([]string{"-p", p.Name}, args...)...)
	cmd.Stderr, cmd.Env = &stderr, append(os.Environ(), "NO_COLOR=1", "PYTHONUTF8=1")
	out, err := cmd.Output()
	if err != nil {
		return nil, tool.Problemf("`%s` failed (%v): %s", p.command(strings.Join(args, " ")), err, lastLine(string(out)+stderr.String())).
			Fixf("run it yourself to see more, or `%s`", p.command("doctor"))
	}
	return out, nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

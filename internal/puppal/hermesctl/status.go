package hermesctl

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"satchel/internal/host/hermeshome"
	"satchel/internal/tool"
)

// Status is the state of Hermes and of the profile on this machine. It holds no secret.
type Status struct {
	// Hermes is empty if there is none.
	Hermes  Hermes  `json:"hermes"`
	Profile Profile `json:"profile"`
	Gateway Gateway `json:"gateway"`
	Skills  []Skill `json:"skills"`
	// Problem says what to install: Hermes, a newer one, or the profile. It is nil if nothing.
	Problem *tool.Refusal `json:"problem,omitempty"`
}

// Inspect returns the status. It starts Hermes once, which takes up to a few seconds.
func Inspect(ctx context.Context) Status {
	h, err := Find(ctx)
	s := h.Status()
	if err != nil {
		s.Problem = tool.AsRefusal(err)
	}
	return s
}

// Status is [Inspect] for a Hermes that has been found. It only reads files.
func (h Hermes) Status() Status {
	s := Status{Hermes: h, Profile: ReadProfile(), Gateway: ReadGateway(), Skills: ReadSkills()}
	if !s.Profile.Installed {
		s.Problem = ErrNoProfile
	}
	return s
}

// ErrNoProfile refuses what needs the profile.
var ErrNoProfile = tool.Problemf("PupPal's Hermes profile is not installed").Fixf("run `puppal hermes install`")

// A Profile is one of Hermes's homes.
type Profile struct {
	Name string `json:"name"`
	// Installed and Version are of its distribution. A profile made by hand has none.
	Installed bool   `json:"installed"`
	Version   string `json:"version,omitempty"`
}

// ReadProfile returns PupPal's profile.
func ReadProfile() Profile { return readProfile(ProfileName, Home()) }

// ReadProfiles returns all of the user's profiles, the default one first.
func ReadProfiles() []Profile {
	homes := hermeshome.All()
	profiles := []Profile{{Name: "default"}}
	for _, home := range homes[1:] {
		profiles = append(profiles, readProfile(filepath.Base(home), home))
	}
	return profiles
}

func readProfile(name, home string) Profile {
	var manifest struct{ Version string }
	text, err := os.ReadFile(filepath.Join(home, "distribution.yaml"))
	return Profile{Name: name, Installed: err == nil && yaml.Unmarshal(text, &manifest) == nil, Version: manifest.Version}
}

// A Skill is the front matter of a SKILL.md.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version,omitempty"`
}

// ReadSkills returns the skills in the profile, the owner's own too.
func ReadSkills() []Skill {
	skills, folder := []Skill{}, os.DirFS(filepath.Join(Home(), "skills"))
	_ = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == "." {
			return nil //nolint:nilerr // what cannot be read is not a skill
		}
		if strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		text, err := fs.ReadFile(folder, path+"/SKILL.md")
		if err == nil {
			skill := Skill{Name: entry.Name()}
			front, _, _ := bytes.Cut(text, []byte("\n---"))
			_ = yaml.Unmarshal(front, &skill) // Hermes too goes by the folder's name then
			skills = append(skills, skill)
			return fs.SkipDir
		}
		return nil
	})
	return skills
}

// A Job is one of the profile's cron jobs.
type Job struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Script  string `json:"script"`
	Deliver string `json:"deliver"`
	State   string `json:"state"` // such as "scheduled" or "paused"
}

// ReadJobs returns the profile's cron jobs, the owner's own too.
func ReadJobs() ([]Job, error) {
	var file struct{ Jobs []Job }
	path := filepath.Join(Home(), "cron", "jobs.json")
	if err := readJSON(path, &file); err != nil && !os.IsNotExist(err) {
		return nil, tool.Problemf("cannot read Hermes's jobs in %s: %v", path, err).Fixf("run `hermes -p %s cron list`, which mends what it can", ProfileName)
	}
	return file.Jobs, nil
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), value)
}

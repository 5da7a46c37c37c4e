package hermesprofile

import (
	"encoding/json"
	"io/fs"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	distribution "satchel/hermes/puppal"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/mcp"
	"satchel/internal/puppal/rules/manual"
	"satchel/internal/testenv"
	"satchel/internal/version"
)

func shipped(t *testing.T, name string) string {
	t.Helper()
	text, err := distribution.Files.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func skillFile(skill manual.Skill) string { return "skills/" + skill.Name + "/SKILL.md" }

func TestGeneratedPartsAreFresh(t *testing.T) {
	t.Parallel()
	replace := func(text, pattern, with string) string {
		return regexp.MustCompile(pattern).ReplaceAllLiteralString(text, with)
	}
	stamped := func(name string) string {
		return replace(shipped(t, name), `(?m)^version: .*`, "version: "+version.Number)
	}
	testenv.Golden(t, "hermes/puppal/distribution.yaml", []byte(replace(stamped("distribution.yaml"), `hermes_requires: .*`, `hermes_requires: ">=`+hermesctl.Oldest+`"`)))
	for _, skill := range manual.Skills {
		text := stamped(skillFile(skill))
		for part, table := range map[string]string{"thresholds": manual.Thresholds(skill.Name), "signs": manual.Signs()} {
			start := "<!-- generated: " + part + " -->"
			text = replace(text, `(?s)`+start+`.*?<!-- end -->`, start+"\n\n"+table+"\n<!-- end -->")
		}
		if !strings.Contains(text, manual.Thresholds(skill.Name)) {
			t.Errorf("%s has no place for its thresholds", skill.Name)
		}
		testenv.Golden(t, "hermes/puppal/"+skillFile(skill), []byte(text))
	}
}

func TestTheManifestOwnsEveryShippedFile(t *testing.T) {
	t.Parallel()
	var manifest struct {
		Owned []string `yaml:"distribution_owned"`
	}
	if err := yaml.Unmarshal([]byte(shipped(t, "distribution.yaml")), &manifest); err != nil {
		t.Fatal(err)
	}
	if names, _ := fs.Glob(distribution.Files, "*"); !slices.Equal(names, slices.Sorted(slices.Values(manifest.Owned))) {
		t.Errorf("the distribution holds %q, but owns %q", names, manifest.Owned)
	}
}

func TestSkillsFollowTheOutline(t *testing.T) {
	t.Parallel()
	outline := []string{"## Data Flow", "## When to Use", "## Procedure", "## Thresholds", "## Pitfalls", "## Verification", "## Quick Reference"}
	for _, skill := range manual.Skills {
		text := shipped(t, skillFile(skill))
		if got := regexp.MustCompile(`(?m)^## .*`).FindAllString(text, -1); !slices.Equal(got, outline) {
			t.Errorf("%s has the sections %q", skill.Name, got)
		}
		var front hermesctl.Skill
		head, _, _ := strings.Cut(text, "\n---")
		// Hermes's index of skills shows 60 characters of a description.
		if err := yaml.Unmarshal([]byte(head), &front); err != nil || front.Name != skill.Name || front.Description == "" || len(front.Description) > 60 {
			t.Errorf("%s has the front matter %+v: %v", skill.Name, front, err)
		}
		if !strings.Contains(shipped(t, "SOUL.md"), "`"+skill.Name+"`") {
			t.Errorf("SOUL.md gives %s no role", skill.Name)
		}
	}
}

func TestSkillsCallOnlyRealToolsWithRealArguments(t *testing.T) {
	t.Parallel()
	arguments := map[string][]string{}
	for _, declared := range mcp.Tools(mcp.Client{}) {
		arguments[declared.Name] = declared.Params.Names()
	}
	for _, skill := range manual.Skills {
		calls := regexp.MustCompile("`(\\w+)` `(\\{.*\\})`").FindAllStringSubmatch(shipped(t, skillFile(skill)), -1)
		if len(calls) == 0 {
			t.Errorf("%s shows no call", skill.Name)
		}
		for _, call := range calls {
			known, exists := arguments[call[1]]
			var given map[string]any
			if err := json.Unmarshal([]byte(strings.ReplaceAll(call[2], `\|`, "|")), &given); err != nil || !exists {
				t.Errorf("%s: %s is no call of a tool: %v", skill.Name, call[0], err)
			}
			for name := range given {
				if !slices.Contains(known, name) {
					t.Errorf("%s: %s has no argument %s", skill.Name, call[1], name)
				}
			}
		}
	}
}

// Hermes drops a SOUL.md in which it sees an attack, and refuses such a skill.
func TestHermesScannersFindNothingSerious(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), testenv.Installed(t, "hermes-full/bin/python"), "-I", "-c", `
import sys
from pathlib import Path
from tools.skills_guard import scan_skill
from tools.threat_patterns import scan_for_threats
root = Path(sys.argv[1])
for skill in sorted(root.glob("skills/*")):
    print(skill.name, [(f.pattern_id, f.match) for f in scan_skill(skill).findings if f.severity in ("high", "critical")])
print("SOUL.md", scan_for_threats((root / "SOUL.md").read_text(encoding="utf-8"), scope="context"))
`, testenv.Repo("hermes/puppal"))
	cmd.Env = []string{"HOME=" + t.TempDir()}
	out, err := cmd.CombinedOutput()
	if want := "care-handbook []\ncare-monitor []\ndaily-review []\ndaily-voice []\nphoto-analyze []\nSOUL.md []\n"; err != nil || string(out) != want {
		t.Errorf("%v\n%s", err, out)
	}
}

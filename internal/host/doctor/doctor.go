// Package doctor tries satchel and its installations, and says what is wrong.
package doctor

import (
	"context"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"satchel/internal/host"
	"satchel/internal/host/install"
	"satchel/internal/host/install/agent"
	"satchel/internal/settings"
	"satchel/internal/tool"
	"satchel/internal/version"
)

// A Status is how a check came out.
type Status string

// The statuses. A Note is something optional that is missing.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Problem Status = "problem"
)

// A Finding is the outcome of one check.
type Finding struct {
	Status  Status `json:"status"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
	Fix     string `json:"how_to_fix,omitempty"`
}

// Examine runs the checks, yielding findings as they come.
func Examine(ctx context.Context) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, check := range []func(context.Context) []Finding{checkProgram, checkImages, checkData, checkHermes, checkAgents} {
			for _, finding := range check(ctx) {
				if !yield(finding) {
					return
				}
			}
		}
	}
}

// verdict is a Problem if there is an error, and otherwise OK with the detail.
func verdict(subject, detail string, err error) Finding {
	if err != nil {
		refusal := tool.AsRefusal(err)
		return Finding{Problem, subject, refusal.Problem, refusal.Fix}
	}
	return Finding{Status: OK, Subject: subject, Detail: detail}
}

func checkProgram(context.Context) []Finding {
	self, err := os.Executable()
	program := verdict("satchel", fmt.Sprintf("%s for %s/%s at %s", version.Number, runtime.GOOS, runtime.GOARCH, self), err)
	home, err := settings.Home()
	if err == nil {
		_, err = settings.Load[host.Settings]()
	}
	findings := []Finding{program, verdict("settings", "kept in "+home, err)}
	for _, name := range settings.Unknown[host.Settings]() {
		findings = append(findings, Finding{Note, "settings", fmt.Sprintf("%q is not a setting, and is ignored", name), "`satchel config` lists the names"})
	}
	return findings
}

func checkData(ctx context.Context) []Finding {
	saver := host.NewSaver("doctor")
	defer saver.Ledger.Close()
	usage, err := saver.Usage(ctx)
	if err != nil {
		return []Finding{verdict("data", "", err)}
	}
	findings := []Finding{verdict("data", fmt.Sprintf("the ledger opens; mode %s, %v used today", usage.Mode, usage.Today), nil)}
	if _, err := saver.Counters(); err != nil {
		findings = append(findings, verdict("data", "", fmt.Errorf("cannot read the network counters: %w", err)))
	}
	for _, note := range usage.Notes.Notes {
		findings = append(findings, Finding{Status: Note, Subject: "data", Detail: note})
	}
	return findings
}

func checkHermes(ctx context.Context) (findings []Finding) {
	for _, p := range install.Profiles() {
		record, current, installed := p.Plugin()
		if !installed {
			continue
		}
		reinstall := "run `satchel install hermes --profile " + p.Name + "`"
		var warnings []*tool.Refusal
		err := checkRegistered(ctx, record.Starts(), reinstall)
		if err == nil && !current {
			err = tool.Problemf("the plugin does not match satchel %s", version.Number).Fixf("%s", reinstall)
		}
		if err == nil {
			warnings, err = p.Check(ctx, record.Abilities)
		}
		for _, warning := range warnings {
			findings = append(findings, inProfile(p, verdict("hermes", "", warning)))
		}
		findings = append(findings, inProfile(p, verdict("hermes", fmt.Sprintf("the plugin loads, with %v", record.Abilities), err)))
	}
	if findings == nil {
		return []Finding{{Note, "hermes", "the plugin is in no profile", "run `satchel install hermes`"}}
	}
	return findings
}

func inProfile(p install.Profile, finding Finding) Finding {
	finding.Detail = "profile " + p.Name + ": " + finding.Detail
	return finding
}

func checkAgents(ctx context.Context) (findings []Finding) {
	for _, name := range agent.Names() {
		state, err := agent.Inspect(name)
		if err == nil && !state.Installed {
			continue
		}
		if err == nil {
			err = checkRegistered(ctx, state.Program, "run `satchel install "+name+"`")
		}
		findings = append(findings, verdict(name, fmt.Sprintf("registered, with %v", state.Abilities), err))
	}
	return findings
}

// checkRegistered runs the program that a host starts.
func checkRegistered(ctx context.Context, program, fix string) error {
	out, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return tool.Problemf("its program does not run: %v", err).Fixf("%s", fix)
	}
	if found := strings.TrimSpace(string(out)); found != "satchel "+version.Number {
		return tool.Problemf("it starts %s, which is %s and not %s", program, found, version.Number).Fixf("%s", fix)
	}
	return nil
}

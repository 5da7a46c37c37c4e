// Package hermesprofile installs PupPal's profile into Hermes Agent, connects it to
// the service, and does the work of its two cron jobs.
package hermesprofile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/tool"
)

// The variables that the installer keeps in the profile's .env.
const (
	URLVariable     = "PUPPAL_URL"
	TokenVariable   = "PUPPAL_TOKEN"
	programVariable = "PUPPAL_PROGRAM"
	targetVariable  = "PUPPAL_SEND_TO"
)

// Options say how to install. What is left out stays as it is.
type Options struct {
	// Program is the path at which Hermes can go on running puppal.
	Program string
	// URL is the service's, and Token one that it issued.
	URL, Token string
	// Data is the installation on this machine, if there is one.
	Data *Data
	// To is where in Hermes messages go, such as "telegram" or "telegram:CHAT".
	To string
	// Jobs adds or removes the cron jobs.
	Jobs     *bool
	Timezone string
	// Confirm asks the owner a question. It is nil if nobody is there.
	Confirm func(question string) bool
}

// Clean gives each option its usual spelling, or refuses it.
func (o *Options) Clean() (err error) {
	o.Token = strings.TrimSpace(o.Token)
	if o.URL, err = CleanURL(o.URL); err != nil {
		return err
	}
	if o.To, err = cleanTarget(o.To); err != nil {
		return err
	}
	o.Timezone, err = cleanZone(o.Timezone)
	return err
}

// Data is an installation, opened beside its service.
type Data struct {
	Home     skills.Home
	Accounts account.Accounts
	// Named is true if the owner chose it, and so vouches that it is the service's wherever that listens.
	Named bool
}

// A Report is what the owner should know. It comes with an error too.
type Report struct {
	Done []string `json:"done"`
	Next []string `json:"next"`
}

func (r *Report) did(format string, args ...any) {
	r.Done = append(r.Done, fmt.Sprintf(format, args...))
}

func (r *Report) advise(format string, args ...any) {
	r.Next = append(r.Next, fmt.Sprintf(format, args...))
}

// inProfile begins a command that the owner can type.
const inProfile = "hermes -p " + hermesctl.ProfileName

type installer struct {
	Options
	Report
	hermes hermesctl.Hermes
	// rezoned is true once the profile's time zone has changed.
	rezoned bool
}

// Install installs or updates the profile. To run it again is harmless.
func Install(ctx context.Context, h hermesctl.Hermes, o Options) (Report, error) {
	in := &installer{Options: o, hermes: h, Report: Report{Done: []string{}, Next: []string{}}}
	err := in.run(ctx)
	return in.Report, err
}

func (in *installer) run(ctx context.Context) error {
	if err := in.Clean(); err != nil {
		return err
	}
	if in.Token != "" {
		if err := in.client(in.Token).Check(ctx); err != nil {
			return err
		}
	}
	unlock, err := lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := in.place(ctx); err != nil {
		return err
	}
	service, err := in.connect(ctx)
	if err != nil {
		return err
	}
	if err := in.configure(service.zones(ctx)); err != nil {
		return err
	}
	if err := in.checkTools(ctx); err != nil {
		return err
	}
	if err := in.deliver(ctx, service); err != nil {
		return err
	}
	if g := hermesctl.ReadGateway(); g.PID == 0 {
		in.advise("Talk to it with `%s chat`. Messaging and jobs need its gateway: `%[1]s gateway install` keeps one running.", inProfile)
	} else {
		in.advise("The running gateway still has the earlier settings. Restart it with `%s gateway restart`.", inProfile)
	}
	return nil
}

// lock keeps other installers out.
func lock() (unlock func(), err error) {
	file, locked := flock.New(sourceFolder()+".lock"), false
	if err = os.MkdirAll(filepath.Dir(file.Path()), 0o700); err == nil {
		locked, err = file.TryLock()
	}
	if err != nil {
		return nil, tool.Problemf("cannot write in Hermes's folder: %v", err).Fixf("check its permissions, or set HERMES_HOME")
	}
	if !locked {
		return nil, tool.Problemf("another puppal is changing the Hermes profile").Fixf("try again when it has finished")
	}
	return func() { file.Close() }, nil
}

// checkTools has Hermes start `puppal mcp` as it will for a chat.
func (in *installer) checkTools(ctx context.Context) error {
	out, _ := in.hermes.InProfile(ctx, "mcp", "test", serverName)
	switch {
	case strings.Contains(out, "check_in"):
		in.did("Hermes starts `puppal mcp` and finds its tools.")
		return nil
	case strings.Contains(out, "hermes-agent[mcp]"):
		return tool.Problemf("this Hermes lacks the Python package mcp, so it cannot use PupPal's tools").
			Fixf("in the Python environment that has %s, run `pip install \"hermes-agent[mcp]==%s\"`; then run this again", in.hermes.Path, in.hermes.Version)
	}
	return hermesctl.Failed(out, "-p", hermesctl.ProfileName, "mcp", "test", serverName)
}

// Disconnect undoes all of [Install] that acts by itself: the jobs, the channel and the
// token. The profile stays, since it holds the owner's conversations and memories.
func Disconnect(ctx context.Context, h hermesctl.Hermes, data *Data) (Report, error) {
	in := &installer{Options: Options{Data: data}, hermes: h}
	if !hermesctl.ReadProfile().Installed {
		in.did("The profile is not installed.")
		return in.Report, nil
	}
	unlock, err := lock()
	if err == nil {
		defer unlock()
		err = in.disconnect(ctx)
	}
	return in.Report, err
}

func (in *installer) disconnect(ctx context.Context) error {
	if err := in.unschedule(ctx); err != nil {
		return err
	}
	env := hermesctl.ReadEnv()
	if token := env[TokenVariable]; token != "" && !in.Data.issued(ctx, token) {
		in.advise("Revoke the profile's token in the settings of PupPal at %s, if it is still listed.", env[URLVariable])
	}
	if target := env[targetVariable]; target != "" && !in.Data.issued(ctx, env[TokenVariable]) {
		in.advise("If its alerts still go to %s, remove the Hermes channel in those settings too.", target)
	}
	if in.Data != nil {
		digest := secret.Digest(env[TokenVariable])
		if err := in.Data.removeChannel(ctx, env[targetVariable]); err != nil {
			return err
		}
		if err := in.Data.revoke(ctx, func(c puppal.Credential) bool { return c.Name == tokenName || c.Digest == digest }); err != nil {
			return err
		}
	}
	if err := hermesctl.SetEnv(map[string]string{TokenVariable: "", targetVariable: ""}); err != nil {
		return err
	}
	in.did("Disconnected the profile from PupPal.")
	in.advise("Its conversations, memories and keys remain. Delete them with `hermes profile delete %s`.", hermesctl.ProfileName)
	return nil
}

package hermesprofile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"satchel/internal/puppal"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/tool"
)

const platformAdvice = "connect a platform with `" + inProfile + " gateway setup`, and send /sethome in the chat that should get the messages"

// cleanTarget returns a target of `hermes send` that a cron job takes too, or "" for none.
func cleanTarget(target string) (string, error) {
	if target = strings.TrimSpace(target); target == "" {
		return "", nil
	}
	platform, _, _ := strings.Cut(target, ":")
	target = strings.ToLower(platform) + target[len(platform):]
	if skills.CheckChannel(puppal.HomeID, puppal.HermesScheme+target) != nil || strings.ContainsAny(target, ",\r") ||
		slices.Contains([]string{"local", "origin", "all"}, strings.ToLower(platform)) {
		return "", tool.Problemf("%.60q does not name one chat", target).Fixf("write a platform such as telegram, or telegram:CHAT; `%s send --list` shows them", inProfile)
	}
	return target, nil
}

// variables returns the profile's, which Hermes also takes from the top of config.yaml and from its environment.
func variables() map[string]string {
	all := map[string]string{}
	var config map[string]any
	if text, err := os.ReadFile(configPath()); err == nil && yaml.Unmarshal(text, &config) == nil {
		for name, value := range config {
			all[name] = fmt.Sprint(cmp.Or(value, any("")))
		}
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		all[name] = value
	}
	maps.Copy(all, hermesctl.ReadEnv())
	return all
}

// homePlatforms returns the platforms that have a home chat, which is where a job's
// output goes if only the platform is named.
func homePlatforms() (platforms []string) {
	home := regexp.MustCompile(`^([A-Z][A-Z0-9_]*)_HOME_(?:CHANNEL|ROOM|ADDRESS)$`)
	for name, value := range variables() {
		if match := home.FindStringSubmatch(name); match != nil && value != "" {
			platforms = append(platforms, strings.ToLower(match[1]))
		}
	}
	slices.Sort(platforms)
	return slices.Compact(platforms)
}

// arrives reports whether Hermes has a chat for a job's target.
func arrives(target string) bool {
	homes := homePlatforms()
	return slices.ContainsFunc(strings.Split(target, ","), func(part string) bool {
		part = strings.ToLower(strings.TrimSpace(part))
		return strings.Contains(part, ":") || slices.Contains(homes, part) || len(homes) > 0 && (part == "all" || part == "origin")
	})
}

// deliver sets where alerts go, and the jobs. Without a new target it leaves alone
// what the owner has since made of either.
func (in *installer) deliver(ctx context.Context, s service) error {
	if in.Jobs != nil && !*in.Jobs {
		if err := in.unschedule(ctx); err != nil {
			return err
		}
	}
	if s.Token == "" {
		return nil
	}
	earlier := hermesctl.ReadEnv()[targetVariable]
	if in.To == "" && earlier == "" {
		in.To = in.chooseTarget()
	}
	target := cmp.Or(in.To, earlier)
	wanted := in.Jobs != nil && *in.Jobs
	switch {
	case target == "" && wanted:
		return tool.Problemf("the jobs would have nowhere to deliver").Fixf("name a chat with --to; first %s", platformAdvice)
	case target == "":
		in.advise("For alerts in chat, %s. Then run this again with --to PLATFORM, and --jobs for the two daily jobs.", platformAdvice)
	case in.To != "" || wanted:
		if err := in.greet(ctx, target); err != nil {
			return err
		}
	}
	if in.To != "" {
		if err := in.redirect(ctx, s, earlier); err != nil {
			return err
		}
	}
	return in.schedule(ctx, target)
}

// chooseTarget returns the target that the owner has switched on or agrees to, if any.
func (in *installer) chooseTarget() string {
	homes := homePlatforms()
	weixin := slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(variables()["WEIXIN_ENABLED"]))
	switch {
	case weixin && slices.Contains(homes, "weixin"):
		return "weixin"
	case in.Jobs != nil && *in.Jobs && len(homes) == 1:
		return homes[0]
	}
	for _, platform := range homes {
		if in.confirm("Send PupPal's messages to your home chat on " + platform + "?") {
			return platform
		}
	}
	return ""
}

func (in *installer) confirm(question string) bool { return in.Confirm != nil && in.Confirm(question) }

// greet proves that messages arrive, before anything depends on that.
func (in *installer) greet(ctx context.Context, target string) error {
	if !arrives(target) {
		return tool.Problemf("the profile has no home chat on %s", target).Fixf("%s; or name the chat, as in %s:CHAT", platformAdvice, target)
	}
	hello := notify.Message{Title: "Hello from PupPal", Body: "News of your pets will arrive here."}
	if err := notify.Hermes(ctx, in.hermes.Path, hermesctl.ProfileName, target, hello); err != nil {
		return tool.Problemf("a test message did not reach %s: %v", target, err).Fixf("%s", platformAdvice)
	}
	in.did("Sent a test message to %s.", target)
	return nil
}

// redirect makes the service's alerts go to the new target instead of the earlier one.
func (in *installer) redirect(ctx context.Context, s service, earlier string) error {
	if s.data == nil {
		in.advise("The service is not this machine's, so it cannot send its alerts through this Hermes. Add a channel in the app's settings.")
	} else {
		if err := s.data.removeChannel(ctx, earlier); err != nil {
			return err
		}
		if _, err := s.data.Home.AddChannel(ctx, puppal.HermesScheme+in.To); err != nil {
			return err
		}
		in.did("The service sends its alerts to %s through `hermes send`.", in.To)
	}
	return hermesctl.SetEnv(map[string]string{targetVariable: in.To})
}

func (d *Data) removeChannel(ctx context.Context, target string) error {
	channels, err := d.Home.Channels(ctx)
	if i := slices.IndexFunc(channels, func(c puppal.Channel) bool { return c.URL == puppal.HermesScheme+target }); i >= 0 {
		return d.Home.RemoveChannel(ctx, channels[i].ID)
	}
	return err
}

// schedule adds the jobs if they are wanted, and keeps those that exist in step with the target and the zone.
func (in *installer) schedule(ctx context.Context, target string) error {
	existing, err := ourJobs()
	if err != nil {
		return err
	}
	wanted := in.Jobs != nil && *in.Jobs
	if in.Jobs == nil && len(existing) == 0 && target != "" && arrives(target) {
		wanted = in.confirm(fmt.Sprintf("Also add Hermes jobs for the %s voice and the %s review? Each still arrives once.", rules.VoiceAt, rules.ReviewAt))
	}
	for _, job := range Jobs {
		stored, found := existing[job.script()]
		var args []string
		switch {
		case !found && wanted:
			args = []string{"cron", "create", job.expression(), "--name=" + job.name(), "--script=" + job.script(), "--no-agent", "--deliver=" + target}
			stored.Deliver = target
		case found && (in.rezoned || in.To != "" && in.To != stored.Deliver):
			stored.Deliver = cmp.Or(in.To, stored.Deliver)
			args = []string{"cron", "edit", stored.ID, "--schedule=" + job.expression(), "--deliver=" + stored.Deliver}
		default:
			continue
		}
		if err := in.changeJob(ctx, job, stored.Deliver, args...); err != nil {
			return err
		}
		in.did("The job %s runs at %s and delivers to %s.", job.name(), job.at, stored.Deliver)
	}
	return nil
}

func (in *installer) unschedule(ctx context.Context) error {
	existing, err := ourJobs()
	for _, job := range Jobs {
		if stored, found := existing[job.script()]; found {
			if err := in.changeJob(ctx, job, "", "cron", "remove", stored.ID); err != nil {
				return err
			}
			in.did("Removed the job %s.", job.name())
		}
	}
	return err
}

// changeJob runs a command, after which the job must have a target, or be gone if that is empty.
func (in *installer) changeJob(ctx context.Context, job Job, target string, args ...string) error {
	out, err := in.hermes.InProfile(ctx, args...)
	if err != nil {
		return err
	}
	existing, err := ourJobs()
	if err == nil && existing[job.script()].Deliver != target {
		return hermesctl.Failed(out, append([]string{"-p", hermesctl.ProfileName}, args...)...)
	}
	return err
}

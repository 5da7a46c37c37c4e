package hermesprofile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/rules"
	"satchel/internal/tool"
)

// A Job is a cron job that runs a script and no model, and so has no tools. Hermes
// delivers what it prints: nothing stands between the claim and the message.
type Job struct {
	// Message is "voice" or "review".
	Message string
	at      rules.Clock
}

// Jobs are those that the installer offers.
var Jobs = []Job{{"voice", rules.VoiceAt}, {"review", rules.ReviewAt}}

func (j Job) name() string   { return "puppal-daily-" + j.Message }
func (j Job) script() string { return "puppal_" + j.Message + ".py" }

func (j Job) expression() string {
	at, _ := time.Parse("15:04", string(j.at))
	return fmt.Sprintf("%d %d * * *", at.Minute(), at.Hour())
}

// ourJobs returns the profile's jobs that run our scripts, by script.
func ourJobs() (map[string]hermesctl.Job, error) {
	all, err := hermesctl.ReadJobs()
	ours := map[string]hermesctl.Job{}
	for _, stored := range all {
		if slices.ContainsFunc(Jobs, func(j Job) bool { return j.script() == stored.Script }) {
			ours[stored.Script] = stored
		}
	}
	return ours, err
}

// Claim takes over the messages that nobody has delivered, and returns them as a job's
// output, which is empty if there are none. It claims nothing that would not arrive,
// nor anything ahead of the pet's own clock.
func (j Job) Claim(ctx context.Context, now time.Time) (string, error) {
	existing, err := ourJobs()
	if err != nil {
		return "", err
	}
	if !arrives(existing[j.script()].Deliver) {
		return "", tool.Problemf("the job %s has no chat to deliver to, so the %s is left to the service", j.name(), j.Message).
			Fixf("run `puppal hermes install --to PLATFORM --jobs`")
	}
	client := Client()
	pets, err := listPets(ctx, client)
	var texts []string
	for _, p := range pets {
		if rules.ClockOf(now.Add(rules.ClockSkew), p.Zone()) < j.at {
			continue
		}
		var claimed struct{ Text string }
		err = errors.Join(err, client.Do(ctx, http.MethodPost, "/pets/"+p.ID+"/"+j.Message+"-claim", nil, &claimed))
		if claimed.Text != "" {
			texts = append(texts, claimed.Text)
		}
	}
	if len(texts) == 0 {
		return "", err
	}
	if err != nil { // a job that fails delivers an error instead of what was claimed
		texts = append(texts, fmt.Sprintf("Not every pet's %s could be fetched: %v", j.Message, err))
	}
	return frame(strings.Join(texts, "\n\n")), nil
}

// frame makes a job's output plain, and gives it a first and a last line of our own:
// some others would make Hermes drop the whole message.
func frame(text string) string { return "🐾 " + notify.Plain(text) + "\n— PupPal\n" }

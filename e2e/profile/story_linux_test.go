package profile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/e2e/puppal/puppaltest"
	"satchel/e2e/terminal"
	"satchel/internal/puppal"
	"satchel/internal/puppal/mcp"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
	"satchel/internal/version"
)

// Hermes takes seconds to start, so one story shows all that needs the real one.
func TestAnOwnerUsesPupPalThroughHermes(t *testing.T) {
	o := newOwner(t, "hermes-full")
	s := newStory(o, o.path(".local/share/puppal"))
	for _, step := range []struct {
		name string
		take func()
	}{
		{"adopt", s.adopt},
		{"install", s.install},
		{"make it their own", s.customize},
		{"update", s.update},
		{"chat", s.chat},
		{"hear once", s.hearOnce},
		{"use the bridge", s.useTheBridge},
		{"uninstall", s.uninstall},
	} {
		start := time.Now()
		if step.take(); t.Failed() {
			t.Fatalf("the owner could not %s", step.name)
		}
		t.Logf("%s: %v", step.name, time.Since(start).Round(time.Second))
	}
}

// A story is an owner with a running service.
type story struct {
	*owner
	service *puppaltest.Node
	node    *server.Node
	vision  *modeltest.Server
	client  mcp.Client
	// zone is where it is past ten in the evening, so that both daily messages are due.
	zone string
}

func newStory(o *owner, data string) *story {
	s := &story{owner: o, vision: modeltest.New(o.T), zone: fmt.Sprintf("Etc/GMT%+d", (time.Now().UTC().Hour()+16)%24-14)}
	model := s.vision.Model()
	s.service = puppaltest.Start(o.T, puppaltest.Options{
		Storage: server.Storage{Data: data},
		Env:     slices.Concat(o.env, []string{"PUPPAL_MODEL_URL=" + model.URL, "PUPPAL_MODEL=" + model.Name, "PUPPAL_MODEL_KEY=" + model.Key}),
	})
	s.node = puppaltest.Open(o.T, s.service.Storage)
	token, err := s.node.Accounts.IssueAPIToken(o.Context(), puppal.HomeID, "another program")
	o.must(err)
	s.client = mcp.Client{URL: s.service.URL, Token: token}
	return s
}

func (s *story) household() skills.Home { return s.node.Home(puppal.HomeID) }

func (s *story) token() string {
	return regexp.MustCompile(`(?m)^PUPPAL_TOKEN=(.+)$`).FindStringSubmatch(s.read(profileHome + ".env"))[1]
}

func (s *story) revoke(token string) {
	s.must(s.node.Accounts.Revoke(s.Context(), puppal.HomeID, secret.Digest(token)))
}

// adopt gives the owner two pets. Mochi has slowed down over the week, which tonight's
// review has found, and the service has had nowhere to say.
func (s *story) adopt() {
	for _, name := range []string{"Mochi", "Tofu"} {
		_, _, err := s.household().SavePet(s.Context(), strings.ToLower(name), puppal.Profile{Name: name, Species: rules.Dog, Timezone: s.zone})
		s.must(err)
	}
	seen := modeltest.Healthy()
	for day, posture := range []rules.Posture{rules.Running, rules.Running, rules.Standing, rules.Sitting, rules.Hunched, rules.Hunched, rules.Hunched} {
		seen.Posture = posture
		_, _, err := s.household().Submit(s.Context(), skills.Submission{PetID: "mochi", Labels: &seen, TakenAt: time.Now().AddDate(0, 0, day-6)})
		s.must(err)
	}
	s.makeDue("mochi", func(pet *puppal.Pet) { pet.NextReview = pet.Date(time.Now()).At(rules.ReviewAt, pet.Zone()) })
}

// makeDue has the service do what it would have at an earlier hour of today.
func (s *story) makeDue(petID string, rewind func(*puppal.Pet)) {
	s.must(s.node.Store.Update(s.Context(), puppal.HomeID, func(tx *store.Tx) error {
		pet, err := tx.Pet(s.Context(), petID)
		s.must(err)
		rewind(&pet)
		return tx.PutPet(s.Context(), pet)
	}))
	s.must(s.node.Sweep(s.Context()))
}

func (s *story) install() {
	shown := s.run(1, "puppal", "hermes", "install", "--url", s.service.URL, "--jobs")
	s.want(shown, "Installed the profile puppal", "Connected it", "time zone to "+s.zone, "finds its tools", "nowhere to deliver", "/sethome")
	s.wantJobs(nil)
	s.want(s.run(0, "hermes", "profile", "list"), "puppal@"+version.Number)
}

func (s *story) customize() {
	s.write(profileHome+"config.yaml", strings.NewReplacer(
		"provider: openrouter", fmt.Sprintf("provider: custom\n  base_url: %s/v1\n  api_key: unused", s.URL),
		"anthropic/claude-sonnet-4", "scripted",
		"tirith_enabled: true", "tirith_enabled: false", // Hermes would download it
		"args: [mcp]", "args: [broken]",
	).Replace(s.read(profileHome+"config.yaml")))
	s.write(profileHome+".env", s.read(profileHome+".env")+"NTFY_TOPIC=pets\nNTFY_HOME_CHANNEL=pets\nNTFY_SERVER_URL="+s.URL+"/ntfy")
	s.write(profileHome+"memories/USER.md", "Likes short answers.")
	s.write(profileHome+"skills/tricks/SKILL.md", "---\nname: tricks\ndescription: Teach a trick.\n---\nSit.")
	s.write(profileHome+"skills/daily-voice/SKILL.md", "An earlier release's.")
	s.write(profileHome+"scripts/water.sh", "echo Change the water.")
	s.hermes("cron", "create", "0 7 * * *", "--name=water", "--script=water.sh", "--no-agent")
	s.hermes("config", "set", "agent.max_turns", "20") // so Hermes has rewritten the file
}

func (s *story) update() {
	token := s.token()
	shown, err := terminal.Run(s.command("puppal", "hermes", "install"),
		terminal.Step{See: "home chat on ntfy? [Y/n]", Type: "\r"},
		terminal.Step{See: "Also add Hermes jobs", Type: "y\r"},
		terminal.Step{See: "gateway install"},
	)
	if err != nil {
		s.Fatalf("%v\n%s", err, shown)
	}
	s.want(shown, terminal.Squeeze("Updated the profile"), terminal.Squeeze("finds its tools"))
	s.wantOnce("Hello from PupPal")
	offset := time.Now().In(puppal.Profile{Timezone: s.zone}.Zone()).Format("-07:00")
	s.wantJobs(map[string]string{"water": "", "puppal-daily-voice": "T09:00:00" + offset, "puppal-daily-review": "T21:00:00" + offset})
	s.want(s.read(profileHome+"config.yaml"), "scripted", "max_turns: 20")
	s.want(s.read(profileHome+".env"), "NTFY_TOPIC=pets", token)
	s.want(s.read(profileHome+"memories/USER.md")+s.read(profileHome+"skills/tricks/SKILL.md")+s.read(profileHome+"scripts/water.sh"), "short", "Sit.", "water")
	s.want(s.read(profileHome+"skills/daily-voice/SKILL.md"), "## Thresholds")
}

// wantJobs checks the profile's jobs by name, and how the time of each one's next run ends.
func (s *story) wantJobs(want map[string]string) {
	s.Helper()
	var file struct {
		Jobs []struct {
			Name    string
			Next    string `json:"next_run_at"`
			NoAgent bool   `json:"no_agent"`
		}
	}
	if text, err := os.ReadFile(s.path(profileHome + "cron/jobs.json")); err == nil {
		s.must(json.Unmarshal(text, &file))
	}
	var names []string
	for _, job := range file.Jobs {
		if names = append(names, job.Name); !job.NoAgent || !strings.HasSuffix(job.Next, want[job.Name]) {
			s.Errorf("the job %+v should run without tools at %s", job, want[job.Name])
		}
	}
	if slices.Sort(names); !slices.Equal(names, slices.Sorted(maps.Keys(want))) {
		s.Errorf("the jobs are %q", names)
	}
}

func (s *story) wantOnce(phrase string) {
	s.Helper()
	if n := len(s.received(phrase)); n != 1 {
		s.Errorf("%d messages say %q, of %q", n, phrase, s.received(""))
	}
}

// chat has a model that knows neither the photo's path nor the answer, and finds them as the skills say to.
func (s *story) chat() {
	photo := testenv.Repo("docs/sample.jpg")
	s.Run("a camera's photo of a dog", func(t *testing.T) { photo = testenv.Corpus(t, "dog_exif_extended_xmp_icc.jpg") })
	s.write(profileHome+"cache/images/img_1.jpg", string(testenv.Read(s.T, photo)))
	resting := modeltest.Healthy()
	resting.Posture = rules.Lying
	s.vision.See(resting)
	find := func(pattern, text string) string {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
			return match[1]
		}
		return "not in " + text
	}
	var shown string
	said := s.converse(func(c conversation) (tool, text string) {
		switch len(c["tool"]) {
		case 0:
			return "skill_view", `{"name": "photo-analyze"}`
		case 1:
			path := find(`(?:Image attached at|image_url): (.*?)(?: ~)?\]`, c["user"][0])
			return "mcp__puppal__check_in", fmt.Sprintf(`{"pet": "Mochi", "photo": %q, "note": "On the sofa."}`, path)
		case 2:
			return "mcp__puppal__trend", `{"pet": "Mochi"}`
		}
		return "", "Her energy is " + find(`energy\W+\{[^}]*direction\W+(\w+)`, c["tool"][2]) + "."
	}, func() {
		shown = s.hermes("chat", "-Q", "--image", s.path(profileHome+"cache/images/img_1.jpg"), "-q", "Mochi, on the sofa. Is her energy declining?")
	})
	if s.want(shown, "Her energy is declining."); len(said["tool"]) != 3 {
		s.Fatalf("the conversation was %.2000q", said["tool"])
	}
	s.want(said["system"][0], "Your five roles", "care-monitor: Follow a pet")
	s.want(said["tool"][0], "`PushAbove` | 0.7")
	s.want(said["tool"][1], "lying", "anomaly_score")
	photos, err := s.household().CheckIns(s.Context(), store.CheckInQuery{PetID: "mochi", WithPhoto: true})
	if err != nil || len(photos) != 1 || photos[0].Note != "On the sofa." || s.vision.Count(modeltest.Photo) != 1 {
		s.Errorf("the service has %+v, %v", photos, err)
	}
}

// hearOnce lets the service come first for Tofu's voice, and Hermes for Mochi's and for her review.
func (s *story) hearOnce() {
	morning := func(pet *puppal.Pet) { pet.NextVoice = pet.Date(time.Now()).At(rules.VoiceAt, pet.Zone()) }
	s.makeDue("tofu", morning)
	testenv.Eventually(s.T, "the service has sent Tofu's voice", func() bool { return len(s.received("from Tofu")) > 0 })
	s.want(s.hermes("cron", "run", "puppal-daily-voice"), "succeeded")
	s.want(s.hermes("cron", "run", "puppal-daily-review"), "succeeded")
	heard := len(s.received(""))
	s.makeDue("mochi", morning)
	s.want(s.hermes("cron", "run", "puppal-daily-voice"), "succeeded")
	if again := s.run(0, "puppal", "hermes", "claim", "review"); again != "" || len(s.received("")) != heard {
		s.Errorf("a second run said %q, and the chat has %q", again, s.received(""))
	}
	for _, phrase := range []string{"Good morning from Tofu", "Good morning from Mochi", "Mochi needs a closer look"} {
		s.wantOnce(phrase)
	}
	var voice struct{ Text string }
	s.must(s.client.Do(s.Context(), http.MethodGet, "/pets/mochi/voices/today", nil, &voice))
	s.want(strings.Join(s.received("from Mochi"), ""), "🐾 Good morning", voice.Text)
}

func (s *story) uninstall() {
	token := s.token()
	s.wantOnce("Good morning from Mochi") // the service has had time to repeat it
	s.must(filepath.WalkDir(s.path(".hermes"), func(path string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(token)) || bytes.Contains(text, []byte(bridgeToken)) {
			if info, _ := entry.Info(); path != s.path(profileHome+".env") || info.Mode().Perm() != 0o600 {
				s.Errorf("%s (%v) holds a token", path, info.Mode())
			}
		}
		return err
	}))
	s.want(s.run(0, "puppal", "hermes", "uninstall"), "Disconnected", "hermes profile delete puppal")
	s.wantJobs(map[string]string{"water": ""})
	channels, err := s.household().Channels(s.Context())
	if err != nil || len(channels) > 0 || (mcp.Client{URL: s.service.URL, Token: token}).Check(s.Context()) == nil {
		s.Errorf("the token still works, or the channels are %v, %v", channels, err)
	}
	s.must(s.client.Check(s.Context()))
}

package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/notify/notifytest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
)

// policy says who may use each route. It is written apart from the routes, so that a
// slip in either fails. Those that destroy something come last, in a workable order.
const policy = `
anyone   /, GET /{$}, GET /static/{version}/{file}, GET /sw.js, GET /manifest.webmanifest, GET /offline, POST /language
anyone   GET /sign-in, POST /sign-in, POST /demo, GET /join/{token}, POST /join/{token}, GET /c, GET /c/{code}, POST /c
member   GET /new-pet, POST /new-pet, GET /pets/{pet}, POST /pets/{pet}/check-ins, GET /pets/{pet}/timeline, GET /pets/{pet}/days/{date}
member   GET /pets/{pet}/health, GET /pets/{pet}/skills, GET /pets/{pet}/report, GET /pets/{pet}/check-ins.csv
member   GET /pets/{pet}/profile, POST /pets/{pet}/profile, GET /alerts
member   GET /check-ins/{checkIn}, GET /check-ins/{checkIn}/photo, GET /check-ins/{checkIn}/thumb, POST /check-ins/{checkIn}/message
member   POST /check-ins/{checkIn}/labels, POST /check-ins/{checkIn}/dismiss, POST /check-ins/{checkIn}/retract, POST /check-ins/{checkIn}/reanalyse
member   GET /care, GET /new-care, POST /new-care, GET /care/{care}, GET /care/{care}/handbook, GET /care/{care}/plan, POST /care/{care}/plan
member   GET /settings, GET /settings/password, POST /settings/password, GET /settings/notifications, GET /settings/family
member   POST /settings/phones, POST /settings/phones/{id}/test
admin    GET /pets/{pet}/leave, GET /pets/{pet}/export, GET /import, POST /import, POST /pets/{pet}/delete
admin    POST /settings, GET /settings/model, POST /settings/family, GET /settings/tokens, POST /settings/tokens
admin    POST /settings/channels, POST /settings/channels/{id}/test, POST /settings/model
operator GET /settings/hermes
sitter   GET /sit, GET /sit/pets/{pet}, GET /sit/handbook, POST /sit/pets/{pet}/check-ins, POST /sit/phones
sitter   GET /sit/check-ins/{checkIn}, GET /sit/check-ins/{checkIn}/photo, GET /sit/check-ins/{checkIn}/thumb, POST /sit/check-ins/{checkIn}/retract
member   POST /settings/phones/{id}/remove, POST /check-ins/{checkIn}/delete, POST /care/{care}/pin, POST /care/{care}/end
admin    POST /settings/channels/{id}/remove, POST /settings/invitations/{id}/revoke, POST /settings/tokens/{id}/revoke, POST /settings/family/{id}/remove
anyone   POST /sign-out, POST /sit/sign-out
`

type rule struct{ who, pattern string }

func readPolicy() (rules []rule) {
	for line := range strings.Lines(strings.TrimSpace(policy)) {
		who, patterns, _ := strings.Cut(line, " ")
		for pattern := range strings.SplitSeq(strings.TrimSpace(patterns), ", ") {
			rules = append(rules, rule{who, pattern})
		}
	}
	return rules
}

func TestEveryRouteHasARule(t *testing.T) {
	t.Parallel()
	rules := readPolicy()
	for _, route := range routes() {
		if !slices.ContainsFunc(rules, func(r rule) bool { return r.pattern == route.pattern }) {
			t.Errorf("%s has no rule in the policy", route.pattern)
		}
	}
	if len(rules) != len(routes()) {
		t.Errorf("%d rules for %d routes", len(rules), len(routes()))
	}
}

// A stage is a household with one of every record, and everyone who might knock.
type stage struct {
	people  map[string]*browser
	paths   *strings.Replacer
	secrets []string // which no page may show
	private []string // which only the household's members may see
}

func setStage(t *testing.T, w *skillstest.World) stage {
	ctx, home := t.Context(), w.Home(puppal.HomeID)
	w.AddPet(puppal.HomeID, "momo")
	other := skillstest.Must(w.AddHousehold(ctx, puppal.Household{}))(t)
	_, _, err := other.SavePet(ctx, "theirs", puppal.Profile{Name: "Theirs", Timezone: "UTC"})
	check(t, err)
	plan := puppal.CarePlan{PetIDs: []string{"momo"}}
	sitter, care := newSitter(t, w, puppal.HomeID, plan)
	ended, over := newSitter(t, w, puppal.HomeID, plan)
	expired, _ := newSitter(t, w, puppal.HomeID, puppal.CarePlan{PetIDs: plan.PetIDs, EndsAt: w.Now().Add(time.Minute)})
	theirSitter, _ := newSitter(t, w, other.HouseholdID, puppal.CarePlan{PetIDs: []string{"theirs"}})
	skillstest.Must(home.EndCare(ctx, over.ID, puppal.Manual))(t)
	w.SetClock(w.Now().Add(time.Minute))

	s := stage{people: map[string]*browser{
		"admin": newMember(t, w, puppal.HomeID, "Owner", true), "member": newMember(t, w, puppal.HomeID, "Relative", false),
		"sitter": sitter, "ended sitter": ended, "expired sitter": expired, "stranger": newBrowser(t, w), "wrong tokens": newBrowser(t, w),
		"other household": newMember(t, w, other.HouseholdID, "Neighbour", true), "other household's sitter": theirSitter,
	}}
	config := Config{Service: w.Service, Accounts: w.Accounts, Hermes: func(context.Context) (hermesctl.Status, error) { return hermesctl.Status{}, nil }}
	for _, b := range s.people {
		b.app = New(config)
	}
	apiToken := skillstest.Must(w.Accounts.IssueAPIToken(ctx, puppal.HomeID, "script"))(t)
	invitation := skillstest.Must(w.Accounts.Invite(ctx, puppal.HomeID, "", false))(t)
	s.people["wrong tokens"].cookies = map[string]string{"puppal-member": sitter.cookies["puppal-sitter"], "puppal-sitter": apiToken}

	c := submit(t, w, skills.Submission{PetID: "momo", CareID: care.ID, Photo: phototest.JPEG(1, 64, 48), Note: "threw up"})
	submit(t, w, skills.Submission{PetID: "momo", Note: "for the family only", Activities: []puppal.Activity{{Kind: puppal.Feeding}}})
	w.Work()
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(hook.Close)
	channel := skillstest.Must(home.AddChannel(ctx, "generic+"+hook.URL+"/hook-secret"))(t)
	check(t, home.SetModel(ctx, puppal.Model{URL: hook.URL, Name: "m", Key: "model-secret"}))
	relative, push := skillstest.Must(w.Store.UserByLogin(ctx, "relative"))(t).Record, notifytest.NewBrowser(t).Subscription
	phone := skillstest.Must(home.Subscribe(ctx, puppal.Phone{UserID: relative.ID, Endpoint: push.Endpoint, P256dh: push.P256dh, Auth: push.Auth}))(t)

	s.secrets = []string{"$2a$", "model-secret", "hook-secret", apiToken, invitation, push.Endpoint, push.Auth, w.Pusher.Keys.Private}
	s.private = []string{"for the family only", "555-0199", "Next door"}
	s.paths = strings.NewReplacer(
		"{$}", "", "{pet}", "momo", "{checkIn}", c.ID, "{care}", care.ID, "{date}", string(c.Date), "{code}", care.Code, "{token}", "unknown",
		"{version}/{file}", "1/app.js", "phones/{id}", "phones/"+phone.ID, "channels/{id}", "channels/"+channel.ID, "family/{id}", "family/"+relative.ID,
		"invitations/{id}", "invitations/"+secret.Digest(invitation), "tokens/{id}", "tokens/"+secret.Digest(apiToken))
	return s
}

func (s stage) try(person string, r rule) reply {
	method, path, ok := strings.Cut(s.paths.Replace(r.pattern), " ")
	if !ok {
		method, path = http.MethodGet, "/nowhere"
	}
	got := s.people[person].do(method, path, "application/x-www-form-urlencoded", nil)
	got.request += " as " + person
	return got.hides(s.secrets...)
}

// refusal returns the status that someone should get, or 0 if the route is theirs to use.
func refusal(person string, r rule) int {
	isMember := person == "admin" || person == "member" || person == "other household"
	switch {
	case r.who == "anyone":
		return 0
	case r.who == "sitter" && (person == "ended sitter" || person == "expired sitter"):
		return http.StatusGone
	case r.who == "sitter" && !strings.HasSuffix(person, "sitter"), r.who != "sitter" && !isMember:
		if strings.HasPrefix(r.pattern, "GET") {
			return http.StatusSeeOther
		}
		return http.StatusUnauthorized
	case person == "member" && r.who != "member", person == "other household" && r.who == "operator":
		return http.StatusForbidden
	case strings.HasPrefix(person, "other") && strings.Contains(r.pattern, "{"):
		return http.StatusNotFound
	}
	return 0
}

func TestEveryRouteAsEveryone(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s := setStage(t, w)
		s.keepsOthersOut(t, w)
		s.letsItsOwnIn(t)
	})
}

// keepsOthersOut checks that whoever is refused, or is from elsewhere, learns and changes nothing.
func (s stage) keepsOthersOut(t *testing.T, w *skillstest.World) {
	revision := func() int64 { return skillstest.Must(w.Home(puppal.HomeID).Revision(t.Context()))(t) }
	before := revision()
	for _, r := range readPolicy() {
		for person := range s.people {
			want, outsider := refusal(person, r), person == "stranger" || strings.HasPrefix(person, "other")
			if want == 0 && !outsider {
				continue
			}
			got := s.try(person, r).hides(s.private...).hides("Momo", "threw up", "Relative")
			if want != 0 && got.status != want || got.status == http.StatusInternalServerError {
				t.Errorf("%s: status %d, want %d", got.request, got.status, want)
			}
			if to := got.header.Get("Location"); want == http.StatusSeeOther && to != "/c" && !strings.HasPrefix(to, "/sign-in") {
				t.Errorf("%s goes to %s", got.request, to)
			}
			if after := revision(); after != before {
				t.Fatalf("%s changed the household", got.request)
			}
		}
	}
}

// letsItsOwnIn sends the same requests as those whom they are for, to show that the refusals were about who asked.
func (s stage) letsItsOwnIn(t *testing.T) {
	for _, r := range readPolicy() {
		person := map[string]string{"member": "member", "admin": "admin", "operator": "admin", "sitter": "sitter"}[r.who]
		if person == "" {
			continue
		}
		got := s.try(person, r)
		if person == "sitter" {
			got.hides(s.private...)
		}
		wrongPassword := r.pattern == "POST /settings/password"
		if strings.HasPrefix(r.pattern, "GET") && got.status != http.StatusOK || got.status > http.StatusBadRequest && !wrongPassword {
			t.Errorf("%s: status %d\n%s", got.request, got.status, got.text())
		}
	}
}

func TestASitterSeesOnlyTheirOwnSession(t *testing.T) {
	t.Parallel()
	w, _ := household(t)
	_, _, err := w.Home(puppal.HomeID).SavePet(t.Context(), "miso", puppal.Profile{Name: "Miso", Timezone: "UTC"})
	check(t, err)
	plan := puppal.CarePlan{PetIDs: []string{"momo"}}
	sitter, care := newSitter(t, w, puppal.HomeID, plan)
	_, another := newSitter(t, w, puppal.HomeID, plan)
	owners := submit(t, w, skills.Submission{
		PetID: "momo", By: puppal.Person{Name: "Owner"}, Photo: phototest.JPEG(1, 64, 48), Note: "between us", Activities: []puppal.Activity{{Kind: puppal.Dosing}},
	})
	theirs := submit(t, w, skills.Submission{PetID: "momo", CareID: another.ID, Photo: phototest.JPEG(2, 64, 48)})
	own := submit(t, w, skills.Submission{PetID: "momo", CareID: care.ID, Note: "all fine"})
	skillstest.Must(w.Home(puppal.HomeID).EditMessage(t.Context(), own.ID, "never again"))(t)
	w.Work()

	sitter.get("/sit").shows("Given at 07:00 · Owner", "all fine").hides("between us", "never again", "Miso", owners.ID, theirs.ID)
	sitter.get("/sit/check-ins/" + own.ID).is(http.StatusOK).hides("never again")
	for _, c := range []puppal.CheckIn{owners, theirs} {
		for _, end := range []string{"", "/photo", "/thumb"} {
			sitter.get("/sit/check-ins/" + c.ID + end).is(http.StatusNotFound)
		}
		sitter.post("/sit/check-ins/"+c.ID+"/retract", "kind", "medication").is(http.StatusNotFound)
	}
	sitter.upload("/sit/pets/momo/check-ins", "photo", phototest.JPEG(1, 64, 48)).is(http.StatusConflict).hides(owners.ID)
	sitter.get("/sit/pets/miso").is(http.StatusNotFound)
	sitter.post("/sit/pets/miso/check-ins", "kind", "walk").is(http.StatusNotFound)

	plan.StartsAt = w.Now().Add(24 * time.Hour)
	early, _ := newSitter(t, w, puppal.HomeID, plan)
	early.get("/sit").shows("Care starts on").hides("Apoquel", "Given at")
	early.post("/sit/pets/momo/check-ins", "kind", "walk").is(http.StatusConflict)
}

package skills_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/notify/notifytest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

func TestMain(m *testing.M) { phototest.Main(m) }

// A scene is a household with one dog, a scripted model and the owner's phone.
type scene struct {
	*skillstest.World
	t      *testing.T
	home   skills.Home
	model  *modeltest.Server
	phone  *notifytest.Browser
	care   puppal.Care // check-ins are the sitter's once it is set
	pin    string
	photos int
}

const dog = "momo"

// play runs a test on both back ends.
func play(t *testing.T, test func(*testing.T, *scene)) {
	t.Helper()
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) { test(t, newScene(t, w)) })
}

func newScene(t *testing.T, w *skillstest.World) *scene {
	t.Helper()
	s := &scene{World: w, t: t, home: w.Home(puppal.HomeID), model: modeltest.New(t)}
	s.Model = s.model.Model()
	s.AddPet(puppal.HomeID, dog)
	s.phone = s.subscribe("")
	return s
}

func (s *scene) subscribe(careID string) *notifytest.Browser {
	s.t.Helper()
	b := notifytest.NewBrowser(s.t)
	phone := puppal.Phone{CareID: careID, Endpoint: b.Subscription.Endpoint, P256dh: b.Subscription.P256dh, Auth: b.Subscription.Auth}
	skillstest.Must(s.home.Subscribe(s.t.Context(), phone))(s.t)
	return b
}

func (s *scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// date returns the pet's date some days after the world's start, and at a time on it.
func date(day int) rules.Date { return skillstest.Profile().Date(skillstest.Start).Add(day) }

func at(day int, clock rules.Clock) time.Time {
	return date(day).At(clock, skillstest.Profile().Zone())
}

func (s *scene) pet() puppal.Pet {
	s.t.Helper()
	return skillstest.Must(s.home.Pet(s.t.Context(), dog))(s.t)
}

func (s *scene) startCare(plan puppal.CarePlan) {
	s.t.Helper()
	var err error
	plan.PetIDs = []string{dog}
	s.care, s.pin, err = s.home.StartCare(s.t.Context(), "", plan)
	s.check(err)
}

func (s *scene) try(sub skills.Submission) (puppal.CheckIn, error) {
	sub.PetID, sub.CareID = dog, s.care.ID
	c, _, err := s.home.Submit(s.t.Context(), sub)
	return c, err
}

// submit makes a check-in and returns it as it was acknowledged.
func (s *scene) submit(sub skills.Submission) puppal.CheckIn {
	s.t.Helper()
	return skillstest.Must(s.try(sub))(s.t)
}

// settle does the background work and returns a check-in as that left it.
func (s *scene) settle(c puppal.CheckIn) puppal.CheckIn {
	s.t.Helper()
	s.Work()
	return skillstest.Must(s.home.CheckIn(s.t.Context(), c.ID))(s.t)
}

func (s *scene) photo() []byte {
	s.photos++
	return phototest.JPEG(s.photos, 64, 48)
}

// snap checks in a photo in which the model sees some labels.
func (s *scene) snap(posture rules.Posture, expression rules.Expression, signs ...rules.Code) puppal.CheckIn {
	s.t.Helper()
	s.model.SeeNext(sight(posture, expression, signs...))
	return s.settle(s.submit(skills.Submission{Photo: s.photo()}))
}

func sight(posture rules.Posture, expression rules.Expression, signs ...rules.Code) rules.Observation {
	o := modeltest.Healthy()
	o.Posture, o.Expression, o.Signs = posture, expression, signs
	return o
}

// alerts returns those of some kinds, oldest first.
func (s *scene) alerts(kinds ...puppal.AlertKind) []puppal.Alert {
	s.t.Helper()
	alerts := skillstest.Must(s.home.Alerts(s.t.Context(), store.AlertQuery{}))(s.t)
	slices.Reverse(alerts)
	return slices.DeleteFunc(alerts, func(a puppal.Alert) bool { return !slices.Contains(kinds, a.Kind) })
}

// heard returns the messages of one kind that reached the owner's phone.
func (s *scene) heard(kind puppal.AlertKind) []notifytest.Push {
	s.t.Helper()
	s.Work()
	alerts := s.alerts(kind)
	return slices.DeleteFunc(s.phone.Pushes(), func(p notifytest.Push) bool {
		return !slices.ContainsFunc(alerts, func(a puppal.Alert) bool { return a.ID == p.Tag })
	})
}

func (s *scene) wantHeard(kind puppal.AlertKind, n int) []notifytest.Push {
	s.t.Helper()
	heard := s.heard(kind)
	if len(heard) != n {
		s.t.Fatalf("at %v the phone has had %d of kind %s, want %d: %+v", s.Now(), len(heard), kind, n, heard)
	}
	return heard
}

// firstDay returns the statistics of the day on which the world starts.
func (s *scene) firstDay() rules.Day {
	s.t.Helper()
	return rules.Span(skillstest.Must(s.home.Days(s.t.Context(), dog, date(0), date(0)))(s.t), date(0), 1)[0]
}

func (s *scene) files() (keys []string) {
	s.t.Helper()
	for key, err := range s.Photos.Keys(s.t.Context(), "") {
		s.check(err)
		keys = append(keys, key)
	}
	return keys
}

func wantNumber(t *testing.T, name string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is null, want %v", name, want)
	} else if *got != want {
		t.Errorf("%s is %v, want %v", name, *got, want)
	}
}

func wantRefusal(t *testing.T, err error, kind puppal.ErrorKind, field string) {
	t.Helper()
	refusal, ok := errors.AsType[*puppal.Error](err)
	if !ok || refusal.Kind != kind || refusal.Field != field {
		t.Errorf("got %v, want a refusal of kind %d for %q", err, kind, field)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

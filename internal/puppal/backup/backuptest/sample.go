// Package backuptest makes an installation with some of everything, and looks into
// databases and zip files without the code under test.
package backuptest

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/notify/notifytest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

// Start is the sample's first morning, at 07:00 in its pets' zone.
var Start = time.Date(2026, time.March, 2, 6, 0, 0, 0, time.UTC)

// What the sample holds. The stored fixtures have these too, so only add to them.
const (
	Dog    = "momo"
	Cat    = "mimi"
	Kennel = "kennel"

	Member   = "Ingrid Halvorsen"
	Login    = "ingrid77"
	Password = "a long password"
	Sitter   = "Tobias Brandt"
	ModelKey = modeltest.Key
	Topic    = "sample-topic"

	WalkNote        = "Long walk with Ingrid. If he limps ring 555 0199"
	SitterNote      = "Tobias here: he threw up twice"
	UndeliveredNote = "he is limping badly"
)

// Census counts the sample.
var Census = store.Census{Households: 2, Members: 1, Pets: 3, CheckIns: 9, Photos: 7}

// A Sample is a household with a dog and a cat, and a kennel with one dog. It ends
// with a photo that awaits the model, one that awaits developing, and an undelivered alert.
type Sample struct {
	*skillstest.World
	Model *modeltest.Server
	Care  puppal.Care
	// Walk, Pending and Upload are check-ins of the dog, as they were submitted.
	Walk, Pending, Upload puppal.CheckIn
	// Secrets are the IDs, codes and tokens of the household's people.
	Secrets []string

	tb     testing.TB
	photos int
	mu     sync.Mutex
	heard  []string
}

// Fill puts the sample into a world.
func Fill(tb testing.TB, w *skillstest.World) *Sample {
	tb.Helper()
	s := &Sample{World: w, Model: modeltest.New(tb), tb: tb}
	ctx, home := tb.Context(), w.Home(puppal.HomeID)
	w.SetClock(Start)
	member := s.settle()

	s.Walk = s.Submit(skills.Submission{
		Key: "phone-1", By: member, Photo: s.Photo(), Note: WalkNote,
		Activities: []puppal.Activity{{Kind: puppal.Feeding}, {Kind: puppal.Dosing}, {Kind: puppal.Weighing, WeightKg: 9.7}},
	})
	labelled := s.Submit(skills.Submission{By: member, Photo: s.Photo()})
	s.Submit(skills.Submission{PetID: Cat, By: member, Photo: s.Photo(), Note: "吃完了 🐟"})
	_, _, err := w.Home(Kennel).Submit(ctx, skills.Submission{PetID: Dog, Photo: s.Photo()})
	Check(tb, err)
	Check(tb, errors.Join(w.Work()...))
	skillstest.Must(home.EditMessage(ctx, s.Walk.ID, "A fine morning, says Ingrid Halvorsen."))(tb)
	labels := rules.Witnessed()
	labels.Posture = rules.Sleeping
	skillstest.Must(home.Label(ctx, labelled.ID, labels))(tb)
	w.Tick(Start.Add(15 * time.Hour))
	w.Tick(Start.Add(27 * time.Hour))

	s.Care, _, err = home.StartCare(ctx, "", puppal.CarePlan{PetIDs: []string{Dog, Cat}, Sitter: Sitter, Notes: "The key is under the mat."})
	Check(tb, err)
	s.Secrets = append(s.Secrets, s.Care.ID, s.Care.Code, skillstest.Must(w.Accounts.IssueSitterSession(ctx, puppal.HomeID, s.Care.ID))(tb))
	s.subscribe(puppal.Phone{CareID: s.Care.ID})
	s.Model.Read(rules.Quote{Code: "vomit", Words: "Tobias here: he threw up"})
	s.Submit(skills.Submission{CareID: s.Care.ID, Note: SitterNote, Photo: s.Photo()})
	Check(tb, errors.Join(w.Work()...))
	s.Model.Read()
	Check(tb, w.Heartbeat(ctx))

	w.SetClock(Start.Add(28 * time.Hour))
	s.Submit(skills.Submission{By: member, Activities: []puppal.Activity{{Kind: "walk"}}})
	s.Pending = s.Submit(skills.Submission{By: member, Photo: s.Photo()})
	Check(tb, w.Do(ctx, puppal.Task{Kind: puppal.DevelopPhoto, Household: puppal.HomeID, ID: s.Pending.ID}, false))
	s.Upload = s.Submit(skills.Submission{By: member, Photo: s.Photo()})
	s.Submit(skills.Submission{CareID: s.Care.ID, Note: UndeliveredNote, Urgent: true})
	return s
}

// settle makes the households, their people and their pets, and returns the member.
func (s *Sample) settle() puppal.Person {
	tb, ctx, home := s.tb, s.tb.Context(), s.Home(puppal.HomeID)
	session := skillstest.Must(s.Accounts.Join(ctx, skillstest.Must(s.Accounts.SetUpToken(ctx, puppal.HomeID))(tb), Member, Login, Password))(tb)
	user := skillstest.Must(home.Users(ctx))(tb)[0]
	s.Secrets = []string{user.ID, session, skillstest.Must(s.Accounts.IssueAPIToken(ctx, puppal.HomeID, "Hermes"))(tb)}
	skillstest.Must(s.Store.CountUse(ctx, "sample", Start, 100*365*24*time.Hour))(tb)

	Check(tb, home.SetModel(ctx, s.Model.Model()))
	ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.heard = append(s.heard, string(body))
		_, _ = io.WriteString(w, "{}")
	}))
	tb.Cleanup(ntfy.Close)
	skillstest.Must(home.AddChannel(ctx, "ntfy://"+ntfy.Listener.Addr().String()+"/"+Topic+"?scheme=http"))(tb)
	s.subscribe(puppal.Phone{UserID: user.ID})

	dog := skillstest.Profile()
	dog.Behavior, dog.Personality.Traits = "Shy at first. Next door has a key: 555-0199.", []string{"greedy"}
	dog.EmergencyContact.Address = "12 Maple Street, Springfield"
	_, _, err := home.SavePet(ctx, Dog, dog)
	Check(tb, err)
	_, _, err = home.SavePet(ctx, Cat, puppal.Profile{Name: "咪咪", Species: rules.Cat, Timezone: skillstest.Zone})
	Check(tb, err)
	skillstest.Must(s.AddHousehold(ctx, puppal.Household{ID: Kennel, Name: "Kennel", Language: lang.Chinese}))(tb)
	s.AddPet(Kennel, Dog)
	return puppal.Person{Name: user.Name, UserID: user.ID}
}

func (s *Sample) subscribe(phone puppal.Phone) {
	browser := notifytest.NewBrowser(s.tb).Subscription
	phone.Endpoint, phone.P256dh, phone.Auth = browser.Endpoint, browser.P256dh, browser.Auth
	skillstest.Must(s.Home(puppal.HomeID).Subscribe(s.tb.Context(), phone))(s.tb)
}

// Photo returns a small photo that is like no other.
func (s *Sample) Photo() []byte {
	s.photos++
	return phototest.JPEG(s.photos, 64, 40+s.photos%16)
}

// Submit makes a check-in at home, of the dog unless it says otherwise.
func (s *Sample) Submit(sub skills.Submission) puppal.CheckIn {
	s.tb.Helper()
	if sub.PetID == "" {
		sub.PetID = Dog
	}
	s.SetClock(s.Now().Add(time.Second))
	c, _, err := s.Home(puppal.HomeID).Submit(s.tb.Context(), sub)
	return skillstest.Must(c, err)(s.tb)
}

// Heard returns how many messages with some text the household's channel has had.
func (s *Sample) Heard(text string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range s.heard {
		if strings.Contains(message, text) {
			n++
		}
	}
	return n
}

package skills_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/honcho"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
)

func TestAlertIsRetriedUntilEachPlaceHasIt(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		received := make(chan string, 10)
		ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			received <- string(body)
			_, _ = io.WriteString(w, "{}")
		}))
		defer ntfy.Close()
		skillstest.Must(s.home.AddChannel(t.Context(), "ntfy://"+ntfy.Listener.Addr().String()+"/pets?scheme=http"))(t)

		s.phone.Refuse(http.StatusServiceUnavailable)
		s.submit(skills.Submission{Urgent: true})
		if failures := append(s.Work(), s.Work()...); len(failures) != 2 {
			t.Errorf("%v", failures)
		}
		if waiting := skillstest.Must(s.home.Undelivered(t.Context()))(t); len(waiting) != 1 || waiting[0].Error == "" {
			t.Errorf("%+v", waiting)
		}
		s.phone.Refuse(0)
		s.check(s.Resume(t.Context())) // a second task for the same delivery
		s.wantHeard(puppal.CheckInAlert, 1)
		if len(received) != 1 || !strings.Contains(<-received, "Call the vet now") {
			t.Errorf("ntfy has %d more messages", len(received))
		}
	})
}

type brokenQueue struct{}

func (brokenQueue) Enqueue(context.Context, *sql.Tx, []puppal.Task) error {
	return errors.New("broken")
}

func TestCheckInAlertAndDeliveryAreOneTransaction(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		s.Store.Queue = brokenQueue{}
		if _, err := s.try(skills.Submission{Urgent: true}); err == nil || s.firstDay().CheckIns != 0 || len(s.alerts(puppal.CheckInAlert)) != 0 {
			t.Errorf("%v left %+v and %+v", err, s.firstDay(), s.alerts(puppal.CheckInAlert))
		}
	})
}

func TestMemoryBeingDownDelaysNothing(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	down, messages := true, ""
	memory := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if down {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if strings.HasSuffix(r.URL.Path, "/messages") {
			messages += string(body)
			_, _ = io.WriteString(w, "[]")
			return
		}
		_, _ = io.WriteString(w, `{"items":[]}`)
	}))
	defer memory.Close()
	s.Memory = &honcho.Client{URL: memory.URL}
	s.snap(rules.Sitting, rules.Happy, "wound")
	s.Tick(at(0, "21:00"))
	s.wantHeard(puppal.CheckInAlert, 1)

	down = false
	if failures := s.Work(); len(failures) > 0 {
		t.Fatal(failures)
	}
	wantText(t, messages, "sitting, happy", "The health score is")
}

type fullStore struct{ blob.Store }

func (fullStore) Put(context.Context, string, []byte) error { return blob.ErrFull }

func TestAlarmOutlivesItsPhoto(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	s.startCare(puppal.CarePlan{})
	photos, sub := s.Photos, skills.Submission{Photo: s.photo(), Note: "He collapsed"}
	s.Photos = fullStore{photos}
	_, err := s.try(sub)
	wantRefusal(t, err, puppal.Full, "")
	s.wantHeard(puppal.CheckInAlert, 1)

	s.Photos = photos
	if c := s.settle(s.submit(sub)); !c.Photo.Developed() || s.firstDay().CheckIns != 1 {
		t.Errorf("%+v", c)
	}
	s.wantHeard(puppal.CheckInAlert, 1)
}

func TestOnlyWhatStillHoldsQuietsAnAlert(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	s.SetClock(at(3, "07:00"))
	s.model.SeeNext(sight(rules.Sitting, rules.Happy, "bleeding"))
	s.settle(s.submit(skills.Submission{Photo: s.photo(), TakenAt: at(0, "12:00")}))
	s.wantHeard(puppal.CheckInAlert, 0)

	mistaken := s.snap(rules.Sitting, rules.Happy, "bleeding")
	s.wantHeard(puppal.CheckInAlert, 1)
	skillstest.Must(s.home.Dismiss(t.Context(), mistaken.ID, "bleeding", true))(t)
	s.SetClock(at(3, "11:00"))
	s.snap(rules.Sitting, rules.Happy, "bleeding")
	s.wantHeard(puppal.CheckInAlert, 2)
}

package skills_test

import (
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
)

func TestSittersPhotosAreWatchedMoreStrictly(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		s.snap(rules.Standing, rules.Relaxed, "eye_discharge")
		s.startCare(puppal.CarePlan{Sitter: "The sitter"})
		s.SetClock(at(0, "10:00"))
		if mild := s.snap(rules.Sitting, rules.Anxious); !mild.Result.FirstAnomaly || mild.Alerted || mild.By.Name != "The sitter" {
			t.Errorf("%+v", mild)
		}
		s.SetClock(at(0, "11:00"))
		first := s.snap(rules.Standing, rules.Relaxed, "limb_lifted")
		wantNumber(t, "the first", first.Result.Score, 0.35)
		s.wantHeard(puppal.CheckInAlert, 1)
		s.SetClock(at(0, "15:00"))
		again := s.snap(rules.Standing, rules.Relaxed, "limb_lifted")
		wantNumber(t, "the repeat", again.Result.Score, 0.6)
		wantText(t, s.wantHeard(puppal.CheckInAlert, 2)[1].Title, "a paw held up again")
		if !first.Alerted || !again.Alerted {
			t.Error("the log does not say that the owner was alerted")
		}

		for i, sub := range []skills.Submission{{Note: "barfed"}, {Note: "吐了"}, tap(puppal.Feeding, puppal.Refused), tap(puppal.Dosing, puppal.Missed)} {
			s.submit(sub)
			s.wantHeard(puppal.CheckInAlert, 3+i)
		}
		if harmless := s.submit(skills.Submission{Note: "no signs of vomiting or diarrhea"}); harmless.Alerted || harmless.Message != "Note saved." {
			t.Errorf("%+v", harmless)
		}
	})
}

func TestHandbookKeepsTheFacts(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		book := func() puppal.Handbook { return skillstest.Must(s.home.Handbook(t.Context(), s.care.ID, dog))(t) }
		s.model.Answer(modeltest.Handbook, modeltest.Prose(puppal.Prose{
			Tips: []string{"Give 54 mg of Apoquel twice a day."}, Instructions: "Send a photo each day.", Closing: "Thank you!",
		}))
		s.startCare(puppal.CarePlan{})
		s.Work()
		if b := book(); b.Author != puppal.ByTemplate || strings.Contains(b.Text, "54 mg") {
			t.Errorf("a changed dose got through: %+v", b)
		}

		s.model.Answer(modeltest.Handbook)
		profile := skillstest.Profile()
		profile.Medications[0].Dosage = "3.6 mg"
		_, _, err := s.home.SavePet(t.Context(), dog, profile)
		s.check(err)
		wantText(t, book().Text, "3.6 mg")
		s.Work()
		wantText(t, book().Text, "3.6 mg", "80 g", "chicken", "555-0100")
		shown := string(skillstest.Must(json.Marshal(book()))(t))
		for _, request := range s.model.Requests() {
			shown += request.Text()
		}
		if book().Author != puppal.ByModel || strings.Contains(shown, "555-0199") || strings.Contains(shown, "Next door") {
			t.Errorf("by %s: %s", book().Author, shown)
		}
	})
}

func TestOverdueRemindsTheSitterFirst(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		s.startCare(puppal.CarePlan{Language: lang.Chinese})
		sitter := s.subscribe(s.care.ID)
		s.Tick(at(0, "07:59"))
		s.submit(tap(puppal.Feeding, ""))
		s.Tick(at(0, "08:00"))
		s.Tick(at(0, "09:59"))
		if got := sitter.Pushes(); len(got) != 1 || !strings.Contains(got[0].Title, "08:00 的Apoquel") {
			t.Errorf("the sitter got %+v", got)
		}
		s.wantHeard(puppal.OverdueAlert, 0)
		s.Tick(at(0, "10:00"))
		s.Tick(at(0, "10:01"))
		wantText(t, s.wantHeard(puppal.OverdueAlert, 1)[0].Title, "the 08:00 dose of Apoquel")
		s.wantHeard(puppal.Reminder, 0)

		// A time that is added afterwards was never due.
		profile := skillstest.Profile()
		profile.Feeding[0].Time = "07:30"
		_, _, err := s.home.SavePet(t.Context(), dog, profile)
		s.check(err)
		s.Tick(at(0, "10:02"))
		s.wantHeard(puppal.OverdueAlert, 1)
	})
}

func TestSilenceNeverPassesForGoodNews(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		s.startCare(puppal.CarePlan{})
		s.SetClock(at(0, "18:00"))
		s.submit(skills.Submission{Note: "All good, she ate her dinner"})
		s.Tick(at(0, "21:00"))
		wantText(t, s.wantHeard(puppal.SummaryAlert, 1)[0].Body,
			"sitter: 1", "eaten: 1 of 2", "given: 0 of 1", "no health score", "All good, she ate her dinner")

		// Four waking hours that evening, and eight the next day.
		s.Tick(at(1, "14:59"))
		s.wantHeard(puppal.SilenceAlert, 0)
		reminders := s.alerts(puppal.Reminder)
		wantText(t, reminders[len(reminders)-1].Title, "How is Momo?")
		s.Tick(at(1, "15:00"))
		s.Tick(at(1, "21:00"))
		s.wantHeard(puppal.SilenceAlert, 1)
		wantText(t, s.wantHeard(puppal.SummaryAlert, 2)[1].Body, "Nothing came from the sitter")
	})
}

func TestAdaptationIsOneUnscoredNotice(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	s.startCare(puppal.CarePlan{Away: true})
	s.Tick(at(0, "07:01"))
	for i, place := range []rules.Environment{rules.Kennel, rules.Kennel, rules.Clinic, rules.Clinic} {
		o := modeltest.Healthy()
		o.Environment = place
		s.model.SeeNext(o)
		wantNumber(t, "the score", s.settle(s.submit(skills.Submission{Photo: s.photo()})).Result.Score, 0)
		s.wantHeard(puppal.AdaptationAlert, 1+i/2)
	}
}

func TestCareLastsForItsDates(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		ctx, note := t.Context(), skills.Submission{Note: "hello"}
		s.AddPet(puppal.HomeID, "other")
		s.startCare(puppal.CarePlan{StartsAt: at(1, "12:00"), EndsAt: at(6, "12:00")})
		_, err := s.try(note)
		wantRefusal(t, err, puppal.Conflict, "care_session_id")
		s.SetClock(at(1, "12:00"))
		s.submit(note)
		_, _, err = s.home.Submit(ctx, skills.Submission{PetID: "other", CareID: s.care.ID, Note: "hello"})
		wantRefusal(t, err, puppal.Forbidden, "dog_id")

		s.Tick(at(5, "11:59"))
		s.wantHeard(puppal.ExpiryAlert, 0)
		s.Tick(at(5, "12:00"))
		s.wantHeard(puppal.ExpiryAlert, 1)
		_, err = s.home.ChangeCare(ctx, s.care.ID, puppal.CarePlan{EndsAt: at(96, "12:00")})
		wantRefusal(t, err, puppal.Invalid, "expires_at")
		skillstest.Must(s.home.ChangeCare(ctx, s.care.ID, puppal.CarePlan{EndsAt: at(7, "12:00")}))(t)
		s.SetClock(at(7, "11:59"))
		s.submit(note)

		s.SetClock(at(7, "12:00")) // no sweep has recorded the end
		_, err = s.try(note)
		wantRefusal(t, err, puppal.Ended, "care_session_id")
		_, err = s.AdmitSitter(ctx, s.care.Code, s.pin)
		wantRefusal(t, err, puppal.Ended, "care_session_id")
		s.Tick(at(7, "12:01"))
		s.wantHeard(puppal.CareEndAlert, 1)
		if care := skillstest.Must(s.home.EndCare(ctx, s.care.ID, puppal.Manual))(t); care.EndReason != puppal.Expired || !care.EndedAt.Equal(at(7, "12:00")) {
			t.Errorf("%+v", care)
		}
	})
}

func TestPINLocksAfterFiveGuesses(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		ctx := t.Context()
		s.startCare(puppal.CarePlan{})
		typed := strings.ToLower(s.care.Code[:4] + " - " + s.care.Code[4:])
		skillstest.Must(s.AdmitSitter(ctx, typed, s.pin[:3]+" "+s.pin[3:]))(t)

		var guesses sync.WaitGroup
		var answered atomic.Int32
		for range 9 {
			guesses.Go(func() {
				if _, err := s.AdmitSitter(ctx, typed, "no"); puppal.KindOf(err) == puppal.Unauthorized {
					answered.Add(1)
				}
			})
		}
		guesses.Wait()
		s.SetClock(s.Now().Add(rules.PINLockout - time.Second))
		_, err := s.AdmitSitter(ctx, typed, s.pin)
		wantRefusal(t, err, puppal.TooMany, "pin")
		if answered.Load() != rules.PINTries-1 {
			t.Errorf("%d guesses were answered before the lock", answered.Load())
		}
		s.wantHeard(puppal.LockoutAlert, 1)
		s.SetClock(s.Now().Add(time.Second))
		skillstest.Must(s.AdmitSitter(ctx, typed, s.pin))(t)

		skillstest.Must(s.home.EndCare(ctx, s.care.ID, ""))(t)
		_, err = s.AdmitSitter(ctx, typed, s.pin)
		wantRefusal(t, err, puppal.Ended, "care_session_id")
	})
}

func TestNothingUndoneGoesUntold(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	s.startCare(puppal.CarePlan{EndsAt: at(2, "08:30")})
	s.SetClock(at(0, "09:00"))
	profile := skillstest.Profile()
	profile.Feeding = []puppal.Meal{{Time: "21:30"}}
	_, _, err := s.home.SavePet(t.Context(), dog, profile)
	s.check(err)
	s.Tick(at(0, "10:00"))
	s.wantHeard(puppal.OverdueAlert, 1) // although another time was changed

	s.snap(rules.Sitting, rules.Happy)
	s.Tick(at(0, "21:00"))
	if body := s.wantHeard(puppal.SummaryAlert, 1)[0].Body; strings.Contains(body, "ordinary") {
		t.Errorf("with its dose not given: %s", body)
	}
	s.SetClock(at(0, "21:30"))
	s.submit(tap(puppal.Feeding, ""))
	s.Tick(at(1, "21:00"))
	wantText(t, s.wantHeard(puppal.SummaryAlert, 2)[1].Body, "sitter: 1", "eaten: 1 of 1")

	s.Tick(at(2, "08:29"))
	before := len(s.heard(puppal.OverdueAlert))
	s.Tick(at(2, "08:30"))
	wantText(t, s.wantHeard(puppal.OverdueAlert, before+1)[before].Title, "08:00 dose")
}

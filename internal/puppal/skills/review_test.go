package skills_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
)

// A look is the labels of one photo.
type look struct {
	posture    rules.Posture
	expression rules.Expression
}

var wellDay = [3]look{{rules.Standing, rules.Happy}, {rules.Running, rules.Happy}, {rules.Lying, rules.Relaxed}}

// live plays a day of three photos and two meals. It sweeps a minute before and
// at each of the two nines, so that anything early or late shows.
func (s *scene) live(day int, looks [3]look, meals puppal.Outcome) {
	s.t.Helper()
	for i, clock := range []rules.Clock{"08:00", "12:30", "18:00"} {
		s.SetClock(at(day, clock))
		s.model.SeeNext(sight(looks[i].posture, looks[i].expression))
		sub := skills.Submission{Photo: s.photo()}
		if i != 1 {
			sub.Activities = tap(puppal.Feeding, meals).Activities
		}
		s.settle(s.submit(sub))
		if i == 0 {
			s.Tick(at(day, "08:59"))
			s.Tick(at(day, "09:00"))
		}
	}
	s.Tick(at(day, "20:59"))
	s.Tick(at(day, "21:00"))
}

func (s *scene) reviews() []puppal.Review {
	s.t.Helper()
	return skillstest.Must(s.home.Reviews(s.t.Context(), dog, date(-99), date(99)))(s.t)
}

func (s *scene) voices() []puppal.Voice {
	s.t.Helper()
	return skillstest.Must(s.home.Voices(s.t.Context(), dog, date(-99), date(99)))(s.t)
}

// The clocks go forward on day 20.
func TestThirtyHealthyDays(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		for day := range 30 {
			s.live(day, wellDay, puppal.Eaten)
		}
		reviews, voices := s.reviews(), s.voices()
		if len(reviews) != 30 || len(voices) != 30 || len(s.phone.Pushes()) != 30 {
			t.Fatalf("%d reviews, %d voices, %d pushes", len(reviews), len(voices), len(s.phone.Pushes()))
		}
		s.wantHeard(puppal.VoiceAlert, 30)
		for day, r := range reviews {
			if r.Verdict != rules.Normal || r.CheckIns != 3 || (r.Baseline != nil) != (day >= 7) || !r.CreatedAt.Equal(at(day, "21:00")) {
				t.Errorf("day %d: %+v", day, r)
			}
			if v := voices[day]; v.Author != puppal.ByModel || (v.Mood == puppal.Wistful) != (day == 0) || !v.CreatedAt.Equal(at(day, "09:00")) {
				t.Errorf("day %d: %s by %s at %v", day, v.Mood, v.Author, v.CreatedAt)
			}
		}
		unlocked := s.pet().Unlocked
		for milestone, day := range map[puppal.Milestone]int{puppal.FirstHealth: 0, puppal.FirstTrend: 2, puppal.FirstBaseline: 7, puppal.FirstActivity: 7} {
			if got := s.pet().Date(unlocked[milestone]); got != date(day) {
				t.Errorf("%s was unlocked on %s, want %s", milestone, got, date(day))
			}
		}
	})
}

func TestThirtyDecliningDays(t *testing.T) {
	flat, low := look{rules.Sitting, rules.Neutral}, look{rules.Lying, rules.Dull}
	sore := look{rules.Hunched, rules.Neutral}
	type bad struct {
		looks [3]look
		meals puppal.Outcome
		want  []rules.Concern
	}
	days := map[int]bad{
		18: {[3]look{wellDay[0], {rules.Walking, rules.Relaxed}, flat}, puppal.Eaten, nil},
		19: {[3]look{flat, {rules.Walking, rules.Neutral}, flat}, puppal.Partial, nil},
		20: {[3]look{flat, flat, flat}, puppal.Partial, []rules.Concern{rules.HealthDecline}},
		21: {[3]look{low, low, low}, puppal.Partial, []rules.Concern{rules.HealthDecline, rules.UnhappyDay}},
		25: {[3]look{sore, sore, flat}, puppal.Eaten, nil}, // energy of exactly 0.3 is not low
		26: {[3]look{sore, sore, sore}, puppal.Eaten, nil},
		27: {[3]look{sore, sore, sore}, puppal.Eaten, nil},
		28: {[3]look{sore, sore, sore}, puppal.Eaten, []rules.Concern{rules.LowEnergy}},
		29: {wellDay, puppal.Refused, []rules.Concern{rules.MealsRefused, rules.AnomalousDay}},
	}
	play(t, func(t *testing.T, s *scene) {
		pushes := 0
		for day := range 30 {
			today, ok := days[day]
			if !ok {
				today = bad{wellDay, puppal.Eaten, nil}
			}
			s.live(day, today.looks, today.meals)
			var got []rules.Concern
			for _, rung := range s.reviews()[day].Alerts {
				got = append(got, rung.Code)
			}
			if !slices.Equal(got, today.want) {
				t.Errorf("day %d has %v, want %v", day, got, today.want)
			}
			if today.want != nil {
				pushes++
			}
			s.wantHeard(puppal.ReviewAlert, pushes)
		}
		for _, day := range []int{21, 22, 29} {
			if mood := s.voices()[day].Mood; mood != puppal.Unwell {
				t.Errorf("on day %d, after a high alert, the voice is %s", day, mood)
			}
		}
	})
}

func TestOrderOfArrivalDoesNotMatter(t *testing.T) {
	outcome := func(order ...int) (puppal.State, []rules.Day) {
		s := newScene(t, skillstest.New(t))
		s.SetClock(at(11, "20:00"))
		for _, day := range order {
			for i, l := range wellDay {
				labels := rules.Witnessed()
				labels.Posture, labels.Expression = l.posture, []rules.Expression{rules.Happy, rules.Relaxed}[day%2]
				if day%3 == 0 && i == 0 {
					labels.Posture = rules.Playing
				}
				s.submit(skills.Submission{Labels: &labels, TakenAt: at(day, rules.Clock(fmt.Sprintf("1%d:00", i)))})
			}
		}
		return skillstest.Must(s.home.State(t.Context(), s.pet()))(t), skillstest.Must(s.home.Recent(t.Context(), s.pet(), 12))(t)
	}
	state, days := outcome(0, 5, 6, 7, 8, 9, 10, 11)
	lateState, lateDays := outcome(11, 8, 10, 5, 9, 7, 6, 0)
	if state.Happiness == nil || days[11].Activity == nil || !reflect.DeepEqual(state, lateState) || !reflect.DeepEqual(days, lateDays) {
		t.Errorf("in order: %+v %+v\nlate: %+v %+v", state, days, lateState, lateDays)
	}
}

func TestCheckInAfterTheReviewRevisesIt(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		s.SetClock(at(0, "08:00"))
		s.submit(tap(puppal.Feeding, puppal.Refused))
		s.Tick(at(0, "21:00"))
		s.wantHeard(puppal.ReviewAlert, 0)
		s.SetClock(at(0, "21:30"))
		s.submit(tap(puppal.Feeding, puppal.Refused))
		s.submit(skills.Submission{Note: "off to bed"})
		wantText(t, s.wantHeard(puppal.ReviewAlert, 1)[0].Body, "2 meals in a row")
		if reviews := s.reviews(); len(reviews) != 1 || reviews[0].CheckIns != 3 {
			t.Errorf("%+v", reviews)
		}
	})
}

func TestDowntimeIsCaughtUpOnce(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		s.check(s.Heartbeat(t.Context()))
		s.SetClock(at(10, "10:00"))
		for _, day := range []int{7, 9} {
			for _, clock := range []rules.Clock{"08:00", "18:00"} {
				refusal := tap(puppal.Feeding, puppal.Refused)
				refusal.TakenAt = at(day, clock)
				s.submit(refusal)
			}
		}
		var nodes sync.WaitGroup
		for range 3 {
			nodes.Go(func() {
				if err := errors.Join(s.Heartbeat(t.Context()), s.Sweep(t.Context())); err != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
		s.Tick(at(10, "10:01"))
		if r := s.reviews(); len(r) != 7 || r[0].Date != date(3) || len(s.alerts(puppal.ReviewAlert)) != 2 {
			t.Errorf("%d reviews and %d of their alerts", len(r), len(s.alerts(puppal.ReviewAlert)))
		}
		wantText(t, s.wantHeard(puppal.ReviewAlert, 1)[0].Link, string(date(9)))
		wantText(t, s.wantHeard(puppal.VoiceAlert, 1)[0].Link, string(date(10)))
		wantText(t, s.wantHeard(puppal.DowntimeAlert, 1)[0].Title, "10 days")
	})
}

func TestEachPetKeepsItsOwnTime(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	profile := skillstest.Profile()
	profile.Timezone = "asia/shanghai"
	far, _, err := s.home.SavePet(t.Context(), "far", profile)
	s.check(err)
	s.Tick(at(0, "14:00"))
	if _, err := s.home.Review(t.Context(), far.ID, date(0)); err != nil || len(s.reviews()) != 0 {
		t.Errorf("at 21:00 in Shanghai: %v, and %d reviews in Berlin", err, len(s.reviews()))
	}

	// A pet that flies west has one evening twice, and one review of it.
	s.Tick(at(0, "21:00"))
	profile.Timezone = "America/New York"
	_, _, err = s.home.SavePet(t.Context(), dog, profile)
	s.check(err)
	s.Tick(at(1, "03:00"))
	if r := s.reviews(); len(r) != 1 || !r[0].CreatedAt.Equal(at(0, "21:00")) {
		t.Errorf("%+v", r)
	}
}

func TestOwnerHearsOneVoiceWhoeverIsFirst(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		claim := func(want bool) {
			t.Helper()
			v, deliver, err := s.home.ClaimVoice(t.Context(), s.pet())
			if err != nil || v.Text == "" || (deliver != nil) != want {
				t.Errorf("at %v: %q, deliver %v, %v", s.Now(), v.Text, deliver, err)
			}
		}
		s.SetClock(at(0, "08:59"))
		claim(true)
		claim(false)
		s.Tick(at(0, "09:00"))
		s.wantHeard(puppal.VoiceAlert, 0)

		s.Tick(at(1, "09:00"))
		claim(false)
		s.wantHeard(puppal.VoiceAlert, 1)

		// With nowhere to send it, the service leaves it for the agent.
		s.phone.Refuse(http.StatusGone)
		s.Tick(at(2, "09:00"))
		claim(true)
		s.Tick(at(3, "09:00"))
		claim(true)
		if len(s.voices()) != 4 {
			t.Errorf("%d voices", len(s.voices()))
		}
	})
}

func TestOwnerHearsOneReviewWhoeverIsFirst(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	claim := func(day int, meals puppal.Outcome, want bool) {
		t.Helper()
		for _, clock := range []rules.Clock{"08:00", "18:00"} {
			s.SetClock(at(day, clock))
			s.submit(tap(puppal.Feeding, meals))
		}
		s.SetClock(at(day, "21:00").Add(-time.Second))
		review, deliver, err := s.home.ClaimReview(t.Context(), dog)
		if err != nil || review.Date != date(day) || (deliver != nil) != want {
			t.Errorf("day %d: deliver %v, %v", day, deliver, err)
		}
		s.Tick(at(day, "21:01"))
	}
	claim(0, puppal.Eaten, false)
	s.startCare(puppal.CarePlan{EndsAt: at(1, "22:00")})
	claim(1, puppal.Eaten, true)
	s.wantHeard(puppal.SummaryAlert, 0)

	// A worrying one is the service's to send, unless it has nowhere to.
	s.care = puppal.Care{}
	claim(2, puppal.Refused, false)
	s.wantHeard(puppal.ReviewAlert, 1)
	s.check(s.home.Unsubscribe(t.Context(), skillstest.Must(s.home.Phones(t.Context(), ""))(t)[0].ID))
	claim(3, puppal.Refused, true)
}

package skills_test

import (
	"slices"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
)

func tap(kind puppal.ActivityKind, outcome puppal.Outcome) skills.Submission {
	return skills.Submission{Activities: []puppal.Activity{{Kind: kind, Outcome: outcome}}}
}

// ticks returns the outcome of each of a day's slots: breakfast, the dose and dinner.
func (s *scene) ticks(day int) (outcomes []puppal.Outcome) {
	s.t.Helper()
	for _, slot := range skillstest.Must(s.home.Checklist(s.t.Context(), s.pet(), date(day)))(s.t) {
		if outcomes = append(outcomes, ""); slot.Done != nil {
			outcomes[len(outcomes)-1] = slot.Done.Outcome
		}
	}
	return outcomes
}

func (s *scene) wantTicks(day int, want ...puppal.Outcome) {
	s.t.Helper()
	if got := s.ticks(day); !slices.Equal(got, want) {
		s.t.Errorf("at %v the checklist has %q, want %q", s.Now(), got, want)
	}
}

func TestTextCheckInsAreClassified(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		s.SetClock(at(0, "08:20"))
		c := s.settle(s.submit(skills.Submission{Note: "She ate all her breakfast and had her pill. We went for a walk."}))
		wantText(t, c.Message, "meal (eaten)", "Apoquel (given)", "walk")
		s.wantTicks(0, puppal.Eaten, puppal.Given, "")
		if c.Status != puppal.Logged || s.model.Count(modeltest.Photo) != 0 {
			t.Errorf("it is %s, after %d vision calls", c.Status, s.model.Count(modeltest.Photo))
		}
		skillstest.Must(s.home.Retract(t.Context(), c.ID, puppal.Dosing))(t)
		s.wantTicks(0, puppal.Eaten, "", "")
	})
}

func TestMealsFindTheirSlot(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	eat := func() {
		eating := sight(rules.Standing, rules.Happy)
		eating.Eating = true
		s.model.SeeNext(eating)
		s.settle(s.submit(skills.Submission{Photo: s.photo()}))
	}
	s.SetClock(at(0, "08:00"))
	s.submit(tap(puppal.Feeding, puppal.Refused))
	s.SetClock(at(0, "08:30"))
	eat()
	s.wantTicks(0, puppal.Refused, "", "")
	s.SetClock(at(0, "09:00"))
	s.submit(tap(puppal.Feeding, puppal.Partial))
	s.SetClock(at(0, "15:59"))
	eat()
	s.wantTicks(0, puppal.Partial, "", "")
	s.SetClock(at(0, "16:00"))
	eat()
	s.wantTicks(0, puppal.Partial, "", puppal.Eaten)
	wantNumber(t, "feeding", s.firstDay().Feeding, 0.75)
}

func TestDoseIsNotLoggedTwiceUnasked(t *testing.T) {
	play(t, func(t *testing.T, s *scene) {
		dose := tap(puppal.Dosing, "")
		s.SetClock(at(0, "07:50"))
		dose.By.Name = "First"
		s.submit(dose)
		s.SetClock(at(0, "12:00"))
		dose.By.Name, dose.Photo = "Second", s.photo()
		_, err := s.try(dose)
		wantRefusal(t, err, puppal.Unconfirmed, "confirmed")
		wantText(t, err.Error(), "First already gave Momo Apoquel", "07:50")
		if s.firstDay().CheckIns != 1 || len(s.files()) != 0 {
			t.Errorf("the refused dose left %+v and %v", s.firstDay(), s.files())
		}
		s.wantHeard(puppal.DoubleDoseAlert, 0)

		dose.Confirmed = true
		s.submit(dose)
		s.wantHeard(puppal.DoubleDoseAlert, 1)
		s.SetClock(at(1, "08:00"))
		s.submit(tap(puppal.Dosing, ""))
		s.wantHeard(puppal.DoubleDoseAlert, 1)
	})
}

func TestDoseAfterMidnightAnswersTheEveningBefore(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	profile := skillstest.Profile()
	profile.Feeding, profile.Medications[0].Times = nil, []rules.Clock{"11:30 pm"}
	_, _, err := s.home.SavePet(t.Context(), dog, profile)
	s.check(err)
	s.SetClock(at(1, "00:15"))
	s.submit(tap(puppal.Dosing, ""))
	s.wantTicks(0, puppal.Given)
	s.wantTicks(1, "")
}

// prescribe replaces the dog's medicines.
func (s *scene) prescribe(medications ...puppal.Medication) {
	s.t.Helper()
	profile := skillstest.Profile()
	profile.Feeding, profile.Medications = nil, medications
	_, _, err := s.home.SavePet(s.t.Context(), dog, profile)
	s.check(err)
}

func daily(name string, times ...rules.Clock) puppal.Medication {
	return puppal.Medication{Name: name, Times: times}
}

func TestNoteTicksOnlyTheDoseThatItMeans(t *testing.T) {
	insulin, two := []puppal.Medication{daily("Insulin", "08:00", "20:00")}, []puppal.Medication{daily("Apoquel", "08:00"), daily("Gabapentin", "08:00")}
	for _, c := range []struct {
		medications []puppal.Medication
		at          rules.Clock
		note        string
		want        []puppal.Outcome
	}{
		{insulin, "15:00", "Gave him his insulin this morning", []puppal.Outcome{puppal.Given, ""}},
		{insulin, "19:30", "Gave him his meds", []puppal.Outcome{"", puppal.Given}},
		{insulin, "08:00", "Gave meds to Momo", []puppal.Outcome{puppal.Given, ""}},
		{insulin, "08:00", "药喂了", []puppal.Outcome{puppal.Given, ""}},
		{insulin, "07:30", "gave him his flea tablet", []puppal.Outcome{"", ""}},
		{insulin, "07:30", "喂了驱虫药", []puppal.Outcome{"", ""}},
		{two, "08:00", "gave his pills, Apoquel and Gabapentin", []puppal.Outcome{puppal.Given, puppal.Given}},
		{two, "08:00", "gave his pill, the Apoquel, Gabapentin is at nine", []puppal.Outcome{"", ""}},
		{two, "08:00", "gave his pill", []puppal.Outcome{"", ""}},
	} {
		s := newScene(t, skillstest.New(t))
		s.prescribe(c.medications...)
		s.SetClock(at(0, c.at))
		s.submit(skills.Submission{Note: c.note})
		if got := s.ticks(0); !slices.Equal(got, c.want) {
			t.Errorf("%q at %s ticks %q, want %q", c.note, c.at, got, c.want)
		}
	}
}

func TestWhichDoseIsASecondOne(t *testing.T) {
	for _, c := range []struct {
		before, after puppal.Medication
		at            rules.Clock
		second        bool
	}{
		{daily("Drops", "08:00"), daily("Drops", "08:00"), "23:00", true},
		{daily("Drops", "08:00", "20:00"), daily("Drops", "08:00", "20:00"), "16:59", true},
		{daily("Drops", "08:00", "20:00"), daily("Drops", "08:00", "20:00"), "17:00", false},
		{daily("Drops", "08:00", "10:00"), daily("Drops", "08:00", "10:00"), "10:00", false},
		{daily("Drops", "08:00"), daily("Drops", "12:00"), "12:00", true},
		{daily("Drops", "08:00"), daily("Eye drops", "08:00"), "12:00", true},
		{daily("Drops", "08:00"), daily("Drops", "08:00", "12:00"), "12:00", false},
		{daily("Drops", "08:00"), daily("Insulin", "08:00"), "08:30", false},
		{daily("Drops"), daily("Drops"), "10:59", true},
		{daily("Drops"), daily("Drops"), "11:00", false},
	} {
		s := newScene(t, skillstest.New(t))
		s.prescribe(c.before)
		s.SetClock(at(0, "08:00"))
		s.submit(tap(puppal.Dosing, ""))
		s.prescribe(c.after)
		s.SetClock(at(0, c.at))
		if _, err := s.try(tap(puppal.Dosing, "")); (puppal.KindOf(err) == puppal.Unconfirmed) != c.second {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestReusedPhotoKeepsAnotherDose(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	s.prescribe(daily("Apoquel", "08:00"), daily("Gabapentin", "08:00"))
	picture := s.photo()
	for name, outcome := range map[string]puppal.Outcome{"Apoquel": puppal.Given, "Gabapentin": puppal.Missed} {
		s.submit(skills.Submission{Photo: picture, Activities: []puppal.Activity{{Kind: puppal.Dosing, Medication: name, Outcome: outcome}}})
	}
	s.wantTicks(0, puppal.Given, puppal.Missed)
}

func TestYesterdaysButtonTicksTodaysDose(t *testing.T) {
	s := newScene(t, skillstest.New(t))
	s.SetClock(at(1, "08:02"))
	s.submit(skills.Submission{Activities: []puppal.Activity{{Kind: puppal.Dosing, Due: at(0, "08:00")}}})
	s.wantTicks(0, "", "", "")
	s.wantTicks(1, "", puppal.Given, "")
}

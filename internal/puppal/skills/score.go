package skills

import (
	"context"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
)

// recentReadings bounds the work of one check-in, far above a real pet's week.
const recentReadings = 200

// stalePhoto is the age from which a finding in an owner's photo is listed, not
// pushed, unless it is critical. A model that is connected late sees a week of them.
const stalePhoto = 24 * time.Hour

// score assesses a check-in from all that is now known of it, and stores it with
// everything that follows: its alert, its day, and the pet's milestones.
func (ch change) score(ctx context.Context, pet *puppal.Pet, c *puppal.CheckIn) error {
	if err := ch.knownSince(ctx, pet, c.Date); err != nil {
		return err
	}
	if err := ch.confirmMeal(ctx, *pet, c); err != nil {
		return err
	}
	history, err := ch.history(ctx, *pet, *c)
	if err != nil {
		return err
	}
	c.Result = rules.Assess(evidence(*pet, *c), history)
	c.Status = ch.status(*c)
	c.Message = say.CheckIn(ch.lang, *pet, *c)
	if err := ch.PutCheckIn(ctx, *c); err != nil {
		return err
	}
	pushed, err := ch.alertFor(ctx, *pet, *c)
	if err != nil {
		return err
	}
	days, err := ch.recount(ctx, *pet, c.Date)
	if err != nil {
		return err
	}
	unlocked, err := ch.unlock(ctx, pet, reached(*pet, *c, days)...)
	if err != nil {
		return err
	}
	if ch.s.Memory != nil && c.Result.Score != nil {
		ch.Enqueue(puppal.Task{Kind: puppal.RememberCheckIn, PetID: pet.ID, ID: c.ID, Round: ch.now.UnixMilli()})
	}
	if !pushed && len(unlocked) == 0 {
		return nil
	}
	c.Alerted, c.Unlocked = c.Alerted || pushed, append(c.Unlocked, unlocked...)
	return ch.PutCheckIn(ctx, *c)
}

// knownSince keeps the date of a pet's first check-in. If that moves back, the days
// that were its first week may now have a baseline.
func (ch change) knownSince(ctx context.Context, pet *puppal.Pet, date rules.Date) error {
	former := pet.Since
	if former != "" && former <= date {
		return nil
	}
	pet.Since = date
	if former != "" {
		if _, err := ch.recount(ctx, *pet, former); err != nil {
			return err
		}
	}
	return ch.PutPet(ctx, *pet)
}

func evidence(pet puppal.Pet, c puppal.CheckIn) rules.Evidence {
	e := rules.Evidence{
		Species: pet.Species, Mode: rules.Owner, At: c.TakenAt, Observation: c.Observation(),
		Note: c.Note, Inferred: c.Inferred, Muted: pet.Muted, Dismissed: c.Dismissed,
	}
	if c.CareID != "" {
		e.Mode = rules.Care
	}
	if c.Urgent {
		e.Tapped = append(e.Tapped, rules.Urgent)
	}
	shares := map[puppal.Outcome]float64{puppal.Eaten: 1, puppal.Partial: rules.PartialMeal, puppal.Refused: 0}
	signs := map[puppal.Outcome]rules.Code{puppal.Refused: rules.NotEating, puppal.Missed: rules.MissedMedication}
	for _, a := range c.Activities {
		if a.Kind == puppal.Feeding {
			e.Meals = append(e.Meals, rules.Meal{Due: a.Due, Share: shares[a.Outcome], Seen: a.Source == rules.FromPhoto})
		}
		if sign, ok := signs[a.Outcome]; ok && a.Source == rules.FromButton {
			e.Tapped = append(e.Tapped, sign)
		}
	}
	return e
}

func (ch change) status(c puppal.CheckIn) puppal.Status {
	switch {
	case c.Observation() != nil && !c.Result.Retake:
		return puppal.Analysed
	case c.Observation() != nil || c.Photo != nil && c.Photo.Unreadable:
		return puppal.Unusable
	case c.Photo == nil:
		return puppal.Logged
	case c.Photo.Developed() && (c.ModelError != "" || !ch.s.hasModel(ch.Settings)):
		return puppal.NotAnalysed
	}
	return puppal.Pending
}

func (ch change) history(ctx context.Context, pet puppal.Pet, c puppal.CheckIn) (h rules.History, err error) {
	h.Zone, h.Since = pet.Zone(), pet.Since
	if h.Days, err = ch.Days(ctx, pet.ID, c.Date.Add(-rules.BaselineDays), c.Date.Add(-1)); err != nil {
		return h, err
	}
	earlier := store.CheckInQuery{PetID: pet.ID, Until: c.TakenAt, Except: c.ID}
	if c.CareID != "" {
		session := earlier
		session.CareID = c.CareID
		if h.WorstInCare, err = ch.Worst(ctx, session); err != nil {
			return h, err
		}
	}
	earlier.From, earlier.Limit = c.TakenAt.AddDate(0, 0, -rules.BaselineDays), recentReadings
	h.Readings, err = ch.Readings(ctx, earlier)
	return h, err
}

// alertFor raises the alerts that a check-in now calls for, and reports whether it was pushed.
func (ch change) alertFor(ctx context.Context, pet puppal.Pet, c puppal.CheckIn) (pushed bool, err error) {
	if err := ch.noticeSurroundings(ctx, pet, c); err != nil || !c.Result.NeedsAttention() {
		return false, err
	}
	own, err := ch.Alerts(ctx, store.AlertQuery{CheckInID: c.ID})
	if err != nil {
		return false, err
	}
	earlier, err := ch.pushed(ctx, c, own)
	if err != nil {
		return false, err
	}
	due := c.Result.Due(earlier, c.TakenAt)
	if ch.now.Sub(c.TakenAt) > stalePhoto && c.CareID == "" && c.Result.Severity < rules.Critical {
		due = false
	}
	if !due && slices.ContainsFunc(own, func(a puppal.Alert) bool { return a.Kind == puppal.CheckInAlert }) {
		return false, nil
	}
	alert := puppal.Alert{
		Key: occasion(puppal.CheckInAlert, c.ID, len(own)), Kind: puppal.CheckInAlert, Severity: c.Result.Severity,
		PetID: pet.ID, CheckInID: c.ID, CareID: c.CareID, Findings: c.Result.Findings, Push: due,
	}
	alert.Title, alert.Body = say.CheckInAlert(ch.lang, pet, c)
	return due, ch.raise(ctx, alert)
}

// pushed returns what the owner's phone has been told of a check-in, and lately of
// its pet, by when each was seen. Another check-in's false alarm holds nothing back.
func (ch change) pushed(ctx context.Context, c puppal.CheckIn, own []puppal.Alert) (earlier []rules.Pushed, err error) {
	recent, err := ch.Alerts(ctx, store.AlertQuery{PetID: c.PetID, From: ch.now.Add(-rules.PushAgainAfter)})
	if err != nil {
		return nil, err
	}
	for _, alert := range slices.Concat(own, recent) {
		if !alert.Push || len(alert.Findings) == 0 {
			continue
		}
		about, err := ch.CheckIn(ctx, alert.CheckInID)
		if err != nil {
			return nil, err
		}
		standing := about.Reading().Codes
		for _, finding := range alert.Findings {
			if about.ID == c.ID || slices.Contains(standing, finding.Code) {
				earlier = append(earlier, rules.Pushed{Finding: finding, At: about.TakenAt, SameCheckIn: about.ID == c.ID})
			}
		}
	}
	return earlier, nil
}

// recount computes a date's statistics again, and those of the later dates whose
// baseline it is part of, and revises their reviews. It returns the week up to the date.
func (ch change) recount(ctx context.Context, pet puppal.Pet, date rules.Date) ([]rules.Day, error) {
	end := max(date, min(date.Add(rules.BaselineDays), pet.Date(ch.now)))
	days, err := ch.Days(ctx, pet.ID, date.Add(-rules.BaselineDays), end)
	if err != nil {
		return nil, err
	}
	days = rules.Span(days, end, end.Since(date)+1+rules.BaselineDays)
	for i := rules.BaselineDays; i < len(days); i++ {
		day := &days[i]
		if day.Date == date || day.CheckIns > 0 {
			readings, err := ch.Readings(ctx, store.CheckInQuery{PetID: pet.ID, Date: day.Date})
			if err != nil {
				return nil, err
			}
			*day = rules.Summarize(day.Date, readings, rules.BaselineOf(days, day.Date, pet.Since))
			if err := ch.PutDay(ctx, pet.ID, *day); err != nil {
				return nil, err
			}
		}
		if err := ch.revise(ctx, pet, day.Date); err != nil {
			return nil, err
		}
	}
	return days[:rules.BaselineDays+1], nil
}

// reached returns the milestones that hold once a check-in is counted in the last of some days.
func reached(pet puppal.Pet, c puppal.CheckIn, days []rules.Day) (milestones []puppal.Milestone) {
	day := days[len(days)-1]
	for milestone, holds := range map[puppal.Milestone]bool{
		puppal.FirstCheckIn:  true,
		puppal.FirstHealth:   day.Health != nil,
		puppal.FirstTrend:    rules.TrendsOf(rules.Span(days, day.Date, rules.TrendDays)).Health.Change != nil,
		puppal.FirstBaseline: rules.BaselineOf(days, day.Date, pet.Since) != nil,
		puppal.FirstActivity: day.Activity != nil,
		puppal.FirstFeeding:  day.Feeding != nil,
		puppal.FirstWeight:   day.WeightKg != nil,
		puppal.FirstSitter:   c.CareID != "",
	} {
		if holds {
			milestones = append(milestones, milestone)
		}
	}
	slices.Sort(milestones)
	return milestones
}

// unlock records the milestones that are new to a pet, and returns them.
func (ch change) unlock(ctx context.Context, pet *puppal.Pet, milestones ...puppal.Milestone) (fresh []puppal.Milestone, err error) {
	if pet.Unlocked == nil {
		pet.Unlocked = map[puppal.Milestone]time.Time{}
	}
	for _, milestone := range milestones {
		if pet.Unlocked[milestone].IsZero() {
			pet.Unlocked[milestone], fresh = ch.now, append(fresh, milestone)
		}
	}
	if len(fresh) == 0 {
		return nil, nil
	}
	return fresh, ch.PutPet(ctx, *pet)
}

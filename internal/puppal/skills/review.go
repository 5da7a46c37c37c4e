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

// Preview returns the review that a date would get now, without storing it.
func (h Home) Preview(ctx context.Context, pet puppal.Pet, date rules.Date) (puppal.Review, error) {
	household, err := h.Household(ctx)
	if err != nil {
		return puppal.Review{}, err
	}
	care, err := careAt(ctx, h.Records, pet, h.s.now())
	if err != nil {
		return puppal.Review{}, err
	}
	r, err := reviewOf(ctx, h.Records, pet, date, modeOf(care))
	return puppal.Review{PetID: pet.ID, Review: r, Message: say.Review(household.Language, pet, r), CreatedAt: h.s.now()}, err
}

func reviewOf(ctx context.Context, records store.Records, pet puppal.Pet, date rules.Date, mode rules.Mode) (rules.Review, error) {
	days, err := records.Days(ctx, pet.ID, date.Add(1-rules.MonthDays), date)
	return rules.ReviewDay(days, date, pet.Since, mode), err
}

// careAt returns an open session that had the pet at an instant, or nil.
func careAt(ctx context.Context, records store.Records, pet puppal.Pet, at time.Time) (*puppal.Care, error) {
	cares, err := records.OpenCares(ctx, pet.ID)
	if i := slices.IndexFunc(cares, func(c puppal.Care) bool { return c.Status(at) == puppal.CareActive }); i >= 0 {
		return &cares[i], nil
	}
	return nil, err
}

func modeOf(care *puppal.Care) rules.Mode {
	if care != nil {
		return rules.Care
	}
	return rules.Owner
}

// reviewDue makes the reviews that are due by some time. After downtime it goes
// back a week at most, and pushes only the latest.
func (ch change) reviewDue(ctx context.Context, pet *puppal.Pet, by time.Time) error {
	if pet.NextReview.After(by) {
		return nil
	}
	latest := rules.ReviewAt.Latest(by, pet.Zone())
	for date := max(pet.Date(pet.NextReview), latest.Add(1-rules.BackfillDays)); date <= latest; date = date.Add(1) {
		if done, err := exists(ch.Review(ctx, pet.ID, date)); done { // before a change of zone
			continue
		} else if err != nil {
			return err
		}
		if err := ch.review(ctx, pet, date, date == latest); err != nil {
			return err
		}
	}
	pet.NextReview = rules.ReviewAt.Next(by, pet.Zone())
	return nil
}

// review stores a date's first review. A normal day is silent, except during care.
func (ch change) review(ctx context.Context, pet *puppal.Pet, date rules.Date, latest bool) error {
	care, err := careAt(ctx, ch.Records, *pet, date.At(rules.ReviewAt, pet.Zone()))
	if err != nil {
		return err
	}
	review, err := ch.putReview(ctx, *pet, date, modeOf(care), ch.now)
	if err != nil {
		return err
	}
	if review.CheckIns > 0 {
		if _, err := ch.unlock(ctx, pet, puppal.FirstReview); err != nil {
			return err
		}
	}
	if ch.s.Memory != nil && review.CheckIns > 0 {
		ch.Enqueue(puppal.Task{Kind: puppal.RememberReview, PetID: pet.ID, ID: string(date)})
	}
	switch {
	case care != nil && latest:
		return ch.summarizeCare(ctx, *pet, *care, review)
	case review.Push:
		return ch.raise(ctx, ch.reviewAlert(*pet, review, latest))
	}
	return nil
}

// revise brings a date's review, if it has one, up to date with late or corrected check-ins.
func (ch change) revise(ctx context.Context, pet puppal.Pet, date rules.Date) error {
	before, err := ch.Review(ctx, pet.ID, date)
	if found, err := exists(before, err); !found {
		return err
	}
	review, err := ch.putReview(ctx, pet, date, before.Mode, before.CreatedAt)
	if err != nil || !review.Push || before.Push {
		return err
	}
	return ch.raise(ctx, ch.reviewAlert(pet, review, date >= rules.ReviewAt.Latest(ch.now, pet.Zone())))
}

func (ch change) putReview(ctx context.Context, pet puppal.Pet, date rules.Date, mode rules.Mode, created time.Time) (puppal.Review, error) {
	r, err := reviewOf(ctx, ch.Records, pet, date, mode)
	if err != nil {
		return puppal.Review{}, err
	}
	review := puppal.Review{PetID: pet.ID, Review: r, Message: say.Review(ch.lang, pet, r), CreatedAt: created}
	return review, ch.PutReview(ctx, review)
}

func (ch change) reviewAlert(pet puppal.Pet, review puppal.Review, push bool) puppal.Alert {
	return puppal.Alert{
		Key: occasion(puppal.ReviewAlert, pet.ID, review.Date), Kind: puppal.ReviewAlert, Severity: review.Worst(),
		PetID: pet.ID, Date: review.Date, Push: push,
		Title: ch.lang.Format("%s needs a closer look", "%s需要多留意", pet.Name), Body: review.Message,
	}
}

// summarizeCare sends the evening's summary, which carries the review's alerts with it.
func (ch change) summarizeCare(ctx context.Context, pet puppal.Pet, care puppal.Care, review puppal.Review) error {
	since := review.Date.Add(-1).At(rules.ReviewAt, pet.Zone()) // so that a late visit is in tomorrow's
	checkIns, err := ch.CheckIns(ctx, store.CheckInQuery{PetID: pet.ID, From: since})
	if err != nil {
		return err
	}
	log, err := logOf(ctx, ch.Records, pet, review.Date.Add(-1), review.Date)
	if err != nil {
		return err
	}
	slots := slices.DeleteFunc(log.Slots, func(s puppal.Slot) bool {
		return s.Due.Before(since) || s.Due.Before(care.StartsAt) || !s.Due.Before(review.Date.At(rules.ReviewAt, pet.Zone())) || s.Done == nil && !pet.Expects(s)
	})
	return ch.raise(ctx, puppal.Alert{
		Key: occasion(puppal.SummaryAlert, pet.ID, review.Date), Kind: puppal.SummaryAlert, Severity: review.Worst(),
		PetID: pet.ID, CareID: care.ID, Date: review.Date, Push: true,
		Title: ch.lang.Format("%s’s day in care", "%s今天的寄养小结", pet.Name),
		Body:  say.CareSummary(ch.lang, pet, review.Review, checkIns, slots),
	})
}

package api

import (
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/loose"
	"satchel/internal/puppal/rules"
)

const maxDates = 366

type onDates struct {
	onPet
	From loose.When `key:"from" doc:"The first date. The range is 30 days if this is left out, and at most 366."`
	To   loose.When `key:"to" doc:"The last date; today if left out."`
}

// dates returns a range of a pet's dates, with both ends included.
func (c caller) dates(ctx context.Context, r onDates) (from, to rules.Date, err error) {
	pet, to, err := c.petAndDate(ctx, onDate{r.onPet, r.To})
	if err != nil {
		return "", "", err
	}
	if r.From.Blank() {
		return to.Add(1 - rules.MonthDays), to, nil
	}
	if from, err = r.From.Date(pet.Zone(), pet.Date(c.Now())); err == nil && (from > to || to.Since(from) >= maxDates) {
		err = puppal.Invalid.Refuse("from", "%s to %s is not a range of 1 to %d days. Ask for one that is.", "%s 到 %s 不是 1 到 %d 天的范围。请调整日期。", from, to, maxDates)
	}
	return from, to, err
}

type dayList struct {
	Days []rules.Day `json:"days" doc:"One for each date. A date without a check-in has null numbers."`
}

func (c caller) days(ctx context.Context, r onDates) (dayList, error) {
	from, to, err := c.dates(ctx, r)
	if err != nil {
		return dayList{}, err
	}
	days, err := c.span(ctx, r.PetID, from, to)
	return dayList{days}, err
}

func (c caller) span(ctx context.Context, petID string, from, to rules.Date) ([]rules.Day, error) {
	days, err := c.Home.Days(ctx, petID, from, to)
	return rules.Span(days, to, to.Since(from)+1), err
}

type trendRequest struct {
	onPet
	Days int `key:"days" default:"7" min:"3" max:"366" doc:"How many, up to today."`
}

type trendReport struct {
	PetID string     `json:"dog_id"`
	From  rules.Date `json:"from"`
	To    rules.Date `json:"to"`
	rules.Trends
	Points []point `json:"days" doc:"Those that have a number, oldest first."`
}

type point struct {
	Date      rules.Date `json:"date"`
	Health    *float64   `json:"health_score"`
	Happiness *float64   `json:"happiness"`
	Energy    *float64   `json:"energy"`
	WeightKg  *float64   `json:"weight_kg,omitempty"`
}

func (c caller) trends(ctx context.Context, r trendRequest) (trendReport, error) {
	pet, err := c.Home.Pet(ctx, r.PetID)
	if err != nil {
		return trendReport{}, err
	}
	days, err := c.Home.Recent(ctx, pet, r.Days)
	report := trendReport{pet.ID, days[0].Date, days[len(days)-1].Date, rules.TrendsOf(days), []point{}}
	for _, day := range days {
		if p := (point{day.Date, day.Health, day.Happiness, day.Energy, day.WeightKg}); p != (point{Date: day.Date}) {
			report.Points = append(report.Points, p)
		}
	}
	return report, err
}

type reviewList struct {
	Reviews []puppal.Review `json:"reviews"`
}

func (c caller) reviews(ctx context.Context, r onDates) (reviewList, error) {
	from, to, err := c.dates(ctx, r)
	if err != nil {
		return reviewList{}, err
	}
	reviews, err := c.Home.Reviews(ctx, r.PetID, from, to)
	return reviewList{reviews}, err
}

type dayReview struct {
	puppal.Review
	Final bool `json:"final" doc:"False for a review that was worked out just now, and is not stored."`
}

func (c caller) review(ctx context.Context, r onDate) (dayReview, error) {
	pet, date, err := c.petAndDate(ctx, r)
	if err != nil {
		return dayReview{}, err
	}
	if today := pet.Date(c.Now()); date > today {
		return dayReview{}, puppal.Invalid.Refuse("date", "%s is yet to come. Ask for %s or earlier.", "%s 还没有到。请查询 %s 或更早的日期。", date, today)
	}
	review, err := c.Home.Review(ctx, pet.ID, date)
	if puppal.KindOf(err) != puppal.NotFound {
		return dayReview{review, true}, err
	}
	review, err = c.Home.Preview(ctx, pet, date)
	return dayReview{review, false}, err
}

type voiceList struct {
	Voices []puppal.Voice `json:"voices"`
}

func (c caller) voices(ctx context.Context, r onDates) (voiceList, error) {
	from, to, err := c.dates(ctx, r)
	if err != nil {
		return voiceList{}, err
	}
	voices, err := c.Home.Voices(ctx, r.PetID, from, to)
	return voiceList{voices}, err
}

func (c caller) voice(ctx context.Context, r onDate) (puppal.Voice, error) {
	pet, date, err := c.petAndDate(ctx, r)
	if err != nil {
		return puppal.Voice{}, err
	}
	voice, err := c.Home.Voice(ctx, pet.ID, date)
	if puppal.KindOf(err) == puppal.NotFound {
		err = puppal.NotFound.Refuse("date", "There is no voice for %s: each is written at %s. Ask for an earlier morning.",
			"%s 还没有早安：每天 %s 才会生成。请查询更早的日期。", date, rules.VoiceAt)
	}
	return voice, err
}

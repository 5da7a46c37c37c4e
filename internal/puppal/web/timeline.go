package web

import (
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
)

// pageSize is how many records a page lists.
const pageSize = 48

// page returns a page of check-ins from where the parameter "after" left off, and
// that parameter for the next page, if there is one.
func (v *visit) page(q store.CheckInQuery) (entries []entry, next string, err error) {
	if q.After, err = store.ParseCursor(v.query("after")); err != nil {
		return nil, "", err
	}
	q.Limit = pageSize + 1
	if entries, err = v.entries(q); len(entries) > pageSize {
		entries = entries[:pageSize]
		last := entries[pageSize-1]
		next = store.Cursor{At: last.TakenAt, ID: last.ID}.String()
	}
	return entries, next, err
}

// A chapter is one date of the timeline.
type chapter struct {
	rules.Day
	Voice *puppal.Voice
	// Its check-ins: those with a photo to show, those with something to read, and the rest.
	Photos, Notes, Taps []entry
}

func (v *visit) timeline() error {
	q := store.CheckInQuery{PetID: v.pet.ID, WithPhoto: v.query("show") == "photos"}
	until := rules.Date(v.query("until"))
	if until.Valid() {
		q.Until = until.Add(1).At(rules.Midnight, v.pet.Zone()).Add(-time.Millisecond)
	}
	entries, next, err := v.page(q)
	if err != nil {
		return err
	}
	chapters, err := v.chapters(entries)
	if err != nil {
		return err
	}
	return v.show("timeline", data{"Chapters": chapters, "Next": next, "Show": v.query("show"), "Until": until, "Today": v.pet.Date(v.now)})
}

func (v *visit) chapters(entries []entry) (chapters []chapter, err error) {
	if len(entries) == 0 {
		return nil, nil
	}
	var r reader
	from, to := entries[len(entries)-1].Date, entries[0].Date
	days, voices := get(v.home.Days(v.ctx, v.pet.ID, from, to))(&r), get(v.home.Voices(v.ctx, v.pet.ID, from, to))(&r)
	for _, e := range entries {
		if len(chapters) == 0 || chapters[len(chapters)-1].Date != e.Date {
			c := chapter{Day: rules.Span(days, e.Date, 1)[0]}
			if i := slices.IndexFunc(voices, func(voice puppal.Voice) bool { return voice.Date == e.Date }); i >= 0 {
				c.Voice = &voices[i]
			}
			chapters = append(chapters, c)
		}
		switch c := &chapters[len(chapters)-1]; {
		case e.Photo.Developed():
			c.Photos = append(c.Photos, e)
		case e.Note+e.EditedMessage != "" || len(e.Result.Findings) > 0:
			c.Notes = append(c.Notes, e)
		default:
			c.Taps = append(c.Taps, e)
		}
	}
	return chapters, r.err
}

// review returns a review, if there is one, in the reader's language.
func (v *visit) review(r *puppal.Review) *puppal.Review {
	if r != nil {
		r.Message = say.Review(v.l, v.pet, r.Review)
	}
	return r
}

// A gauge is a named number from 0 to 1, which may be unknown.
type gauge struct {
	Label string
	Value *float64
}

func (v *visit) day() error {
	date, today := rules.Date(v.r.PathValue("date")), v.pet.Date(v.now)
	if !date.Valid() || date > today {
		return v.notFound()
	}
	var r reader
	review := get(found(v.home.Review(v.ctx, v.pet.ID, date)))(&r)
	final := review != nil
	if !final {
		review = new(get(v.home.Preview(v.ctx, v.pet, date))(&r))
	}
	calm := review.Anomaly
	if calm != nil {
		calm = new(1 - *calm)
	}
	entries, next, err := v.page(store.CheckInQuery{PetID: v.pet.ID, Date: date})
	d := data{
		"Date": date, "Today": today, "Review": v.review(review), "SoFar": !final && date == today, "ReviewAt": rules.ReviewAt,
		"Voice": get(found(v.home.Voice(v.ctx, v.pet.ID, date)))(&r), "Entries": get(entries, err)(&r), "Next": next,
		"Terms": []gauge{
			{v.l.Pick("Mood", "心情"), review.Happiness},
			{v.l.Pick("Free of worries", "无异常"), calm},
			{v.l.Pick("Energy", "精力"), review.Energy},
			{v.l.Pick("Meals eaten", "进食"), review.Feeding},
			{v.l.Pick("Active as usual", "活动量"), review.Activity},
		},
	}
	if r.err != nil {
		return r.err
	}
	return v.show("day", d)
}

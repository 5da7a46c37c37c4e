package api

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/store"
)

// The memory keys are read-only views of the records, under the names that agents know.

var memoryKey = regexp.MustCompile(`^dog:([^:]+):(?:(profile|state|photos|stats|stats\.history|care_sessions)|care_sessions\.([^.]+)(\.caregiver_photos)?)$`)

// photosPerSession is how many of its photos come with a session. The rest are under its own key.
const photosPerSession = 20

type memoryRequest struct {
	Key string `key:"key" doc:"dog:{dog_id}: and one of profile, state, photos, stats, stats.history, care_sessions, care_sessions.{care_session_id} and care_sessions.{care_session_id}.caregiver_photos."`
	page
}

type memory struct {
	Key   string      `json:"key"`
	Value memoryValue `json:"value" doc:"Lists are newest first, and care_sessions is an object by ID."`
	more
}

type memoryValue struct{ view any }

func (v memoryValue) MarshalJSON() ([]byte, error) { return json.Marshal(v.view) }

// Shapes returns a value of each type that a key may have.
func (memoryValue) Shapes() []any {
	return []any{intake.Pet{}, puppal.State{}, []intake.CheckIn{}, stats{}, []rules.Day{}, map[string]careRecord{}, careRecord{}}
}

func (c caller) memory(ctx context.Context, r memoryRequest) (m memory, err error) {
	parts := memoryKey.FindStringSubmatch(r.Key)
	if parts == nil {
		return m, puppal.NotFound.Refuse("key", "There is no memory key %.200q. Use dog:{dog_id}: and one of %s.", "没有记忆键 %.200q。请使用 dog:{dog_id}: 加上以下之一：%s。",
			r.Key, "profile, state, photos, stats, stats.history, care_sessions")
	}
	pet, err := c.Home.Pet(ctx, parts[1])
	if err != nil {
		return m, err
	}
	m.Key = r.Key
	switch name, careID := parts[2], parts[3]; {
	case name == "profile":
		m.Value.view = intake.PetOf(pet)
	case name == "state":
		m.Value.view, err = c.Home.State(ctx, pet)
	case name == "stats":
		m.Value.view, err = c.stats(ctx, pet)
	case name == "stats.history":
		m.Value.view, m.more, err = c.history(ctx, pet, r.page)
	case name == "care_sessions":
		m.Value.view, m.more, err = c.careRecords(ctx, pet, r.page)
	case name == "photos":
		m.Value.view, m.more, err = c.photos(ctx, pet, "", r.page)
	case parts[4] == "":
		m.Value.view, err = c.careRecord(ctx, pet, careID)
	default:
		if _, err = c.careRecord(ctx, pet, careID); err == nil {
			m.Value.view, m.more, err = c.photos(ctx, pet, careID, r.page)
		}
	}
	return m, err
}

func (c caller) photos(ctx context.Context, pet puppal.Pet, careID string, p page) ([]intake.CheckIn, more, error) {
	list, err := c.checkInPage(ctx, store.CheckInQuery{PetID: pet.ID, CareID: careID, WithPhoto: true}, p)
	return list.CheckIns, list.more, err
}

type stats struct {
	Today    rules.Day       `json:"today"`
	Baseline *rules.Baseline `json:"baseline" doc:"Null while PupPal is still learning."`
	Change   rules.Baseline  `json:"change_from_baseline"`
	Week     rules.Trends    `json:"week"`
	Month    rules.Trends    `json:"month"`
}

func (c caller) stats(ctx context.Context, pet puppal.Pet) (stats, error) {
	r, err := c.Home.Preview(ctx, pet, pet.Date(c.Now()))
	return stats{r.Day, r.Baseline, r.Change, r.Week, r.Month}, err
}

// history returns each date back to the first check-in. Its cursor is the next page's first date.
func (c caller) history(ctx context.Context, pet puppal.Pet, p page) ([]rules.Day, more, error) {
	to := cmp.Or(rules.Date(p.Cursor), pet.Date(c.Now()))
	if !to.Valid() {
		return nil, more{}, puppal.Invalid.Refuse("cursor", "That is not this list's cursor. Start again from the first page.", "分页游标无效。请从第一页重新开始。")
	}
	if pet.Since == "" || to < pet.Since {
		return []rules.Day{}, more{}, nil
	}
	var next more
	from := max(to.Add(1-p.Limit), pet.Since)
	if from > pet.Since {
		next.Next = string(from.Add(-1))
	}
	days, err := c.span(ctx, pet.ID, from, to)
	slices.Reverse(days)
	return days, next, err
}

type careRecord struct {
	intake.Care
	HandbookAt time.Time        `json:"handbook_generated_at"`
	Photos     []intake.CheckIn `json:"caregiver_photos" doc:"The latest 20, each with its anomaly_score and alerted_owner."`
	MorePhotos string           `json:"caregiver_photos_cursor,omitempty" doc:"The cursor of the rest, under the session's caregiver_photos key."`
}

func (c caller) careRecord(ctx context.Context, pet puppal.Pet, id string) (careRecord, error) {
	care, err := c.Home.Care(ctx, id)
	if err != nil {
		return careRecord{}, err
	}
	if !care.Covers(pet.ID) {
		return careRecord{}, errNoSession(id)
	}
	book, err := c.Home.Handbook(ctx, id, pet.ID)
	if err != nil {
		return careRecord{}, err
	}
	photos, next, err := c.photos(ctx, pet, id, page{Limit: photosPerSession})
	return careRecord{c.careOf(care), book.GeneratedAt, photos, next.Next}, err
}

func (c caller) careRecords(ctx context.Context, pet puppal.Pet, p page) (map[string]careRecord, more, error) {
	list, err := c.cares(ctx, caresRequest{PetID: pet.ID, page: p})
	records := map[string]careRecord{}
	for _, care := range list.Cares {
		if records[care.ID], err = c.careRecord(ctx, pet, care.ID); err != nil {
			break
		}
	}
	return records, list.more, err
}

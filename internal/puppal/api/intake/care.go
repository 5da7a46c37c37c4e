package intake

import (
	"cmp"
	"context"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/loose"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// HandbookWait is how long a caller waits for a model's prose unless it says otherwise.
const HandbookWait = 10 * time.Second

// A PlanRequest is what an owner decides about a session. What is left out stays as it was.
type PlanRequest struct {
	Sitter       loose.As[string] `key:"caregiver_name,caregiver,sitter"`
	StartsAt     loose.When       `key:"starts_at,start_at,start_date,start_time" doc:"Now if left out. A time with no offset is in the pet's zone."`
	EndsAt       loose.When       `key:"expires_at,ends_at,end_at,end_date,end_time" doc:"A date alone means the end of that day. A new session lasts a week if this and days are left out."`
	Days         int              `key:"days,duration_days" min:"1" max:"90" doc:"Its length from its start, instead of expires_at."`
	Away         *bool            `key:"away" doc:"The pets stay somewhere other than home."`
	Notes        loose.As[string] `key:"notes,note,instructions,special_instructions" doc:"For the handbook, word for word."`
	Language     lang.Language    `key:"language,lang,locale" doc:"Of the handbook and the reminders; the household's if left out."`
	SilenceHours int              `key:"silence_hours" min:"2" max:"72" doc:"How many waking hours may pass without a check-in."`
}

func (r PlanRequest) apply(plan *puppal.CarePlan, zone *time.Location, now time.Time) error {
	var check puppal.Checker
	starts, err := r.StartsAt.Time(zone, rules.Midnight)
	check.Fail(err)
	ends, err := r.EndsAt.Time(zone, "23:59")
	check.Fail(err)
	if plan.StartsAt = cmp.Or(starts, plan.StartsAt); r.Days > 0 {
		if !ends.IsZero() {
			check.Fail(puppal.Invalid.Refuse("days", "The end is given twice. Send either days or expires_at.", "结束时间重复了。请只发送 days 或 expires_at。"))
		}
		ends = cmp.Or(plan.StartsAt, now).In(zone).AddDate(0, 0, r.Days)
	}
	plan.EndsAt, plan.Language, plan.SilenceHours = cmp.Or(ends, plan.EndsAt), cmp.Or(r.Language, plan.Language), cmp.Or(r.SilenceHours, plan.SilenceHours)
	plan.Away = *cmp.Or(r.Away, &plan.Away)
	if r.Sitter.Given() {
		plan.Sitter = r.Sitter.Words()
	}
	if r.Notes.Given() {
		plan.Notes = r.Notes.Words()
	}
	return check.Err
}

// A CareRequest starts a session.
type CareRequest struct {
	PetID  string   `key:"dog_id,pet_id" doc:"Required, unless there is dog_ids."`
	PetIDs []string `key:"dog_ids,pet_ids"`
	CareID string   `key:"care_session_id,session_id" doc:"PupPal makes one if it is left out."`
	PlanRequest
	Key  string     `key:"Idempotency-Key" in:"header" doc:"Requests with one key start one session."`
	Wait loose.Wait `key:"wait" in:"query" doc:"Whether to wait for a model to write the handbook's tips, or for how many seconds, up to 120. Its facts never wait."`
}

// A StartedCare is a new session, with what its sitter needs.
type StartedCare struct {
	Care
	PIN       string            `json:"pin,omitempty" doc:"Only in the first answer: PupPal keeps no copy."`
	Duplicate bool              `json:"duplicate" doc:"The session had been started before."`
	Handbook  puppal.Handbook   `json:"handbook" doc:"That of the first pet named."`
	Handbooks []puppal.Handbook `json:"handbooks,omitempty" doc:"Every pet's, if there are several."`
}

// StartCare opens a session, unless this request already has.
func (d Desk) StartCare(ctx context.Context, r CareRequest) (started StartedCare, err error) {
	var plan puppal.CarePlan
	for _, id := range append([]string{r.PetID}, r.PetIDs...) {
		if id != "" && !plan.Covers(id) {
			plan.PetIDs = append(plan.PetIDs, id)
		}
	}
	if plan.PetIDs == nil {
		return started, loose.Missing("dog_id")
	}
	pet, err := d.Home.Pet(ctx, plan.PetIDs[0])
	if err != nil {
		return started, err
	}
	if err := r.apply(&plan, pet.Zone(), d.Now()); err != nil {
		return started, err
	}
	id, err := d.careID(ctx, r, plan)
	if err != nil {
		return started, err
	}
	care, pin, err := d.Home.StartCare(ctx, id, plan)
	if err != nil {
		return started, err
	}
	if slices.ContainsFunc(plan.PetIDs, func(id string) bool { return !care.Covers(id) }) {
		return started, puppal.Conflict.Refuse("care_session_id", "This ID or key belongs to a session for other pets. Use a new one.", "该 ID 或键已用于其他宠物的寄养。请换一个。")
	}
	started = StartedCare{Care: CareOf(care, d.Now()), PIN: pin, Duplicate: pin == ""}
	books, err := d.awaitHandbooks(ctx, care.ID, plan.PetIDs, r.Wait.Duration(HandbookWait))
	if err != nil {
		return started, err
	}
	if started.Handbook = books[0]; len(books) > 1 {
		started.Handbooks = books
	}
	return started, nil
}

// careID names the session that a request asks for. With no ID or key, the same request
// gets the same session until one of the pet's has ended.
func (d Desk) careID(ctx context.Context, r CareRequest, plan puppal.CarePlan) (string, error) {
	switch {
	case r.CareID != "":
		return r.CareID, nil
	case r.Key != "":
		return fingerprint(r.Key), nil
	case r.Days > 0:
		plan.EndsAt = time.Time{} // it moves with the clock
	}
	cares, err := d.Home.Cares(ctx, plan.PetIDs[0])
	ended := slices.DeleteFunc(cares, func(c puppal.Care) bool { return c.Status(d.Now()) != puppal.CareEnded })
	return fingerprint(plan, r.Days, len(ended)), err
}

func (d Desk) awaitHandbooks(ctx context.Context, careID string, petIDs []string, wait time.Duration) ([]puppal.Handbook, error) {
	books := make([]puppal.Handbook, len(petIDs))
	written := func() (_ bool, err error) {
		for i, petID := range petIDs {
			if books[i], err = d.Home.Handbook(ctx, careID, petID); err != nil {
				return false, err
			}
		}
		return !slices.ContainsFunc(books, func(b puppal.Handbook) bool { return b.Author != puppal.ByModel }), nil
	}
	hasModel, err := d.Home.HasModel(ctx)
	if hasModel {
		err = d.await(ctx, wait, written)
	}
	if err == nil {
		_, err = written()
	}
	return books, err
}

// ChangeCare changes a session that is not over.
func (d Desk) ChangeCare(ctx context.Context, id string, r PlanRequest) (Care, error) {
	care, err := d.Home.Care(ctx, id)
	if err != nil {
		return Care{}, err
	}
	pet, err := d.Home.Pet(ctx, care.PetIDs[0])
	if err != nil {
		return Care{}, err
	}
	if err := r.apply(&care.CarePlan, pet.Zone(), d.Now()); err != nil {
		return Care{}, err
	}
	care, err = d.Home.ChangeCare(ctx, id, care.CarePlan)
	return CareOf(care, d.Now()), err
}

// An EndRequest ends a session.
type EndRequest struct {
	CareID string           `key:"care_session_id,session_id" doc:"Not needed if dog_id names a pet that has only one open session."`
	PetID  string           `key:"dog_id,pet_id"`
	Reason puppal.EndReason `key:"reason" default:"manual"`
}

// EndCare ends a session. Ending it again changes nothing.
func (d Desk) EndCare(ctx context.Context, r EndRequest) (Care, error) {
	if r.PetID == "" && r.CareID == "" {
		return Care{}, loose.Missing("care_session_id")
	}
	if r.PetID != "" {
		var err error
		if r.CareID, err = d.sessionToEnd(ctx, r.PetID, r.CareID); err != nil {
			return Care{}, err
		}
	}
	care, err := d.Home.EndCare(ctx, r.CareID, r.Reason)
	return CareOf(care, d.Now()), err
}

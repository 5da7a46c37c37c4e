package skills

import (
	"cmp"
	"context"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
)

// DefaultCareDays is how long a session lasts if its plan has no end.
const DefaultCareDays = 7

const maxSilenceHours = 72

// ErrCareEnded is the refusal for anything that needs a session which is over.
var ErrCareEnded = puppal.Ended.Refuse("care_session_id",
	"This care has ended. Ask the owner to start a new one.", "本次寄养已结束，如有需要请联系主人重新开始。")

// StartCare opens a session, now or ahead, with a handbook for each pet. It returns
// the PIN, which is never known again. With no ID the session gets one; with the ID
// of a session that exists, that one is returned, without a PIN.
func (h Home) StartCare(ctx context.Context, id string, plan puppal.CarePlan) (care puppal.Care, pin string, err error) {
	var check puppal.Checker
	id = cmp.Or(id, secret.ID())
	if check.ID("care_session_id", &id); check.Err != nil {
		return care, "", check.Err
	}
	pin = secret.PIN()
	hash := secret.Hash(pin)
	err = h.change(ctx, func(ch change) error {
		if care, err = ch.Care(ctx, id); !isMissing(err) {
			pin = ""
			return err
		}
		care = puppal.Care{ID: id, CreatedAt: ch.now, Code: secret.CareCode(), PINHash: hash}
		if plan.StartsAt.Before(ch.now) { // nothing can be overdue from before the sitter could sign in
			plan.StartsAt = ch.now
		}
		return ch.plan(ctx, &care, plan)
	})
	return care, pin, err
}

// ChangeCare extends or otherwise changes a session that is not over. Its pets
// stay, and so does its start once that has passed.
func (h Home) ChangeCare(ctx context.Context, id string, plan puppal.CarePlan) (puppal.Care, error) {
	return h.changeCare(ctx, id, func(ch change, care *puppal.Care) error {
		plan.PetIDs = care.PetIDs
		if care.Status(ch.now) == puppal.CareActive || plan.StartsAt.IsZero() {
			plan.StartsAt = care.StartsAt
		} else if plan.StartsAt.Before(ch.now) {
			plan.StartsAt = ch.now
		}
		plan.EndsAt = cmp.Or(plan.EndsAt, care.EndsAt)
		return ch.plan(ctx, care, plan)
	})
}

// ResetPIN gives a session a new PIN, lifts its lock-out and signs its sitters out.
func (h Home) ResetPIN(ctx context.Context, id string) (care puppal.Care, pin string, err error) {
	pin = secret.PIN()
	hash := secret.Hash(pin)
	care, err = h.changeCare(ctx, id, func(ch change, care *puppal.Care) error {
		care.PINHash, care.Failures, care.LockedUntil = hash, 0, time.Time{}
		return ch.SignOutSitters(ctx, id)
	})
	return care, pin, err
}

// changeCare changes a session that is not over.
func (h Home) changeCare(ctx context.Context, id string, apply func(change, *puppal.Care) error) (care puppal.Care, err error) {
	err = h.change(ctx, func(ch change) error {
		if care, err = ch.Care(ctx, id); err != nil {
			return err
		}
		if care.Status(ch.now) == puppal.CareEnded {
			return ErrCareEnded
		}
		if err := apply(ch, &care); err != nil {
			return err
		}
		return ch.PutCare(ctx, care)
	})
	return care, err
}

// plan stores a session with a plan, and drafts its handbooks.
func (ch change) plan(ctx context.Context, care *puppal.Care, plan puppal.CarePlan) (err error) {
	if care.CarePlan, err = cleanPlan(plan, ch.lang, ch.now); err != nil {
		return err
	}
	if err := ch.PutCare(ctx, *care); err != nil {
		return err
	}
	for _, id := range care.PetIDs {
		pet, err := ch.Pet(ctx, id)
		if err != nil {
			return err
		}
		if err := ch.draftHandbook(ctx, &pet, *care); err != nil {
			return err
		}
	}
	return nil
}

func cleanPlan(p puppal.CarePlan, usual lang.Language, now time.Time) (puppal.CarePlan, error) {
	var check puppal.Checker
	p.PetIDs = slices.Compact(slices.Sorted(slices.Values(p.PetIDs)))
	if check.Count("dog_ids", len(p.PetIDs)); len(p.PetIDs) == 0 {
		check.Fail(puppal.Invalid.Refuse("dog_ids", "Choose at least one pet.", "请至少选择一只宠物。"))
	}
	check.Line("caregiver_name", &p.Sitter, puppal.MaxName)
	check.Text("notes", &p.Notes, puppal.MaxText)
	p.Language = cleanLanguage(&check, cmp.Or(p.Language, usual))
	if p.SilenceHours = cmp.Or(p.SilenceHours, int(rules.Silence.Hours())); p.SilenceHours < 2 || p.SilenceHours > maxSilenceHours {
		check.Fail(puppal.Invalid.Refuse("silence_hours", "Choose from 2 to %d hours.", "请选择 2 到 %d 小时。", maxSilenceHours))
	}
	p.StartsAt = p.StartsAt.UTC().Truncate(time.Second)
	p.EndsAt = cmp.Or(p.EndsAt, p.StartsAt.AddDate(0, 0, DefaultCareDays)).UTC().Truncate(time.Second)
	switch left := min(p.EndsAt.Sub(p.StartsAt), p.EndsAt.Sub(now)); {
	case left <= 0:
		check.Fail(puppal.Invalid.Refuse("expires_at", "The end must be in the future, and after the start.", "结束时间必须晚于现在，并且晚于开始时间。"))
	case left > rules.MaxCareDays*24*time.Hour+time.Hour: // the hour is daylight saving's
		check.Fail(puppal.Invalid.Refuse("expires_at", "Care lasts up to %d days at a time. End it sooner, and extend it later.",
			"寄养每次最长 %d 天。请先选一个更早的结束时间，之后可以延长。", rules.MaxCareDays))
	}
	return p, check.Err
}

func cleanLanguage(check *puppal.Checker, typed lang.Language) lang.Language {
	l, ok := lang.Parse(string(cmp.Or(typed, lang.English)))
	if !ok {
		check.Fail(puppal.Invalid.Refuse("language", "PupPal speaks en and zh, not %.40q.", "PupPal 只支持 en 和 zh，不支持 %.40q。", typed))
	}
	return l
}

// EndCare ends a session at once: its code and its sign-ins stop working.
// Ending one that has ended changes nothing.
func (h Home) EndCare(ctx context.Context, id string, reason puppal.EndReason) (care puppal.Care, err error) {
	reason, err = rules.ParseLabel("reason", cmp.Or(reason, puppal.Manual), []puppal.EndReason{puppal.Manual, puppal.Expired})
	if err != nil {
		return care, puppal.BadLabel(err)
	}
	err = h.change(ctx, func(ch change) error {
		if care, err = ch.Care(ctx, id); err != nil {
			return err
		}
		return ch.end(ctx, &care, reason)
	})
	return care, err
}

func (ch change) end(ctx context.Context, care *puppal.Care, reason puppal.EndReason) error {
	if !care.EndedAt.IsZero() {
		return nil
	}
	care.EndedAt, care.EndReason = ch.now, reason
	if !ch.now.Before(care.EndsAt) {
		care.EndedAt, care.EndReason = care.EndsAt, puppal.Expired
	}
	if err := ch.PutCare(ctx, *care); err != nil || care.EndReason != puppal.Expired {
		return err
	}
	return ch.raise(ctx, puppal.Alert{
		Key: occasion(puppal.CareEndAlert, care.ID), Kind: puppal.CareEndAlert, Severity: rules.Low, CareID: care.ID, Push: true,
		Title: ch.lang.Pick("Care has ended", "寄养已结束"),
		Body: ch.lang.Pick("The sitter can no longer check in, and the evening summaries stop. If you are still away, start care again.",
			"照看人已无法继续打卡，每晚的小结也会停止。如果你还没回来，请重新开始寄养。"),
	})
}

// admitCheckIn refuses a sitter's check-in outside their pets and dates, and names them on it.
func (ch change) admitCheckIn(ctx context.Context, c *puppal.CheckIn) error {
	care, err := ch.Care(ctx, c.CareID)
	switch {
	case err != nil:
		return err
	case !care.Covers(c.PetID):
		return puppal.Forbidden.Refuse("dog_id", "This pet is not part of this care.", "这只宠物不在本次寄养中。")
	case care.Status(ch.now) == puppal.CareEnded:
		return ErrCareEnded
	case care.Status(ch.now) == puppal.CarePlanned:
		return puppal.Conflict.Refuse("care_session_id", "This care has not started yet. Try again once it has.", "本次寄养还没有开始，请开始后再试。")
	}
	c.By.Name = cmp.Or(c.By.Name, care.Sitter)
	return nil
}

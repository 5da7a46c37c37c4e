package skills

import (
	"context"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
)

// monitor raises what time alone has brought about in a session: silence, an overdue
// meal or dose, and its end. It writes only when there is something new.
func (h Home) monitor(ctx context.Context, care puppal.Care) error {
	now := h.s.now()
	if care.Status(now) == puppal.CarePlanned {
		return nil
	}
	if care.Status(now) == puppal.CareActive {
		if alerts, err := watch(ctx, h.Records, care, lang.English, now); err != nil || len(alerts) == 0 {
			return err
		}
	}
	return h.change(ctx, func(ch change) error {
		care, err := ch.Care(ctx, care.ID)
		if err != nil || !care.EndedAt.IsZero() {
			return err
		}
		alerts, err := watch(ctx, ch.Records, care, ch.lang, ch.now)
		for _, alert := range alerts {
			if err := ch.raise(ctx, alert); err != nil {
				return err
			}
		}
		if err != nil || care.Status(ch.now) != puppal.CareEnded {
			return err
		}
		return ch.end(ctx, &care, puppal.Expired)
	})
}

// watch returns the alerts that a session which has started calls for and has not had.
func watch(ctx context.Context, records store.Records, care puppal.Care, l lang.Language, now time.Time) (fresh []puppal.Alert, err error) {
	var alerts []puppal.Alert
	for i, id := range care.PetIDs {
		w := watcher{care: care, owner: l, now: now, over: care.Status(now) == puppal.CareEnded}
		if w.over {
			w.now = care.EndsAt
		}
		if w.pet, err = records.Pet(ctx, id); err != nil {
			return nil, err
		}
		latest, err := records.Readings(ctx, store.CheckInQuery{PetID: id, CareID: care.ID, From: care.StartsAt, Limit: 1})
		if err != nil {
			return nil, err
		}
		today := w.pet.Date(w.now)
		log, err := logOf(ctx, records, w.pet, today.Add(-1), today)
		if err != nil {
			return nil, err
		}
		w.overdue(log.Slots)
		if !w.over {
			w.silence(latest)
			if care.Away {
				w.alerts = append(w.alerts, adaptation(l, w.pet, care.ID))
			}
			if i == 0 {
				w.expiry()
			}
		}
		alerts = append(alerts, w.alerts...)
	}
	for _, alert := range alerts {
		if raised, err := exists(records.AlertByKey(ctx, alert.Key)); err != nil {
			return nil, err
		} else if !raised {
			fresh = append(fresh, alert)
		}
	}
	return fresh, nil
}

// A watcher collects the alerts for one pet of a session.
type watcher struct {
	care   puppal.Care
	pet    puppal.Pet
	owner  lang.Language // the sitter's is the session's
	now    time.Time
	over   bool // the session has expired, so what is undone will stay so
	alerts []puppal.Alert
}

func (w *watcher) add(kind puppal.AlertKind, severity rules.Severity, about, title, body string) {
	w.alerts = append(w.alerts, puppal.Alert{
		Key: occasion(kind, w.care.ID, w.pet.ID, about), Kind: kind, Severity: severity,
		PetID: w.pet.ID, CareID: w.care.ID, Title: title, Body: body, Push: true,
	})
}

func (w *watcher) silence(latest []rules.Reading) {
	since := w.care.StartsAt
	if len(latest) > 0 {
		since = latest[0].At
	}
	about := occasion(puppal.SilenceAlert, since.Unix())
	stage := rules.Silent(since, w.now, time.Duration(w.care.SilenceHours)*time.Hour, w.pet.Zone())
	if l := w.care.Language; stage >= rules.RemindSitter {
		w.add(puppal.Reminder, rules.Low, about, l.Format("How is %s?", "%s还好吗？", w.pet.Name),
			l.Pick("It has been a while. A quick photo will put the owner at ease.", "有一阵子没打卡了，拍张照片让主人放心吧。"))
	}
	if l := w.owner; stage == rules.TellOwner {
		w.add(puppal.SilenceAlert, rules.High, about, l.Format("No news of %s", "一直没有%s的消息", w.pet.Name),
			l.Format("%s has not checked in since %s. Please get in touch.", "%s从 %s 起就没有打卡了，请联系一下。",
				say.Sitter(l, w.care.Sitter), say.When(l, since, w.pet.Zone())))
	}
}

func (w *watcher) overdue(slots []puppal.Slot) {
	for _, slot := range slots {
		if slot.Done != nil || slot.Due.Before(w.care.StartsAt) || !w.pet.Expects(slot) || !slot.Due.Before(w.care.EndsAt) {
			continue
		}
		about := occasion(puppal.OverdueAlert, slot.Kind, slot.Medication.Name, slot.Due.Unix())
		severity := rules.Medium
		if slot.Kind == puppal.Dosing {
			severity = rules.High
		}
		stage := rules.Overdue(slot.Due, w.now)
		if w.over {
			stage = rules.TellOwner
		}
		switch stage {
		case rules.RemindSitter:
			l := w.care.Language
			w.add(puppal.Reminder, rules.Low, about, l.Format("%s: time for %s", "%s：%s到时间了", w.pet.Name, say.Slot(l, w.pet, slot)),
				l.Pick("Check the list first, and tick it off when it is done.", "请先看一眼清单，完成后记得打勾。"))
		case rules.TellOwner:
			l := w.owner
			w.add(puppal.OverdueAlert, severity, about, l.Format("%s: %s is not logged", "%s：%s还没有记录", w.pet.Name, say.Slot(l, w.pet, slot)),
				l.Format("It was due on %s. Ask the sitter whether it was given.", "应在 %s 完成。请向照看人确认是否已经喂过。", say.When(l, slot.Due, w.pet.Zone())))
		}
	}
}

// expiry warns a day before the end, or at three quarters of a shorter session.
func (w *watcher) expiry() {
	if l := w.owner; w.care.EndsAt.Sub(w.now) <= min(rules.ExpiryWarning, w.care.EndsAt.Sub(w.care.StartsAt)/4) {
		w.add(puppal.ExpiryAlert, rules.Low, w.care.EndsAt.Format(time.RFC3339), l.Pick("Care ends soon", "寄养即将结束"),
			l.Format("The sitter’s access ends on %s. Extend it if you will be away for longer.", "照看人的权限将在 %s 结束。如果你还不能回来，请延长寄养。",
				say.When(l, w.care.EndsAt, w.pet.Zone())))
	}
}

// adaptation is the one unscored notice that a pet is away from home.
func adaptation(l lang.Language, pet puppal.Pet, careID string) puppal.Alert {
	return puppal.Alert{
		Key: occasion(puppal.AdaptationAlert, careID, pet.ID), Kind: puppal.AdaptationAlert, Severity: rules.Low,
		PetID: pet.ID, CareID: careID, Push: true,
		Title: l.Format("%s is in a new place", "%s到了新环境", pet.Name),
		Body: l.Pick("Settling in can be stressful: some pets hide or eat less for a day or two. PupPal is watching more closely.",
			"适应新环境可能有压力，有些宠物头一两天会躲藏或吃得少。PupPal 会更仔细地留意。"),
	}
}

// noticeSurroundings tells the owner when a sitter's photo first shows a kennel or a clinic.
func (ch change) noticeSurroundings(ctx context.Context, pet puppal.Pet, c puppal.CheckIn) error {
	o := c.Observation()
	if c.CareID == "" || o.Factor() < 1 || o.Environment != rules.Kennel && o.Environment != rules.Clinic {
		return nil
	}
	alert := adaptation(ch.lang, pet, c.CareID)
	alert.CheckInID = c.ID
	if o.Environment == rules.Clinic { // news even to an owner who knew that the pet was away
		alert.Key = occasion(puppal.AdaptationAlert, c.CareID, pet.ID, o.Environment)
		alert.Title = ch.lang.Format("%s seems to be at a clinic", "%s好像在诊所", pet.Name)
		alert.Body = ch.lang.Pick("If you did not expect that, ask the sitter.", "如果你事先不知道，请问问照看人。")
	}
	return ch.raise(ctx, alert)
}

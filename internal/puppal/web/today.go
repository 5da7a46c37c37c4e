package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/store"
)

// found turns the error of a record that is missing into no record.
func found[T any](record T, err error) (*T, error) {
	switch {
	case puppal.KindOf(err) == puppal.NotFound:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &record, nil
}

// A reader makes several look-ups, and keeps the first error.
type reader struct{ err error }

// get returns a function that gives a look-up's value, and notes its error in a reader.
func get[T any](value T, err error) func(*reader) T {
	return func(r *reader) T {
		r.err = cmp.Or(r.err, err)
		return value
	}
}

func (v *visit) today() error {
	var r reader
	pet, date := v.pet, v.pet.Date(v.now)
	d := data{
		"Date":     date,
		"State":    get(v.home.State(v.ctx, pet))(&r),
		"Routine":  get(v.routine())(&r),
		"Entries":  get(v.entries(store.CheckInQuery{PetID: pet.ID, Date: date, Limit: pageSize}))(&r),
		"Latest":   get(v.entries(store.CheckInQuery{PetID: pet.ID, WithPhoto: true, Limit: 1}))(&r),
		"Voice":    get(found(v.home.Voice(v.ctx, pet.ID, date)))(&r),
		"Review":   v.review(get(found(v.home.Review(v.ctx, pet.ID, rules.ReviewAt.Latest(v.now, pet.Zone()))))(&r)),
		"Sessions": v.sessions(get(v.home.OpenCares(v.ctx, pet.ID))(&r)),
		"HasModel": get(v.home.HasModel(v.ctx))(&r),
		"Stuck":    slices.ContainsFunc(get(v.home.Undelivered(v.ctx))(&r), func(d puppal.Delivery) bool { return d.Error != "" }),
	}
	unread := get(v.home.Alerts(v.ctx, store.AlertQuery{Inbox: puppal.OwnerInbox, Unread: true, From: v.now.Add(-newsFor), Limit: pageSize}))(&r)
	if r.err != nil {
		return r.err
	}
	if len(unread) > 0 {
		if worst := slices.MaxFunc(unread, func(a, b puppal.Alert) int { return cmp.Compare(a.Severity, b.Severity) }); worst.Severity >= rules.High {
			d["Alert"] = worst
		}
	}
	v.keepOffline()
	return v.show("today", d)
}

// worryFor is how long a sitter's screen says to call the vet.
const worryFor = 6 * time.Hour

func (v *visit) sit() error {
	if v.care.Status(v.now) == puppal.CarePlanned {
		return v.handbook()
	}
	var r reader
	entries := get(v.entries(store.CheckInQuery{CareID: v.care.ID, Limit: pageSize}))(&r)
	d := data{"Date": v.pet.Date(v.now), "Care": v.session(v.care), "Routine": get(v.routine())(&r), "Push": v.push()}
	// A reminder goes once the sitter has checked in, or it could bring about a second dose.
	since := v.now.Add(-rules.OverdueAfter)
	var own []entry
	for _, e := range slices.Backward(entries) {
		if e.Result.Severity == rules.Critical && v.now.Sub(e.ReceivedAt) < worryFor {
			d["Worry"] = e
		}
		if e.PetID == v.pet.ID {
			own = append(own, e)
			if e.ReceivedAt.After(since) {
				since = e.ReceivedAt.Add(time.Millisecond)
			}
		}
	}
	slices.Reverse(own)
	d["Entries"] = own
	d["Reminders"] = get(v.home.Alerts(v.ctx, store.AlertQuery{Inbox: puppal.SitterInbox, CareID: v.care.ID, PetID: v.pet.ID, From: since, Limit: 2}))(&r)
	if r.err != nil {
		return r.err
	}
	v.keepOffline()
	return v.show("sit", d)
}

// A routine is today's checklist, and how each medicine stands. It is all that a
// sitter learns of other people's check-ins.
type routine struct {
	Pet       puppal.Pet
	Action    string // where check-ins go
	Sitter    bool
	AsOf      time.Time
	Tasks     []task
	Medicines []medicine
}

// A task is a line of the checklist.
type task struct {
	puppal.Slot
	Now, Late bool
	Warning   string // why not to give this dose
}

// A medicine is one of the profile's, with its latest dose of the past day.
type medicine struct {
	puppal.Medication
	Last    *puppal.Deed
	Warning string
}

func (v *visit) routine() (routine, error) {
	pet, date := v.pet, v.pet.Date(v.now)
	r := routine{Pet: pet, Action: v.base() + "/pets/" + pet.ID + "/check-ins", Sitter: v.isSitter(), AsOf: v.now}
	log, err := v.home.Log(v.ctx, pet, date)
	if err != nil {
		return r, err
	}
	warning := func(m puppal.Medication, due time.Time) string {
		if given := log.Given(puppal.Activity{Kind: puppal.Dosing, Medication: m.Name, Due: due}, v.now); given != nil {
			return v.doseWarning(*given)
		}
		return ""
	}
	for _, slot := range pet.Slots(date, date, log.Deeds) {
		t := task{Slot: slot}
		if slot.Done == nil && pet.Expects(slot) && !slot.Due.Before(v.care.StartsAt) {
			stage := rules.Overdue(slot.Due, v.now)
			t.Now, t.Late = stage == rules.RemindSitter, stage == rules.TellOwner
		}
		if slot.Kind == puppal.Dosing && slot.Done == nil {
			t.Warning = warning(slot.Medication, slot.Due)
		}
		r.Tasks = append(r.Tasks, t)
	}
	for _, m := range pet.Medications {
		r.Medicines = append(r.Medicines, medicine{m, lastDose(log.Deeds, m.Name), warning(m, time.Time{})})
	}
	return r, nil
}

// lastDose returns the newest deed that gave a medicine, or gave one without naming it.
func lastDose(deeds []puppal.Deed, name string) *puppal.Deed {
	for _, deed := range deeds {
		if deed.Outcome == puppal.Given && (deed.Medication == "" || strings.EqualFold(deed.Medication, name)) {
			return &deed
		}
	}
	return nil
}

func (v *visit) doseWarning(last puppal.Deed) string {
	return v.l.Format("%s already gave %s at %s. Do not give it twice.", "%s已经在 %[3]s 喂过%[2]s了，请不要重复喂药。",
		cmp.Or(last.By.Name, v.l.Pick("Someone", "有人")), cmp.Or(last.Medication, v.l.Pick("medicine", "药")), rules.ClockOf(last.At, v.pet.Zone()))
}

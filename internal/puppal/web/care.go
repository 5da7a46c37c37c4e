package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// A session is care as a page may show it, without its PIN's hash.
type session struct {
	puppal.CarePlan
	ID, Code     string
	Status       puppal.CareStatus
	Until        time.Time
	Pet          puppal.Pet // the first, whose time zone the dates are in
	Names        string
	Soon, Locked bool
}

func (v *visit) session(care puppal.Care) session {
	s := session{CarePlan: care.CarePlan, ID: care.ID, Code: care.Code, Status: care.Status(v.now), Until: care.Until(), Locked: v.now.Before(care.LockedUntil)}
	s.Soon = s.Status == puppal.CareActive && care.EndsAt.Sub(v.now) <= rules.ExpiryWarning
	var names []string
	for _, pet := range slices.Backward(v.pets) {
		if care.Covers(pet.ID) {
			s.Pet, names = pet, slices.Insert(names, 0, pet.Name)
		}
	}
	s.Names = v.l.List(names)
	return s
}

func (v *visit) sessions(cares []puppal.Care) (sessions []session) {
	for _, care := range cares {
		sessions = append(sessions, v.session(care))
	}
	return sessions
}

func (v *visit) cares() error {
	cares, err := v.home.Cares(v.ctx, "")
	if err != nil {
		return err
	}
	var open, past []session
	for _, s := range v.sessions(cares) {
		if s.Status == puppal.CareEnded {
			past = append(past, s)
		} else {
			open = append(open, s)
		}
	}
	return v.show("cares", data{"Open": open, "Past": past})
}

// localTime is the format of a browser's date and time field.
const localTime = "2006-01-02T15:04"

func planForm(plan puppal.CarePlan, zone *time.Location) form {
	f := filled("caregiver_name", plan.Sitter, "notes", plan.Notes, "language", string(plan.Language), "timezone", zone.String(),
		"silence_hours", fmt.Sprint(plan.SilenceHours), "expires_at", plan.EndsAt.In(zone).Format(localTime))
	if !plan.StartsAt.IsZero() {
		f.Set("starts_at", plan.StartsAt.In(zone).Format(localTime))
	}
	if f.Values["dog_ids"] = plan.PetIDs; plan.Away {
		f.Set("away", "yes")
	}
	return f
}

func readPlan(f form) (puppal.CarePlan, error) {
	var check puppal.Checker
	zone := puppal.Profile{Timezone: f.Get("timezone")}.Zone()
	plan := puppal.CarePlan{
		PetIDs: f.Values["dog_ids"], Sitter: f.Get("caregiver_name"), Away: f.Get("away") != "", Notes: f.Get("notes"), Language: lang.Language(f.Get("language")),
		StartsAt: readTime(&check, f, "starts_at", rules.Midnight, zone), EndsAt: readTime(&check, f, "expires_at", "23:59", zone),
	}
	if hours := strings.TrimSpace(f.Get("silence_hours")); hours != "" {
		var err error
		if plan.SilenceHours, err = strconv.Atoi(hours); err != nil || plan.SilenceHours == 0 {
			plan.SilenceHours = -1 // which is refused, with the range
		}
	}
	return plan, check.Err
}

// readTime reads a date and a time of day, which is usual if it is left out. No text is the zero time.
func readTime(check *puppal.Checker, f form, name string, usual rules.Clock, zone *time.Location) time.Time {
	typed := strings.TrimSpace(f.Get(name))
	if typed == "" {
		return time.Time{}
	}
	day, rest, _ := strings.Cut(strings.Replace(typed, "T", " ", 1), " ")
	date, err := time.Parse("2006-1-2", strings.NewReplacer("/", "-", ".", "-").Replace(day))
	if err != nil {
		check.Fail(puppal.Invalid.Refuse(name, "%.40q is not a date. Write it like 2027-03-15 18:00.", "%.40q 不是有效的日期，请写成 2027-03-15 18:00 这样。", typed))
		return time.Time{}
	}
	clock, err := puppal.ParseClock(name, cmp.Or(rest, string(usual)))
	if check.Fail(err); err != nil {
		return time.Time{}
	}
	return rules.DateOf(date, time.UTC).At(clock, zone)
}

func (v *visit) newCare() error {
	if len(v.pets) == 0 {
		return v.goTo("/new-pet", nil)
	}
	f := planForm(puppal.CarePlan{
		PetIDs: []string{v.pet.ID}, Language: v.l, SilenceHours: int(rules.Silence.Hours()),
		EndsAt: v.pet.Date(v.now).Add(skills.DefaultCareDays).At(rules.SleepAt, v.pet.Zone()),
	}, v.pet.Zone())
	f.Set("id", secret.ID()) // so that a form that is sent twice starts care once
	return v.showPlan(f)
}

func (v *visit) planPage() error {
	if v.care.Status(v.now) == puppal.CareEnded {
		return skills.ErrCareEnded
	}
	return v.showPlan(planForm(v.care.CarePlan, v.session(v.care).Pet.Zone()))
}

func (v *visit) showPlan(f form) error { return v.showPreview(f, nil) }

func (v *visit) showPreview(f form, books []book) error {
	unreachable, err := v.unreachable()
	if err != nil {
		return err
	}
	d := data{"Form": f, "Books": books, "Link": v.link("/c"), "Unreachable": unreachable}
	if v.care.ID != "" {
		d["Care"] = v.session(v.care)
	}
	return v.show("plan", d)
}

func (v *visit) startCare() error {
	plan, err := readPlan(v.typed())
	if err != nil {
		return v.again(err, v.showPlan)
	}
	if v.value("preview") != "" {
		return v.preview(plan)
	}
	care, pin, err := v.home.StartCare(v.ctx, v.value("id"), plan)
	if err != nil {
		return v.again(err, v.showPlan)
	}
	return v.showCare(care, pin)
}

// A book is a handbook, with the pet that it is for.
type book struct {
	puppal.Handbook
	Pet puppal.Pet
}

func (v *visit) preview(plan puppal.CarePlan) error {
	var books []book
	plan.StartsAt = cmp.Or(plan.StartsAt, v.now)
	for _, pet := range v.pets {
		if !plan.Covers(pet.ID) {
			continue
		}
		handbook, err := v.home.PreviewHandbook(pet, plan)
		if err != nil {
			return v.again(err, v.showPlan)
		}
		books = append(books, book{handbook, pet})
	}
	if len(books) == 0 {
		return v.again(puppal.Invalid.Refuse("dog_ids", "Choose at least one pet.", "请至少选择一只宠物。"), v.showPlan)
	}
	return v.showPreview(v.typed(), books)
}

func (v *visit) changeCare() error {
	plan, err := readPlan(v.typed())
	if err == nil {
		_, err = v.home.ChangeCare(v.ctx, v.care.ID, plan)
	}
	if err != nil {
		return v.again(err, v.showPlan)
	}
	return v.goTo("/care/"+v.care.ID+"?done=saved", nil)
}

func (v *visit) carePage() error { return v.showCare(v.care, "") }

// showCare shows a session and its log, with its PIN if that was just made.
func (v *visit) showCare(care puppal.Care, pin string) error {
	entries, next, err := v.page(store.CheckInQuery{CareID: care.ID})
	if err != nil {
		return err
	}
	d := data{"Care": v.session(care), "PIN": pin, "Link": v.link("/c/" + care.Code), "Entries": entries, "Next": next}
	if v.r.Method == http.MethodPost {
		d["Path"] = "/care/" + care.ID
	}
	return v.show("care", d)
}

func (v *visit) resetPIN() error {
	care, pin, err := v.home.ResetPIN(v.ctx, v.care.ID)
	if err != nil {
		return err
	}
	return v.showCare(care, pin)
}

func (v *visit) endCare() error {
	_, err := v.home.EndCare(v.ctx, v.care.ID, puppal.Manual)
	return v.goTo("/care/"+v.care.ID+"?done=ended", err)
}

func (v *visit) handbook() error {
	var books []book
	for _, pet := range v.pets {
		if !v.care.Covers(pet.ID) || v.isSitter() && v.care.Status(v.now) == puppal.CarePlanned {
			continue
		}
		handbook, err := v.home.Handbook(v.ctx, v.care.ID, pet.ID)
		if err != nil {
			return err
		}
		books = append(books, book{handbook, pet})
	}
	if v.isSitter() {
		v.keepOffline()
	}
	return v.show("handbook", data{"Care": v.session(v.care), "Books": books, "Push": v.push()})
}

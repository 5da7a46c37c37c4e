package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
)

// newsFor is how long a serious finding stays at the top of a page.
const newsFor = 48 * time.Hour

// An entry is a check-in as the visitor sees it.
type entry struct {
	puppal.CheckIn
	Pet  puppal.Pet
	Path string
	// Grave means that the vet should be called about it, and that it is still news.
	Grave, ForSitter bool
	l                lang.Language
}

func (v *visit) entry(c puppal.CheckIn) entry {
	if v.isSitter() { // these are the owner's
		c.EditedMessage, c.ModelError, c.Model, c.Unlocked = "", "", "", nil
	}
	grave := c.Result.Severity >= rules.High && v.now.Sub(c.ReceivedAt) < newsFor
	return entry{c, v.petByID(c.PetID), v.base() + "/check-ins/" + c.ID, grave, v.isSitter(), v.l}
}

func (v *visit) entries(q store.CheckInQuery) ([]entry, error) {
	checkIns, err := v.home.CheckIns(v.ctx, q)
	entries := make([]entry, len(checkIns))
	for i, c := range checkIns {
		entries[i] = v.entry(c)
	}
	return entries, err
}

// Original returns PupPal's message, in the reader's language.
func (e entry) Original() string {
	return strings.TrimSpace(strings.TrimPrefix(say.CheckIn(e.l, e.Pet, e.CheckIn), "⚠️"))
}

// Text returns the message as a person left it.
func (e entry) Text() string { return cmp.Or(e.EditedMessage, e.Original()) }

// Author names whoever made the check-in, if that is known.
func (e entry) Author() string {
	if e.CareID != "" {
		return say.Sitter(e.l, e.By.Name)
	}
	return e.By.Name
}

// Done lists the check-in's activities.
func (e entry) Done() string {
	var done []string
	for _, a := range e.Activities {
		done = append(done, say.Activity(e.l, a))
	}
	return capital(e.l.List(done))
}

// Title sums the check-in up in a few words.
func (e entry) Title() string {
	var parts []string
	if o := e.Observation(); e.Status == puppal.Analysed {
		if o.Posture != rules.Unknown {
			parts = append(parts, say.Posture(e.l, o.Posture))
		}
		if o.Expression != rules.Unknown && o.Posture != rules.Sleeping {
			parts = append(parts, say.Expression(e.l, o.Expression))
		}
	}
	switch {
	case e.Urgent:
		return e.l.Pick("Urgent", "紧急情况")
	case len(parts) > 0:
		return capital(e.l.List(parts))
	case e.Status == puppal.Pending:
		return e.l.Pick("Taking a look…", "正在查看…")
	case e.Status == puppal.Unusable:
		return e.l.Pick("Unclear photo", "照片不清楚")
	case e.Photo != nil:
		return e.l.Pick("Photo", "照片")
	case len(e.Activities) > 0:
		return e.Done()
	case e.Note != "" || e.Labels != nil:
		return e.l.Pick("Note", "留言")
	}
	return e.l.Pick("Taken back", "已撤销")
}

// Icon names the picture for a check-in that has no photo to show.
func (e entry) Icon() string {
	switch {
	case e.Urgent:
		return "warning"
	case e.Photo != nil:
		return "camera"
	case len(e.Activities) > 0 && slices.Contains(puppal.ActivityKinds, e.Activities[0].Kind):
		return string(e.Activities[0].Kind)
	}
	return "note"
}

// WasDismissed tells a finding that a person set aside from one that the profile mutes.
func (e entry) WasDismissed(code rules.Code) bool { return slices.Contains(e.Dismissed, code) }

// A choice is one of a field's values.
type choice struct {
	Value, Label string
	Chosen       bool
}

func choices[T ~string](l lang.Language, all []T, word func(lang.Language, T) string, chosen ...T) []choice {
	list := make([]choice, len(all))
	for i, value := range all {
		list[i] = choice{string(value), capital(word(l, value)), slices.Contains(chosen, value)}
	}
	return list
}

func (v *visit) checkInPage() error {
	if !v.isSitter() {
		if err := v.home.MarkRead(v.ctx, store.AlertQuery{Inbox: puppal.OwnerInbox, CheckInID: v.checkIn.ID}); err != nil {
			return err
		}
	}
	return v.showCheckIn(filled("message", v.entry(v.checkIn).Text()))
}

func (v *visit) showCheckIn(f form) error {
	hasModel, err := v.home.HasModel(v.ctx)
	if err != nil {
		return err
	}
	e := v.entry(v.checkIn)
	o := cmp.Or(e.Observation(), new(rules.Witnessed()))
	signs := slices.DeleteFunc(rules.CodesFrom(rules.Visible), func(c rules.Code) bool { return c.In(v.pet.Species).Code != c })
	var ticked []rules.Code
	for _, code := range o.Signs {
		ticked = append(ticked, code.In(v.pet.Species).Code)
	}
	return v.show("check-in", data{
		"Path": e.Path, "Entry": e, "Form": f, "HasModel": hasModel, "Eating": o.Eating,
		"Postures":     choices(v.l, rules.Postures, say.Posture, o.Posture),
		"Expressions":  choices(v.l, rules.Expressions, say.Expression, o.Expression),
		"Environments": choices(v.l, rules.Environments, say.Environment, o.Environment),
		"Signs":        choices(v.l, signs, say.Sign, ticked...),
	})
}

func (v *visit) photo() error { return v.print(puppal.FullSize) }

func (v *visit) thumb() error { return v.print(puppal.ThumbSize) }

// print serves a photo, which a browser may keep but must ask about each time that it shows it.
func (v *visit) print(size puppal.Size) error {
	if !v.checkIn.Photo.Developed() {
		return store.ErrNotFound
	}
	tag := `"` + v.checkIn.Photo.Files()[size] + `"`
	if v.r.Header.Get("If-None-Match") == tag {
		v.w.Header().Set("Cache-Control", "private, no-cache")
		v.w.WriteHeader(http.StatusNotModified)
		return nil
	}
	jpeg, err := v.home.Photo(v.ctx, v.checkIn, size)
	if err != nil {
		return err
	}
	if !v.isSitter() { // a sitter's phone keeps none
		v.w.Header().Set("Cache-Control", "private, no-cache")
		v.w.Header().Set("ETag", tag)
	}
	return v.send("image/jpeg", jpeg)
}

// amended shows the check-in again after a change to it.
func (v *visit) amended(_ puppal.CheckIn, err error) error {
	return v.goTo(v.entry(v.checkIn).Path+"?done=saved", err)
}

func (v *visit) editMessage() error {
	text := v.value("message")
	if strings.TrimSpace(text) == v.entry(v.checkIn).Original() {
		text = ""
	}
	c, err := v.home.EditMessage(v.ctx, v.checkIn.ID, text)
	if err != nil {
		return v.again(err, v.showCheckIn)
	}
	return v.amended(c, nil)
}

func (v *visit) label() error {
	o := rules.Witnessed()
	o.Posture, o.Expression = rules.Posture(v.value("posture")), rules.Expression(v.value("expression"))
	o.Environment, o.Eating = rules.Environment(v.value("environment")), v.value("eating") != ""
	o.Signs = codes(v.r.PostForm["signs"])
	return v.amended(v.home.Label(v.ctx, v.checkIn.ID, o))
}

func (v *visit) dismiss() error {
	return v.amended(v.home.Dismiss(v.ctx, v.checkIn.ID, rules.Code(v.value("code")), v.value("restore") == ""))
}

func (v *visit) reanalyse() error {
	_, err := v.home.Reanalyse(v.ctx, v.checkIn.ID)
	return v.goTo(v.entry(v.checkIn).Path, err)
}

// retract takes back an activity. A member's bare tap goes altogether; a sitter's leaves a trace.
func (v *visit) retract() error {
	c, err := v.home.Retract(v.ctx, v.checkIn.ID, puppal.ActivityKind(v.value("kind")))
	if err == nil && !v.isSitter() && c.Photo == nil && c.Note == "" && !c.Urgent && c.Labels == nil && len(c.Activities) == 0 {
		err = v.home.DeleteCheckIn(v.ctx, c.ID)
	}
	return v.goTo(v.base()+"/pets/"+v.pet.ID+"?done=undone", err)
}

func (v *visit) deleteCheckIn() error {
	return v.goTo("/pets/"+v.pet.ID+"?done=deleted", v.home.DeleteCheckIn(v.ctx, v.checkIn.ID))
}

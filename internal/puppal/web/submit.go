package web

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/skills"
)

// A receipt answers the script that sent a check-in.
type receipt struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	// Open means that there is more to see than the message. Worrying means that it
	// should be seen even if the check-in was sent later, from the queue.
	Open     bool `json:"open"`
	Worrying bool `json:"worrying"`
}

func (v *visit) submit() error {
	if who := v.value("who"); who != "" && who != v.whoID() { // it waited on a phone where someone else has signed in since
		return errSignedOut
	}
	sub, err := v.submission()
	if err != nil {
		return err
	}
	c, _, err := v.home.Submit(v.ctx, sub)
	if err != nil {
		return err
	}
	if v.isSitter() && c.CareID != v.care.ID { // someone else sent the same photo
		return puppal.Conflict.Refuse("photo", "That photo has been sent before. Take a new one.", "这张照片已经发过了，请重拍一张。")
	}
	e := v.entry(c)
	message := say.CheckIn(v.l, v.pet, c)
	for _, milestone := range c.Unlocked {
		message = v.l.Sentences(message, v.l.Format("New skill: %s!", "解锁新技能：%s！", skillName(v.l, milestone)))
	}
	return v.reply(http.StatusOK, receipt{e.Path, message, c.Photo != nil || len(c.Result.Findings) > 0, c.Result.Severity == rules.Critical})
}

func (v *visit) submission() (sub skills.Submission, err error) {
	sub = skills.Submission{
		PetID: v.pet.ID, By: puppal.Person{Name: v.who.User.Name, UserID: v.who.UserID}, CareID: v.who.CareID,
		Note: v.value("note"), Urgent: v.value("urgent") != "", Confirmed: v.value("confirmed") != "",
	}
	if key := v.value("key"); key != "" { // so that nobody's key can name another's check-in
		sub.Key = v.whoID() + ":" + key
	}
	if kind := puppal.ActivityKind(v.value("kind")); kind != "" {
		a := puppal.Activity{Kind: kind, Outcome: puppal.Outcome(v.value("outcome")), Medication: v.value("medication"), Due: v.instant("due")}
		if kind == puppal.Weighing {
			if a.WeightKg, err = puppal.ParseWeight("weight", v.value("weight")); err != nil {
				return sub, err
			}
		}
		sub.Activities = []puppal.Activity{a}
	}
	if sub.Photo, err = v.upload("photo"); err != nil {
		return sub, err
	}
	sub.ShotAt, sub.MadeAt = v.instant("shot_at"), v.madeAt()
	return sub, nil
}

func (v *visit) upload(name string) ([]byte, error) {
	file, _, err := v.r.FormFile(name)
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// instant reads a field of Unix milliseconds, or returns the zero time.
func (v *visit) instant(name string) time.Time {
	if millis, err := strconv.ParseInt(v.value(name), 10, 64); err == nil && millis > 0 {
		return time.UnixMilli(millis)
	}
	return time.Time{}
}

// madeAt goes by how long the check-in waited on the phone, which is right even
// when the phone's clock is not.
func (v *visit) madeAt() time.Time {
	made, sent := v.instant("made_at"), v.instant("sent_at")
	if made.IsZero() || sent.Before(made) {
		return v.now
	}
	return v.now.Add(-sent.Sub(made))
}

package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"satchel/internal/puppal"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/notes"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
)

// A Submission is a check-in as it arrives. It needs a photo, a note, an activity,
// labels or the urgent button.
type Submission struct {
	PetID string
	// Key, if set, makes a repeated delivery count once. So does the same photo.
	Key    string
	By     puppal.Person
	CareID string // set for a sitter, whose session must be active and cover the pet
	// TakenAt, if zero, is the camera's time, or else when the check-in was made.
	TakenAt time.Time
	// ShotAt is the camera's time, for a photo that has lost it. MadeAt is for a
	// check-in that has waited in a queue. Both may be zero.
	ShotAt, MadeAt time.Time

	Photo      []byte
	Note       string
	Activities []puppal.Activity // the outcome and the scheduled time may be left out
	Labels     *rules.Observation
	Urgent     bool
	// Confirmed logs a dose even though it seems to have been given already, which
	// is otherwise refused as [puppal.Unconfirmed]. Set it for what is already done.
	Confirmed bool
}

// Submit stores a check-in, durably, and scores what needs no model: a worrying
// note raises its alert here. fresh is false if the check-in was there already.
//
// If the photo cannot be stored, an alarm that came with it still is. The error
// is the photo's, and sending the whole again adds the photo.
func (h Home) Submit(ctx context.Context, sub Submission) (c puppal.CheckIn, fresh bool, err error) {
	pet, err := h.Pet(ctx, sub.PetID)
	if err != nil {
		return c, false, err
	}
	if len(sub.Photo) == 0 || !sub.alarming(pet) {
		return h.submit(ctx, pet, sub)
	}
	if sub.Key == "" {
		sub.Key = contentKey(secret.Digest(sub.Photo), sub.Note, sub.Urgent, sub.Activities)
	}
	c, fresh, err = h.submit(ctx, pet, sub)
	switch {
	case err != nil:
		sub.Photo = nil
		_, _, _ = h.submit(ctx, pet, sub) // it fails alike unless the photo was at fault
	case !fresh && c.Photo == nil:
		c, err = h.AttachPhoto(ctx, c.ID, sub.Photo)
	}
	return c, fresh, err
}

func (sub Submission) alarming(pet puppal.Pet) bool {
	return sub.Urgent || len(sub.Note) <= utf8.UTFMax*puppal.MaxText && len(notes.Signs(sub.Note, string(pet.Species))) > 0
}

func (h Home) submit(ctx context.Context, pet puppal.Pet, sub Submission) (c puppal.CheckIn, fresh bool, err error) {
	if c, err = sub.checkIn(pet, h.s.now()); err != nil {
		return c, false, err
	}
	if earlier, err := original(ctx, h.Records, &c); earlier != nil || err != nil {
		return deref(earlier), false, err
	}
	upload := puppal.UploadSize.Key(h.HouseholdID, c.ID)
	uploaded := c.Photo != nil
	if uploaded { // before its record, so that no record lacks its file
		if err := h.putUpload(ctx, upload, sub.Photo); err != nil {
			return c, false, err
		}
	}
	err = h.change(ctx, func(ch change) error {
		earlier, err := original(ctx, ch.Records, &c)
		if earlier != nil || err != nil {
			c = deref(earlier)
			return err
		}
		fresh = true
		return ch.add(ctx, &c, sub.Confirmed)
	})
	// After any other error the commit may have gone through, so the file stays.
	if uploaded && (puppal.KindOf(err) != 0 || err == nil && (!fresh || c.Photo == nil)) {
		h.discard(ctx, upload)
	}
	return c, fresh && err == nil, err
}

func deref[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func (h Home) putUpload(ctx context.Context, key string, data []byte) error {
	if err := h.s.Photos.Put(ctx, key, data); errors.Is(err, blob.ErrFull) {
		return store.ErrFull
	} else if err != nil {
		return fmt.Errorf("storing a photo: %w", err)
	}
	return nil
}

// contentKey stands in for the key of a check-in whose words may be stored without their photo.
func contentKey(photoDigest, note string, urgent bool, activities []puppal.Activity) string {
	return secret.Digest(fmt.Sprint(photoDigest, note, urgent, activities))
}

// discard deletes a file that no record needs. One left behind costs only space.
func (h Home) discard(ctx context.Context, key string) {
	if err := h.s.Photos.Delete(context.WithoutCancel(ctx), key); err != nil {
		h.s.Log.Warn("cannot delete a photo's file", "key", key, "error", err)
	}
}

// original returns the stored check-in that c repeats, if any. If only the photo
// is a repeat, c loses it and keeps what else it says.
func original(ctx context.Context, records store.Records, c *puppal.CheckIn) (*puppal.CheckIn, error) {
	if c.Key != "" {
		if earlier, err := records.CheckInByKey(ctx, c.PetID, c.Key); !isMissing(err) {
			return &earlier, err
		}
	}
	if c.Photo == nil {
		return nil, nil
	}
	earlier, err := records.CheckInByUpload(ctx, c.PetID, c.Photo.Upload)
	if isMissing(err) {
		return nil, nil
	}
	isNew := func(a puppal.Activity) bool {
		return !slices.ContainsFunc(earlier.Activities, func(b puppal.Activity) bool {
			b.Due, b.Source = a.Due, a.Source
			return a == b
		})
	}
	if err != nil || (c.Note == "" || c.Note == earlier.Note) && (!c.Urgent || earlier.Urgent) && !slices.ContainsFunc(c.Activities, isNew) {
		return &earlier, err
	}
	if c.Key == "" {
		c.Key = contentKey(c.Photo.Upload, c.Note, c.Urgent, c.Activities)
	}
	c.Photo = nil
	return original(ctx, records, c)
}

// checkIn checks a submission and returns its record, not yet scored.
func (sub Submission) checkIn(pet puppal.Pet, now time.Time) (puppal.CheckIn, error) {
	c := puppal.CheckIn{
		ID: secret.ID(), PetID: pet.ID, Key: sub.Key, By: sub.By, CareID: sub.CareID,
		ReceivedAt: now, Note: sub.Note, Urgent: sub.Urgent,
	}
	var check puppal.Checker
	check.Line("key", &c.Key, puppal.MaxLine)
	check.Line("by", &c.By.Name, puppal.MaxName)
	check.Text("note", &c.Note, puppal.MaxText)
	c.Activities = cleanActivities(&check, pet, sub.Activities)
	if sub.Labels != nil {
		labels, err := sub.Labels.Clean()
		check.Fail(puppal.BadLabel(err))
		c.Labels = &labels
	}
	if len(sub.Photo) > 0 {
		header, err := photo.Inspect(sub.Photo, pet.Zone())
		check.Fail(badPhoto(err))
		c.Photo = &puppal.Photo{Upload: secret.Digest(sub.Photo)}
		sub.ShotAt = cmp.Or(sub.ShotAt, header.Taken)
	}
	if c.Photo == nil && c.Note == "" && len(c.Activities) == 0 && c.Labels == nil && !c.Urgent {
		check.Fail(puppal.Invalid.Refuse("photo", "There is nothing to save. Add a photo or a note.", "没有可保存的内容，请添加照片或留言。"))
	}
	if check.Err == nil {
		c.TakenAt = sub.when(pet, now).UTC().Truncate(time.Millisecond)
	}
	c.Date = pet.Date(c.TakenAt)
	return c, check.Err
}

// oldPhoto is the age from which a photo only illustrates what its sender reports.
const oldPhoto = 2 * time.Hour

// when returns a check-in's time. A dose, a meal or a worry is about the present,
// so an old photo does not carry it into the past.
func (sub Submission) when(pet puppal.Pet, now time.Time) time.Time {
	believable := func(t time.Time) bool { // a clock that was never set says 1970, 1980 or 2000
		return t.Year() > 2000 && t.Sub(now) <= rules.ClockSkew
	}
	reports := func() bool {
		return len(sub.Activities) > 0 || len(notes.Activities(sub.Note)) > 0 || sub.alarming(pet)
	}
	made := now
	if believable(sub.MadeAt) {
		made = sub.MadeAt
	}
	switch {
	case believable(sub.TakenAt):
		return sub.TakenAt
	case believable(sub.ShotAt) && (made.Sub(sub.ShotAt) < oldPhoto || !reports()):
		return sub.ShotAt
	}
	return made
}

func badPhoto(err error) error {
	bad, ok := errors.AsType[*photo.BadError](err)
	if !ok {
		return err
	}
	refusal := puppal.Invalid.Refuse("photo", bad.Message, "这个文件不是可以读取的照片，请选择 JPEG 或 PNG 照片，或重拍一张。")
	if bad.Fault == photo.TooManyBytes || bad.Fault == photo.TooManyPixels {
		refusal.Kind = puppal.TooLarge
		refusal.Text.ZH = fmt.Sprintf("照片太大了，上限是 %d MB、%d 百万像素。请缩小后再试。", photo.MaxBytes>>20, photo.MaxMegapixels)
	}
	return refusal
}

// add stores a new check-in and queues what is left to do for it.
func (ch change) add(ctx context.Context, c *puppal.CheckIn, confirmed bool) error {
	pet, err := ch.Pet(ctx, c.PetID)
	if err != nil {
		return err
	}
	if c.CareID != "" {
		if err := ch.admitCheckIn(ctx, c); err != nil {
			return err
		}
	}
	repeated, err := ch.schedule(ctx, pet, c)
	if err != nil {
		return err
	}
	if repeated != nil && !confirmed && repeated.tapped && c.Note == "" && !c.Urgent { // words and alarms are never held up
		return repeated.refusal(pet)
	}
	if err := ch.score(ctx, &pet, c); err != nil {
		return err
	}
	if c.Photo != nil {
		ch.Enqueue(puppal.Task{Kind: puppal.DevelopPhoto, ID: c.ID})
	}
	if c.Note != "" && ch.s.hasModel(ch.Settings) {
		ch.Enqueue(puppal.Task{Kind: puppal.ReadNote, ID: c.ID})
	}
	if repeated != nil {
		return ch.raise(ctx, repeated.alert(ch.lang, pet, *c))
	}
	return nil
}

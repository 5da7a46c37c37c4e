package intake

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
)

// RepeatWindow is how long a check-in with neither a key nor a timestamp is taken for a
// repeat of one just like it. After that, "fed her" is another meal.
const RepeatWindow = 15 * time.Minute

// recognise gives the submission its key, and finds the check-in that it repeats, if any.
func (a *arrival) recognise(ctx context.Context, r CheckInRequest, source Source) error {
	if r.Key != "" {
		return a.recogniseKey(ctx, r.Key)
	}
	sub := a.sub
	content := fingerprint(a.url, secret.Digest(sub.Photo), sub.TakenAt.UTC(), source, r.CareID, sub.By, sub.Note, sub.Activities, sub.Labels, sub.Urgent, sub.Confirmed)
	if !sub.TakenAt.IsZero() {
		a.sub.Key = content
		return a.find(ctx, content)
	}
	// The key names the period, so that deliveries side by side collide in the store.
	now := a.Now()
	keyAt := func(t time.Time) string { return fmt.Sprint(content, "@", t.Truncate(RepeatWindow).Unix()) }
	a.sub.Key = keyAt(now)
	if err := a.find(ctx, a.sub.Key); err != nil || a.stored != nil {
		return err
	}
	err := a.find(ctx, keyAt(now.Add(-RepeatWindow)))
	if a.stored != nil && now.Sub(a.stored.ReceivedAt) > RepeatWindow {
		a.stored = nil
	}
	return err
}

// recogniseKey refuses a key that is reused for other words or another photo, which would otherwise be lost in silence.
func (a *arrival) recogniseKey(ctx context.Context, key string) error {
	var check puppal.Checker
	if check.Line("Idempotency-Key", &key, puppal.MaxLine); check.Err != nil {
		return check.Err
	}
	a.sub.Key = key
	if err := a.find(ctx, key); err != nil || a.stored == nil {
		return err
	}
	c, sub := *a.stored, a.sub
	if c.Note == sub.Note && c.Urgent == sub.Urgent && (len(sub.Photo) == 0 || skills.LacksPhoto(c) || c.Photo.Upload == secret.Digest(sub.Photo)) {
		return nil
	}
	return puppal.Conflict.Refuse("Idempotency-Key", "This key was used for a different check-in. Give each check-in a key of its own.",
		"该键已用于另一次打卡。请为每次打卡使用不同的键。")
}

func (a *arrival) find(ctx context.Context, key string) error {
	c, err := a.Home.CheckInByKey(ctx, a.sub.PetID, key)
	if puppal.KindOf(err) == puppal.NotFound {
		return nil
	} else if err == nil {
		a.stored = &c
	}
	return err
}

// fingerprint returns a name for what a request says.
func fingerprint(parts ...any) string {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(err) // the decoders let through only finite numbers and four-digit years
	}
	return secret.Digest(text)[:24]
}

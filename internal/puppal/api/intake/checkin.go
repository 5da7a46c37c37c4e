package intake

import (
	"cmp"
	"context"
	"errors"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/loose"
	"satchel/internal/puppal/api/rest"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
)

const (
	// MaxUpload is the limit on a check-in's body: the largest photo in base64, and the rest.
	MaxUpload = photo.MaxBytes/3*4 + 2*rest.MaxBody
	// AnalysisWait is how long a caller waits for a photo's analysis unless it says otherwise.
	AnalysisWait = 25 * time.Second
	// noteGrace is the longest that a note waits for its photo to be fetched.
	noteGrace = 2 * time.Second
)

// A CheckInRequest needs a photo, a note, an activity, labels or urgent.
type CheckInRequest struct {
	PetID     string      `key:"dog_id,pet_id" is:"required"`
	PhotoURL  string      `key:"photo_url,image_url" doc:"A public http or https address."`
	Photo     loose.Bytes `key:"photo,photo_base64,image" doc:"The file itself: base64 in JSON, or a form's part."`
	Timestamp loose.When  `key:"timestamp,taken_at" doc:"RFC 3339, Unix seconds or milliseconds, or a date and time in the pet's zone. If left out, the photo's own time, or else now."`
	Source    string      `key:"source" doc:"owner or caregiver. If left out, caregiver when there is a care_session_id."`
	CareID    string      `key:"care_session_id" doc:"Not needed if the pet is in only one active session."`
	By        string      `key:"by,caregiver_name" doc:"The name of whoever made it."`

	Note       string           `key:"caregiver_note,note,text"`
	Activities loose.Activities `key:"activities,activity" doc:"Objects, or words such as walk, meal refused, medication Apoquel, weight 12.5 kg."`
	Labels     *loose.Labels    `key:"labels" doc:"A person's, which the model is then not asked for."`
	Urgent     bool             `key:"urgent"`

	Key  string     `key:"Idempotency-Key,event_id,delivery_id" in:"header" doc:"Deliveries with one key count once. It may also be in the body."`
	Wait loose.Wait `key:"wait" in:"query" doc:"Whether to wait for the analysis, or for how many seconds, up to 120. It may also be in the body."`
}

// A Receipt is the answer to a check-in, which is by then stored.
type Receipt struct {
	CheckIn
	Duplicate  bool          `json:"duplicate" doc:"It had been delivered before, and counts once."`
	PhotoError *rest.Problem `json:"photo_error,omitempty" doc:"Why the photo is missing from what was stored. Sending the same again can add it."`
}

// Unfinished reports whether the analysis is still to come.
func (r Receipt) Unfinished() bool { return r.Status == puppal.Pending }

// CheckIn stores a check-in, then waits for its analysis if it was asked to.
// confirmed logs a dose even if it seems to have been given already.
func (d Desk) CheckIn(ctx context.Context, r CheckInRequest, confirmed bool) (Receipt, error) {
	sub, err := d.submission(ctx, r)
	if err != nil {
		return Receipt{}, err
	}
	sub.Confirmed = confirmed
	// What has arrived is kept, even if its sender stops waiting.
	a := arrival{Desk: d, sub: sub, url: r.PhotoURL}
	if err := a.receive(context.WithoutCancel(ctx), r); err != nil {
		return Receipt{}, err
	}
	c := *a.stored
	err = d.await(ctx, r.Wait.Duration(AnalysisWait), func() (bool, error) {
		latest, err := d.Home.CheckIn(ctx, c.ID)
		if err == nil {
			c = latest
		}
		return c.Status != puppal.Pending, err
	})
	receipt := Receipt{CheckIn: CheckInOf(c), Duplicate: !a.fresh}
	if a.photoErr != nil {
		receipt.PhotoError = new(rest.ProblemOf(d.Language, a.photoErr))
	}
	return receipt, err
}

func (d Desk) submission(ctx context.Context, r CheckInRequest) (skills.Submission, error) {
	sub := skills.Submission{PetID: r.PetID, By: puppal.Person{Name: r.By}, Photo: r.Photo, Note: r.Note, Urgent: r.Urgent}
	pet, err := d.Home.Pet(ctx, r.PetID)
	if err != nil {
		return sub, err
	}
	var check puppal.Checker
	if r.PhotoURL != "" && len(r.Photo) > 0 {
		check.Fail(puppal.Invalid.Refuse("photo_url", "A check-in has one photo. Send either photo or photo_url.", "一次打卡只能有一张照片。请只发送 photo 或 photo_url。"))
	}
	check.Text("caregiver_note", &sub.Note, puppal.MaxText)
	sub.TakenAt, err = r.Timestamp.Time(pet.Zone(), "12:00")
	check.Fail(err)
	sub.Activities, err = r.Activities.For(pet.Profile)
	check.Fail(err)
	if r.Labels != nil {
		sub.Labels = new(rules.Observation(*r.Labels))
	}
	if r.PhotoURL == "" && len(r.Photo) == 0 && !saysMore(sub) {
		check.Fail(puppal.Invalid.Refuse("photo_url", "There is nothing to save. Send photo_url, photo, a note or an activity.", "没有可保存的内容。请发送 photo_url、photo、留言或活动。"))
	}
	return sub, check.Err
}

// saysMore reports whether a submission is worth keeping without its photo.
func saysMore(sub skills.Submission) bool {
	return sub.Note != "" || len(sub.Activities) > 0 || sub.Labels != nil || sub.Urgent
}

// An arrival is one delivery of a check-in, on its way into the store.
type arrival struct {
	Desk
	sub skills.Submission
	url string

	stored   *puppal.CheckIn
	fresh    bool
	photoErr error // why what is stored lacks the photo
}

func (a *arrival) receive(ctx context.Context, r CheckInRequest) (err error) {
	source, err := sourceOf(r)
	if err != nil {
		return err
	}
	if err := a.recognise(ctx, r, source); err != nil {
		return err
	}
	if a.stored == nil && source == Caregiver {
		if a.sub.CareID, err = a.session(ctx, r.PetID, r.CareID); err != nil {
			return err
		}
	}
	if a.stored != nil && !skills.LacksPhoto(*a.stored) {
		return nil
	}
	if a.url != "" {
		if err := a.download(ctx); err != nil {
			return err
		}
	}
	if a.photoErr == nil {
		if err := a.store(ctx); !a.blamePhoto(err) {
			return err
		}
	}
	if a.stored == nil && !saysMore(a.sub) {
		return a.photoErr
	}
	a.sub.Photo = nil
	return a.store(ctx)
}

func sourceOf(r CheckInRequest) (Source, error) {
	usual := Owner
	if r.CareID != "" {
		usual = Caregiver
	}
	source, err := rules.ParseLabel("source", cmp.Or(Source(r.Source), usual), Sources)
	return source, puppal.BadLabel(err)
}

// download fetches the photo. If that is slow, the rest is stored meanwhile, so that a worrying note alerts.
func (a *arrival) download(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = a.Fetcher.fetch(ctx, a.url)
		done <- err
	}()
	select {
	case a.photoErr = <-done:
	case <-time.After(noteGrace):
		if saysMore(a.sub) {
			if err := a.store(ctx); err != nil {
				return err
			}
		}
		a.photoErr = <-done
	}
	a.sub.Photo = data
	return nil
}

// store stores the submission or, if that was done before, adds its photo.
func (a *arrival) store(ctx context.Context) (err error) {
	var c puppal.CheckIn
	if a.stored == nil {
		if c, a.fresh, err = a.Home.Submit(ctx, a.sub); err != nil {
			return err
		}
		a.stored = &c
	}
	if len(a.sub.Photo) == 0 || !skills.LacksPhoto(*a.stored) {
		return nil
	}
	if c, err = a.Home.AttachPhoto(ctx, a.stored.ID, a.sub.Photo); err == nil {
		a.stored = &c
	}
	return err
}

// blamePhoto reports whether an error is the photo's fault, and if so keeps it.
func (a *arrival) blamePhoto(err error) bool {
	refusal, ok := errors.AsType[*puppal.Error](err)
	if !ok || refusal.Field != "photo" {
		return false
	}
	if a.photoErr = refusal; a.url != "" {
		a.photoErr = &puppal.Error{Kind: refusal.Kind, Field: "photo_url", Text: refusal.Text}
	}
	return true
}

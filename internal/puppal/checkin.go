package puppal

import (
	"cmp"
	"time"

	"satchel/internal/puppal/rules"
)

// A CheckIn is a photo, a note or a tap, and what was made of it.
type CheckIn struct {
	ID    string `json:"id"`
	PetID string `json:"dog_id"`
	// Key is the sender's name for it, so that a repeated delivery counts once.
	Key        string     `json:"key,omitempty"`
	TakenAt    time.Time  `json:"timestamp"`
	ReceivedAt time.Time  `json:"received_at"`
	Date       rules.Date `json:"date"`
	By         Person     `json:"by,omitzero"`
	CareID     string     `json:"care_session_id,omitempty"` // set if a sitter made it

	Photo      *Photo     `json:"photo,omitempty"`
	Note       string     `json:"note,omitempty"`
	Activities []Activity `json:"activities,omitempty"`
	Urgent     bool       `json:"urgent,omitempty"`

	Status Status `json:"status"`
	// ModelError says why the model's last try at the photo failed.
	ModelError string `json:"model_error,omitempty"`
	// Seen is what Model saw. Labels are a person's, and overrule it.
	Model     string             `json:"model,omitempty"`
	Seen      *rules.Observation `json:"model_labels,omitempty"`
	Labels    *rules.Observation `json:"person_labels,omitempty"`
	Inferred  []rules.Quote      `json:"inferred,omitempty"`
	Dismissed []rules.Code       `json:"dismissed,omitempty"`

	Result rules.Assessment `json:"result"`
	// Alerted says whether it was pushed to the owner.
	Alerted  bool        `json:"alerted_owner"`
	Unlocked []Milestone `json:"unlocked,omitempty"`

	// Message is PupPal's, and EditedMessage a person's version of it.
	Message       string `json:"message"`
	EditedMessage string `json:"edited_message,omitempty"`
}

// A Status says how far a check-in's photo has come. Its note is scored at once.
type Status string

// The statuses.
const (
	Logged      Status = "logged"       // there is no photo and no label
	Pending     Status = "pending"      // waiting for the model
	Analysed    Status = "analysed"     // by the model or a person
	NotAnalysed Status = "not_analysed" // there is no model, or it failed and will be asked again
	Unusable    Status = "unusable"     // no pet can be made out: take another
)

// Observation returns the labels that count, if there are any.
func (c CheckIn) Observation() *rules.Observation { return cmp.Or(c.Labels, c.Seen) }

// Awaits returns the next thing to be done with the check-in's photo, if there is one.
func (c CheckIn) Awaits() TaskKind {
	switch {
	case c.Photo == nil || c.Photo.Unreadable:
		return ""
	case !c.Photo.Developed():
		return DevelopPhoto
	case c.Observation() == nil:
		return ObservePhoto
	}
	return ""
}

// Reading returns what the check-in adds to the statistics.
func (c CheckIn) Reading() rules.Reading {
	reading := c.Result.Reading()
	reading.HasPhoto = c.Photo != nil
	for _, activity := range c.Activities {
		if activity.Kind == Weighing {
			reading.WeightKg = &activity.WeightKg
		}
	}
	return reading
}

// A Photo describes a check-in's files. The upload is kept only until the two
// prints, which have no location, are made from it.
type Photo struct {
	// Upload, Full and Thumb are the SHA-256 digests of the files.
	Upload string `json:"upload_sha256"`
	Full   string `json:"sha256,omitempty"`
	Thumb  string `json:"thumb_sha256,omitempty"`
	Width  int    `json:"width,omitempty"`
	Height int    `json:"height,omitempty"`
	// Unreadable marks an upload that turned out to be damaged.
	Unreadable bool `json:"unreadable,omitempty"`
}

// Developed reports whether there are prints to show.
func (p *Photo) Developed() bool { return p != nil && p.Full != "" }

// A Size names one of a photo's files, by the end of its key.
type Size string

// The sizes.
const (
	UploadSize Size = ".upload"
	FullSize   Size = ".jpg"
	ThumbSize  Size = ".thumb.jpg"
)

// Files returns the digest of each file that the photo should have.
func (p *Photo) Files() map[Size]string {
	switch {
	case p == nil:
		return nil
	case p.Developed():
		return map[Size]string{FullSize: p.Full, ThumbSize: p.Thumb}
	}
	return map[Size]string{UploadSize: p.Upload}
}

// Key returns the name of a check-in's file in the photo store.
func (s Size) Key(household, checkInID string) string {
	return household + "/" + checkInID[:2] + "/" + checkInID + string(s)
}

// An Activity is something that was done for a pet.
type Activity struct {
	Kind    ActivityKind `json:"kind"`
	Outcome Outcome      `json:"outcome,omitempty"` // of a meal or a dose
	// Due is the scheduled meal or dose that this is, if any.
	Due        time.Time `json:"due,omitzero"`
	Medication string    `json:"medication,omitempty"`
	WeightKg   float64   `json:"weight,omitempty"`
	// Source is a button, unless it was read in the note or seen in the photo.
	Source rules.Source `json:"source,omitempty"`
}

// An ActivityKind is a sort of activity.
type ActivityKind string

// The kinds that get special treatment.
const (
	Feeding  ActivityKind = "meal"
	Dosing   ActivityKind = "medication"
	Weighing ActivityKind = "weight"
)

// ActivityKinds lists every kind.
var ActivityKinds = []ActivityKind{Feeding, Dosing, "walk", "toilet", "play", "water", "sleep", "grooming", "training", "vet", Weighing}

// An Outcome says how a meal or a dose went.
type Outcome string

// The outcomes of a meal, then those of a dose.
const (
	Eaten   Outcome = "eaten"
	Partial Outcome = "partial"
	Refused Outcome = "refused"

	Given  Outcome = "given"
	Missed Outcome = "missed"
)

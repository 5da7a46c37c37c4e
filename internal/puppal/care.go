package puppal

import (
	"slices"
	"time"

	"satchel/internal/puppal/lang"
)

// A Care is a session in which a sitter looks after some pets.
type Care struct {
	ID string `json:"id"`
	CarePlan
	CreatedAt time.Time `json:"created_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	EndReason EndReason `json:"end_reason,omitempty"`

	// Code is in the sitter's link, and opens nothing without the PIN.
	// The rest is for the store alone.
	Code        string    `json:"care_code"`
	PINHash     string    `json:"pin_hash,omitempty"`
	Failures    int       `json:"pin_failures,omitempty"`
	LockedUntil time.Time `json:"locked_until,omitzero"`
}

// A CarePlan is what the owner decides about a session.
type CarePlan struct {
	PetIDs   []string  `json:"dog_ids"`
	Sitter   string    `json:"caregiver_name,omitempty"`
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"expires_at"`
	// Away means that the pets stay somewhere other than home.
	Away  bool   `json:"away,omitempty"`
	Notes string `json:"notes,omitempty"` // for the handbook, word for word
	// Language is the handbook's and the reminders'.
	Language lang.Language `json:"language"`
	// SilenceHours is how many waking hours may pass without a check-in.
	SilenceHours int `json:"silence_hours"`
}

// An EndReason says why a session ended.
type EndReason string

// The reasons.
const (
	Manual  EndReason = "manual"
	Expired EndReason = "expired"
)

// A CareStatus says where a session stands.
type CareStatus string

// The statuses.
const (
	CarePlanned CareStatus = "planned"
	CareActive  CareStatus = "active"
	CareEnded   CareStatus = "ended"
)

// Status goes by the clock, so a session is over on time even if nothing has recorded that yet.
func (c Care) Status(now time.Time) CareStatus {
	switch {
	case !c.EndedAt.IsZero() || !now.Before(c.EndsAt):
		return CareEnded
	case now.Before(c.StartsAt):
		return CarePlanned
	}
	return CareActive
}

// Until returns when the session ended, or will.
func (c Care) Until() time.Time {
	if c.EndedAt.IsZero() {
		return c.EndsAt
	}
	return c.EndedAt
}

// Covers reports whether a pet is one of the session's.
func (c CarePlan) Covers(petID string) bool { return slices.Contains(c.PetIDs, petID) }

// A Handbook tells a sitter how to look after one pet. It has no emergency contact.
type Handbook struct {
	PetID       string        `json:"dog_id"`
	Language    lang.Language `json:"language"`
	GeneratedAt time.Time     `json:"generated_at"`

	// The facts are the owner's, copied by code.
	Name        string       `json:"name"`
	Feeding     []Meal       `json:"feeding"`
	Medications []Medication `json:"medications"`
	Allergies   []string     `json:"allergies"`
	Vet         Contact      `json:"vet"`
	Behavior    string       `json:"behavior,omitempty"`
	Notes       string       `json:"notes,omitempty"`

	Prose
	// Text is the whole of it, as plain text.
	Text string `json:"text"`
}

// Prose is the part of a handbook that a model may write.
type Prose struct {
	Tips         []string `json:"behavior_tips"`
	Instructions string   `json:"checkin_instructions"`
	Closing      string   `json:"closing"`
	Author       Author   `json:"written_by"`
}

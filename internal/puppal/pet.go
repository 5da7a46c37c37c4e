package puppal

import (
	"sync"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zones of their own

	"satchel/internal/puppal/rules"
)

// A Pet is a dog or a cat. Its ID is unique within its household.
type Pet struct {
	ID string `json:"id"`
	Profile
	CreatedAt time.Time `json:"created_at"`
	// Scheduled says when each of its meal and dose times was added, by [Slot.Name].
	Scheduled map[string]time.Time `json:"scheduled,omitempty"`
	// Since is the date of the earliest check-in.
	Since rules.Date `json:"first_check_in,omitempty"`
	// Unlocked says when each milestone was reached.
	Unlocked map[Milestone]time.Time `json:"unlocked,omitempty"`

	NextReview time.Time `json:"next_review_at"`
	NextVoice  time.Time `json:"next_voice_at"`
}

// A Profile is what the owner says about a pet.
type Profile struct {
	Name     string        `json:"name"`
	Species  rules.Species `json:"species"`
	Breed    string        `json:"breed,omitempty"`
	Age      string        `json:"age,omitempty"`
	WeightKg float64       `json:"weight,omitempty"`
	Timezone string        `json:"timezone"` // an IANA name

	Feeding     []Meal       `json:"feeding"`
	Medications []Medication `json:"medications"`
	Allergies   []string     `json:"allergies"`
	Behavior    string       `json:"behavior,omitempty"`
	Vet         Contact      `json:"vet,omitzero"`
	// EmergencyContact is never shown to a sitter or a model.
	EmergencyContact Contact `json:"emergency_contact,omitzero"`

	Personality Personality `json:"personality,omitzero"`
	// Muted are the signs of a chronic condition, which raise nothing.
	Muted []rules.Code `json:"muted,omitempty"`
}

// A Meal is a regular feeding. One without a time is in the handbook, but is never due.
type Meal struct {
	Time   rules.Clock `json:"time,omitempty"`
	Food   string      `json:"food,omitempty"`
	Amount string      `json:"amount,omitempty"`
	Notes  string      `json:"notes,omitempty"`
}

// A Medication is a medicine and its daily times. One without times is never due.
type Medication struct {
	Name   string        `json:"name"`
	Dosage string        `json:"dosage,omitempty"`
	Times  []rules.Clock `json:"times,omitempty"`
	Notes  string        `json:"notes,omitempty"`
}

// A Contact is someone to call.
type Contact struct {
	Name    string `json:"name,omitempty"`
	Phone   string `json:"phone,omitempty"`
	Address string `json:"address,omitempty"`
}

// A Personality is how the pet speaks in its morning voice.
type Personality struct {
	Tone     string   `json:"tone,omitempty"`
	AgeVoice string   `json:"age_voice,omitempty"`
	Traits   []string `json:"traits,omitempty"`
}

var zones sync.Map // name to *time.Location, since loading one reads a file

// Zone returns the time zone of a clean profile.
func (p Profile) Zone() *time.Location {
	if zone, ok := zones.Load(p.Timezone); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(p.Timezone)
	if err != nil {
		return time.UTC
	}
	zones.Store(p.Timezone, zone)
	return zone
}

// Date returns the pet's date at an instant.
func (p Profile) Date(t time.Time) rules.Date { return rules.DateOf(t, p.Zone()) }

// A State is how a pet is doing now.
type State struct {
	// Happiness and Energy are moving averages.
	Happiness *float64 `json:"happiness"`
	Energy    *float64 `json:"energy"`
	// Health is that of HealthDate, the latest day of the past week that has one.
	Health      *float64   `json:"health_score"`
	HealthDate  rules.Date `json:"health_date,omitempty"`
	LastPhotoAt *time.Time `json:"last_photo_at"`
	PhotosToday int        `json:"photo_count_today"`
	// Learning is true until there is a baseline.
	Learning bool `json:"still_learning"`
}

// A Milestone is something that PupPal becomes able to do for a pet.
type Milestone string

// The milestones.
const (
	FirstCheckIn  Milestone = "check_in"
	FirstHealth   Milestone = "health_score"
	FirstTrend    Milestone = "trend"
	FirstBaseline Milestone = "baseline"
	FirstActivity Milestone = "activity"
	FirstFeeding  Milestone = "feeding"
	FirstWeight   Milestone = "weight"
	FirstReview   Milestone = "review"
	FirstVoice    Milestone = "voice"
	FirstHandbook Milestone = "handbook"
	FirstSitter   Milestone = "care_monitor"
)

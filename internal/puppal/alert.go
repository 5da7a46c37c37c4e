package puppal

import (
	"time"

	"satchel/internal/puppal/rules"
)

// An Alert is a message in an inbox. It is stored in the transaction that raises
// it, together with a [Delivery] for each place that it should go to.
type Alert struct {
	ID string `json:"id"`
	// Key names the occasion, which raises at most one alert.
	Key       string         `json:"key"`
	Kind      AlertKind      `json:"kind"`
	Severity  rules.Severity `json:"severity"`
	At        time.Time      `json:"at"`
	PetID     string         `json:"dog_id,omitempty"`
	CheckInID string         `json:"check_in_id,omitempty"`
	CareID    string         `json:"care_session_id,omitempty"`
	Date      rules.Date     `json:"date,omitempty"` // of a review or a voice

	Title    string          `json:"title"`
	Body     string          `json:"body"`
	Findings []rules.Finding `json:"findings,omitempty"`

	// Push is false for an alert that is only listed.
	Push   bool      `json:"push"`
	ReadAt time.Time `json:"read_at,omitzero"`
}

// An AlertKind says what an alert is about.
type AlertKind string

// The kinds.
const (
	CheckInAlert    AlertKind = "check_in"
	ReviewAlert     AlertKind = "review"
	SummaryAlert    AlertKind = "care_summary"
	VoiceAlert      AlertKind = "voice"
	AdaptationAlert AlertKind = "adaptation"
	SilenceAlert    AlertKind = "silence"
	OverdueAlert    AlertKind = "overdue"
	DoubleDoseAlert AlertKind = "double_dose"
	ExpiryAlert     AlertKind = "care_expiring"
	CareEndAlert    AlertKind = "care_ended"
	LockoutAlert    AlertKind = "pin_lockout"
	DowntimeAlert   AlertKind = "downtime"
	Reminder        AlertKind = "reminder" // the only kind for the sitter
)

// An Inbox is where alerts of some kinds are listed.
type Inbox string

// The inboxes.
const (
	OwnerInbox  Inbox = "owner"
	SitterInbox Inbox = "sitter"
	VoiceInbox  Inbox = "voice"
)

// Inbox returns where alerts of this kind are listed.
func (k AlertKind) Inbox() Inbox {
	switch k {
	case Reminder:
		return SitterInbox
	case VoiceAlert:
		return VoiceInbox
	}
	return OwnerInbox
}

// Path returns the app's page for the alert.
func (a Alert) Path() string {
	switch {
	case a.Kind == Reminder:
		return "/sit"
	case a.CheckInID != "":
		return "/check-ins/" + a.CheckInID
	case a.Date != "":
		return "/pets/" + a.PetID + "/days/" + string(a.Date)
	case a.CareID != "":
		return "/care/" + a.CareID
	}
	return "/alerts"
}

// A Delivery is one alert on its way to one channel or phone.
type Delivery struct {
	ID      string `json:"id"`
	AlertID string `json:"alert_id"`
	// To is the ID of a [Channel] or a [Phone], and Label a harmless name for it.
	To    string        `json:"to"`
	Label string        `json:"label"`
	State DeliveryState `json:"state"`
	Error string        `json:"error,omitempty"` // of the last try
}

// A DeliveryState says how far a delivery has come.
type DeliveryState string

// The states.
const (
	Sending   DeliveryState = "sending"
	Sent      DeliveryState = "sent"
	Abandoned DeliveryState = "abandoned"
)

// A Review is a pet's nightly review. There is one for each date, which late check-ins revise.
type Review struct {
	PetID string `json:"dog_id"`
	rules.Review
	Message   string    `json:"message"`
	CreatedAt time.Time `json:"created_at"`
}

// A Voice is what a pet says on a morning, about the day before. There is one for each date.
type Voice struct {
	PetID  string     `json:"dog_id"`
	Date   rules.Date `json:"date"`
	Text   string     `json:"text"`
	Mood   Mood       `json:"mood"`
	Author Author     `json:"written_by"`
	// Yesterday is the review that it was written from.
	Yesterday rules.Review `json:"inputs"`
	CreatedAt time.Time    `json:"created_at"`
}

// A Mood is the spirit of a voice. Code picks it.
type Mood string

// The moods.
const (
	Cheerful Mood = "cheerful"
	Calm     Mood = "calm"
	Subdued  Mood = "subdued"
	Unwell   Mood = "unwell"  // after a high or critical alert
	Wistful  Mood = "wistful" // after a day without a check-in
)

package puppal

import (
	"time"

	"satchel/internal/puppal/lang"
)

// HomeID is the household that every installation starts with. It is the operator's
// own, so it alone may name private addresses and use the machine's Hermes.
const HomeID = "home"

// A Household is the people who share some pets. Nothing crosses between two of them.
type Household struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	// Language is that of stored messages and notifications.
	Language lang.Language `json:"language"`
	// Sample marks made-up data.
	Sample bool `json:"sample,omitempty"`

	// The rest holds secrets. Without a model of its own a household uses the server's.
	Model    Model     `json:"model,omitzero"`
	Channels []Channel `json:"channels,omitempty"`
}

// A Model is an OpenAI-compatible endpoint.
type Model struct {
	URL  string `json:"url"`
	Name string `json:"name"`
	Key  string `json:"key,omitempty"`
}

// A Channel is somewhere that the owner's notifications go.
type Channel struct {
	ID string `json:"id"`
	// URL is one of shoutrrr's, or [HermesScheme] and a target of "hermes send".
	URL string `json:"url"`
}

// HermesScheme begins the URL of a channel that goes through Hermes, as in "hermes:telegram".
const HermesScheme = "hermes:"

// A Phone is a browser that has subscribed to Web Push, for a member or for a sitter.
type Phone struct {
	ID       string `json:"id"`
	UserID   string `json:"user_id,omitempty"`
	CareID   string `json:"care_session_id,omitempty"`
	Endpoint string `json:"endpoint"`
	P256dh   string `json:"p256dh"`
	Auth     string `json:"auth"`
}

// A Person is whoever made a check-in. Only a member has a UserID.
type Person struct {
	Name   string `json:"name,omitempty"`
	UserID string `json:"user_id,omitempty"`
}

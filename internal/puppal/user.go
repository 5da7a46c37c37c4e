package puppal

import "time"

// A User is a member of a household.
type User struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Login is unique in the installation, and in lower case.
	Login        string `json:"login"`
	PasswordHash string `json:"password_hash"`
	// An Admin also manages the household's members, settings and tokens, and may delete a pet.
	Admin     bool      `json:"admin,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// A Credential is what a token stands for. The token itself is never stored.
type Credential struct {
	Digest    string         `json:"digest"`
	Kind      CredentialKind `json:"kind"`
	Name      string         `json:"name,omitempty"` // of an API token or an invitation
	CreatedAt time.Time      `json:"created_at"`
	ExpiresAt time.Time      `json:"expires_at,omitzero"`

	UserID string `json:"user_id,omitempty"`
	CareID string `json:"care_session_id,omitempty"`
	Admin  bool   `json:"admin,omitempty"` // what an invitation makes of whoever accepts it
}

// A CredentialKind says what a token opens.
type CredentialKind string

// The kinds.
const (
	MemberSession CredentialKind = "member"
	SitterSession CredentialKind = "sitter"
	Invitation    CredentialKind = "invitation"
	APIToken      CredentialKind = "api"
)

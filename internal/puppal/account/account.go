// Package account says who a request is from: a member, a sitter or a program.
//
// A token is shown once and stored only as its digest. Sign-ins and rate limits
// are in the database, so they hold across nodes and restarts.
package account

import (
	"context"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
)

// How long tokens last. A member's sign-in is renewed as it is used.
const (
	SessionLife    = 90 * 24 * time.Hour
	InvitationLife = 7 * 24 * time.Hour
)

// Accounts manages the people and tokens of every household.
type Accounts struct {
	Store *store.Store
	Now   func() time.Time
}

// An Identity is who holds a token.
type Identity struct {
	Household string
	puppal.Credential
	User puppal.User // of a member's session
	// Care is that of a sitter's session. It may be over or yet to start: check its status.
	Care puppal.Care
}

// ErrUnknownToken is the refusal for a token that is wrong, expired or revoked.
var ErrUnknownToken = puppal.Unauthorized.Refuse("",
	"This link or token is wrong, has expired or was revoked. Ask for a new one.", "该链接或令牌无效、已过期或已被撤销，请重新获取。")

// Identify returns the holder of a token, which must be of one of some kinds.
func (a Accounts) Identify(ctx context.Context, token string, kinds ...puppal.CredentialKind) (who Identity, err error) {
	found, err := a.Store.CredentialByDigest(ctx, secret.Digest(token))
	if err != nil && puppal.KindOf(err) != puppal.NotFound {
		return who, err
	}
	c, now := found.Record, a.Now()
	if err != nil || !slices.Contains(kinds, c.Kind) || !c.ExpiresAt.IsZero() && !now.Before(c.ExpiresAt) {
		return who, ErrUnknownToken
	}
	who = Identity{Household: found.Household, Credential: c}
	switch records := a.Store.In(who.Household); c.Kind {
	case puppal.SitterSession:
		who.Care, err = records.Care(ctx, c.CareID)
	case puppal.MemberSession:
		if who.User, err = records.User(ctx, c.UserID); err == nil && c.ExpiresAt.Sub(now) < SessionLife/2 {
			err = a.renew(ctx, who)
		}
	}
	if puppal.KindOf(err) == puppal.NotFound {
		return Identity{}, ErrUnknownToken
	}
	return who, err
}

func (a Accounts) renew(ctx context.Context, who Identity) error {
	who.ExpiresAt = a.Now().Add(SessionLife)
	return a.Store.Update(ctx, who.Household, func(tx *store.Tx) error {
		if err := tx.DeleteCredential(ctx, who.Digest); err != nil { // it was revoked meanwhile
			return err
		}
		return tx.PutCredential(ctx, who.Credential)
	})
}

// Revoke ends the credential that has a digest.
func (a Accounts) Revoke(ctx context.Context, household, digest string) error {
	return a.Store.Update(ctx, household, func(tx *store.Tx) error { return tx.DeleteCredential(ctx, digest) })
}

// IssueAPIToken returns a new token with which a program acts for a household until it is revoked.
func (a Accounts) IssueAPIToken(ctx context.Context, household, name string) (string, error) {
	var c puppal.Checker
	if c.Required("name", &name); c.Err != nil {
		return "", c.Err
	}
	return a.grant(ctx, household, puppal.Credential{Kind: puppal.APIToken, Name: name})
}

// IssueSitterSession returns a token for a sitter who has given the right code and PIN.
// It outlasts any session, so that an extension keeps it and an end can be explained.
func (a Accounts) IssueSitterSession(ctx context.Context, household, careID string) (string, error) {
	return a.grant(ctx, household, puppal.Credential{Kind: puppal.SitterSession, CareID: careID, ExpiresAt: a.Now().AddDate(1, 0, 0)})
}

// Invite returns a token with which one person can join a household.
func (a Accounts) Invite(ctx context.Context, household, name string, admin bool) (string, error) {
	var c puppal.Checker
	if c.Line("name", &name, puppal.MaxName); c.Err != nil {
		return "", c.Err
	}
	return a.grant(ctx, household, puppal.Credential{Kind: puppal.Invitation, Name: name, Admin: admin, ExpiresAt: a.Now().Add(InvitationLife)})
}

// SetUpToken returns an invitation for a household's first member, or "" if it has one.
// Accepting it voids every other.
func (a Accounts) SetUpToken(ctx context.Context, household string) (string, error) {
	if users, err := a.Store.In(household).Users(ctx); err != nil || len(users) > 0 {
		return "", err
	}
	return a.Invite(ctx, household, "", true)
}

func (a Accounts) grant(ctx context.Context, household string, c puppal.Credential) (token string, err error) {
	err = a.Store.Update(ctx, household, func(tx *store.Tx) error {
		token, err = a.issue(ctx, tx, c)
		return err
	})
	return token, err
}

func (a Accounts) issue(ctx context.Context, tx *store.Tx, c puppal.Credential) (string, error) {
	token := secret.Token()
	c.Digest, c.CreatedAt = secret.Digest(token), a.Now()
	return token, tx.PutCredential(ctx, c)
}

// A Limit is how often something may be tried.
type Limit struct {
	Name   string
	Uses   int
	Window time.Duration
}

// Spend counts a try by someone, such as a client's address, and refuses one too many.
func (a Accounts) Spend(ctx context.Context, limit Limit, by string) error {
	uses, err := a.Store.CountUse(ctx, limit.key(by), a.Now(), limit.Window)
	if err == nil && uses > limit.Uses {
		return puppal.TooMany.Refuse("", "That is more than %d tries. Wait %d minutes, then try again.", "尝试次数已超过 %d 次，请 %d 分钟后再试。",
			limit.Uses, int(limit.Window.Minutes()))
	}
	return err
}

// key hides who it was, since people type passwords into the box for their name.
func (l Limit) key(by string) string { return l.Name + ":" + secret.Digest(by) }

package store

import (
	"context"

	"satchel/internal/puppal"
)

// UserByLogin finds a user in any household.
func (s *Store) UserByLogin(ctx context.Context, login string) (Owned[puppal.User], error) {
	return anywhere[puppal.User](ctx, s, `SELECT household_id, data FROM users WHERE login = $1`, login)
}

// User returns a member.
func (r Records) User(ctx context.Context, id string) (puppal.User, error) {
	return one[puppal.User](ctx, r, `SELECT data FROM users WHERE household_id = $1 AND id = $2`, id)
}

// Users returns the members, oldest first.
func (r Records) Users(ctx context.Context) ([]puppal.User, error) {
	return all[puppal.User](ctx, r, `SELECT data FROM users WHERE household_id = $1 ORDER BY created_at, id`)
}

// PutUser stores a member.
func (tx *Tx) PutUser(ctx context.Context, u puppal.User) error {
	return tx.put(ctx, "users", columns{"id": u.ID}, columns{"login": u.Login, "created_at": u.CreatedAt, "data": document{u}})
}

// DeleteUser deletes a member, with their sign-ins and phones.
func (tx *Tx) DeleteUser(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM users WHERE household_id = $1 AND id = $2`, id)
}

// CredentialByDigest finds a credential in any household. It may have expired.
func (s *Store) CredentialByDigest(ctx context.Context, digest string) (Owned[puppal.Credential], error) {
	return anywhere[puppal.Credential](ctx, s, `SELECT household_id, data FROM credentials WHERE digest = $1`, digest)
}

// Credentials returns those of one kind, oldest first.
func (r Records) Credentials(ctx context.Context, kind puppal.CredentialKind) ([]puppal.Credential, error) {
	return all[puppal.Credential](ctx, r, `SELECT data FROM credentials WHERE household_id = $1 AND kind = $2 ORDER BY created_at, digest`, kind)
}

// PutCredential stores a credential.
func (tx *Tx) PutCredential(ctx context.Context, c puppal.Credential) error {
	return tx.put(ctx, "credentials", columns{"digest": c.Digest}, columns{
		"kind": c.Kind, "user_id": nullable(c.UserID), "care_id": nullable(c.CareID),
		"created_at": c.CreatedAt, "expires_at": nullable(c.ExpiresAt), "data": document{c},
	})
}

// DeleteCredential deletes a credential, which must exist.
func (tx *Tx) DeleteCredential(ctx context.Context, digest string) error {
	_, err := one[puppal.Credential](ctx, tx.Records, `DELETE FROM credentials WHERE household_id = $1 AND digest = $2 RETURNING data`, digest)
	return err
}

// SignOutUser deletes a member's sign-ins, and the phones that they subscribed.
func (tx *Tx) SignOutUser(ctx context.Context, id string) error {
	if err := tx.exec(ctx, `DELETE FROM phones WHERE household_id = $1 AND user_id = $2`, id); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM credentials WHERE household_id = $1 AND user_id = $2`, id)
}

// SignOutSitters does the same for a care session.
func (tx *Tx) SignOutSitters(ctx context.Context, careID string) error {
	if err := tx.exec(ctx, `DELETE FROM phones WHERE household_id = $1 AND care_id = $2`, careID); err != nil {
		return err
	}
	return tx.exec(ctx, `DELETE FROM credentials WHERE household_id = $1 AND care_id = $2`, careID)
}

// Phones returns those of a care session's sitters or, with no session, of the members.
func (r Records) Phones(ctx context.Context, careID string) ([]puppal.Phone, error) {
	return all[puppal.Phone](ctx, r, `SELECT data FROM phones WHERE household_id = $1 AND coalesce(care_id, '') = $2 ORDER BY id`, careID)
}

// Phone returns a phone.
func (r Records) Phone(ctx context.Context, id string) (puppal.Phone, error) {
	return one[puppal.Phone](ctx, r, `SELECT data FROM phones WHERE household_id = $1 AND id = $2`, id)
}

// PutPhone stores a phone.
func (tx *Tx) PutPhone(ctx context.Context, p puppal.Phone) error {
	return tx.put(ctx, "phones", columns{"id": p.ID}, columns{"user_id": nullable(p.UserID), "care_id": nullable(p.CareID), "data": document{p}})
}

// DeletePhone deletes a phone.
func (tx *Tx) DeletePhone(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM phones WHERE household_id = $1 AND id = $2`, id)
}

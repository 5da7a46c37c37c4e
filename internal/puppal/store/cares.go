package store

import (
	"context"

	"satchel/internal/puppal"
)

// Care returns a care session.
func (r Records) Care(ctx context.Context, id string) (puppal.Care, error) {
	care, err := one[puppal.Care](ctx, r, `SELECT data FROM cares WHERE household_id = $1 AND id = $2`, id)
	if puppal.KindOf(err) == puppal.NotFound {
		err = puppal.NotFound.Refuse("care_session_id", "There is no care session %.70q. Check the ID, or start care first.", "没有 ID 为 %.70q 的寄养。请核对 ID，或先开始寄养。", id)
	}
	return care, err
}

// Cares returns the sessions of a pet or, with no pet, of all: the latest first.
func (r Records) Cares(ctx context.Context, petID string) ([]puppal.Care, error) {
	var f filter
	f.and(petID != "", "id IN (SELECT care_id FROM handbooks WHERE household_id = $1 AND pet_id = ?)", petID)
	return all[puppal.Care](ctx, r, `SELECT data FROM cares WHERE household_id = $1`+f.where+` ORDER BY starts_at DESC, id`, f.args...)
}

// OpenCares is [Records.Cares] for those whose end has not been recorded.
func (r Records) OpenCares(ctx context.Context, petID string) ([]puppal.Care, error) {
	var f filter
	f.and(petID != "", "id IN (SELECT care_id FROM handbooks WHERE household_id = $1 AND pet_id = ?)", petID)
	return all[puppal.Care](ctx, r, `SELECT data FROM cares WHERE household_id = $1 AND is_open = 1`+f.where+` ORDER BY starts_at DESC, id`, f.args...)
}

// OpenCares returns every household's sessions whose end has not been recorded.
func (s *Store) OpenCares(ctx context.Context) ([]Owned[puppal.Care], error) {
	return across[puppal.Care](ctx, s, `SELECT household_id, data FROM cares WHERE is_open = 1`)
}

// CareByCode finds a session in any household.
func (s *Store) CareByCode(ctx context.Context, code string) (Owned[puppal.Care], error) {
	return anywhere[puppal.Care](ctx, s, `SELECT household_id, data FROM cares WHERE code = $1`, code)
}

// PutCare stores a session. Each of its pets must also be given a handbook.
func (tx *Tx) PutCare(ctx context.Context, c puppal.Care) error {
	return tx.put(ctx, "cares", columns{"id": c.ID}, columns{"code": c.Code, "starts_at": c.StartsAt, "is_open": c.EndedAt.IsZero(), "data": document{c}})
}

// DeleteCare deletes a session, with its handbooks, alerts and sign-ins.
func (tx *Tx) DeleteCare(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM cares WHERE household_id = $1 AND id = $2`, id)
}

// Handbook returns a pet's handbook for a session.
func (r Records) Handbook(ctx context.Context, careID, petID string) (puppal.Handbook, error) {
	return one[puppal.Handbook](ctx, r, `SELECT data FROM handbooks WHERE household_id = $1 AND care_id = $2 AND pet_id = $3`, careID, petID)
}

// PutHandbook stores a handbook.
func (tx *Tx) PutHandbook(ctx context.Context, careID string, h puppal.Handbook) error {
	return tx.put(ctx, "handbooks", columns{"care_id": careID, "pet_id": h.PetID}, columns{"data": document{h}})
}

package store

import "context"

// AwaitNothing takes a pet's check-ins out of [Records.Unfinished], until each is next stored.
func (tx *Tx) AwaitNothing(ctx context.Context, petID string) error {
	return tx.exec(ctx, `UPDATE check_ins SET awaits = NULL WHERE household_id = $1 AND pet_id = $2 AND awaits IS NOT NULL`, petID)
}

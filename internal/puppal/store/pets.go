package store

import (
	"context"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// Pet returns a pet.
func (r Records) Pet(ctx context.Context, id string) (puppal.Pet, error) {
	pet, err := one[puppal.Pet](ctx, r, `SELECT data FROM pets WHERE household_id = $1 AND id = $2`, id)
	if puppal.KindOf(err) == puppal.NotFound {
		err = puppal.NotFound.Refuse("dog_id", "There is no pet %.70q. Check the ID, or add the pet first.", "没有 ID 为 %.70q 的宠物。请核对 ID，或先添加宠物。", id)
	}
	return pet, err
}

// Pets returns the pets, in the order in which they were added.
func (r Records) Pets(ctx context.Context) ([]puppal.Pet, error) {
	return all[puppal.Pet](ctx, r, `SELECT data FROM pets WHERE household_id = $1 ORDER BY created_at, id`)
}

// PutPet stores a pet.
func (tx *Tx) PutPet(ctx context.Context, p puppal.Pet) error {
	due := min(p.NextReview.UnixMilli(), p.NextVoice.UnixMilli())
	return tx.put(ctx, "pets", columns{"id": p.ID}, columns{"created_at": p.CreatedAt, "due_at": due, "data": document{p}})
}

// DeletePet deletes a pet and all its records.
func (tx *Tx) DeletePet(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM pets WHERE household_id = $1 AND id = $2`, id)
}

// DuePets returns the IDs of the pets whose review or voice is due.
func (s *Store) DuePets(ctx context.Context, now time.Time) (due []Owned[string], err error) {
	var pet Owned[string]
	err = scan(ctx, s.reader, `SELECT household_id, id FROM pets WHERE due_at <= $1`, []any{now}, []any{&pet.Household, &pet.Record}, func() error {
		due = append(due, pet)
		return nil
	})
	return due, err
}

// A pet's days, reviews and voices are each kept by date. The ranges include both
// ends, run oldest first and skip dates that have no record.

const (
	onDate    = ` WHERE household_id = $1 AND pet_id = $2 AND day = $3`
	dateRange = ` WHERE household_id = $1 AND pet_id = $2 AND day BETWEEN $3 AND $4 ORDER BY day`
)

// Days returns the statistics of a range of dates.
func (r Records) Days(ctx context.Context, petID string, from, to rules.Date) ([]rules.Day, error) {
	return all[rules.Day](ctx, r, `SELECT data FROM days`+dateRange, petID, from, to)
}

// PutDay stores a date's statistics.
func (tx *Tx) PutDay(ctx context.Context, petID string, day rules.Day) error {
	return tx.put(ctx, "days", columns{"pet_id": petID, "day": day.Date}, columns{"data": document{day}})
}

// Review returns the review of a date.
func (r Records) Review(ctx context.Context, petID string, date rules.Date) (puppal.Review, error) {
	return one[puppal.Review](ctx, r, `SELECT data FROM reviews`+onDate, petID, date)
}

// Reviews returns those of a range of dates.
func (r Records) Reviews(ctx context.Context, petID string, from, to rules.Date) ([]puppal.Review, error) {
	return all[puppal.Review](ctx, r, `SELECT data FROM reviews`+dateRange, petID, from, to)
}

// PutReview stores a review.
func (tx *Tx) PutReview(ctx context.Context, review puppal.Review) error {
	return tx.put(ctx, "reviews", columns{"pet_id": review.PetID, "day": review.Date}, columns{"data": document{review}})
}

// Voice returns the voice of a morning.
func (r Records) Voice(ctx context.Context, petID string, date rules.Date) (puppal.Voice, error) {
	return one[puppal.Voice](ctx, r, `SELECT data FROM voices`+onDate, petID, date)
}

// Voices returns those of a range of dates.
func (r Records) Voices(ctx context.Context, petID string, from, to rules.Date) ([]puppal.Voice, error) {
	return all[puppal.Voice](ctx, r, `SELECT data FROM voices`+dateRange, petID, from, to)
}

// PutVoice stores a voice.
func (tx *Tx) PutVoice(ctx context.Context, voice puppal.Voice) error {
	return tx.put(ctx, "voices", columns{"pet_id": voice.PetID, "day": voice.Date}, columns{"data": document{voice}})
}

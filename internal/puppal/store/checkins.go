package store

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// CheckIn returns a check-in.
func (r Records) CheckIn(ctx context.Context, id string) (puppal.CheckIn, error) {
	return one[puppal.CheckIn](ctx, r, `SELECT data FROM check_ins WHERE household_id = $1 AND id = $2`, id)
}

// CheckInByKey returns the check-in that its sender gave a key.
func (r Records) CheckInByKey(ctx context.Context, petID, key string) (puppal.CheckIn, error) {
	return one[puppal.CheckIn](ctx, r, `SELECT data FROM check_ins WHERE household_id = $1 AND pet_id = $2 AND sender_key = $3`, petID, key)
}

// CheckInByUpload returns the check-in whose upload had a digest.
func (r Records) CheckInByUpload(ctx context.Context, petID, digest string) (puppal.CheckIn, error) {
	return one[puppal.CheckIn](ctx, r, `SELECT data FROM check_ins WHERE household_id = $1 AND pet_id = $2 AND upload_sha256 = $3`, petID, digest)
}

// A CheckInQuery picks check-ins. Set at least PetID or CareID; other zero fields pick all.
type CheckInQuery struct {
	PetID, CareID string
	Date          rules.Date
	From, Until   time.Time // of capture, both included
	Except        string    // an ID

	WithPhoto, Trusted, WithActivities bool

	After Cursor
	Limit int
}

func (q CheckInQuery) sql(column string) (query string, args []any) {
	var f filter
	f.and(q.PetID != "", "pet_id = ?", q.PetID)
	f.and(q.CareID != "", "care_id = ?", q.CareID)
	f.and(q.Date != "", "day = ?", q.Date)
	// A date in any zone lies within these bounds, which let the index by time find it.
	f.and(q.Date != "", "taken_at BETWEEN ? AND ?", q.Date.Add(-1).Time(), q.Date.Add(2).Time())
	f.and(!q.From.IsZero(), "taken_at >= ?", q.From)
	f.and(!q.Until.IsZero(), "taken_at <= ?", q.Until)
	f.and(q.Except != "", "id <> ?", q.Except)
	f.and(q.WithPhoto, "upload_sha256 IS NOT NULL")
	f.and(q.Trusted, "is_trusted = 1")
	f.and(q.WithActivities, "has_activities = 1")
	f.and(q.After.ID != "", "(taken_at, id) < (?, ?)", q.After.At, q.After.ID)
	return `SELECT ` + column + ` FROM check_ins WHERE household_id = $1` + f.where + ` ORDER BY taken_at DESC, id DESC` + limit(q.Limit), f.args
}

func limit(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprint(" LIMIT ", n)
}

// CheckIns returns check-ins, newest first.
func (r Records) CheckIns(ctx context.Context, q CheckInQuery) ([]puppal.CheckIn, error) {
	query, args := q.sql("data")
	return all[puppal.CheckIn](ctx, r, query, args...)
}

// EachCheckIn is [Records.CheckIns] for any number of them. It reads a page at a
// time, ignores the query's limit, and stops after an error.
func (r Records) EachCheckIn(ctx context.Context, q CheckInQuery) iter.Seq2[puppal.CheckIn, error] {
	return func(yield func(puppal.CheckIn, error) bool) {
		for q.Limit = 200; ; {
			page, err := r.CheckIns(ctx, q)
			if err != nil {
				yield(puppal.CheckIn{}, err)
				return
			}
			for _, c := range page {
				if !yield(c, nil) {
					return
				}
				q.After = Cursor{c.TakenAt, c.ID}
			}
			if len(page) < q.Limit {
				return
			}
		}
	}
}

// Readings returns the readings of the check-ins that a query picks, oldest first.
func (r Records) Readings(ctx context.Context, q CheckInQuery) ([]rules.Reading, error) {
	query, args := q.sql("reading")
	readings, err := all[rules.Reading](ctx, r, query, args...)
	slices.Reverse(readings)
	return readings, err
}

// Worst returns the worst finding of the check-ins that a query picks.
func (r Records) Worst(ctx context.Context, q CheckInQuery) (rules.Severity, error) {
	query, args := q.sql("severity")
	worst, err := r.number(ctx, `SELECT coalesce(max(severity), 0) FROM (`+query+`) AS picked`, args...)
	return rules.Severity(worst), err
}

// Unfinished returns the check-ins whose photo has not been developed or, if it was
// taken since some time, analysed.
func (r Records) Unfinished(ctx context.Context, since time.Time) ([]puppal.CheckIn, error) {
	return all[puppal.CheckIn](ctx, r, `SELECT data FROM check_ins WHERE household_id = $1 AND awaits = 'develop'
		UNION ALL SELECT data FROM check_ins WHERE household_id = $1 AND awaits = 'observe' AND taken_at >= $2`, since)
}

// PutCheckIn stores a check-in.
func (tx *Tx) PutCheckIn(ctx context.Context, c puppal.CheckIn) error {
	var upload string
	if c.Photo != nil {
		upload = c.Photo.Upload
	}
	reading := c.Reading()
	return tx.put(ctx, "check_ins", columns{"id": c.ID}, columns{
		"pet_id": c.PetID, "care_id": nullable(c.CareID), "taken_at": c.TakenAt, "day": c.Date,
		"sender_key": nullable(c.Key), "upload_sha256": nullable(upload), "awaits": nullable(c.Awaits()),
		"is_trusted": reading.Trusted, "has_activities": len(c.Activities) > 0, "severity": c.Result.Severity,
		"reading": document{reading}, "data": document{c},
	})
}

// DeleteCheckIn deletes a check-in and its alerts.
func (tx *Tx) DeleteCheckIn(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM check_ins WHERE household_id = $1 AND id = $2`, id)
}

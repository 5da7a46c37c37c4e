package store

import (
	"context"
	"time"

	"satchel/internal/puppal"
)

// Alert returns an alert.
func (r Records) Alert(ctx context.Context, id string) (puppal.Alert, error) {
	return one[puppal.Alert](ctx, r, `SELECT data FROM alerts WHERE household_id = $1 AND id = $2`, id)
}

// AlertByKey returns the alert that an occasion raised.
func (r Records) AlertByKey(ctx context.Context, key string) (puppal.Alert, error) {
	return one[puppal.Alert](ctx, r, `SELECT data FROM alerts WHERE household_id = $1 AND occasion = $2`, key)
}

// An AlertQuery picks alerts. Zero fields pick all.
type AlertQuery struct {
	Inbox                    puppal.Inbox
	PetID, CareID, CheckInID string
	From                     time.Time
	Unread                   bool

	After Cursor
	Limit int
}

func (q AlertQuery) filter() (f filter) {
	f.and(q.Inbox != "", "inbox = ?", q.Inbox)
	f.and(q.PetID != "", "pet_id = ?", q.PetID)
	f.and(q.CareID != "", "care_id = ?", q.CareID)
	f.and(q.CheckInID != "", "check_in_id = ?", q.CheckInID)
	f.and(!q.From.IsZero(), "raised_at >= ?", q.From)
	f.and(q.Unread, "is_unread = 1")
	f.and(q.After.ID != "", "(raised_at, id) < (?, ?)", q.After.At, q.After.ID)
	return f
}

// Alerts returns alerts, newest first.
func (r Records) Alerts(ctx context.Context, q AlertQuery) ([]puppal.Alert, error) {
	f := q.filter()
	return all[puppal.Alert](ctx, r, `SELECT data FROM alerts WHERE household_id = $1`+f.where+` ORDER BY raised_at DESC, id DESC`+limit(q.Limit), f.args...)
}

// CountAlerts returns how many alerts a query picks, whatever its limit.
func (r Records) CountAlerts(ctx context.Context, q AlertQuery) (int, error) {
	f := q.filter()
	n, err := r.number(ctx, `SELECT count(*) FROM alerts WHERE household_id = $1`+f.where, f.args...)
	return int(n), err
}

// PutAlert stores an alert.
func (tx *Tx) PutAlert(ctx context.Context, a puppal.Alert) error {
	return tx.put(ctx, "alerts", columns{"id": a.ID}, columns{
		"occasion": a.Key, "inbox": a.Kind.Inbox(), "raised_at": a.At, "is_unread": a.ReadAt.IsZero(), "data": document{a},
		"pet_id": nullable(a.PetID), "care_id": nullable(a.CareID), "check_in_id": nullable(a.CheckInID),
	})
}

// Delivery returns a delivery.
func (r Records) Delivery(ctx context.Context, id string) (puppal.Delivery, error) {
	return one[puppal.Delivery](ctx, r, `SELECT data FROM deliveries WHERE household_id = $1 AND id = $2`, id)
}

// Deliveries returns those of an alert.
func (r Records) Deliveries(ctx context.Context, alertID string) ([]puppal.Delivery, error) {
	return all[puppal.Delivery](ctx, r, `SELECT data FROM deliveries WHERE household_id = $1 AND alert_id = $2 ORDER BY id`, alertID)
}

// Undelivered returns the deliveries that are still being tried.
func (r Records) Undelivered(ctx context.Context) ([]puppal.Delivery, error) {
	return all[puppal.Delivery](ctx, r, `SELECT data FROM deliveries WHERE household_id = $1 AND is_sending = 1`)
}

// PutDelivery stores a delivery.
func (tx *Tx) PutDelivery(ctx context.Context, d puppal.Delivery) error {
	return tx.put(ctx, "deliveries", columns{"id": d.ID}, columns{"alert_id": d.AlertID, "is_sending": d.State == puppal.Sending, "data": document{d}})
}

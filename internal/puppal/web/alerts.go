package web

import (
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/store"
)

// newFor keeps an alert marked as new while the page that read it is open.
const newFor = 2 * time.Minute

// A notice is an alert in the inbox.
type notice struct {
	puppal.Alert
	Pet puppal.Pet // whose time zone it is shown in
	New bool
	// Failed are its deliveries that have not gone through. Nowhere means that it had none.
	Failed  []puppal.Delivery
	Nowhere bool
}

// Icon names the picture for an alert.
func (n notice) Icon() string {
	switch n.Kind {
	case puppal.ReviewAlert, puppal.SummaryAlert:
		return "sleep"
	case puppal.SilenceAlert, puppal.OverdueAlert, puppal.ExpiryAlert:
		return "clock"
	case puppal.DoubleDoseAlert:
		return "medication"
	case puppal.AdaptationAlert, puppal.CareEndAlert:
		return "people"
	case puppal.LockoutAlert:
		return "lock"
	case puppal.DowntimeAlert:
		return "offline"
	}
	return "warning"
}

func (v *visit) alerts() error {
	after, err := store.ParseCursor(v.query("after"))
	if err != nil {
		return err
	}
	var r reader
	alerts := get(v.home.Alerts(v.ctx, store.AlertQuery{Inbox: puppal.OwnerInbox, After: after, Limit: pageSize + 1}))(&r)
	d := data{"Unreachable": get(v.unreachable())(&r), "Stuck": get(v.stuck())(&r)}
	if len(alerts) > pageSize {
		alerts = alerts[:pageSize]
		d["Next"] = store.Cursor{At: alerts[pageSize-1].At, ID: alerts[pageSize-1].ID}.String()
	}
	notices := make([]notice, len(alerts))
	for i, alert := range alerts {
		n := notice{Alert: alert, Pet: v.petByID(alert.PetID), New: alert.ReadAt.IsZero() || v.now.Sub(alert.ReadAt) < newFor}
		if n.Pet.ID == "" {
			n.Pet = v.pet
		}
		if alert.Push {
			deliveries := get(v.home.Deliveries(v.ctx, alert.ID))(&r)
			n.Nowhere = len(deliveries) == 0
			n.Failed = slices.DeleteFunc(deliveries, func(d puppal.Delivery) bool { return d.Error == "" })
		}
		notices[i] = n
	}
	if r.err != nil {
		return r.err
	}
	if len(alerts) > 0 { // an older one, on a later page, stays unread
		if err := v.home.MarkRead(v.ctx, store.AlertQuery{Inbox: puppal.OwnerInbox, From: alerts[len(alerts)-1].At}); err != nil {
			return err
		}
	}
	d["Notices"] = notices
	return v.show("alerts", d)
}

// unreachable reports whether the household's alerts have nowhere to go.
func (v *visit) unreachable() (bool, error) {
	var r reader
	return len(get(v.home.Channels(v.ctx))(&r))+len(get(v.home.Phones(v.ctx, ""))(&r)) == 0, r.err
}

// stuck returns one failing delivery for each place that has any.
func (v *visit) stuck() (stuck []puppal.Delivery, err error) {
	deliveries, err := v.home.Undelivered(v.ctx)
	for _, d := range deliveries {
		if d.Error != "" && !slices.ContainsFunc(stuck, func(other puppal.Delivery) bool { return other.To == d.To }) {
			stuck = append(stuck, d)
		}
	}
	return stuck, err
}

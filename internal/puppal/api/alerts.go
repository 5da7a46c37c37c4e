package api

import (
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/store"
)

type alertFilter struct {
	PetID     string `key:"dog_id" doc:"Only this pet's."`
	CheckInID string `key:"check_in_id" doc:"Only this check-in's."`
}

func (c caller) alertQuery(ctx context.Context, f alertFilter) (q store.AlertQuery, err error) {
	if f.PetID != "" { // or a mistyped ID would pass for good news
		_, err = c.Home.Pet(ctx, f.PetID)
	}
	if f.CheckInID != "" && err == nil {
		_, err = c.storedCheckIn(ctx, f.CheckInID)
	}
	return store.AlertQuery{Inbox: puppal.OwnerInbox, PetID: f.PetID, CheckInID: f.CheckInID}, err
}

type alertsRequest struct {
	alertFilter
	Unread bool `key:"unread"`
	page
}

type alertList struct {
	Alerts []puppal.Alert `json:"alerts"`
	more
}

func (c caller) alerts(ctx context.Context, r alertsRequest) (list alertList, err error) {
	q, err := c.alertQuery(ctx, r.alertFilter)
	if err != nil {
		return list, err
	}
	list.Alerts, list.more, err = paged(r.page, func(after store.Cursor, limit int) ([]puppal.Alert, error) {
		q.Unread, q.After, q.Limit = r.Unread, after, limit
		return c.Home.Alerts(ctx, q)
	}, func(a puppal.Alert) store.Cursor { return store.Cursor{At: a.At, ID: a.ID} })
	return list, err
}

type unread struct {
	Unread int `json:"unread" doc:"How many of the household's alerts still are."`
}

func (c caller) markRead(ctx context.Context, r alertFilter) (unread, error) {
	q, err := c.alertQuery(ctx, r)
	if err != nil {
		return unread{}, err
	}
	if err := c.Home.MarkRead(ctx, q); err != nil {
		return unread{}, err
	}
	n, err := c.Home.CountAlerts(ctx, store.AlertQuery{Inbox: puppal.OwnerInbox, Unread: true})
	return unread{n}, err
}

type claim struct {
	PetID   string `json:"dog_id"`
	Deliver bool   `json:"deliver" doc:"If true, nobody else will tell the owner."`
	Text    string `json:"text,omitempty" doc:"The whole message, to be sent as it is."`
	Reason  string `json:"reason,omitempty" doc:"Why there is nothing to deliver."`
}

func claimOf(petID string, alert *puppal.Alert, otherwise string) claim {
	if alert == nil {
		return claim{PetID: petID, Reason: otherwise}
	}
	return claim{PetID: petID, Deliver: true, Text: alert.Title + "\n" + alert.Body}
}

type voiceClaim struct {
	claim
	Voice puppal.Voice `json:"voice"`
}

func (c caller) claimVoice(ctx context.Context, r onPet) (voiceClaim, error) {
	pet, err := c.Home.Pet(ctx, r.PetID)
	if err != nil {
		return voiceClaim{}, err
	}
	voice, alert, err := c.Home.ClaimVoice(ctx, pet)
	return voiceClaim{claimOf(pet.ID, alert, c.Language.Pick("Today's voice has been sent already.", "今天的早安已经发送过了。")), voice}, err
}

type reviewClaim struct {
	claim
	Review *puppal.Review `json:"review" doc:"Null before the pet's first evening."`
}

func (c caller) claimReview(ctx context.Context, r onPet) (reviewClaim, error) {
	review, alert, err := c.Home.ClaimReview(ctx, r.PetID)
	reason := c.Language.Pick("No review is due yet.", "还没有到每晚回顾的时间。")
	if review != nil {
		reason = c.Language.Format("The review of %s calls for no message, or has been sent already.", "%s 的回顾不需要通知，或已经发送过了。", review.Date)
	}
	return reviewClaim{claimOf(r.PetID, alert, reason), review}, err
}

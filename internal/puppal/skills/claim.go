package skills

import (
	"context"
	"slices"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
)

// An agent with a schedule of its own may tell the owner the voice and the review.
// Whichever of it and the service comes first does, so the owner hears each once.
// To claim one is to promise to deliver it; it is in the app's inbox either way.
// A worrying review is left to the service, which retries, if it has anywhere to send it.

// ClaimVoice returns today's voice, written now if need be, and the message to
// deliver, which is nil if that has been seen to.
func (h Home) ClaimVoice(ctx context.Context, pet puppal.Pet) (v puppal.Voice, deliver *puppal.Alert, err error) {
	today := pet.Date(h.s.now())
	if v, err = h.Voice(ctx, pet.ID, today); isMissing(err) {
		v, err = h.compose(ctx, pet.ID, today)
	}
	if err != nil {
		return v, nil, err
	}
	err = h.change(ctx, func(ch change) error {
		ch.claimed = true
		if err := ch.speak(ctx, &v); err != nil {
			return err
		}
		deliver, err = ch.claim(ctx, occasion(puppal.VoiceAlert, pet.ID, today))
		return err
	})
	return v, deliver, err
}

// ClaimReview returns the latest review that is due, made now if need be, and the
// message to deliver, which is nil if that has been seen to or the day was normal.
// The review is nil for a pet that has not had its first evening.
func (h Home) ClaimReview(ctx context.Context, petID string) (review *puppal.Review, deliver *puppal.Alert, err error) {
	err = h.change(ctx, func(ch change) error {
		ch.claimed = true
		pet, err := ch.Pet(ctx, petID)
		if err != nil {
			return err
		}
		by := ch.now.Add(rules.ClockSkew) // the agent's nine o'clock may come a little early
		if err := ch.reviewDue(ctx, &pet, by); err != nil {
			return err
		}
		if err := ch.PutPet(ctx, pet); err != nil {
			return err
		}
		latest, err := ch.Review(ctx, petID, rules.ReviewAt.Latest(by, pet.Zone()))
		if found, err := exists(latest, err); !found {
			return err
		}
		review = &latest
		for _, kind := range []puppal.AlertKind{puppal.SummaryAlert, puppal.ReviewAlert} {
			if deliver, err = ch.claim(ctx, occasion(kind, petID, latest.Date)); deliver != nil || err != nil {
				return err
			}
		}
		return nil
	})
	return review, deliver, err
}

// claim returns an occasion's alert, and records its delivery, unless it has one.
func (ch change) claim(ctx context.Context, key string) (*puppal.Alert, error) {
	alert, err := ch.AlertByKey(ctx, key)
	if found, err := exists(alert, err); !found || !alert.Push {
		return nil, err
	}
	deliveries, err := ch.Deliveries(ctx, alert.ID)
	if err != nil || slices.ContainsFunc(deliveries, func(d puppal.Delivery) bool { return d.State != puppal.Abandoned }) {
		return nil, err
	}
	return &alert, ch.PutDelivery(ctx, puppal.Delivery{ID: secret.ID(), AlertID: alert.ID, Label: "Hermes", State: puppal.Sent})
}

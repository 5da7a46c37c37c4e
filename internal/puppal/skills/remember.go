package skills

import (
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/honcho"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
)

// remember copies a check-in or a review into long-term memory. Nothing is read back.
func (h Home) remember(ctx context.Context, task puppal.Task) error {
	pet, err := h.Pet(ctx, task.PetID)
	if err != nil || h.s.Memory == nil {
		return err
	}
	m := honcho.Memory{Household: h.HouseholdID, Pet: pet.ID}
	if task.Kind == puppal.RememberReview {
		review, err := h.Review(ctx, pet.ID, rules.Date(task.ID))
		if err != nil {
			return err
		}
		m.Kind, m.At, m.Text = "review", review.Date.At(rules.ReviewAt, pet.Zone()), review.Message
	} else {
		c, err := h.CheckIn(ctx, task.ID)
		if err != nil || c.Status == puppal.Pending { // its analysis queues this again
			return err
		}
		m.Kind, m.At, m.Text = "observation", c.TakenAt, c.Message
	}
	m.Text = pet.Name + ", " + string(pet.Date(m.At)) + ": " + m.Text
	m.ID = task.ID + "-" + secret.Digest(m.Text)[:8] // a correction is a new memory, a retry is not
	return h.s.Memory.Remember(ctx, m)
}

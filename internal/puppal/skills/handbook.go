package skills

import (
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/handbook"
)

// draftHandbook stores a handbook with today's facts and plain prose, so that a
// sitter never waits for a model, and queues the model's turn.
func (ch change) draftHandbook(ctx context.Context, pet *puppal.Pet, care puppal.Care) error {
	book, err := handbook.Compose(*pet, care.CarePlan, handbook.Plain(*pet, care.CarePlan), ch.now)
	if err != nil {
		return err
	}
	if ch.s.hasModel(ch.Settings) {
		ch.Enqueue(puppal.Task{Kind: puppal.WriteHandbook, PetID: pet.ID, ID: care.ID, Round: ch.now.UnixMilli()})
	}
	if _, err := ch.unlock(ctx, pet, puppal.FirstHandbook); err != nil {
		return err
	}
	return ch.PutHandbook(ctx, care.ID, book)
}

// writeProse lets the model write a drafted handbook's tips, instructions and closing.
func (h Home) writeProse(ctx context.Context, careID, petID string) error {
	draft, err := h.Handbook(ctx, careID, petID)
	if err != nil || draft.Author == puppal.ByModel {
		return err
	}
	care, err := h.Care(ctx, careID)
	if err != nil || care.Status(h.s.now()) == puppal.CareEnded {
		return err
	}
	pet, m, err := h.petAndModel(ctx, petID)
	if err != nil || m == nil {
		return err
	}
	prose, err := handbook.Ask(ctx, m, pet, care.CarePlan)
	if err != nil {
		return modelFailure(err)
	}
	book, err := handbook.Compose(pet, care.CarePlan, prose, draft.GeneratedAt)
	if err != nil {
		return err
	}
	return h.change(ctx, func(ch change) error {
		// If the profile changed meanwhile, these facts are old, and another task is queued.
		if current, err := ch.Handbook(ctx, careID, petID); err != nil || current.Text != draft.Text {
			return err
		}
		return ch.PutHandbook(ctx, careID, book)
	})
}

// PreviewHandbook returns the plain handbook that a pet would get under a plan.
func (h Home) PreviewHandbook(pet puppal.Pet, plan puppal.CarePlan) (puppal.Handbook, error) {
	return handbook.Compose(pet, plan, handbook.Plain(pet, plan), h.s.now())
}

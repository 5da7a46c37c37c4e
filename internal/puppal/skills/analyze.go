package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"satchel/internal/puppal"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
)

// Photo returns one of a check-in's prints. The upload may say where it was taken,
// so it is never handed out.
func (h Home) Photo(ctx context.Context, c puppal.CheckIn, size puppal.Size) ([]byte, error) {
	if !c.Photo.Developed() || size == puppal.UploadSize {
		return nil, store.ErrNotFound
	}
	data, err := h.s.Photos.Get(ctx, size.Key(h.HouseholdID, c.ID))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, store.ErrNotFound
	}
	return data, err
}

// amend changes a stored check-in and scores it again.
func (h Home) amend(ctx context.Context, id string, apply func(change, *puppal.CheckIn) error) (c puppal.CheckIn, err error) {
	err = h.change(ctx, func(ch change) error {
		if c, err = ch.CheckIn(ctx, id); err != nil {
			return err
		}
		pet, err := ch.Pet(ctx, c.PetID)
		if err != nil {
			return err
		}
		if err := apply(ch, &c); err != nil {
			return err
		}
		return ch.score(ctx, &pet, &c)
	})
	return c, err
}

// develop replaces a check-in's upload with its prints.
func (h Home) develop(ctx context.Context, id string) error {
	c, err := h.CheckIn(ctx, id)
	if err != nil {
		return err
	}
	if c.Awaits() == puppal.DevelopPhoto {
		developed, err := h.print(ctx, c)
		if err != nil {
			return err
		}
		c, err = h.amend(ctx, id, func(ch change, c *puppal.CheckIn) error {
			if !c.Photo.Developed() {
				c.Photo = &developed
			}
			if c.Awaits() == puppal.ObservePhoto && ch.s.hasModel(ch.Settings) {
				ch.Enqueue(puppal.Task{Kind: puppal.ObservePhoto, ID: id})
			}
			return nil
		})
		if isMissing(err) {
			h.discardPhoto(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	if !c.Photo.Developed() {
		return nil
	}
	return h.s.Photos.Delete(ctx, puppal.UploadSize.Key(h.HouseholdID, id))
}

// print stores the prints of a check-in's upload, and describes them.
func (h Home) print(ctx context.Context, c puppal.CheckIn) (puppal.Photo, error) {
	p := *c.Photo
	upload, err := h.s.Photos.Get(ctx, puppal.UploadSize.Key(h.HouseholdID, c.ID))
	if err != nil {
		return p, fmt.Errorf("reading an upload: %w", err)
	}
	prints, err := h.s.Developer.Develop(ctx, upload)
	if _, p.Unreadable = errors.AsType[*photo.BadError](err); p.Unreadable {
		return p, nil
	} else if err != nil {
		return p, err
	}
	p.Full, p.Thumb, p.Width, p.Height = secret.Digest(prints.Photo), secret.Digest(prints.Thumb), prints.Width, prints.Height
	if err := h.s.Photos.Put(ctx, puppal.FullSize.Key(h.HouseholdID, c.ID), prints.Photo); err != nil {
		return p, err
	}
	return p, h.s.Photos.Put(ctx, puppal.ThumbSize.Key(h.HouseholdID, c.ID), prints.Thumb)
}

func (h Home) discardPhoto(ctx context.Context, checkInID string) {
	for _, size := range []puppal.Size{puppal.UploadSize, puppal.FullSize, puppal.ThumbSize} {
		h.discard(ctx, size.Key(h.HouseholdID, checkInID))
	}
}

// observe asks the model what a photo shows. If it fails, nothing is made up:
// the check-in says why it was not analysed, and the task is tried again.
func (h Home) observe(ctx context.Context, id string) error {
	c, err := h.CheckIn(ctx, id)
	if err != nil || c.Awaits() != puppal.ObservePhoto {
		return err
	}
	pet, m, err := h.petAndModel(ctx, c.PetID)
	if err != nil {
		return err
	}
	if m == nil {
		_, err := h.amend(ctx, id, func(change, *puppal.CheckIn) error { return nil })
		return err
	}
	jpeg, err := h.s.Photos.Get(ctx, puppal.FullSize.Key(h.HouseholdID, id))
	if err != nil {
		return fmt.Errorf("reading a photo: %w", err)
	}
	seen, failure := m.Observe(ctx, jpeg, pet.Species)
	if ctx.Err() != nil { // the node is stopping, which is not the model's fault
		return ctx.Err()
	}
	_, err = h.amend(ctx, id, func(ch change, c *puppal.CheckIn) error {
		switch {
		case c.Seen != nil: // another try got there first
		case failure != nil:
			c.ModelError = puppal.Explain(ch.lang, failure)
		default:
			c.Seen, c.Model, c.ModelError = &seen, m.Name(), ""
		}
		return nil
	})
	return errors.Join(err, modelFailure(failure))
}

// readNote lets the model add to what the rules found in a note. It can remove nothing.
func (h Home) readNote(ctx context.Context, id string) error {
	c, err := h.CheckIn(ctx, id)
	if err != nil {
		return err
	}
	pet, m, err := h.petAndModel(ctx, c.PetID)
	if err != nil || m == nil {
		return err
	}
	quotes, err := m.ReadNote(ctx, c.Note, pet.Species)
	if err != nil || len(quotes) == 0 {
		return modelFailure(err)
	}
	_, err = h.amend(ctx, id, func(_ change, c *puppal.CheckIn) error {
		c.Inferred = quotes
		return nil
	})
	return err
}

// modelFailure drops an error's kind, so that an unknown model is not taken for a deleted record.
func modelFailure(err error) error {
	if err == nil {
		return nil
	}
	return errors.New("the model failed: " + err.Error())
}

package skills

import (
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
)

// LacksPhoto reports whether a check-in has no photo, or one that turned out to be damaged.
func LacksPhoto(c puppal.CheckIn) bool { return c.Photo == nil || c.Photo.Unreadable }

// AttachPhoto gives a check-in the photo that did not arrive with its note. It changes
// nothing if the check-in has one by now, or if the photo has been sent before.
func (h Home) AttachPhoto(ctx context.Context, id string, data []byte) (puppal.CheckIn, error) {
	digest := secret.Digest(data)
	wanted := func(records store.Records, c puppal.CheckIn) (bool, error) {
		known, err := exists(records.CheckInByUpload(ctx, c.PetID, digest))
		return LacksPhoto(c) && !known && err == nil, err
	}
	c, err := h.CheckIn(ctx, id)
	if err != nil {
		return c, err
	}
	pet, err := h.Pet(ctx, c.PetID)
	if err != nil {
		return c, err
	}
	if _, err := photo.Inspect(data, pet.Zone()); err != nil {
		return c, badPhoto(err)
	}
	if ok, err := wanted(h.Records, c); !ok {
		return c, err
	}
	upload := puppal.UploadSize.Key(h.HouseholdID, id)
	if err := h.putUpload(ctx, upload, data); err != nil {
		return c, err
	}
	c, err = h.amend(ctx, id, func(ch change, c *puppal.CheckIn) error {
		ok, err := wanted(ch.Records, *c)
		if ok {
			c.Photo = &puppal.Photo{Upload: digest}
			ch.Enqueue(puppal.Task{Kind: puppal.DevelopPhoto, ID: id, Round: ch.now.UnixMilli()})
		}
		return err
	})
	if isMissing(err) || err == nil && (c.Photo == nil || c.Photo.Developed()) {
		h.discard(ctx, upload)
	}
	return c, err
}

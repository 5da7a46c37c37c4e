package skills

import (
	"context"
	"slices"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
)

// SavePet adds a pet or replaces its profile, and reports whether it is new.
// With no ID it gets one. The handbooks of its open sessions follow the profile.
func (h Home) SavePet(ctx context.Context, id string, profile puppal.Profile) (pet puppal.Pet, created bool, err error) {
	if id == "" {
		id = secret.ID()
	}
	var check puppal.Checker
	check.ID("dog_id", &id)
	profile, err = profile.Clean()
	if check.Fail(err); check.Err != nil {
		return pet, false, check.Err
	}
	err = h.change(ctx, func(ch change) error {
		pet, err = ch.Pet(ctx, id)
		if created = isMissing(err); created {
			pet = puppal.Pet{ID: id, CreatedAt: ch.now}
		} else if err != nil {
			return err
		}
		if profile.Timezone != pet.Timezone {
			pet.NextReview, pet.NextVoice = rules.ReviewAt.Next(ch.now, profile.Zone()), rules.VoiceAt.Next(ch.now, profile.Zone())
		}
		pet.Reschedule(profile, ch.now)
		if err := ch.PutPet(ctx, pet); err != nil {
			return err
		}
		cares, err := ch.OpenCares(ctx, id)
		for _, care := range cares {
			if err := ch.draftHandbook(ctx, &pet, care); err != nil {
				return err
			}
		}
		return err
	})
	return pet, created, err
}

// DeletePet deletes a pet whole: its records, photos and tasks, and each session that was for it alone.
func (h Home) DeletePet(ctx context.Context, id string) error {
	var photos []string
	err := h.change(ctx, func(ch change) error {
		if _, err := ch.Pet(ctx, id); err != nil {
			return err
		}
		for c, err := range ch.EachCheckIn(ctx, store.CheckInQuery{PetID: id, WithPhoto: true}) {
			if err != nil {
				return err
			}
			photos = append(photos, c.ID)
		}
		if err := ch.leaveCares(ctx, id); err != nil {
			return err
		}
		if err := ch.DeletePet(ctx, id); err != nil {
			return err
		}
		return ch.s.Store.DropTasks(ctx, ch.Tx, id)
	})
	if err != nil {
		return err
	}
	for _, checkIn := range photos {
		h.discardPhoto(ctx, checkIn)
	}
	return nil
}

func (ch change) leaveCares(ctx context.Context, petID string) error {
	cares, err := ch.Cares(ctx, petID)
	for _, care := range cares {
		care.PetIDs = slices.DeleteFunc(care.PetIDs, func(id string) bool { return id == petID })
		if len(care.PetIDs) == 0 {
			err = ch.DeleteCare(ctx, care.ID)
		} else {
			err = ch.PutCare(ctx, care)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// State returns how a pet is doing now. The moving averages are replayed in order
// of capture, so late and corrected check-ins count where they belong.
func (h Home) State(ctx context.Context, pet puppal.Pet) (state puppal.State, err error) {
	today := pet.Date(h.s.now())
	days, err := h.Days(ctx, pet.ID, today.Add(-rules.BaselineDays), today)
	if err != nil {
		return state, err
	}
	for _, day := range days {
		if day.Health != nil {
			state.Health, state.HealthDate = day.Health, day.Date
		}
		if day.Date == today {
			state.PhotosToday = day.Photos
		}
	}
	state.Learning = rules.BaselineOf(days, today, pet.Since) == nil

	trusted, err := h.Readings(ctx, store.CheckInQuery{PetID: pet.ID, Trusted: true, Limit: rules.MoodMemory})
	if err != nil {
		return state, err
	}
	state.Happiness, state.Energy = rules.Mood(trusted)
	latest, err := h.Readings(ctx, store.CheckInQuery{PetID: pet.ID, WithPhoto: true, Limit: 1})
	if len(latest) > 0 {
		state.LastPhotoAt = &latest[0].At
	}
	return state, err
}

// Recent returns a pet's last n days up to today, with an empty day for each gap.
func (h Home) Recent(ctx context.Context, pet puppal.Pet, n int) ([]rules.Day, error) {
	today := pet.Date(h.s.now())
	days, err := h.Days(ctx, pet.ID, today.Add(1-n), today)
	return rules.Span(days, today, n), err
}

// Package intake is what the webhooks and the API both do: save a pet, take a
// check-in, and start and end care. Its views are the only form in which records
// that hold secrets are sent.
package intake

import (
	"context"
	"errors"
	"fmt"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/loose"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/skills"
)

// A Desk serves one request for one household.
type Desk struct {
	Home skills.Home
	Now  func() time.Time
	// Fetcher gets the photo at a photo_url.
	Fetcher Fetcher
	// Language is that of errors.
	Language lang.Language
}

// await waits until done says so, for some time at most. Running out of time is no error.
func (d Desk) await(ctx context.Context, limit time.Duration, done func() (bool, error)) error {
	if limit == 0 {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := d.Home.Await(waiting, done); waiting.Err() == nil {
		return err
	}
	return nil
}

// A ProfileRequest has a profile's fields side by side, or under "profile".
type ProfileRequest struct {
	loose.Profile
	Nested *loose.Profile `key:"profile" doc:"The same fields, if they are not given beside this one."`
}

// A Pet is one as it is sent.
type Pet struct {
	ID string `json:"dog_id"`
	puppal.Profile
	CreatedAt time.Time                      `json:"created_at"`
	Unlocked  map[puppal.Milestone]time.Time `json:"unlocked,omitempty" doc:"When PupPal became able to do each thing for the pet."`
}

// PetOf returns a pet's view.
func PetOf(p puppal.Pet) Pet { return Pet{p.ID, p.Profile, p.CreatedAt, p.Unlocked} }

// A SavedPet is the answer to a change of profile.
type SavedPet struct {
	ID       string         `json:"dog_id"`
	Created  bool           `json:"created"`
	Profile  puppal.Profile `json:"profile"`
	State    puppal.State   `json:"state"`
	Warnings []string       `json:"warnings,omitempty" doc:"The meals and medicines that have no time, and so are never due."`
}

// SavePet adds a pet, or changes those fields of its profile that are given. With no ID it gets one.
func (d Desk) SavePet(ctx context.Context, id string, r ProfileRequest) (SavedPet, error) {
	pet, err := d.Home.Pet(ctx, id)
	if puppal.KindOf(err) == puppal.NotFound {
		pet.Timezone, err = puppal.LocalZone(), nil
	}
	if err = errors.Join(err, r.Apply(&pet.Profile)); err == nil && r.Nested != nil {
		err = r.Nested.Apply(&pet.Profile)
	}
	if err != nil {
		return SavedPet{}, err
	}
	pet, created, err := d.Home.SavePet(ctx, id, pet.Profile)
	if err != nil {
		return SavedPet{}, err
	}
	state, err := d.Home.State(ctx, pet)
	return SavedPet{pet.ID, created, pet.Profile, state, d.unscheduled(pet.Profile)}, err
}

func (d Desk) unscheduled(p puppal.Profile) (warnings []string) {
	warn := func(list string, i int) {
		warnings = append(warnings, d.Language.Format("%s has no daily time, so it is in the handbook but is never due.",
			"%s 没有每日时间，因此只会写进手册，不会有提醒。", fmt.Sprintf("%s[%d]", list, i)))
	}
	for i, meal := range p.Feeding {
		if meal.Time == "" {
			warn("feeding", i)
		}
	}
	for i, medication := range p.Medications {
		if len(medication.Times) == 0 {
			warn("medications", i)
		}
	}
	return warnings
}

package api

import (
	"context"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/api/loose"
	"satchel/internal/puppal/rules"
)

type onPet struct {
	PetID string `key:"dog_id"`
}

type deleted struct {
	Deleted string `json:"deleted" doc:"Its ID."`
}

// viewsOf is never nil, so an empty list is written as one.
func viewsOf[R, V any](records []R, view func(R) V) []V {
	views := make([]V, len(records))
	for i, record := range records {
		views[i] = view(record)
	}
	return views
}

type petList struct {
	Pets []intake.Pet `json:"pets" doc:"All of them, in the order in which they were added."`
}

func (c caller) pets(ctx context.Context, _ struct{}) (petList, error) {
	pets, err := c.Home.Pets(ctx)
	return petList{viewsOf(pets, intake.PetOf)}, err
}

func (c caller) pet(ctx context.Context, r onPet) (intake.Pet, error) {
	pet, err := c.Home.Pet(ctx, r.PetID)
	return intake.PetOf(pet), err
}

type petRequest struct {
	PetID string `key:"dog_id,pet_id" doc:"Up to 64 letters, digits, - and _. PupPal makes one if it is left out."`
	intake.ProfileRequest
}

// addPet refuses a known name that comes with no ID, so that a request sent twice adds one pet.
func (c caller) addPet(ctx context.Context, r petRequest) (intake.SavedPet, error) {
	pets, err := c.Home.Pets(ctx)
	if err != nil {
		return intake.SavedPet{}, err
	}
	name := r.Name.Words()
	if r.Nested != nil && r.Nested.Name.Given() {
		name = r.Nested.Name.Words()
	}
	for _, pet := range pets {
		if r.PetID == "" && strings.EqualFold(pet.Name, name) {
			return intake.SavedPet{}, puppal.Conflict.Refuse("name", "There is already a pet called %q. Send dog_id %s to change it, or a new dog_id to add another.",
				"已经有一只叫 %q 的宠物。修改它请发送 dog_id %s，另外添加请使用新的 dog_id。", pet.Name, pet.ID)
		}
	}
	return c.SavePet(ctx, r.PetID, r.ProfileRequest)
}

func (c caller) changePet(ctx context.Context, r petRequest) (intake.SavedPet, error) {
	if _, err := c.Home.Pet(ctx, r.PetID); err != nil {
		return intake.SavedPet{}, err
	}
	return c.SavePet(ctx, r.PetID, r.ProfileRequest)
}

func (c caller) deletePet(ctx context.Context, r onPet) (deleted, error) {
	return deleted{r.PetID}, c.Home.DeletePet(ctx, r.PetID)
}

func (c caller) state(ctx context.Context, r onPet) (puppal.State, error) {
	pet, err := c.Home.Pet(ctx, r.PetID)
	if err != nil {
		return puppal.State{}, err
	}
	return c.Home.State(ctx, pet)
}

type onDate struct {
	onPet
	Date loose.When `key:"date" doc:"Such as 2027-03-08, today or yesterday, in the pet's zone. Today if left out."`
}

func (c caller) petAndDate(ctx context.Context, r onDate) (puppal.Pet, rules.Date, error) {
	pet, err := c.Home.Pet(ctx, r.PetID)
	if err != nil {
		return pet, "", err
	}
	date, err := r.Date.Date(pet.Zone(), pet.Date(c.Now()))
	return pet, date, err
}

type checklist struct {
	Date     rules.Date    `json:"date"`
	Timezone string        `json:"timezone" doc:"The pet's, in which each due time is written."`
	Slots    []puppal.Slot `json:"checklist"`
}

func (c caller) checklist(ctx context.Context, r onDate) (checklist, error) {
	pet, date, err := c.petAndDate(ctx, r)
	if err != nil {
		return checklist{}, err
	}
	slots, err := c.Home.Checklist(ctx, pet, date)
	for i := range slots {
		slots[i].Due = slots[i].Due.In(pet.Zone())
	}
	return checklist{date, pet.Timezone, slots}, err
}

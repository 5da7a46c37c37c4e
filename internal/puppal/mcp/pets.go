package mcp

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/tool"
)

// A pet is what the tools need to know of one.
type pet struct {
	ID string `json:"dog_id"`
	puppal.Profile
}

func (p pet) path(rest string) string { return "/pets/" + p.ID + rest }

type whichPet struct {
	Pet   string `arg:"pet" help:"The pet's name or ID; not needed if there is only one."`
	DogID string `arg:"dog_id" help:"The same as pet."`
}

func (w whichPet) name() string { return strings.TrimSpace(cmp.Or(w.Pet, w.DogID)) }

func (c Client) pets(ctx context.Context) ([]pet, error) {
	var list struct{ Pets []pet }
	err := c.Do(ctx, http.MethodGet, "/pets", nil, &list)
	return list.Pets, err
}

func (c Client) pet(ctx context.Context, which whichPet) (pet, error) {
	pets, err := c.pets(ctx)
	if err != nil {
		return pet{}, err
	}
	return pick(pets, which.name())
}

// pick returns the one pet that has an ID or else a name. No name means the only pet.
func pick(pets []pet, name string) (pet, error) {
	if i := slices.IndexFunc(pets, func(p pet) bool { return p.ID == name }); i >= 0 {
		return pets[i], nil
	}
	var named []pet
	var choices []string
	for _, p := range pets {
		choices = append(choices, fmt.Sprintf("%q (ID %s)", p.Name, p.ID))
		if name == "" || strings.EqualFold(p.Name, name) || strings.EqualFold(p.ID, name) {
			named = append(named, p)
		}
	}
	problem := tool.Problemf("%d pets could be meant", len(named))
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(pets) == 0:
		return pet{}, tool.Problemf("there are no pets yet").Fixf("add one with save_pet")
	case len(named) == 0:
		problem = tool.Problemf("there is no pet %.70q", name)
	}
	return pet{}, problem.Fixf("set pet to one of %s", strings.Join(choices, ", "))
}

func (c Client) listPets(ctx context.Context, _ tool.Call, _ struct{}) (result, error) {
	pets, err := c.pets(ctx)
	if err != nil {
		return nil, err
	}
	list := []result{}
	for _, p := range pets {
		state, err := c.ask(ctx, http.MethodGet, p.path("/state"), nil)
		if err != nil {
			return nil, err
		}
		list = append(list, result{"dog_id": p.ID, "name": p.Name, "species": p.Species, "timezone": p.Timezone, "state": state})
	}
	return result{"pets": list}, nil
}

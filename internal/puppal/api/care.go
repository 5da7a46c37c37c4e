package api

import (
	"cmp"
	"context"
	"slices"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/store"
)

type onCare struct {
	ID string `key:"care_session_id"`
}

type caresRequest struct {
	PetID string `key:"dog_id" doc:"Only this pet's."`
	Open  bool   `key:"open" doc:"Only those that are planned or active."`
	page
}

type careList struct {
	Cares []intake.Care `json:"care_sessions"`
	more
}

func (c caller) cares(ctx context.Context, r caresRequest) (list careList, err error) {
	if r.PetID != "" {
		if _, err := c.Home.Pet(ctx, r.PetID); err != nil {
			return list, err
		}
	}
	list.Cares, list.more, err = paged(r.page, func(after store.Cursor, _ int) ([]intake.Care, error) {
		cares, err := c.Home.Cares(ctx, r.PetID)
		return slices.DeleteFunc(viewsOf(cares, c.careOf), func(care intake.Care) bool {
			seen := after.ID != "" && cmp.Or(after.At.Compare(care.StartsAt), cmp.Compare(care.ID, after.ID)) <= 0
			return seen || r.Open && care.Status == puppal.CareEnded
		}), err
	}, func(care intake.Care) store.Cursor { return store.Cursor{At: care.StartsAt, ID: care.ID} })
	return list, err
}

func (c caller) careOf(care puppal.Care) intake.Care { return intake.CareOf(care, c.Now()) }

func (c caller) care(ctx context.Context, r onCare) (intake.Care, error) {
	care, err := c.Home.Care(ctx, r.ID)
	return c.careOf(care), err
}

type careChange struct {
	onCare
	intake.PlanRequest
}

func (c caller) changeCare(ctx context.Context, r careChange) (intake.Care, error) {
	return c.ChangeCare(ctx, r.ID, r.PlanRequest)
}

type newPIN struct {
	intake.Care
	PIN string `json:"pin" doc:"PupPal keeps no copy."`
}

func (c caller) resetPIN(ctx context.Context, r onCare) (newPIN, error) {
	care, pin, err := c.Home.ResetPIN(ctx, r.ID)
	return newPIN{c.careOf(care), pin}, err
}

type endRequest struct {
	onCare
	Reason puppal.EndReason `key:"reason" default:"manual"`
}

func (c caller) endCare(ctx context.Context, r endRequest) (intake.Care, error) {
	return c.EndCare(ctx, intake.EndRequest{CareID: r.ID, Reason: r.Reason})
}

type handbookRequest struct {
	onPet
	CareID string `key:"care_session_id" doc:"If left out, the session that is active, or else the next."`
}

type sessionHandbook struct {
	puppal.Handbook
	CareID  string `json:"care_session_id,omitempty"`
	Preview bool   `json:"preview" doc:"It belongs to no session."`
}

func (c caller) handbook(ctx context.Context, r handbookRequest) (sessionHandbook, error) {
	pet, err := c.Home.Pet(ctx, r.PetID)
	if err != nil {
		return sessionHandbook{}, err
	}
	if r.CareID == "" {
		open, err := c.Home.OpenCares(ctx, pet.ID)
		if err != nil {
			return sessionHandbook{}, err
		}
		for _, care := range open { // the latest comes first
			if care.Status(c.Now()) != puppal.CareEnded {
				r.CareID = care.ID
			}
		}
	}
	if r.CareID == "" {
		return c.previewHandbook(ctx, pet)
	}
	book, err := c.Home.Handbook(ctx, r.CareID, pet.ID)
	if puppal.KindOf(err) == puppal.NotFound {
		err = errNoSession(r.CareID)
	}
	return sessionHandbook{Handbook: book, CareID: r.CareID}, err
}

func (c caller) previewHandbook(ctx context.Context, pet puppal.Pet) (sessionHandbook, error) {
	household, err := c.Home.Household(ctx)
	if err != nil {
		return sessionHandbook{}, err
	}
	book, err := c.Home.PreviewHandbook(pet, puppal.CarePlan{PetIDs: []string{pet.ID}, Language: household.Language})
	return sessionHandbook{Handbook: book, Preview: true}, err
}

func errNoSession(id string) error {
	return puppal.NotFound.Refuse("care_session_id", "This pet has no care session %.70q. Check the ID.", "这只宠物没有 ID 为 %.70q 的寄养。请核对 ID。", id)
}

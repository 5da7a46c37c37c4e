package intake

import (
	"context"
	"slices"

	"satchel/internal/puppal"
	"satchel/internal/puppal/skills"
)

var (
	errOtherPet = puppal.Forbidden.Refuse("dog_id", "This pet is not part of this care. Check both IDs.", "这只宠物不在本次寄养中。请核对两个 ID。")
	errNoCare   = puppal.Invalid.Refuse("care_session_id", "This pet is not in care now. Start care first, or send the check-in as the owner's.",
		"这只宠物目前不在寄养中。请先开始寄养，或以主人身份打卡。")
	errWhichCare = puppal.Invalid.Refuse("care_session_id", "This pet has more than one session. Say which is meant.", "这只宠物有多次寄养。请指明是哪一次。")
)

// session returns the ID of the session that a sitter's check-in belongs to: the one named, or the pet's only active one.
func (d Desk) session(ctx context.Context, petID, careID string) (string, error) {
	if careID != "" {
		care, err := d.Home.Care(ctx, careID)
		if err == nil && care.Status(d.Now()) == puppal.CareEnded { // before its photo is fetched for nothing
			err = skills.ErrCareEnded
		}
		return careID, err
	}
	cares, err := d.Home.OpenCares(ctx, petID)
	if err != nil {
		return "", err
	}
	switch active := d.having(cares, puppal.CareActive); len(active) {
	case 0:
		return "", errNoCare
	case 1:
		return active[0].ID, nil
	}
	return "", errWhichCare
}

// sessionToEnd returns the ID of the pet's session that is named or, if none is, can only be meant.
func (d Desk) sessionToEnd(ctx context.Context, petID, careID string) (string, error) {
	if _, err := d.Home.Pet(ctx, petID); err != nil {
		return "", err
	}
	if careID != "" {
		care, err := d.Home.Care(ctx, careID)
		if err == nil && !care.Covers(petID) {
			err = errOtherPet
		}
		return careID, err
	}
	cares, err := d.Home.Cares(ctx, petID)
	if err != nil {
		return "", err
	}
	switch open := d.having(cares, puppal.CareActive, puppal.CarePlanned); {
	case len(open) > 1:
		return "", errWhichCare
	case len(open) == 1:
		return open[0].ID, nil
	case len(cares) == 0:
		return "", puppal.NotFound.Refuse("care_session_id", "This pet has never been in care. Check the ID.", "这只宠物从未寄养过。请核对 ID。")
	}
	return slices.MaxFunc(cares, func(a, b puppal.Care) int { return a.Until().Compare(b.Until()) }).ID, nil // a repeated delivery
}

func (d Desk) having(cares []puppal.Care, statuses ...puppal.CareStatus) []puppal.Care {
	return slices.DeleteFunc(slices.Clone(cares), func(c puppal.Care) bool { return !slices.Contains(statuses, c.Status(d.Now())) })
}

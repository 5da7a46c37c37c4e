package api

import (
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/api/loose"
	"satchel/internal/puppal/api/rest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/store"
)

type checkInRequest struct {
	intake.CheckInRequest
	Confirmed bool `key:"confirmed" doc:"Log a dose that seems to have been given already, which is otherwise refused with 409."`
}

func (c caller) addCheckIn(ctx context.Context, r checkInRequest) (intake.Receipt, error) {
	return c.CheckIn(ctx, r.CheckInRequest, r.Confirmed)
}

type checkInsRequest struct {
	onPet
	Date   loose.When `key:"date" doc:"Only those of one date."`
	CareID string     `key:"care_session_id" doc:"Only a sitter's, in one session."`
	page
}

type checkInList struct {
	CheckIns []intake.CheckIn `json:"check_ins"`
	more
}

func (c caller) checkIns(ctx context.Context, r checkInsRequest) (checkInList, error) {
	pet, date, err := c.petAndDate(ctx, onDate{r.onPet, r.Date})
	if err == nil && r.CareID != "" {
		_, err = c.Home.Care(ctx, r.CareID)
	}
	if err != nil {
		return checkInList{}, err
	}
	q := store.CheckInQuery{PetID: pet.ID, CareID: r.CareID}
	if !r.Date.Blank() {
		q.Date = date
	}
	return c.checkInPage(ctx, q, r.page)
}

func (c caller) checkInPage(ctx context.Context, q store.CheckInQuery, p page) (checkInList, error) {
	checkIns, next, err := paged(p, func(after store.Cursor, limit int) ([]puppal.CheckIn, error) {
		q.After, q.Limit = after, limit
		return c.Home.CheckIns(ctx, q)
	}, func(c puppal.CheckIn) store.Cursor { return store.Cursor{At: c.TakenAt, ID: c.ID} })
	return checkInList{viewsOf(checkIns, intake.CheckInOf), next}, err
}

type onCheckIn struct {
	ID string `key:"check_in_id"`
}

func (c caller) storedCheckIn(ctx context.Context, id string) (puppal.CheckIn, error) {
	checkIn, err := c.Home.CheckIn(ctx, id)
	return checkIn, noCheckIn(err)
}

// noCheckIn names the field in the store's refusal.
func noCheckIn(err error) error {
	if puppal.KindOf(err) == puppal.NotFound {
		return puppal.NotFound.Refuse("check_in_id", "There is no such check-in. Check the ID.", "没有这次打卡。请核对 ID。")
	}
	return err
}

func changed(c puppal.CheckIn, err error) (intake.CheckIn, error) {
	return intake.CheckInOf(c), noCheckIn(err)
}

type checkInDetail struct {
	intake.CheckIn
	Inputs rules.Inputs `json:"inputs" doc:"What the score was computed from."`
}

func (c caller) checkIn(ctx context.Context, r onCheckIn) (checkInDetail, error) {
	checkIn, err := c.storedCheckIn(ctx, r.ID)
	return checkInDetail{intake.CheckInOf(checkIn), checkIn.Result.Inputs}, err
}

type editRequest struct {
	onCheckIn
	Message loose.As[string] `key:"edited_message,message" is:"required" doc:"Null or no text takes the edit away."`
}

func (c caller) editMessage(ctx context.Context, r editRequest) (intake.CheckIn, error) {
	return changed(c.Home.EditMessage(ctx, r.ID, r.Message.Words()))
}

func (c caller) deleteCheckIn(ctx context.Context, r onCheckIn) (deleted, error) {
	return deleted{r.ID}, noCheckIn(c.Home.DeleteCheckIn(ctx, r.ID))
}

type photoRequest struct {
	onCheckIn
	Thumbnail bool `key:"thumbnail"`
}

func (c caller) photo(ctx context.Context, r photoRequest) (rest.JPEG, error) {
	checkIn, err := c.storedCheckIn(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	if checkIn.Awaits() == puppal.DevelopPhoto {
		return nil, puppal.Conflict.Refuse("check_in_id", "Its photo is still being prepared. Ask again in a moment.", "照片还在处理中。请稍后再试。")
	}
	size := puppal.FullSize
	if r.Thumbnail {
		size = puppal.ThumbSize
	}
	return c.Home.Photo(ctx, checkIn, size)
}

type labelRequest struct {
	onCheckIn
	loose.Labels
}

func (c caller) label(ctx context.Context, r labelRequest) (intake.CheckIn, error) {
	if r.Posture == "" && r.Expression == "" && r.Environment == "" && r.Signs == nil && r.PetVisible && !r.Eating {
		return intake.CheckIn{}, puppal.Invalid.Refuse("posture", "There are no labels, which would only erase the model's. Send a posture, an expression, an environment or signs.",
			"没有任何标签，这只会清除模型的结果。请发送姿势、表情、环境或迹象。")
	}
	return changed(c.Home.Label(ctx, r.ID, rules.Observation(r.Labels)))
}

type onFinding struct {
	onCheckIn
	Code rules.Code `key:"code"`
}

func (c caller) dismiss(ctx context.Context, r onFinding) (intake.CheckIn, error) {
	return changed(c.Home.Dismiss(ctx, r.ID, r.Code, true))
}

func (c caller) restore(ctx context.Context, r onFinding) (intake.CheckIn, error) {
	return changed(c.Home.Dismiss(ctx, r.ID, r.Code, false))
}

type onActivity struct {
	onCheckIn
	Kind puppal.ActivityKind `key:"kind"`
}

func (c caller) retract(ctx context.Context, r onActivity) (intake.CheckIn, error) {
	kind, err := rules.ParseLabel("kind", r.Kind, puppal.ActivityKinds)
	if err != nil {
		return intake.CheckIn{}, puppal.BadLabel(err)
	}
	return changed(c.Home.Retract(ctx, r.ID, kind))
}

func (c caller) reanalyse(ctx context.Context, r onCheckIn) (intake.CheckIn, error) {
	return changed(c.Home.Reanalyse(ctx, r.ID))
}

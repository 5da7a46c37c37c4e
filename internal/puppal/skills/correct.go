package skills

import (
	"context"
	"slices"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/store"
)

// EditMessage keeps a person's version of a check-in's message beside the original.
// No text takes it away again.
func (h Home) EditMessage(ctx context.Context, id, text string) (c puppal.CheckIn, err error) {
	var check puppal.Checker
	if check.Text("message", &text, puppal.MaxText); check.Err != nil {
		return c, check.Err
	}
	err = h.change(ctx, func(ch change) error {
		if c, err = ch.CheckIn(ctx, id); err != nil {
			return err
		}
		if c.EditedMessage = text; text == c.Message {
			c.EditedMessage = ""
		}
		return ch.PutCheckIn(ctx, c)
	})
	return c, err
}

// Label gives a check-in a person's labels, which overrule the model's. Start from [rules.Witnessed].
func (h Home) Label(ctx context.Context, id string, labels rules.Observation) (puppal.CheckIn, error) {
	labels, err := labels.Clean()
	if err != nil {
		return puppal.CheckIn{}, puppal.BadLabel(err)
	}
	return h.amend(ctx, id, func(_ change, c *puppal.CheckIn) error {
		c.Labels = &labels
		return nil
	})
}

// Dismiss takes one of a check-in's findings out of its score and the statistics, or puts it back.
func (h Home) Dismiss(ctx context.Context, id string, code rules.Code, dismissed bool) (puppal.CheckIn, error) {
	return h.amend(ctx, id, func(_ change, c *puppal.CheckIn) error {
		if !slices.ContainsFunc(slices.Concat(c.Result.Findings, c.Result.SetAside), func(f rules.Finding) bool { return f.Code == code }) {
			return puppal.Invalid.Refuse("code", "This check-in has no finding %.40q. Pick one that it has.", "这次打卡没有 %.40q 这项发现。", code)
		}
		c.Dismissed = slices.DeleteFunc(c.Dismissed, func(other rules.Code) bool { return other == code })
		if dismissed {
			c.Dismissed = append(c.Dismissed, code)
		}
		return nil
	})
}

// Retract takes back a check-in's activities of one kind, which a slip of the thumb
// or a misread note put there. A meal seen in the photo goes with its label.
func (h Home) Retract(ctx context.Context, id string, kind puppal.ActivityKind) (puppal.CheckIn, error) {
	return h.amend(ctx, id, func(_ change, c *puppal.CheckIn) error {
		c.Activities = slices.DeleteFunc(c.Activities, func(a puppal.Activity) bool { return a.Kind == kind })
		if o := c.Observation(); kind == puppal.Feeding && o != nil && o.Eating {
			c.Labels = new(*o)
			c.Labels.Eating = false
		}
		return nil
	})
}

// Reanalyse asks the model once more about a photo that was not analysed.
func (h Home) Reanalyse(ctx context.Context, id string) (puppal.CheckIn, error) {
	return h.amend(ctx, id, func(ch change, c *puppal.CheckIn) error {
		if !ch.s.hasModel(ch.Settings) {
			return errNoModel
		}
		if c.Awaits() == puppal.ObservePhoto {
			c.ModelError = ""
			ch.Enqueue(puppal.Task{Kind: puppal.ObservePhoto, ID: id, Round: ch.now.UnixMilli()})
		}
		return nil
	})
}

// DeleteCheckIn deletes a check-in that should never have been made, with its photo and alerts.
func (h Home) DeleteCheckIn(ctx context.Context, id string) error {
	err := h.change(ctx, func(ch change) error {
		c, err := ch.CheckIn(ctx, id)
		if err != nil {
			return err
		}
		pet, err := ch.Pet(ctx, c.PetID)
		if err != nil {
			return err
		}
		if err := ch.DeleteCheckIn(ctx, id); err != nil {
			return err
		}
		_, err = ch.recount(ctx, pet, c.Date)
		return err
	})
	if err == nil {
		h.discardPhoto(ctx, id)
	}
	return err
}

// MarkRead marks the alerts that a query picks as read.
func (h Home) MarkRead(ctx context.Context, q store.AlertQuery) error {
	q.Unread = true
	if n, err := h.CountAlerts(ctx, q); n == 0 || err != nil {
		return err
	}
	return h.change(ctx, func(ch change) error {
		alerts, err := ch.Alerts(ctx, q)
		for _, alert := range alerts {
			alert.ReadAt = ch.now
			if err := ch.PutAlert(ctx, alert); err != nil {
				return err
			}
		}
		return err
	})
}

package skills

import (
	"context"
	"slices"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/store"
	"satchel/internal/puppal/voice"
)

// voiceDue queues this morning's voice if it is due. A morning that was missed stays missed.
func (ch change) voiceDue(pet *puppal.Pet) {
	if pet.NextVoice.After(ch.now) {
		return
	}
	if today := pet.Date(ch.now); rules.VoiceAt.Latest(ch.now, pet.Zone()) == today {
		ch.Enqueue(puppal.Task{Kind: puppal.WriteVoice, PetID: pet.ID, ID: string(today)})
	}
	pet.NextVoice = rules.VoiceAt.Next(ch.now, pet.Zone())
}

func (h Home) speakOn(ctx context.Context, task puppal.Task) error {
	date := rules.Date(task.ID)
	if spoken, err := exists(h.Voice(ctx, task.PetID, date)); spoken || err != nil {
		return err
	}
	v, err := h.compose(ctx, task.PetID, date)
	if err != nil {
		return err
	}
	return h.change(ctx, func(ch change) error { return ch.speak(ctx, &v) })
}

// compose writes what a pet says on a morning, from the day before.
func (h Home) compose(ctx context.Context, petID string, date rules.Date) (v puppal.Voice, err error) {
	pet, m, err := h.petAndModel(ctx, petID)
	if err != nil {
		return v, err
	}
	brief, err := h.brief(ctx, pet, date)
	if err != nil {
		return v, err
	}
	v = puppal.Voice{PetID: pet.ID, Date: date, Yesterday: brief.Yesterday}
	v.Text, v.Mood, v.Author = voice.Write(ctx, m, brief)
	return v, ctx.Err()
}

func (h Home) brief(ctx context.Context, pet puppal.Pet, date rules.Date) (b voice.Brief, err error) {
	household, err := h.Household(ctx)
	if err != nil {
		return b, err
	}
	b = voice.Brief{Name: pet.Name, Species: pet.Species, Personality: pet.Personality, Language: household.Language, Date: date}
	checkIns, err := h.CheckIns(ctx, store.CheckInQuery{PetID: pet.ID, Date: date.Add(-1)})
	if err != nil {
		return b, err
	}
	mode := rules.Owner
	for _, c := range slices.Backward(checkIns) {
		b.Activities = append(b.Activities, c.Activities...)
		if o := c.Observation(); o.Factor() == 1 && len(c.Result.SetAside) == 0 {
			b.Observations = append(b.Observations, *o)
		}
		if c.CareID != "" {
			b.InCare, mode = true, rules.Care
		}
	}
	if b.Yesterday, err = reviewOf(ctx, h.Records, pet, date.Add(-1), mode); err != nil {
		return b, err
	}
	// A bad night counts too: nobody wants cheer at nine after an emergency at three.
	overnight, err := h.Worst(ctx, store.CheckInQuery{PetID: pet.ID, Date: date})
	b.Yesterday.Severity = max(b.Yesterday.Severity, overnight)
	return b, err
}

// speak stores a voice and sends it, unless its morning has one: then v becomes that.
func (ch change) speak(ctx context.Context, v *puppal.Voice) error {
	if earlier, err := ch.Voice(ctx, v.PetID, v.Date); !isMissing(err) {
		*v = earlier
		return err
	}
	pet, err := ch.Pet(ctx, v.PetID)
	if err != nil {
		return err
	}
	v.CreatedAt = ch.now
	if err := ch.PutVoice(ctx, *v); err != nil {
		return err
	}
	if _, err := ch.unlock(ctx, &pet, puppal.FirstVoice); err != nil {
		return err
	}
	title := ch.lang.Format("Good morning from %s", "%s的早安", pet.Name)
	if v.Author == puppal.ByTemplate {
		title += ch.lang.Pick(" (from a template)", "（模板）")
	}
	return ch.raise(ctx, puppal.Alert{
		Key: occasion(puppal.VoiceAlert, pet.ID, v.Date), Kind: puppal.VoiceAlert, PetID: pet.ID, Date: v.Date,
		Title: title, Body: v.Text, Push: v.Date == pet.Date(ch.now),
	})
}

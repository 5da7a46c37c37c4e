// Package voice writes what a pet says in the morning.
package voice

import (
	"context"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model"
	"satchel/internal/puppal/rules"
)

// A Brief is what a voice is written from.
type Brief struct {
	Name         string
	Species      rules.Species
	Personality  puppal.Personality
	Language     lang.Language
	Date         rules.Date
	Yesterday    rules.Review
	Activities   []puppal.Activity
	Observations []rules.Observation
	InCare       bool
}

// Write returns the monologue. m may be nil.
func Write(ctx context.Context, m *model.Client, b Brief) (text string, mood puppal.Mood, author puppal.Author) {
	return "", puppal.Calm, puppal.ByTemplate
}

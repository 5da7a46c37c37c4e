// Package handbook writes a sitter's instructions.
package handbook

import (
	"context"
	"errors"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model"
)

// Plain returns the template.
func Plain(p puppal.Pet, plan puppal.CarePlan) puppal.Prose { return puppal.Prose{Author: puppal.ByTemplate} }

// Ask has a model write the prose.
func Ask(ctx context.Context, m *model.Client, p puppal.Pet, plan puppal.CarePlan) (puppal.Prose, error) {
	return puppal.Prose{}, errors.ErrUnsupported
}

// Compose places the facts beside the prose.
func Compose(p puppal.Pet, plan puppal.CarePlan, prose puppal.Prose, now time.Time) (puppal.Handbook, error) {
	return puppal.Handbook{}, errors.ErrUnsupported
}

package frontend

import (
	"cmp"
	"slices"

	"satchel/internal/datasaver/forecast"
)

// MetadataOnly is the reason given for a command that only resolves. Its size is
// not looked up, because that would cost about as much as the command itself.
const MetadataOnly = "fetches index pages and package metadata, but installs no packages"

// A Total adds up the steps of an installation. The zero Total is no download.
type Total struct {
	size    forecast.Size
	started bool
	ids     map[string]bool
}

// Add counts a step, or records why it could not be sized. A file that two steps need counts once.
func (t *Total) Add(step forecast.Size, err error) {
	if err != nil {
		step = forecast.Size{Certainty: forecast.Unknown, Notes: []string{err.Error()}, Failed: err.Error() != MetadataOnly}
	}
	if step.None {
		return
	}
	if !t.started {
		t.started, t.size.Certainty, t.ids = true, step.Certainty, map[string]bool{}
	}
	t.size.Certainty = t.size.Certainty.And(step.Certainty)
	t.size.Failed = t.size.Failed || step.Failed
	t.size.Cheaper = cmp.Or(t.size.Cheaper, step.Cheaper)
	for _, file := range step.Files {
		if file.ID == "" || !t.ids[file.ID] {
			t.ids[file.ID] = true
			t.size.Files = append(t.size.Files, file)
		}
	}
	for _, note := range step.Notes {
		if !slices.Contains(t.size.Notes, note) {
			t.size.Notes = append(t.size.Notes, note)
		}
	}
}

// Omit records why something that will be downloaded is not counted.
func (t *Total) Omit(reason error) { t.Add(forecast.Size{}, reason) }

// DropIfEmpty makes a total with nothing to fetch no download at all. It is for
// commands whose purpose is not to download, such as running a program.
func (t *Total) DropIfEmpty() {
	if len(t.size.Files) == 0 && (t.size.Certainty == forecast.Exact || t.size.Certainty == forecast.Estimate) {
		*t = Total{}
	}
}

// Size returns the sum.
func (t *Total) Size() forecast.Size {
	size := t.size
	size.None = !t.started
	if size.Certainty == forecast.AtLeast && len(size.Files) == 0 {
		size.Certainty = forecast.Unknown
	}
	return size
}

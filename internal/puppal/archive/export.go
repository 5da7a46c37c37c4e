package archive

import (
	"context"
	"encoding/json"
	"io"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive/parcel"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// Options say what an export leaves out, beyond what it always does.
type Options struct {
	// WithoutNotes drops what people wrote on check-ins: notes, edited messages and quotes of them.
	WithoutNotes bool
}

// Exported describes an export.
type Exported struct {
	Pet puppal.Pet
	Contents
	// Undeveloped counts the uploads that were left out because they may have a location.
	Undeveloped int
	// Lost has the date of each photo that was left out because it is missing or damaged.
	Lost []rules.Date
}

const readMe = `One pet's records, exported from PupPal.

photos/          every photo, named by when it was taken
pet.json         the profile
*.jsonl          check-ins, daily statistics, reviews and voices, one on each line

To take the pet in, import this file in PupPal's app, or run: puppal pet import FILE
` + Mark + ` stands where a person's name or contact was removed.
`

// Export writes a pet's profile, check-ins, photos, days, reviews and voices to w
// as a zip file. If the pet does not exist, nothing is written. After any other
// error, what was written cannot be imported.
func Export(ctx context.Context, svc *skills.Service, household, petID string, w io.Writer, options Options) (done Exported, err error) {
	e := exporter{Home: svc.Home(household), svc: svc, options: options, out: parcel.NewWriter(w, svc.Now()), hasPhoto: map[string]bool{}}
	if e.done.Pet, err = e.Pet(ctx, petID); err != nil {
		return done, err
	}
	if e.settings, err = e.Household(ctx); err != nil {
		return done, err
	}
	if e.redactor, err = newRedactor(ctx, e.Home, e.settings, e.done.Pet); err != nil {
		return done, err
	}
	for _, step := range []func(context.Context) error{e.photos, e.checkIns, e.dated, e.finish} {
		if err := step(ctx); err != nil {
			return done, err
		}
	}
	return e.done, nil
}

type exporter struct {
	skills.Home
	svc      *skills.Service
	options  Options
	settings puppal.Household
	redactor *redactor
	out      *parcel.Writer
	// hasPhoto has the ID of every check-in that belongs in the export.
	hasPhoto map[string]bool
	done     Exported
}

// photos writes the large prints, from which an import makes the small ones. It
// goes first because it also learns who made the check-ins.
func (e *exporter) photos(ctx context.Context) error {
	for c, err := range e.EachCheckIn(ctx, store.CheckInQuery{PetID: e.done.Pet.ID}) {
		if err != nil {
			return err
		}
		e.redactor.person(c.By.Name)
		e.redactor.hide(c.By.UserID)
		if e.hasPhoto[c.ID], err = e.photo(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) photo(ctx context.Context, c puppal.CheckIn) (written bool, err error) {
	if !c.Photo.Developed() {
		if c.Photo != nil {
			e.done.Undeveloped++
		}
		return false, nil
	}
	data, err := e.Photo(ctx, c, puppal.FullSize)
	if err != nil && puppal.KindOf(err) != puppal.NotFound {
		return false, err
	}
	if secret.Digest(data) != c.Photo.Full {
		e.done.Lost = append(e.done.Lost, c.Date)
		return false, nil
	}
	e.done.Photos++
	taken := c.TakenAt.In(e.done.Pet.Zone())
	return true, e.out.Add("photos/"+taken.Format("2006-01-02_150405_")+c.ID+".jpg", taken, data)
}

func (e *exporter) checkIns(ctx context.Context) error {
	return e.out.Compress(checkInsFile, func(w io.Writer) error {
		lines := json.NewEncoder(w)
		for c, err := range e.EachCheckIn(ctx, store.CheckInQuery{PetID: e.done.Pet.ID}) {
			if err != nil {
				return err
			}
			hasPhoto, belongs := e.hasPhoto[c.ID]
			if !belongs {
				continue
			}
			if !hasPhoto {
				c.Photo = nil
			}
			if e.options.WithoutNotes {
				c.Note, c.Result.Inputs.Note, c.EditedMessage = "", "", ""
			}
			detach(e.settings.Language, e.done.Pet, &c)
			e.redactor.checkIn(&c)
			e.done.CheckIns++
			if err := lines.Encode(c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *exporter) dated(ctx context.Context) (err error) {
	if e.done.Days, err = writeDated(ctx, e, daysFile, e.Days, func(*rules.Day) {}); err != nil {
		return err
	}
	if e.done.Reviews, err = writeDated(ctx, e, reviewsFile, e.Reviews, e.redactor.review); err != nil {
		return err
	}
	e.done.Voices, err = writeDated(ctx, e, voicesFile, e.Voices, e.redactor.voice)
	return err
}

// writeDated writes the records that are kept by date, reading a year at a time.
func writeDated[T any](ctx context.Context, e *exporter, name string,
	read func(ctx context.Context, petID string, from, to rules.Date) ([]T, error), redact func(*T),
) (n int, err error) {
	const year = 365
	err = e.out.Compress(name, func(w io.Writer) error {
		lines := json.NewEncoder(w)
		for from, end := earliest, e.done.Pet.Date(e.svc.Now()).Add(year); from <= end; from = from.Add(year) {
			records, err := read(ctx, e.done.Pet.ID, from, from.Add(year-1))
			if err != nil {
				return err
			}
			for _, record := range records {
				redact(&record)
				if err := lines.Encode(record); err != nil {
					return err
				}
			}
			n += len(records)
		}
		return nil
	})
	return n, err
}

func (e *exporter) finish(ctx context.Context) error {
	pet, err := e.Pet(ctx, e.done.Pet.ID) // one deleted meanwhile would come out in part
	if err != nil {
		return err
	}
	e.redactor.pet(&pet)
	if err := e.out.JSON(petFile, pet); err != nil {
		return err
	}
	if err := e.out.Add("README.txt", e.svc.Now(), []byte(readMe)); err != nil {
		return err
	}
	return e.out.Close(manifest{Format.Header(e.svc.Now()), e.settings.Language, e.done.Contents})
}

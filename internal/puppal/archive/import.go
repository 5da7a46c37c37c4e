package archive

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive/parcel"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// Imported describes an import.
type Imported struct {
	Pet puppal.Pet
	Contents
}

// Import adds the pet of an export to a household, all of it or nothing. The pet
// keeps its ID if that is free, and its check-ins get new ones. It raises no alert
// and queues no task. A file at fault is refused with a [*puppal.Error].
func Import(ctx context.Context, svc *skills.Service, household string, r io.ReaderAt, size int64) (done Imported, err error) {
	im := importer{Home: svc.Home(household), svc: svc, now: svc.Now().UTC().Truncate(time.Millisecond)}
	im.photoBudget.Store(photoSlack + 2*size)
	if _, err := im.Household(ctx); err != nil {
		return done, err
	}
	if im.in, err = parcel.Open(r, size, Format, &im.manifest); err != nil {
		return done, err
	}
	if err := im.survey(ctx); err != nil {
		return done, err
	}
	if err = im.develop(ctx); err == nil {
		err = svc.Store.Update(ctx, household, func(tx *store.Tx) error { return im.store(ctx, tx) })
	}
	if err != nil {
		im.discard(context.WithoutCancel(ctx))
		return done, err
	}
	return Imported{im.pet, im.manifest.Contents}, nil
}

// Photos do not compress, so they may come to twice the file's size and this much more.
const photoSlack = 16 << 20

// An importer reads the records twice, to check and to store, so as not to hold them.
type importer struct {
	skills.Home
	svc         *skills.Service
	now         time.Time
	in          *parcel.Reader
	manifest    manifest
	pet         puppal.Pet
	arrivals    []*arrival // in the order of the file
	photoBudget atomic.Int64
}

// An arrival is what a check-in becomes here.
type arrival struct {
	id     string
	photo  *puppal.Photo
	stored bool // some of its files may be in the photo store
}

// survey checks every record, and changes nothing.
func (im *importer) survey(ctx context.Context) error {
	if err := im.in.JSON(petFile, maxRecordBytes, &im.pet); err != nil {
		return err
	}
	if err := vetPet(&im.pet, im.now); err != nil {
		return Format.Damaged("%s: %v", petFile, err)
	}
	uploads := map[string]bool{}
	err := each(ctx, im, checkInsFile, im.manifest.CheckIns, MaxCheckIns, vetCheckIn, func(c *puppal.CheckIn) error {
		if c.Photo != nil {
			if uploads[c.Photo.Upload] || im.in.Find(c.Photo.Full) == "" {
				return Format.Damaged("the photo of %s is absent, or is there twice", c.Date)
			}
			uploads[c.Photo.Upload] = true
		}
		if im.pet.Since == "" || c.Date < im.pet.Since {
			im.pet.Since = c.Date
		}
		im.arrivals = append(im.arrivals, &arrival{id: secret.ID(), photo: c.Photo})
		return nil
	})
	if err != nil {
		return err
	}
	if len(uploads) != im.manifest.Photos {
		return Format.Damaged("it has %d photos, and its manifest says %d", len(uploads), im.manifest.Photos)
	}
	return im.dated(ctx, ignore, ignore, ignore)
}

func ignore[T any](*T) error { return nil }

func (im *importer) dated(ctx context.Context, day func(*rules.Day) error, review func(*puppal.Review) error, voice func(*puppal.Voice) error) error {
	if err := each(ctx, im, daysFile, im.manifest.Days, MaxDates, ascending(vetDay), day); err != nil {
		return err
	}
	if err := each(ctx, im, reviewsFile, im.manifest.Reviews, MaxDates, ascending(vetReview), review); err != nil {
		return err
	}
	return each(ctx, im, voicesFile, im.manifest.Voices, MaxDates, ascending(vetVoice), voice)
}

// each vets and uses the records of a file, which must have count of them.
func each[T any](ctx context.Context, im *importer, name string, count, limit int, vet func(*T, time.Time) error, use func(*T) error) error {
	if count > limit {
		return puppal.TooLarge.Refuse("", "In this pet export, %s has %d records, and the limit is %d. Move the pet with a backup instead.",
			"这份宠物档案里的 %s 有 %d 条记录，上限是 %d。请改用备份来迁移。", name, count, limit)
	}
	file, err := im.in.Open(name, maxListBytes)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, n := bufio.NewScanner(file), 0
	lines.Buffer(nil, maxRecordBytes)
	for lines.Scan() && lines.Err() == nil {
		if n++; n > count {
			break
		}
		var record T
		err := json.Unmarshal(lines.Bytes(), &record)
		if err == nil {
			err = vet(&record, im.now)
		}
		if err != nil {
			return Format.Damaged("%s, line %d: %v", name, n, err)
		}
		if err := errors.Join(ctx.Err(), use(&record)); err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Format.Damaged("%s, line %d, is over %d bytes", name, n+1, maxRecordBytes)
	case err == nil && n != count:
		return Format.Damaged("%s does not have the %d records that its manifest says", name, count)
	default:
		return err
	}
}

// develop stores every photo, before any record that needs it.
func (im *importer) develop(ctx context.Context) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for _, a := range im.arrivals {
		if a.photo != nil && groupCtx.Err() == nil {
			group.Go(func() error { return im.print(groupCtx, a) })
		}
	}
	if err := group.Wait(); errors.Is(err, blob.ErrFull) {
		return store.ErrFull
	} else if err != nil {
		return err
	}
	return ctx.Err()
}

// print treats a photo as an upload: it is decoded in a worker, and loses any metadata.
func (im *importer) print(ctx context.Context, a *arrival) error {
	name := im.in.Find(a.photo.Full)
	data, err := im.in.Read(name, photo.MaxBytes)
	if err != nil {
		return err
	}
	if im.photoBudget.Add(-int64(len(data))) < 0 {
		return Format.Damaged("its photos unpack to far more than its own size")
	}
	var prints photo.Prints
	header, err := photo.Inspect(data, time.UTC)
	if err == nil {
		if header.Format != "JPEG" || max(header.Width, header.Height) > photo.PhotoSide {
			return Format.Damaged("%q is not a JPEG of at most %d pixels a side", name, photo.PhotoSide)
		}
		prints, err = im.svc.Developer.Develop(ctx, data)
	}
	if _, bad := errors.AsType[*photo.BadError](err); bad {
		return Format.Damaged("%q is not a picture", name)
	} else if err != nil {
		return err
	}
	*a.photo = puppal.Photo{Upload: a.photo.Upload, Full: secret.Digest(prints.Photo), Thumb: secret.Digest(prints.Thumb), Width: prints.Width, Height: prints.Height}
	a.stored = true
	for size, data := range map[puppal.Size][]byte{puppal.FullSize: prints.Photo, puppal.ThumbSize: prints.Thumb} {
		if err := im.svc.Photos.Put(ctx, size.Key(im.HouseholdID, a.id), data); err != nil {
			return fmt.Errorf("storing a photo: %w", err)
		}
	}
	return nil
}

func (im *importer) store(ctx context.Context, tx *store.Tx) error {
	pet := &im.pet
	if _, err := tx.Pet(ctx, pet.ID); err == nil {
		pet.ID = secret.ID()
	} else if puppal.KindOf(err) != puppal.NotFound {
		return err
	}
	// Its life here starts now: nothing from before is due or overdue.
	now := im.svc.Now().UTC().Truncate(time.Millisecond)
	pet.EmergencyContact, pet.Scheduled = puppal.Contact{}, nil
	pet.Reschedule(pet.Profile, now)
	pet.NextReview, pet.NextVoice = rules.ReviewAt.Next(now, pet.Zone()), rules.VoiceAt.Next(now, pet.Zone())
	if err := tx.PutPet(ctx, *pet); err != nil {
		return err
	}
	arrivals := im.arrivals
	err := each(ctx, im, checkInsFile, len(arrivals), MaxCheckIns, vetCheckIn, func(c *puppal.CheckIn) error {
		c.ID, c.Photo, arrivals = arrivals[0].id, arrivals[0].photo, arrivals[1:]
		detach(im.manifest.Language, *pet, c)
		return tx.PutCheckIn(ctx, *c)
	})
	if err != nil {
		return err
	}
	if err := tx.AwaitNothing(ctx, pet.ID); err != nil {
		return err
	}
	return im.dated(ctx,
		func(day *rules.Day) error { return tx.PutDay(ctx, pet.ID, *day) },
		func(review *puppal.Review) error { review.PetID = pet.ID; return tx.PutReview(ctx, *review) },
		func(voice *puppal.Voice) error { voice.PetID = pet.ID; return tx.PutVoice(ctx, *voice) })
}

// discard deletes the files of a failed import. A commit may go through and still
// report an error, so only those that surely have no record go.
func (im *importer) discard(ctx context.Context) {
	for _, a := range im.arrivals {
		if !a.stored {
			continue
		}
		if _, err := im.CheckIn(ctx, a.id); puppal.KindOf(err) != puppal.NotFound {
			return
		}
		for size := range a.photo.Files() {
			if err := im.svc.Photos.Delete(ctx, size.Key(im.HouseholdID, a.id)); err != nil {
				im.svc.Log.Warn("cannot delete the photos of a failed import", "error", err)
				return
			}
		}
	}
}

// Package backup copies a whole installation into one file, brings it back, and
// checks one for damage.
//
// Whatever the back ends, a backup is a zip file of a data folder: a SQLite
// database and the photos. So it restores into any, and an old one is migrated
// like any old database.
package backup

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive/parcel"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// Format is that of a backup, apart from its database. A new version needs a new fixture in testdata.
var Format = parcel.Format{Name: "puppal-backup", Version: 1, Noun: lang.T("backup", "备份"), MaxIndex: 1 << 30}

const (
	databaseFile = "puppal.db"
	photosFolder = "photos/"
)

// A Manifest describes a backup.
type Manifest struct {
	parcel.Header
	Database int `json:"database_format"`
	store.Census
	// Faults are the files that were not sound when it was made.
	Faults []Fault `json:"faults,omitempty"`
}

const readMe = `A backup of PupPal. KEEP IT PRIVATE: it holds password hashes, model keys,
notification addresses and every photo.

puppal.db   the records, as a SQLite database
photos/     the photos, as JPEG files

To bring it back, run: puppal restore FILE
`

// Options say how a backup is made.
type Options struct {
	// Scratch is a folder with room for two copies of the database.
	Scratch string
	// Spares, if set, stand in for the files that are not sound.
	Spares *Spares
}

// Write writes a backup of an installation, which may be running.
//
// The records are those of one instant, but the photos are read afterwards. Where
// one has been developed or deleted by then, the same is done to the records.
// It returns every fault that it met, including those that a spare made good.
func Write(ctx context.Context, svc *skills.Service, w io.Writer, options Options) (Manifest, []Fault, error) {
	folder, err := os.MkdirTemp(options.Scratch, ".puppal-backup-")
	if err != nil {
		return Manifest{}, nil, err
	}
	defer os.RemoveAll(folder)
	manifest, path := Manifest{Header: Format.Header(svc.Now())}, filepath.Join(folder, databaseFile)
	snapshot, err := svc.Store.Snapshot(ctx, path)
	if err != nil {
		return manifest, nil, err
	}
	defer snapshot.Close()
	snapshot.Queue = inert{}
	b := &writer{
		live: svc, spares: options.Spares, out: parcel.NewWriter(w, svc.Now()),
		copy: &skills.Service{Store: snapshot, Photos: inert{}, Now: svc.Now, Log: svc.Log},
	}
	if err := eachPhoto(ctx, snapshot, b.photo); err != nil {
		return manifest, nil, err
	}
	faults := b.faults.sorted()
	for _, fault := range faults {
		if !fault.Repaired {
			manifest.Faults = append(manifest.Faults, fault)
		}
	}
	var errFormat, errCensus error
	manifest.Database, errFormat = snapshot.Format(ctx)
	manifest.Census, errCensus = snapshot.Census(ctx)
	if err := errors.Join(errFormat, errCensus, snapshot.Seal(ctx)); err != nil {
		return manifest, nil, err
	}
	return manifest, faults, b.finish(path, manifest)
}

type writer struct {
	live, copy *skills.Service
	spares     *Spares
	faults     faults

	mu  sync.Mutex
	out *parcel.Writer
}

func (b *writer) photo(ctx context.Context, s shot) error {
	now, files, err := look(ctx, b.live, s)
	if err != nil {
		return err
	}
	if now == nil {
		return b.delete(ctx, s)
	}
	if *now != *s.Record.Photo {
		s.Record.Photo = now
		err := b.copy.Store.Update(ctx, s.Household, func(tx *store.Tx) error {
			if _, err := tx.CheckIn(ctx, s.Record.ID); err != nil {
				return err
			}
			return tx.PutCheckIn(ctx, s.Record)
		})
		if err != nil && !isMissing(err) {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range files {
		if f.problem != "" {
			spare := b.spares.find(f)
			b.faults.add(ctx, b.copy.Store, s, f, spare != nil)
			if spare != nil {
				f.data = spare
			}
		}
		if f.data == nil { // a damaged photo is kept, as most of it may still show
			continue
		}
		if err := b.out.Add(photosFolder+f.key, s.Record.TakenAt, f.data); err != nil {
			return err
		}
	}
	return nil
}

// delete deletes from the snapshot a check-in, or its whole pet, as someone has since.
func (b *writer) delete(ctx context.Context, s shot) error {
	_, err := b.live.Home(s.Household).Pet(ctx, s.Record.PetID)
	if home := b.copy.Home(s.Household); err == nil {
		err = home.DeleteCheckIn(ctx, s.Record.ID)
	} else if isMissing(err) {
		err = home.DeletePet(ctx, s.Record.PetID)
	}
	if isMissing(err) { // it went with an earlier one's pet
		return nil
	}
	return err
}

func (b *writer) finish(database string, manifest Manifest) error {
	file, err := os.Open(database)
	if err != nil {
		return err
	}
	defer file.Close()
	err = b.out.Compress(databaseFile, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
	if err != nil {
		return err
	}
	if err := b.out.Add("README.txt", manifest.CreatedAt, []byte(readMe)); err != nil {
		return err
	}
	return b.out.Close(manifest)
}

// inert is a snapshot's queue and photo store, for deletions that touch neither.
type inert struct{ blob.Store }

func (inert) Delete(context.Context, string) error                  { return nil }
func (inert) Enqueue(context.Context, *sql.Tx, []puppal.Task) error { return nil }

func isMissing(err error) bool { return puppal.KindOf(err) == puppal.NotFound }

package backup

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/store"
)

// Verified is a backup whose records are sound, and all of whose files have been read.
type Verified struct {
	*Spares
	// Spoiled are the photos' files that have been lost or damaged since it was made.
	Spoiled []Fault

	folder  string
	records *store.Store // migrated
}

// Verify opens a backup and checks it whole. It unpacks the database into the
// temporary folder, and changes nothing else.
func Verify(ctx context.Context, path string) (_ *Verified, err error) {
	v := &Verified{}
	if v.Spares, err = OpenSpares(path); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			v.Close()
		}
	}()
	if err := v.unpack(ctx); err != nil {
		return nil, err
	}
	damage, err := v.records.Audit(ctx)
	if err != nil {
		return nil, err
	}
	if len(damage) > 0 {
		return nil, Format.Damaged("in its database, %s", damage[0])
	}
	for _, name := range v.in.Names() {
		if name != databaseFile && !strings.HasPrefix(name, photosFolder) {
			if err := v.in.Copy(io.Discard, name, Format.MaxIndex); err != nil {
				return nil, err
			}
		}
	}
	return v, v.verifyPhotos(ctx)
}

func (v *Verified) unpack(ctx context.Context) (err error) {
	if v.folder, err = os.MkdirTemp("", "puppal-restore-"); err != nil {
		return err
	}
	path := filepath.Join(v.folder, databaseFile)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(v.in.Copy(file, databaseFile, math.MaxInt64), file.Close()); err != nil {
		return err
	}
	if v.records, err = store.Open(ctx, path); store.IsCorrupt(err) {
		return Format.Damaged("%v", err)
	} else if err != nil {
		return err
	}
	census, err := v.records.Census(ctx)
	if store.IsCorrupt(err) || err == nil && census != v.Manifest.Census {
		return Format.Damaged("its database does not hold what its manifest says")
	}
	return err
}

func (v *Verified) verifyPhotos(ctx context.Context) error {
	known := keys(v.Manifest.Faults)
	var spoiled faults
	err := eachPhoto(ctx, v.records, func(ctx context.Context, s shot) error {
		for _, f := range filesOf(s) {
			switch name := photosFolder + f.key; {
			case known[f.key]:
			case !v.in.Has(name):
				f.problem = Missing
			case v.in.Sum(name) != f.digest || v.in.Copy(io.Discard, name, photo.MaxBytes) != nil:
				f.problem = Damaged
			}
			if f.problem != "" {
				spoiled.add(ctx, v.records, s, f, false)
			}
		}
		return nil
	})
	v.Spoiled = spoiled.sorted()
	return err
}

// Lacks returns every file of which the backup has no sound copy.
func (v *Verified) Lacks() []Fault { return slices.Concat(v.Manifest.Faults, v.Spoiled) }

func keys(faults []Fault) map[string]bool {
	set := map[string]bool{}
	for _, fault := range faults {
		set[fault.Key] = true
	}
	return set
}

// Close closes the backup, and removes what was unpacked.
func (v *Verified) Close() error {
	var err error
	if v.records != nil {
		err = v.records.Close()
	}
	return errors.Join(err, os.RemoveAll(v.folder), v.Spares.Close())
}

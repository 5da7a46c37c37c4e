package backup

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// A Report is what a check found.
type Report struct {
	store.Census
	// Damage describes what is wrong with the database. If anything is, the photos were not checked.
	Damage []string
	Faults []Fault
	// Orphans are the keys of the files that no record needs. They cost only space.
	Orphans []string
}

// Sound reports whether nothing is wrong now.
func (r Report) Sound() bool {
	return len(r.Damage) == 0 && !slices.ContainsFunc(r.Faults, func(f Fault) bool { return !f.Repaired })
}

// Check reads every record and every photo of an installation, which may be running.
// Spares, which may be nil, replace the files that are not sound.
func Check(ctx context.Context, svc *skills.Service, spares *Spares) (r Report, err error) {
	if r.Damage, err = svc.Store.Audit(ctx); err != nil || len(r.Damage) > 0 {
		return r, err
	}
	if r.Census, err = svc.Store.Census(ctx); err != nil {
		return r, err
	}
	var found faults
	err = eachPhoto(ctx, svc.Store, func(ctx context.Context, s shot) error {
		_, files, err := look(ctx, svc, s)
		for _, f := range files {
			if f.problem == "" {
				continue
			}
			spare := spares.find(f)
			if spare != nil {
				if err := f.put(ctx, svc.Photos, spare); err != nil {
					return err
				}
			}
			found.add(ctx, svc.Store, s, f, spare != nil)
		}
		return err
	})
	if r.Faults = found.sorted(); err != nil {
		return r, err
	}
	r.Orphans, err = orphans(ctx, svc)
	return r, err
}

func orphans(ctx context.Context, svc *skills.Service) (keys []string, err error) {
	for key, err := range svc.Photos.Keys(ctx, "") {
		if err != nil {
			return nil, err
		}
		if orphan, err := isOrphan(ctx, svc.Store, key); err != nil {
			return nil, err
		} else if orphan {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, nil
}

var keyPattern = regexp.MustCompile(`^([\w-]+)/[a-z2-7]{2}/([a-z2-7]{20})(\.upload|\.jpg|\.thumb\.jpg)$`)

// isOrphan reports whether a file is one of PupPal's that no record needs.
// Prints are stored before their record says so, so they are needed from the start.
func isOrphan(ctx context.Context, records *store.Store, key string) (bool, error) {
	parts := keyPattern.FindStringSubmatch(key)
	if parts == nil {
		return false, nil
	}
	c, err := records.In(parts[1]).CheckIn(ctx, parts[2])
	if isMissing(err) {
		return true, nil
	}
	return err == nil && (c.Photo == nil || c.Photo.Developed() && puppal.Size(parts[3]) == puppal.UploadSize), err
}

// OrphanAge is how long an orphan must have been known to be removed. An upload, or the
// photos of an import, are stored before their records, and look like orphans until then.
const OrphanAge = 24 * time.Hour

// ErrUnsafe refuses to remove orphans from a store that may be another database's.
var ErrUnsafe = errors.New("no orphan was removed, because the database is damaged or has no photo of its own in this store")

// RemoveOrphans removes the orphans of a report that an earlier call met long enough
// ago, and returns how many. A file's own age says nothing: a restore orphans old ones.
func RemoveOrphans(ctx context.Context, svc *skills.Service, r Report) (removed int, err error) {
	if len(r.Damage) > 0 || len(r.Orphans) > 0 && r.Barren() {
		return 0, ErrUnsafe
	}
	const fact = "orphans first seen"
	noted, err := svc.Store.Fact(ctx, fact)
	if err != nil {
		return 0, err
	}
	before, young := map[string]time.Time{}, map[string]time.Time{}
	_ = json.Unmarshal([]byte(noted), &before) // without it, every orphan is new
	for _, key := range r.Orphans {
		name := secret.Digest(key)[:16]
		since, seen := before[name]
		if !seen {
			since = svc.Now()
		}
		if svc.Now().Sub(since) < OrphanAge {
			young[name] = since
			continue
		}
		if orphan, err := isOrphan(ctx, svc.Store, key); err != nil {
			return removed, err
		} else if !orphan {
			continue
		}
		if err := svc.Photos.Delete(ctx, key); err != nil {
			return removed, err
		}
		removed++
	}
	note, err := json.Marshal(young)
	if err != nil {
		return removed, err
	}
	return removed, svc.Store.SetFact(ctx, fact, string(note))
}

// Barren reports whether not one photo was found in the store, as when the wrong store is named.
func (r Report) Barren() bool {
	missing := 0
	for _, f := range r.Faults {
		if f.Problem != Damaged && f.Size != puppal.ThumbSize {
			missing++
		}
	}
	return missing >= r.Photos
}

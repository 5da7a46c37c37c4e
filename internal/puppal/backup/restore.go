package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"satchel/internal/puppal"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// The reasons why a destination is refused.
var (
	ErrOccupied = errors.New("the destination already has data")
	ErrServed   = errors.New("a puppal is running on this database")
)

// Restore makes an installation hold the backup's records and photos, and then checks it.
// Unless replace is set, it must hold nothing that anyone entered. On SQLite the
// caller keeps the service away.
//
// The photos go first, beside any that are there, and the records change in one
// transaction. So until that commits, the destination is as it was.
func (v *Verified) Restore(ctx context.Context, svc *skills.Service, replace bool) (Report, error) {
	if err := admit(ctx, svc.Store, replace); err != nil {
		return Report{}, err
	}
	r := restorer{Verified: v, svc: svc, lacks: keys(v.Lacks())}
	err := eachPhoto(ctx, v.records, r.photo)
	if err == nil { // the photos may have taken hours
		err = admit(ctx, svc.Store, replace)
	}
	if err == nil {
		err = svc.Store.Replace(ctx, v.records, r.tasks)
	}
	if err != nil {
		r.undo(context.WithoutCancel(ctx))
		return Report{}, err
	}
	// Repairing replaces the files whose names were taken, which no old record needs now.
	report, err := Check(ctx, svc, v.Spares)
	if err != nil {
		return report, fmt.Errorf("the records were restored, but checking them failed; run puppal check: %w", err)
	}
	report.Faults = slices.DeleteFunc(report.Faults, func(f Fault) bool { return f.Repaired })
	if len(report.Damage) > 0 || slices.ContainsFunc(report.Faults, func(f Fault) bool { return !r.lacks[f.Key] }) {
		return report, errors.New("the records were restored, but the destination did not keep all that was written; run puppal check")
	}
	return report, nil
}

func admit(ctx context.Context, s *store.Store, replace bool) error {
	if served, err := s.Served(ctx); served {
		return ErrServed
	} else if err != nil || replace {
		return err
	}
	census, err := s.Census(ctx)
	if err != nil {
		return err
	}
	home := s.In(puppal.HomeID)
	settings, errSettings := home.Household(ctx)
	tokens, errTokens := home.Credentials(ctx, puppal.APIToken)
	if err := errors.Join(errSettings, errTokens); err != nil {
		return err
	}
	if census != (store.Census{Households: 1}) || settings.Model != (puppal.Model{}) || len(settings.Channels)+len(tokens) > 0 {
		return ErrOccupied
	}
	return nil
}

type restorer struct {
	*Verified
	svc   *skills.Service
	lacks map[string]bool

	mu    sync.Mutex
	added []string // keys
	tasks []puppal.Task
}

// photo stores those of a photo's files whose names are free.
func (r *restorer) photo(ctx context.Context, s shot) error {
	for _, f := range filesOf(s) {
		if err := f.read(ctx, r.svc.Photos); err != nil {
			return err
		}
		if f.problem != Missing {
			continue
		}
		data, err := r.in.Read(photosFolder+f.key, photo.MaxBytes)
		if err != nil && r.lacks[f.key] {
			continue
		} else if err != nil {
			return err
		}
		r.mu.Lock()
		r.added = append(r.added, f.key)
		r.mu.Unlock()
		if err := f.put(ctx, r.svc.Photos, data); err != nil {
			return err
		}
	}
	// Service.Resume goes back a week, and would leave an older one waiting for ever.
	if c := s.Record; c.Status == puppal.Pending && c.Awaits() == puppal.ObservePhoto {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.tasks = append(r.tasks, puppal.Task{Kind: puppal.ObservePhoto, Household: s.Household, ID: c.ID})
	}
	return nil
}

// undo deletes the files that were added. A commit may go through and still report
// an error, so only those that surely have no record go.
func (r *restorer) undo(ctx context.Context) {
	for _, key := range r.added {
		orphan, err := isOrphan(ctx, r.svc.Store, key)
		if err == nil && orphan {
			err = r.svc.Photos.Delete(ctx, key)
		}
		if err != nil {
			r.svc.Log.Warn("cannot delete the photos of a failed restore", "error", err)
			return
		}
	}
}

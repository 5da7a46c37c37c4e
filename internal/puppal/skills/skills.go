// Package skills is PupPal's brain: everything that changes a pet's records.
//
// The five skills are plain code over the rules, the store and a model:
//
//   - photo-analyze: [Home.Submit], then the tasks that develop and observe the photo
//   - daily-review and daily-voice: [Service.Sweep]
//   - care-handbook: [Home.StartCare]
//   - care-monitor: [Home.Submit] for a sitter, and [Service.Sweep] for what is left undone
//
// A record, the alert that it raises and the task that delivers that alert are one
// transaction. Nothing slow happens inside one: models and networks are tasks, for
// [Service.Do]. Callers authorise; here a household can reach only its own records.
package skills

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/honcho"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/store"
	"satchel/internal/safehttp"
)

// A Service is the brain of one node. It holds no state of its own.
type Service struct {
	Store     *store.Store
	Photos    blob.Store
	Developer *photo.Developer
	Now       func() time.Time
	Log       *slog.Logger

	// Guarded contacts the addresses that users, rather than the operator, name.
	Guarded *safehttp.Client
	// Model is for each household that has none of its own. It may be empty.
	Model puppal.Model
	// ModelTimeout, if set, shortens the time that a model gets.
	ModelTimeout time.Duration
	// Notify are the URLs of channels that the home household has besides its own.
	Notify []string
	Pusher notify.Pusher
	// Hermes is the program that sends to [puppal.HermesScheme] channels.
	Hermes string
	// PublicURL, if set, begins the links in notifications.
	PublicURL string
	// Memory, if set, is told of observations and reviews.
	Memory *honcho.Client
}

// A Home is one household's view of the service: its records to read, and what it can do.
type Home struct {
	store.Records
	s *Service
}

// Home returns a household's view.
func (s *Service) Home(household string) Home { return Home{s.Store.In(household), s} }

// A change is one transaction of a household, at one instant.
type change struct {
	*store.Tx
	s    *Service
	now  time.Time
	lang lang.Language
	// claimed means that the caller will deliver the routine alerts that are raised.
	claimed bool
}

func (h Home) change(ctx context.Context, apply func(change) error) error {
	return h.s.Store.Update(ctx, h.HouseholdID, func(tx *store.Tx) error {
		return apply(change{Tx: tx, s: h.s, now: h.s.now(), lang: tx.Settings.Language})
	})
}

// now is as exact as the store's columns.
func (s *Service) now() time.Time { return s.Now().UTC().Truncate(time.Millisecond) }

// Await returns once done says so, or with the context's error. It asks again
// whenever the household changes, on any node.
func (h Home) Await(ctx context.Context, done func() (bool, error)) error {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for seen := int64(-1); ; {
		revision, err := h.Revision(ctx)
		if err != nil {
			return err
		}
		if revision != seen {
			if finished, err := done(); finished || err != nil {
				return err
			}
			seen = revision
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

// Do does a task. After an error it should be tried again, unless this was its last try.
func (s *Service) Do(ctx context.Context, task puppal.Task, lastTry bool) (err error) {
	switch h := s.Home(task.Household); task.Kind {
	case puppal.DevelopPhoto:
		err = h.develop(ctx, task.ID)
	case puppal.ObservePhoto:
		err = h.observe(ctx, task.ID)
	case puppal.ReadNote:
		err = h.readNote(ctx, task.ID)
	case puppal.WriteVoice:
		err = h.speakOn(ctx, task)
	case puppal.WriteHandbook:
		err = h.writeProse(ctx, task.ID, task.PetID)
	case puppal.Deliver:
		err = h.deliver(ctx, task.ID, lastTry)
	case puppal.RememberCheckIn, puppal.RememberReview:
		err = h.remember(ctx, task)
	default:
		err = fmt.Errorf("this version has no task %q", task.Kind)
	}
	if isMissing(err) { // it was deleted meanwhile
		return nil
	}
	return err
}

func isMissing(err error) bool { return puppal.KindOf(err) == puppal.NotFound }

// exists turns the result of a look-up into whether it found something.
func exists[T any](_ T, err error) (bool, error) {
	if isMissing(err) {
		return false, nil
	}
	return err == nil, err
}

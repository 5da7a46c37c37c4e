package skills

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
)

// Sweep does all that has come due: reviews, voices, and the watch over each sitter.
// Call it each minute. What is due is stored, so downtime loses nothing, and any
// number of nodes may sweep at once. One pet's failure stops no other.
func (s *Service) Sweep(ctx context.Context) error {
	pets, errPets := s.Store.DuePets(ctx, s.now())
	errPets = errors.Join(errPets, each(ctx, pets, func(household, id string) error { return s.Home(household).attend(ctx, id) }))
	// After the reviews: a session that expired during downtime still owes its last summary.
	cares, errCares := s.Store.OpenCares(ctx)
	errCares = errors.Join(errCares, each(ctx, cares, func(household string, care puppal.Care) error {
		return s.Home(household).monitor(ctx, care)
	}))
	return errors.Join(errPets, errCares, s.Store.DeleteExpired(ctx, s.now()))
}

// each does something for every record, in a random order so that nodes seldom
// meet, and returns the first error with a count.
func each[T any](ctx context.Context, records []store.Owned[T], do func(household string, record T) error) error {
	var failures []error
	for _, i := range rand.Perm(len(records)) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := do(records[i].Household, records[i].Record); err != nil && !isMissing(err) {
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("%d of %d failed, first: %w", len(failures), len(records), failures[0])
	}
	return nil
}

func (h Home) attend(ctx context.Context, petID string) error {
	return h.change(ctx, func(ch change) error {
		pet, err := ch.Pet(ctx, petID)
		if err != nil {
			return err
		}
		if err := ch.reviewDue(ctx, &pet, ch.now); err != nil {
			return err
		}
		ch.voiceDue(&pet)
		return ch.PutPet(ctx, pet)
	})
}

// Downtime is told from this long, and pushed during care or from the longer time:
// a computer that sleeps each night should not say so each morning.
const (
	downtimeListed = 10 * time.Minute
	downtimePushed = 12 * time.Hour
)

// Heartbeat notes that the service is running. If no node was for a while, it first
// tells each household for how long. Call it each minute.
func (s *Service) Heartbeat(ctx context.Context) error {
	const fact = "last heartbeat"
	noted, err := s.Store.Fact(ctx, fact)
	if err != nil {
		return err
	}
	if last, err := time.Parse(time.RFC3339, noted); err == nil && s.now().Sub(last) >= downtimeListed {
		households, err := s.Store.Households(ctx)
		if err == nil {
			err = each(ctx, households, func(id string, _ puppal.Household) error { return s.Home(id).tellDowntime(ctx, last) })
		}
		if err != nil {
			return err
		}
	}
	return s.Store.SetFact(ctx, fact, s.now().Format(time.RFC3339))
}

func (h Home) tellDowntime(ctx context.Context, since time.Time) error {
	return h.change(ctx, func(ch change) error {
		pets, err := ch.Pets(ctx)
		if err != nil || len(pets) == 0 {
			return err
		}
		cares, err := ch.OpenCares(ctx, "")
		if err != nil {
			return err
		}
		away := ch.now.Sub(since)
		return ch.raise(ctx, puppal.Alert{
			Key: occasion(puppal.DowntimeAlert, since.Unix()), Kind: puppal.DowntimeAlert, Severity: rules.Low,
			Push:  len(cares) > 0 || away >= downtimePushed,
			Title: ch.lang.Format("PupPal was away for %s", "PupPal 离线了 %s", say.Duration(ch.lang, away)),
			Body: ch.lang.Format("It was not running from %s until now, so no alert could reach you. It has caught up; check-ins made meanwhile arrive when their phone next opens the app.",
				"从 %s 到现在它没有运行，这段时间无法向你发送提醒。现在已恢复；期间的打卡会在对方手机再次打开应用时送达。", say.When(ch.lang, since, pets[0].Zone())),
		})
	})
}

// Resume queues the work that the records say is unfinished. The queue normally has
// it already, but not after a restore, an import, or a start with a new model.
func (s *Service) Resume(ctx context.Context) error {
	households, err := s.Store.Households(ctx)
	return errors.Join(err, each(ctx, households, func(id string, household puppal.Household) error {
		h := s.Home(id)
		tasks, err := s.unfinished(ctx, h.Records, household)
		if err != nil || len(tasks) == 0 {
			return err
		}
		return h.change(ctx, func(ch change) error {
			for _, task := range tasks {
				ch.Enqueue(task)
			}
			return nil
		})
	}))
}

// unfinished returns a household's open tasks. A model is asked about a week of photos at most.
func (s *Service) unfinished(ctx context.Context, records store.Records, household puppal.Household) (tasks []puppal.Task, err error) {
	checkIns, err := records.Unfinished(ctx, s.now().AddDate(0, 0, -rules.BackfillDays))
	if err != nil {
		return nil, err
	}
	for _, c := range checkIns {
		if c.Status == puppal.Pending || c.Awaits() == puppal.DevelopPhoto || s.hasModel(household) {
			tasks = append(tasks, puppal.Task{Kind: c.Awaits(), ID: c.ID})
		}
	}
	deliveries, err := records.Undelivered(ctx)
	for _, d := range deliveries {
		tasks = append(tasks, puppal.Task{Kind: puppal.Deliver, ID: d.ID})
	}
	return tasks, err
}

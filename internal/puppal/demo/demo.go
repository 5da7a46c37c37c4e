// Package demo fills a household with a month of made-up check-ins.
//
// Only the pictures, labels and notes are invented. They go through the real skills
// on a clock that runs through the month, so every score, alert, review and voice
// is what PupPal would make of them.
package demo

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// The demo's member.
const (
	Login    = "demo"
	Password = "sample data"
)

// Fill gives the empty home household a member, two pets and a month that ends now.
// Call it before background work starts.
func Fill(ctx context.Context, service *skills.Service) error {
	end := service.Now()
	p := &player{now: end.AddDate(0, 0, -days-1), pictures: map[scene][]byte{}}
	p.Service = skills.Service{
		Store: service.Store, Photos: service.Photos, Developer: service.Developer, Log: service.Log,
		Now: func() time.Time { return p.now },
	}
	defer func(queue store.Queue) { service.Store.Queue = queue }(service.Store.Queue)
	service.Store.Queue, p.home = p, p.Home(puppal.HomeID)
	if err := p.settle(ctx); err != nil {
		return err
	}
	events := p.month(end)
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	for _, e := range events {
		if e.at.After(end) {
			break
		}
		p.now = e.at
		if err := errors.Join(e.happen(ctx), p.work(ctx)); err != nil {
			return err
		}
	}
	p.now = end
	return errors.Join(p.Sweep(ctx), p.work(ctx), p.readOldAlerts(ctx))
}

// A player lives through the month on a service of its own, doing each task at once.
type player struct {
	skills.Service
	home     skills.Home
	now      time.Time
	tasks    []puppal.Task
	pictures map[scene][]byte
	lang     lang.Language
	member   puppal.Person
	care     puppal.Care
}

type event struct {
	at     time.Time
	happen func(context.Context) error
}

func (p *player) Enqueue(_ context.Context, _ *sql.Tx, tasks []puppal.Task) error {
	p.tasks = append(p.tasks, tasks...)
	return nil
}

func (p *player) work(ctx context.Context) error {
	for ; len(p.tasks) > 0; p.tasks = p.tasks[1:] {
		if err := p.Do(ctx, p.tasks[0], true); err != nil {
			return err
		}
	}
	return nil
}

// settle marks the household as a sample, and adds its member and pets.
func (p *player) settle(ctx context.Context) error {
	err := p.Store.Update(ctx, puppal.HomeID, func(tx *store.Tx) error {
		if pets, err := tx.Pets(ctx); err != nil || len(pets) > 0 {
			return errors.Join(err, errors.New("the demo needs a household without pets"))
		}
		p.lang = tx.Settings.Language
		tx.Settings.Sample, tx.Settings.Name = true, p.lang.Pick("Sample household", "示例家庭")
		return tx.PutSettings(ctx)
	})
	if err != nil {
		return err
	}
	accounts := account.Accounts{Store: p.Store, Now: p.Now}
	invitation, err := accounts.Invite(ctx, puppal.HomeID, "", true)
	if err != nil {
		return err
	}
	session, err := accounts.Join(ctx, invitation, p.lang.Pick("Sample owner", "示例主人"), Login, Password)
	if err != nil {
		return err
	}
	who, err := accounts.Identify(ctx, session, puppal.MemberSession)
	if err != nil {
		return err
	}
	p.member = puppal.Person{Name: who.User.Name, UserID: who.UserID}
	if _, _, err := p.home.SavePet(ctx, dog, dogProfile(p.lang)); err != nil {
		return err
	}
	p.now = p.now.Add(time.Minute) // so that the dog is listed first
	_, _, err = p.home.SavePet(ctx, cat, catProfile(p.lang))
	return err
}

// readOldAlerts leaves only the latest few alerts unread, as an attentive owner would have.
func (p *player) readOldAlerts(ctx context.Context) error {
	latest, err := p.home.Alerts(ctx, store.AlertQuery{Inbox: puppal.OwnerInbox, Limit: 2})
	if err != nil || len(latest) == 0 {
		return err
	}
	oldest := latest[len(latest)-1]
	return p.home.MarkRead(ctx, store.AlertQuery{After: store.Cursor{At: oldest.At, ID: oldest.ID}})
}

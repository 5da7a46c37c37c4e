// Package skillstest gives tests a real service whose clock and queue they drive.
//
// A test program that uses it needs a TestMain that calls phototest.Main.
package skillstest

import (
	"context"
	"database/sql"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
	"satchel/internal/safehttp"
	"satchel/internal/testenv/servers"
)

// A World is a service with the home household and no model.
type World struct {
	*skills.Service
	Accounts account.Accounts
	tb       testing.TB

	mu    sync.Mutex
	now   time.Time
	tasks []puppal.Task
}

// Start is when a world's clock starts: a Monday at 07:00 in [Zone], three weeks
// before the clocks there go forward.
var Start = time.Date(2027, time.March, 8, 6, 0, 0, 0, time.UTC)

// Zone is that of [Profile].
const Zone = "Europe/Berlin"

// New returns a world on SQLite and a folder.
func New(tb testing.TB) *World {
	tb.Helper()
	return On(tb, filepath.Join(tb.TempDir(), "puppal.db"), tb.TempDir())
}

// Both runs a test on SQLite with a folder, and on PostgreSQL with S3.
func Both(t *testing.T, test func(*testing.T, *World)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, New(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, On(t, servers.Postgres(t), servers.S3(t))) })
}

// On returns a world on a database and a photo store.
func On(tb testing.TB, database, photos string) *World {
	tb.Helper()
	w := &World{tb: tb, now: Start}
	keys := Must(notify.NewKeys())(tb)
	w.Service = &skills.Service{
		Store: Must(store.Open(tb.Context(), database))(tb), Photos: Must(blob.Open(tb.Context(), photos))(tb),
		Developer: photo.NewDeveloper(photo.WorkerCommand), Now: w.clock, Log: slog.New(slog.NewTextHandler(tb.Output(), nil)),
		Guarded: safehttp.New(safehttp.Config{}),
		Pusher:  notify.Pusher{Keys: keys, Subscriber: "owner@example.org", Client: safehttp.New(safehttp.Config{Trusted: []string{"127.0.0.1"}})},
	}
	w.Store.Queue, w.Accounts = w, account.Accounts{Store: w.Store, Now: w.clock}
	tb.Cleanup(func() {
		w.Developer.Close()
		w.Store.Close()
	})
	Must(w.AddHousehold(tb.Context(), puppal.Household{ID: puppal.HomeID}))(tb)
	return w
}

// Must returns a function that gives a call's value, or ends the test at its error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

// Profile returns a dog with two meals and a morning dose.
func Profile() puppal.Profile {
	return puppal.Profile{
		Name: "Momo", Species: rules.Dog, Breed: "Shiba Inu", WeightKg: 9.5, Timezone: Zone,
		Feeding:          []puppal.Meal{{Time: "08:00", Food: "Kibble", Amount: "80 g"}, {Time: "18:00", Food: "Kibble", Amount: "90 g"}},
		Medications:      []puppal.Medication{{Name: "Apoquel", Dosage: "5.4 mg", Times: []rules.Clock{"08:00"}}},
		Allergies:        []string{"chicken"},
		Vet:              puppal.Contact{Name: "Riverside Vets", Phone: "555-0100"},
		EmergencyContact: puppal.Contact{Name: "Next door", Phone: "555-0199"},
	}
}

// AddPet adds the dog of [Profile] to a household.
func (w *World) AddPet(household, id string) puppal.Pet {
	w.tb.Helper()
	pet, _, err := w.Home(household).SavePet(w.tb.Context(), id, Profile())
	return Must(pet, err)(w.tb)
}

func (w *World) clock() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now
}

// SetClock moves the clock, and does nothing else.
func (w *World) SetClock(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now = now
}

// Tick moves the clock, sweeps and works.
func (w *World) Tick(now time.Time) {
	w.tb.Helper()
	w.SetClock(now)
	if err := w.Sweep(w.tb.Context()); err != nil {
		w.tb.Fatal(err)
	}
	w.Work()
}

// Enqueue keeps tasks for [World.Work].
func (w *World) Enqueue(_ context.Context, _ *sql.Tx, tasks []puppal.Task) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tasks = append(w.tasks, tasks...)
	return nil
}

// Work tries each queued task once, and those that they queue. It returns the
// errors of the ones that failed, which stay queued.
func (w *World) Work() (failures []error) {
	var again []puppal.Task
	for tasks := w.take(); len(tasks) > 0; tasks = w.take() {
		for _, task := range tasks {
			if err := w.Do(w.tb.Context(), task, false); err != nil {
				again, failures = append(again, task), append(failures, err)
			}
		}
	}
	_ = w.Enqueue(w.tb.Context(), nil, again)
	return failures
}

func (w *World) take() []puppal.Task {
	w.mu.Lock()
	defer w.mu.Unlock()
	tasks := w.tasks
	w.tasks = nil
	return tasks
}

package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
)

func TestMain(m *testing.M) {
	poll = time.Hour // so that a task that is not announced is not done
	phototest.Main(m)
}

func open(t *testing.T, w *skillstest.World) *Runner {
	r := skillstest.Must(Open(t.Context(), w.Service))(t)
	t.Cleanup(r.Close)
	return r
}

// run returns a function that stops the runner and waits for it.
func run(t *testing.T, r *Runner) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func exec(t *testing.T, db *sql.DB, query string) {
	t.Helper()
	skillstest.Must(db.ExecContext(t.Context(), query))(t)
}

func count(t *testing.T, db *sql.DB, condition string) (n int) {
	t.Helper()
	if err := db.QueryRowContext(t.Context(), `SELECT count(*) FROM river_job WHERE `+condition).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestANewTaskIsAnnouncedAndAStopCostsItNoTry(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		t.Parallel()
		model := modeltest.New(t)
		w.Model = model.Model()
		w.AddPet(puppal.HomeID, "momo")
		stop := run(t, open(t, w))
		model.Hang()
		_, _, err := w.Home(puppal.HomeID).Submit(t.Context(), skills.Submission{PetID: "momo", Photo: phototest.JPEG(1, 64, 48)})
		if err != nil {
			t.Fatal(err)
		}
		testenv.Eventually(t, "the model is asked", func() bool { return model.Count(modeltest.Photo) == 1 })
		stop()
		if n := count(t, w.Store.Writer, `queue = 'vision' AND state = 'available' AND attempt = 0`); n != 1 {
			t.Errorf("%d tasks wait for the next start, want 1", n)
		}
	})
}

func TestOnlyALapsedLeaseIsTakenBack(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		l, db, now := open(t, w).leases, w.Store.Writer, time.Now()
		err := w.Store.Update(t.Context(), puppal.HomeID, func(tx *store.Tx) error {
			for _, id := range []string{"held", "stuck", "lost", "young", "lost"} {
				tx.Enqueue(puppal.Task{Kind: puppal.Deliver, ID: id})
			}
			return nil
		})
		if err != nil || count(t, db, "true") != 4 {
			t.Fatalf("%d tasks, %v; want the repeated one once", count(t, db, "true"), err)
		}
		exec(t, db, `UPDATE river_job SET state = 'running', attempt = 1`)
		defer l.hold(1, now.Add(time.Hour))()
		defer l.hold(2, now)()
		beats := func(n int) (taken int64) {
			for range n {
				exec(t, db, `UPDATE river_job SET attempted_at = `+l.ago(2*lease))
				exec(t, db, `UPDATE river_job SET attempted_at = `+l.ago(0)+` WHERE id = 4`)
				now = now.Add(beat)
				taken += skillstest.Must(l.tend(t.Context(), now))(t)
			}
			return taken
		}
		taken := beats(3)
		now = now.Add(lease) // the database was away
		if taken += beats(3); taken != 0 {
			t.Errorf("took back %d tasks before other nodes could renew", taken)
		}
		if taken = beats(1); taken != 2 || count(t, db, `id IN (2, 3) AND state = 'available' AND attempt = 0`) != 2 {
			t.Errorf("took back %d tasks, want the stuck and the lost one", taken)
		}
	})
}

func TestARetryWaitsForItsTimeAndFinishedTasksAreForgotten(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		r, db := open(t, w), w.Store.Writer
		err := w.Store.Update(t.Context(), puppal.HomeID, func(tx *store.Tx) error {
			for i := range 2 {
				tx.Enqueue(puppal.Task{Kind: puppal.Deliver, ID: fmt.Sprint("deleted", i)})
			}
			return nil
		})
		exec(t, db, `UPDATE river_job SET state = 'retryable', attempt = 3`)
		exec(t, db, `UPDATE river_job SET scheduled_at = '2999-01-01 00:00:00' WHERE id = 2`)
		if err != nil || r.tend(t.Context()) != nil {
			t.Fatal(err)
		}
		run(t, r)
		testenv.Eventually(t, "the retry that is due is done and forgotten", func() bool {
			return r.forgetFinished(t.Context()) == nil && count(t, db, `id = 1`) == 0
		})
		if depths := skillstest.Must(queueDepth{r}.depths(t.Context()))(t); len(depths) != 1 || depths[[2]string{"alerts", "retrying"}] != 1 {
			t.Errorf("the queue holds %v, want the later retry", depths)
		}
	})
}

func TestLanesPersistAsLongAsTheManualSays(t *testing.T) {
	for l, days := range map[lane]int{alertLane: 3, photoLane: 12, visionLane: 2} {
		var total time.Duration
		for try := 1; try < l.tries; try++ {
			total += l.wait(try)
		}
		if l.wait(1) != time.Second || int(total.Hours()/24) != days {
			t.Errorf("%s waits %s first and %s in all, want %d days", l.name, l.wait(1), total, days)
		}
	}
}

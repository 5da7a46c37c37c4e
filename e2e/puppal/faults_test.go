//go:build unix

package puppal

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
)

// A crowd sends uploads side by side, each until some node acknowledges it.
type crowd struct {
	sending      sync.WaitGroup
	acknowledged atomic.Int64
	failed       atomic.Int64
}

func (c *crowd) send(tb testing.TB, sites []string, uploads []*upload) {
	queue := make(chan *upload, len(uploads))
	for _, u := range uploads {
		queue <- u
	}
	close(queue)
	tb.Cleanup(c.sending.Wait)
	for phone := range 6 {
		c.sending.Go(func() {
			for u := range queue {
				for try := phone; u.id == "" && tb.Context().Err() == nil; try++ {
					if a := u.send(sites[try%len(sites)]); a.status/100 == 4 {
						tb.Errorf("%s was refused for good: %d %s", u.key, a.status, a.body)
						break
					} else if u.id == "" {
						c.failed.Add(1)
						time.Sleep(50 * time.Millisecond)
					}
				}
				c.acknowledged.Add(1)
			}
		})
	}
}

func (c *crowd) await(tb testing.TB, n int) {
	tb.Helper()
	testenv.Eventually(tb, "more uploads are acknowledged", func() bool { return c.acknowledged.Load() >= int64(n) })
}

func TestKillDuringUploadsLosesNothing(t *testing.T) {
	t.Parallel()
	const perKill = 16
	kills, s := scale(4, 50), newSite(t)
	records := s.withPet(t)
	check(t, records.Close()) // so that each start has to recover the log
	node := puppaltest.Start(t, s.Options)
	var uploads []*upload
	var phones crowd
	for range kills {
		for i := range perKill {
			uploads = append(uploads, newUpload(len(uploads), []string{worry, "", "", ""}[i%4]))
		}
		phones.send(t, []string{node.URL}, uploads[len(uploads)-perKill:])
		phones.await(t, len(uploads)-perKill+3)
		node.Restart()
		phones.sending.Wait()
	}
	records = puppaltest.Open(t, s.Storage)
	awaitQuiet(t, records)
	wantKept(t, records, uploads...)
	stored := must(records.Home(puppal.HomeID).CheckIns(t.Context(), store.CheckInQuery{PetID: pet}))(t)
	if len(stored) != len(uploads) || s.wantDelivered(t, records) < len(uploads)/4 || phones.failed.Load() == 0 {
		t.Errorf("%d check-ins are stored of %d; %d tries were cut off", len(stored), len(uploads), phones.failed.Load())
	}
	t.Logf("%d kills cut off %d tries of %d uploads", kills, phones.failed.Load(), len(uploads))
}

func TestAHangingModelDelaysNoAlert(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records, node := s.withPet(t), puppaltest.Start(t, s.Options)
	s.model.Hang()
	var uploads []*upload
	for i := range 12 {
		uploads = append(uploads, newUpload(i, "").mustSend(t, node.URL))
	}
	eventually(t, "every worker hangs and more photos wait", func() bool {
		return strings.Contains(metrics(node), `puppal_queue_depth{queue="vision",state="waiting"} 8`) && s.model.Count(modeltest.Photo) == 4
	})
	alarm := newUpload(99, worry).mustSend(t, node.URL)
	eventually(t, "the owner is told", func() bool { return s.told(alarm.id) > 0 })
	if asked := s.model.Count(modeltest.Photo) + s.model.Count(modeltest.Note); asked != 4 {
		t.Errorf("the model was asked %d times, so the alert may have waited for a time limit", asked)
	}
	s.model.Recover()
	awaitQuiet(t, records)
	wantKept(t, records, append(uploads, alarm)...)
}

func TestWhatWasMissedWhileDownIsCaughtUpOnce(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	records := s.withPet(t)
	check(t, records.Store.Update(ctx, puppal.HomeID, func(tx *store.Tx) error { return oversleep(ctx, tx, pet, 2) }),
		records.Store.SetFact(ctx, "last heartbeat", time.Now().Add(-64*time.Hour).Format(time.RFC3339)))
	node := puppaltest.Start(t, s.Options)
	eventually(t, "the owner hears of the downtime", func() bool { return s.told("PupPal was away") > 0 })
	awaitQuiet(t, records)
	home := records.Home(puppal.HomeID)
	first := must(home.Reviews(ctx, pet, "2000-01-01", "2999-01-01"))(t)

	// Even a schedule that is set back again, as by a clock that jumps, repeats nothing.
	check(t, node.Stop(), records.Store.Update(ctx, puppal.HomeID, func(tx *store.Tx) error { return oversleep(ctx, tx, pet, 2) }))
	node.Restart()
	awaitQuiet(t, records)
	reviews, voices := must(home.Reviews(ctx, pet, "2000-01-01", "2999-01-01"))(t), must(home.Voices(ctx, pet, "2000-01-01", "2999-01-01"))(t)
	if len(first) != 3 || len(reviews) != 3 || !reviews[2].CreatedAt.Equal(first[2].CreatedAt) || len(voices) != 1 || voices[0].Date != reviews[2].Date {
		t.Errorf("there are %d reviews, then %d, and %d voices; want three evenings and this morning", len(first), len(reviews), len(voices))
	}
	if pushed := s.wantDelivered(t, records); s.told() != pushed || s.told("Good morning from Momo") != 1 || s.told("PupPal was away") != 1 {
		t.Errorf("the owner heard %q", s.heard)
	}
}

func TestAStopFinishesTheUploadUnderWay(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	records, node := s.withPet(t), puppaltest.Start(t, s.Options)
	u := newUpload(1, worry)
	body, headers := u.form()
	slowly, phone := io.Pipe()
	answered, stopped := make(chan answer), make(chan error)
	go func() {
		answered <- u.noted(ask(http.MethodPost, node.URL+photoHook, slowly, append(headers, "Expect", "100-continue")...))
	}()
	must(phone.Write(body.Next(100)))(t) // which returns once the handler reads
	go func() { stopped <- node.Stop() }()
	testenv.Eventually(t, "it takes no more connections", func() bool { return get(node.URL+"/readyz").status == 0 })
	must(io.Copy(phone, body))(t)
	phone.Close()
	if a := <-answered; u.id == "" {
		t.Fatalf("the upload got %d %s", a.status, a.body)
	}
	check(t, <-stopped)
	node.Restart()
	awaitQuiet(t, records)
	wantKept(t, records, u)
	if s.told(u.id) != 1 {
		t.Errorf("the owner heard %q, want the alert once", s.heard)
	}
}

//go:build unix

package puppal

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv/servers"
)

func sharedSite(t *testing.T, database string) *site {
	s := newSite(t)
	s.Storage, s.Env = server.Storage{Database: database, Photos: servers.S3(t)}, append(s.Env, servers.S3Env(t)...)
	return s
}

// kennels adds pets, half to the home household and the rest ten to a household, and
// returns an upload for each. Every third worries.
func kennels(t *testing.T, records *server.Node, pets int) (uploads []*upload) {
	tokens := map[string]string{puppal.HomeID: webhookSecret}
	for i := range pets {
		u := newUpload(i, []string{worry, "", ""}[i%3])
		if u.pet = fmt.Sprintf("pet-%04d", i); i%2 == 1 {
			u.household = fmt.Sprint("household-", i/20)
		}
		if tokens[u.household] == "" {
			must(records.AddHousehold(t.Context(), puppal.Household{ID: u.household}))(t)
			tokens[u.household] = must(records.Accounts.IssueAPIToken(t.Context(), u.household, "phone"))(t)
		}
		addPet(t, records.Home(u.household), u.pet, u.pet)
		u.token, uploads = tokens[u.household], append(uploads, u)
	}
	return uploads
}

// In each round some pets come due for two evenings and a morning, and check in.
// Meanwhile every node is killed in turn, and in every other round PostgreSQL is too.
func TestThreeNodesLoseNothingAndRepeatNothing(t *testing.T) {
	t.Parallel()
	pets, rounds, ctx := scale(60, 1000), scale(3, 20), t.Context()
	postgres := servers.StartPostgres(t)
	s := sharedSite(t, postgres.Database(t))
	records := puppaltest.Open(t, s.Storage)
	uploads := kennels(t, records, pets)
	var nodes []*puppaltest.Node
	var sites []string
	for i := range 3 {
		nodes = append(nodes, puppaltest.Start(t, s.Options))
		sites = append(sites, nodes[i].URL)
	}
	var phones crowd
	done := 0
	for round, wave := range slices.Collect(slices.Chunk(uploads, pets/rounds)) {
		for _, u := range wave {
			eventually(t, "the database answers", func() bool {
				return records.Store.Update(ctx, u.household, func(tx *store.Tx) error { return oversleep(ctx, tx, u.pet, 1) }) == nil
			})
		}
		nodes[round%3].Restart() // a node sweeps as it starts
		phones.send(t, sites, wave)
		phones.await(t, done+len(wave)/5)
		if round%2 == 0 {
			check(t, postgres.Restart())
		}
		phones.await(t, done+len(wave)/2)
		nodes[(round+1)%3].Restart()
		nodes[(round+2)%3].Restart()
		phones.sending.Wait()
		done += len(wave)
	}

	awaitQuiet(t, records)
	wantKept(t, records, uploads...)
	for _, u := range uploads {
		home := records.Home(u.household)
		today := must(home.Pet(ctx, u.pet))(t).Date(records.Now())
		checkIns, reviews, voices := must(home.CheckIns(ctx, store.CheckInQuery{PetID: u.pet}))(t),
			must(home.Reviews(ctx, u.pet, today.Add(-9), today.Add(9)))(t), must(home.Voices(ctx, u.pet, today.Add(-9), today.Add(9)))(t)
		spoken := must(home.Alerts(ctx, store.AlertQuery{PetID: u.pet, Inbox: puppal.VoiceInbox}))(t)
		if len(checkIns) != 1 || len(reviews) != 2 || reviews[1].Date != today || len(voices) != 1 || len(spoken) != 1 || spoken[0].Body != voices[0].Text {
			t.Errorf("%s has %d check-ins, %d reviews, %d voices and %d messages of them; want 1, 2, 1 and 1", u.pet, len(checkIns), len(reviews), len(voices), len(spoken))
		}
	}
	pushed := s.wantDelivered(t, records)
	if pushed < pets/2+pets/6 || phones.failed.Load() == 0 {
		t.Errorf("%d alerts were pushed and %d tries were cut off, so the run shows little", pushed, phones.failed.Load())
	}
	t.Logf("%d pets, %d nodes killed, %d database crashes: %d tries were cut off; of %d notifications, %d came again",
		pets, 3*rounds, (rounds+1)/2, phones.failed.Load(), pushed, s.told()-pushed)
}

func TestAnotherNodeFinishesADeadNodesTask(t *testing.T) {
	t.Parallel()
	s := sharedSite(t, servers.Postgres(t))
	records, dying := s.withPet(t), puppaltest.Start(t, s.Options)
	s.model.Hang()
	u := newUpload(1, "").mustSend(t, dying.URL)
	eventually(t, "the model is asked", func() bool { return s.model.Count(modeltest.Photo) == 1 })
	heir := puppaltest.Start(t, s.Options)
	dying.Kill()
	s.model.Recover()
	awaitQuiet(t, records)
	wantKept(t, records, u)
	if !strings.Contains(heir.Log(), "took back tasks") {
		t.Error("the log does not say that a task was taken back")
	}
}

func TestANodeOutlivesItsDatabaseAndItsBucket(t *testing.T) {
	t.Parallel()
	postgres := servers.StartPostgres(t)
	s := sharedSite(t, postgres.Database(t))
	records := s.withPet(t)
	var bucketAway atomic.Bool
	endpoint := must(url.Parse(s.Photos))(t).Query().Get("endpoint")
	onward := httputil.NewSingleHostReverseProxy(must(url.Parse(endpoint))(t))
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if bucketAway.Load() {
			panic(http.ErrAbortHandler)
		}
		onward.ServeHTTP(w, r)
	}))
	t.Cleanup(link.Close)
	s.Photos = strings.Replace(s.Photos, endpoint, link.URL, 1)
	node := puppaltest.Start(t, s.Options)

	wantAway := func(what string, u *upload) {
		t.Helper()
		alive, ready, sent := get(node.URL+"/healthz"), get(node.URL+"/readyz"), u.send(node.URL)
		if alive.status != 200 || ready.status != 503 || !strings.HasPrefix(ready.body, what) || sent.status/100 != 5 {
			t.Fatalf("without %s: %+v, %+v and %+v", what, alive, ready, sent)
		}
	}
	first, second, note := newUpload(1, ""), newUpload(2, ""), newUpload(3, worry)
	bucketAway.Store(true)
	wantAway("the photo store", first)
	note.photo = nil
	note.mustSend(t, node.URL)
	eventually(t, "a note alerts without the bucket", func() bool { return s.told(note.id) > 0 })
	bucketAway.Store(false)
	first.mustSend(t, node.URL)

	postgres.Kill()
	wantAway("the database", second)
	check(t, postgres.Restart())
	eventually(t, "it takes check-ins again", func() bool { return get(node.URL+"/readyz").status == 200 && second.send(node.URL).status/100 == 2 })
	awaitQuiet(t, records)
	wantKept(t, records, first, second)
	check(t, node.Stop())
}

func TestSignInsAndRateLimitsHoldAcrossNodes(t *testing.T) {
	t.Parallel()
	s := sharedSite(t, servers.Postgres(t))
	nodes := []*puppaltest.Node{puppaltest.Start(t, s.Options), puppaltest.Start(t, s.Options)}
	account := url.Values{"name": {"Owner"}, "login": {"owner"}, "password": {"a long password"}}
	joined := submit(nodes[1].URL+must(url.Parse(nodes[0].SetUp))(t).Path, account)
	if joined.status != http.StatusSeeOther || len(joined.cookies) == 0 {
		t.Fatalf("one node's set-up link on the other: %+v", joined)
	}
	session := []string{"Cookie", joined.cookies[0].Name + "=" + joined.cookies[0].Value}
	if a := get(nodes[0].URL+"/settings", session...); a.status != http.StatusOK {
		t.Errorf("one node's session on the other: %d", a.status)
	}
	submit(nodes[0].URL+"/sign-out", nil, session...)
	if a := get(nodes[1].URL+"/settings", session...); a.status == http.StatusOK {
		t.Error("a session outlived its sign-out on the other node")
	}

	guess := url.Values{"login": {"owner"}, "password": {"a wrong password"}}
	for try := range 9 { // a guesser can forge only the start of the header
		a := submit(nodes[try%2].URL+"/sign-in", guess, "X-Forwarded-For", fmt.Sprintf("192.0.2.%d, 203.0.113.9", try))
		if (a.status == http.StatusTooManyRequests) != (try == 8) {
			t.Fatalf("guess %d got %d; want the ninth refused", try+1, a.status)
		}
	}
	if a := submit(nodes[1].URL+"/sign-in", account, "X-Forwarded-For", "198.51.100.1"); a.status != http.StatusSeeOther {
		t.Errorf("the owner, from elsewhere, got %d", a.status)
	}
}

func TestNodesMustShareTheirPhotos(t *testing.T) {
	t.Parallel()
	shared := puppaltest.Options{Storage: server.Storage{Database: servers.Postgres(t), Photos: t.TempDir()}}
	first, second := puppaltest.Start(t, shared), puppaltest.Start(t, shared)
	apart := shared
	apart.Photos = ""
	if _, err := puppaltest.Try(t, apart); err == nil || !strings.Contains(err.Error(), "give every node the same --photos") {
		t.Errorf("a node with a disk of its own: %v", err)
	}
	first.Kill()
	second.Kill()
	eventually(t, "the photos can move once no node runs", func() bool {
		_, err := puppaltest.Try(t, apart)
		return err == nil
	})
}

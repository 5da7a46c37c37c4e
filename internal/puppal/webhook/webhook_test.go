package webhook_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/apitest"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/puppal/webhook"
	"satchel/internal/safehttp"
	"satchel/internal/testenv"
)

func TestMain(m *testing.M) { phototest.Main(m) }

type object = map[string]any

const (
	initPet    = "POST /webhooks/puppal-init"
	checkIn    = "POST /webhooks/puppal-photo"
	patiently  = checkIn + "?wait=120"
	careCreate = "POST /webhooks/puppal-care-create"
	careEnd    = "POST /webhooks/puppal-care-end"
)

// A worker serves a different photo at each of /1, /2 and so on, unless it is given another handler.
type worker struct {
	*httptest.Server
	fetches atomic.Int32
	instead atomic.Pointer[http.HandlerFunc]
}

func newWorker(t *testing.T) *worker {
	w := &worker{}
	w.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.fetches.Add(1)
		if instead := w.instead.Load(); instead != nil && *instead != nil {
			(*instead)(out, r)
			return
		}
		_, _ = out.Write(picture(int(r.URL.Path[1])))
	}))
	t.Cleanup(w.Close)
	return w
}

func (w *worker) serve(handler http.HandlerFunc) { w.instead.Store(&handler) }

func picture(seed int) []byte { return phototest.JPEG(seed, 480, 360) }

// serve returns a server that is sent the secret, and whose home household has the dog momo.
func serve(t *testing.T, w *skillstest.World) (apitest.Server, *worker) {
	t.Helper()
	w.AddPet(puppal.HomeID, "momo")
	photos := newWorker(t)
	s := apitest.New(t, w, photos.URL+"/api")
	s.Token = apitest.Secret
	return s, photos
}

func stored(t *testing.T, s apitest.Server) []puppal.CheckIn {
	t.Helper()
	return skillstest.Must(s.Home(puppal.HomeID).CheckIns(t.Context(), store.CheckInQuery{PetID: "momo"}))(t)
}

func TestTheFourWebhooks(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		model := modeltest.New(t)
		w.Model = model.Model()
		s, photos := serve(t, w)
		s.WorkAtOnce()

		const profile = `{"dog_id": 42, "name": "Rex", "age": 3, "weight": "12,5 kg", "feeding": "half a cup morning and night",
			"medications": {"name": "Apoquel", "dose": "5.4 mg", "time": "8am"}, "allergies": "chicken", "vet": "Riverside Vets, 555-0100",
			"emergency_contact": {"name": "Next door", "phone": "555-0199"}}`
		s.OK(initPet, profile).Has("dog_id", "42", "created", "true", "profile.species", "dog", "profile.timezone", puppal.LocalZone(),
			"profile.age", "3", "profile.weight", "12.5", "profile.feeding.0.time", "absent", "warnings.0", "~feeding[0]", "state.photo_count_today", "0")
		s.OK(initPet, `{"dogId": "42", "profile": {"breed": "Beagle"}}`).Has("created", "false", "profile.breed", "Beagle", "profile.medications.0.times", "[08:00]")

		healthy := modeltest.Healthy()
		s.OK(patiently, object{"dog_id": "42", "photo_url": photos.URL + "/1", "timestamp": "2027-03-08T13:30:00+08:00", "source": "owner"}).Has(
			"status", "analysed", "skill", "photo-analyze", "timestamp", "2027-03-08T05:30:00Z",
			"v2_posture", string(healthy.Posture), "v4_expression", string(healthy.Expression), "v5_environment", string(healthy.Environment),
			"c7_anomalies", "[]", "anomaly_score", "0", "needs_owner_attention", "false", "message", "~Rex", "is_edited", "false", "edited_message", "null")

		care := s.OK(careCreate+"?wait=120", object{"dog_id": "42", "care_session_id": "trip"}).Has("status", "active", "handbook.written_by", "model",
			"handbook.text", "~half a cup morning and night", "handbook.medications.0.dosage", "5.4 mg", "handbook.vet.name", "Riverside Vets, 555-0100",
		).Lacks("555-0199", "Next door")
		skillstest.Must(s.AdmitSitter(t.Context(), care.Get("care_code"), care.Get("pin")))(t)

		// One sign, which only a sitter's stricter watch passes on.
		healthy.Signs = []rules.Code{"limb_lifted"}
		model.See(healthy)
		s.OK(patiently, object{"dog_id": "42", "photo_url": photos.URL + "/2", "source": "owner", "care_session_id": "trip"}).Has("skill", "photo-analyze", "alerted_owner", "false")
		sitters := object{"dog_id": "42", "photo_url": photos.URL + "/3", "source": "Caregiver", "care_session_id": "trip", "caregiver_note": "All good"}
		s.OK(patiently, sitters).Has("skill", "care-monitor", "c7_anomalies.0.code", "limb_lifted", "needs_owner_attention", "true", "alerted_owner", "true")

		s.OK(careEnd, object{"care_session_id": "trip", "reason": "expired"}).Has("status", "ended", "reason", "expired")
		s.OK(careEnd, object{"dog_id": "42", "reason": "manual"}).Has("care_session_id", "trip", "reason", "expired")
		if _, err := s.AdmitSitter(t.Context(), care.Get("care_code"), care.Get("pin")); puppal.KindOf(err) != puppal.Ended {
			t.Errorf("after the end the code gives %v", err)
		}
		s.OK(checkIn, sitters).Has("duplicate", "true")
		sitters["photo_url"] = photos.URL + "/4"
		s.Call(checkIn, sitters).Is(410).Has("field", "care_session_id")
		if n := photos.fetches.Load(); n != 3 {
			t.Errorf("%d fetches, want 3", n)
		}
	})
}

type unreadable struct{ *testing.T }

func (u unreadable) Read([]byte) (int, error) {
	u.Error("the body was read")
	return 0, net.ErrClosed
}

func TestNothingIsReadWithoutTheSecret(t *testing.T) {
	t.Parallel()
	w := skillstest.New(t)
	for _, c := range []struct{ configured, sent string }{{"secret", ""}, {"secret", "secre"}, {"secret", "SECRET"}, {"", ""}, {"", "secret"}, {" ", " "}} {
		handler := webhook.New(webhook.Config{Service: w.Service, Accounts: w.Accounts, Secret: c.configured})
		for _, route := range []string{initPet, checkIn, careCreate, careEnd, "GET /webhooks/other"} {
			method, path, _ := strings.Cut(route, " ")
			req, got := httptest.NewRequest(method, path, unreadable{t}), httptest.NewRecorder()
			req.Header.Set(webhook.Header, c.sent)
			if handler.ServeHTTP(got, req); got.Code != http.StatusUnauthorized {
				t.Errorf("%s with %q for %q: status %d", route, c.sent, c.configured, got.Code)
			}
		}
	}
}

func TestATokenActsForItsOwnHousehold(t *testing.T) {
	t.Parallel()
	s, photos := serve(t, skillstest.New(t))
	other := s.As("other")
	other.OK(initPet, object{"dog_id": "momo", "name": "Luna", "species": "cat"}).Has("created", "true")
	other.OK(checkIn, object{"dog_id": "momo", "note": "purring"}).Has("status", "logged")
	other.Call(checkIn, object{"dog_id": "momo", "photo_url": photos.URL + "/1"}).Is(400).Has("error", "~not public")
	if len(stored(t, s)) != 0 || photos.fetches.Load() != 0 {
		t.Error("the home household's pet or worker was reached")
	}
}

func TestBadInputNamesItsField(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, skillstest.New(t))
	s.AddPet(puppal.HomeID, "rex")
	s.OK(careCreate, object{"dog_id": "rex", "care_session_id": "trip"})
	for _, c := range []struct {
		route, body string
		status      int
		field       string
	}{
		{initPet, `{"name": "Rex"}`, 400, "dog_id"},
		{initPet, `{"dog_id": "new"}`, 400, "name"},
		{initPet, `{"dog_id": "new", "name": "Rex", "profile": "a dog"}`, 400, "profile"},
		{checkIn, ``, 400, "dog_id"},
		{checkIn, `{"dog_id": "nobody", "note": "a"}`, 404, "dog_id"},
		{checkIn, `{"dog_id": "momo", "source": "owner"}`, 400, "photo_url"},
		{checkIn, `{"dog_id": "momo", "note": "a", "care_session_id": "other"}`, 404, "care_session_id"},
		{checkIn, `{"dog_id": "momo", "note": "a", "care_session_id": "trip"}`, 403, "dog_id"},
		{careCreate, `{"dog_id": "momo", "care_session_id": "trip"}`, 409, "care_session_id"},
		{careEnd, `{"reason": "manual"}`, 400, "care_session_id"},
		{careEnd, `{"care_session_id": "trip", "reason": "bored"}`, 400, "reason"},
		{careEnd, `{"care_session_id": "trip", "dog_id": "momo"}`, 403, "dog_id"},
	} {
		s.Call(c.route, c.body).Is(c.status).Has("field", c.field)
	}
}

func TestARepeatedDeliveryCountsOnce(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s, photos := serve(t, w)
		delivery := object{"dog_id": "momo", "photo_url": photos.URL + "/1", "timestamp": 1804483800, "caregiver_note": "vomited", "wait": false}
		var together sync.WaitGroup
		for range 4 {
			together.Go(func() { s.Call(checkIn, delivery).Has("has_photo", "true") })
		}
		together.Wait()
		fetches := photos.fetches.Load()
		s.Work()
		s.SetClock(skillstest.Start.AddDate(0, 0, 3))
		delivery["timestamp"] = "2027-03-08 06:30"
		s.OK(checkIn, delivery).Has("duplicate", "true", "status", "not_analysed")
		alerts := skillstest.Must(s.Home(puppal.HomeID).CountAlerts(t.Context(), store.AlertQuery{}))(t)
		if n := len(stored(t, s)); n != 1 || alerts != 1 || photos.fetches.Load() != fetches {
			t.Errorf("%d check-ins, %d alerts and %d more fetches", n, alerts, photos.fetches.Load()-fetches)
		}

		plan := object{"dog_id": "momo", "days": 3}
		first := s.OK(careCreate, plan).Get("care_session_id")
		s.SetClock(s.Now().Add(time.Hour))
		s.OK(careCreate, plan).Has("care_session_id", first, "duplicate", "true", "pin", "absent")
		s.OK(careEnd, object{"dog_id": "momo"})
		s.OK(careCreate, plan).Has("duplicate", "false", "status", "active")
	})
}

func TestASecondDoseIsLoggedAndAlerts(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, skillstest.New(t))
	for _, by := range []string{"sitter", "neighbour"} {
		s.OK(checkIn, object{"dog_id": "momo", "activities": "medication", "by": by}).Has("duplicate", "false")
	}
	s.As(puppal.HomeID).OK("GET /api/v1/alerts", nil).Has("alerts.0.kind", "double_dose", "alerts.0.push", "true")
}

func TestASlowModelLeavesItPending(t *testing.T) {
	t.Parallel()
	w, model := skillstest.New(t), modeltest.New(t)
	w.Model = model.Model()
	s, photos := serve(t, w)
	s.WorkAtOnce()
	model.Hang()
	delivery := object{"dog_id": "momo", "photo_url": photos.URL + "/1"}
	s.Call(checkIn+"?wait=1", delivery).Is(202).Has("status", "pending", "anomaly_score", "null", "v2_posture", "null")
	s.OK(careCreate+"?wait=1", object{"dog_id": "momo"}).Has("handbook.written_by", "template", "handbook.text", "~5.4 mg")
	model.Recover()
	s.OK(patiently, delivery).Has("status", "analysed", "duplicate", "true")
}

func TestAFailedPhotoKeepsItsNoteAndCanBeAddedLater(t *testing.T) {
	t.Parallel()
	failures := map[string]struct {
		handler http.HandlerFunc
		status  int
	}{
		"HTTP 404":  {http.NotFound, 400},
		"HTTP 503":  {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(503) }, 502},
		"empty":     {func(http.ResponseWriter, *http.Request) {}, 400},
		"photo_url": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") }, 400},
		"whole":     {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9000") }, 502},
		"30 MB":     {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, photo.MaxBytes+1)) }, 413},
	}
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s, photos := serve(t, w)
		s.OK(careCreate, object{"dog_id": "momo"})
		n := 0
		for cause, failure := range failures {
			n++
			photos.serve(failure.handler)
			delivery := object{"dog_id": "momo", "source": "caregiver", "photo_url": fmt.Sprintf("%s/%d?signature=private", photos.URL, n), "wait": false}
			s.Call(checkIn, delivery).Is(failure.status).Has("field", "photo_url", "error", "~"+cause).Lacks("private")
			delivery["caregiver_note"] = "She is not eating"
			id := s.OK(checkIn, delivery).Has("status", "logged", "alerted_owner", "true", "photo_error.error", "~"+cause).Get("check_in_id")
			photos.serve(nil)
			s.Call(checkIn, delivery).Is(202).Has("check_in_id", id, "duplicate", "true", "has_photo", "true", "photo_error", "absent")
		}
		s.Work()
		checkIns := stored(t, s)
		for _, c := range checkIns {
			if !c.Photo.Developed() || len(checkIns) != n {
				t.Errorf("one of %d check-ins has the photo %+v", len(checkIns), c.Photo)
			}
		}
	})
}

func TestADamagedPhotoIsReplacedByARedelivery(t *testing.T) {
	t.Parallel()
	s, photos := serve(t, skillstest.New(t))
	photos.serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(picture(1)[:1000]) })
	delivery := object{"dog_id": "momo", "photo_url": photos.URL + "/1", "note": "Out walking", "wait": false}
	s.Call(checkIn, delivery)
	s.Work()
	photos.serve(nil)
	s.Call(checkIn, delivery).Is(202).Has("duplicate", "true")
	s.Work()
	if checkIns := stored(t, s); len(checkIns) != 1 || !checkIns[0].Photo.Developed() {
		t.Errorf("stored %+v", checkIns)
	}
}

func TestANoteDoesNotWaitForASlowPhoto(t *testing.T) {
	t.Parallel()
	s, photos := serve(t, skillstest.New(t))
	s.OK(careCreate, object{"dog_id": "momo"})
	photos.serve(func(w http.ResponseWriter, _ *http.Request) {
		testenv.Eventually(t, "the alert", func() bool {
			checkIns := stored(t, s)
			return len(checkIns) == 1 && checkIns[0].Alerted
		})
		_, _ = w.Write(picture(1))
	})
	s.Call(checkIn, object{"dog_id": "momo", "photo_url": photos.URL + "/1", "source": "caregiver", "note": "He collapsed", "wait": false}).
		Is(202).Has("has_photo", "true", "duplicate", "false")
}

// A network has made-up names, and connects whatever is dialled to one test server.
type network struct {
	server  string
	dialled sync.Map
}

const public = "93.184.216.34"

func (*network) Resolve(_ context.Context, host string) (addresses []netip.Addr, _ error) {
	for _, address := range map[string][]string{"public.test": {public}, "private.test": {"10.0.0.7"}, "both.test": {public, "192.168.1.7"}}[host] {
		addresses = append(addresses, netip.MustParseAddr(address))
	}
	if addresses == nil {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return addresses, nil
}

func (n *network) Dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	n.dialled.Store(address.Addr().String(), true)
	return new(net.Dialer).DialContext(ctx, "tcp", n.server)
}

func TestOnlyPublicAddressesAndTheWorkerAreContacted(t *testing.T) {
	t.Parallel()
	w, elsewhere := skillstest.New(t), newWorker(t)
	fake := &network{server: elsewhere.Listener.Addr().String()}
	w.Guarded = safehttp.New(safehttp.Config{Network: fake, Getenv: func(string) string { return "" }})
	s, photos := serve(t, w)
	send := func(address string) apitest.Answer {
		return s.Call(checkIn, object{"dog_id": "momo", "photo_url": address, "wait": false})
	}

	photos.serve(http.RedirectHandler(elsewhere.URL+"/1", http.StatusFound).ServeHTTP)
	for _, address := range []string{
		"http://private.test/1", "http://both.test/1", elsewhere.URL + "/1", photos.URL + "/redirect", strings.Replace(photos.URL, "http", "https", 1) + "/1",
	} {
		send(address).Is(400).Has("error", "~not public")
	}
	for _, address := range []string{"ftp://public.test/1", "http://name:password@public.test/1", "http://public.test/" + strings.Repeat("a", 8000)} {
		send(address).Is(400).Has("error", "~not an address").Lacks("password")
	}
	s.As(puppal.HomeID).Call("POST /api/v1/pets/momo/check-ins", object{"photo_url": photos.URL + "/1"}).Is(400).Has("error", "~not public")
	if elsewhere.fetches.Load() != 0 || photos.fetches.Load() != 1 {
		t.Fatal("a private address was contacted")
	}

	send("http://unknown.test/1").Is(502)
	send("http://public.test/1").Is(202)
	elsewhere.serve(http.RedirectHandler("http://private.test/2", http.StatusFound).ServeHTTP)
	send("http://public.test/2").Is(400).Has("error", "~not public")
	for address := range fake.dialled.Range {
		if address != public {
			t.Errorf("%s was dialled", address)
		}
	}
}

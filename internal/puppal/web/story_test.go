package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/notify/notifytest"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
)

func subscribe(b *browser, path string) *notifytest.Browser {
	b.tb.Helper()
	push := notifytest.NewBrowser(b.tb)
	b.post(path, "endpoint", push.Subscription.Endpoint, "p256dh", push.Subscription.P256dh, "auth", push.Subscription.Auth).is(http.StatusOK)
	return push
}

func TestStory(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		owner, sitter, model := newBrowser(t, w), newBrowser(t, w), modeltest.New(t).Model()
		setUp := SetUpPath(skillstest.Must(w.Accounts.SetUpToken(t.Context(), puppal.HomeID))(t))
		owner.get("/sign-in").shows("not set up yet")
		owner.post(setUp, "name", "Owner", "login", "owner", "password", password).goesTo("/")
		sitter.get(setUp).is(http.StatusUnauthorized)
		owner.get("/").goesTo("/new-pet")
		owner.post("/new-pet", "id", "momo", "name", "Momo", "timezone", "europe/berlin", "vet.phone", "555-0100",
			"medications[0].name", "Apoquel", "medications[0].times", "8 am").goesTo("/settings/model?setup=1")
		settings := []string{"url", model.URL, "name", model.Name, "key", model.Key}
		owner.post("/settings/model", append(settings, "do", "test")...).shows("It works").hides(model.Key)
		owner.post("/settings/model?setup=1", settings...).goesTo("/settings/notifications?setup=1")
		ownersPhone := subscribe(owner, "/settings/phones")

		sent := owner.upload("/pets/momo/check-ins", "photo", phototest.JPEG(1, 320, 240), "key", "k").receipt()
		pending := owner.get(sent.Path).shows("Taking a look")
		owner.header.Set(versionHeader, pending.find(`data-version="([^"]+)`))
		owner.get(sent.Path).is(http.StatusNoContent)
		w.Work()
		owner.get(sent.Path).shows("Posture", "Concern score", "Labelled by "+model.Name, "New skill: Health score")
		owner.header.Del(versionHeader)
		owner.header.Set("If-None-Match", owner.get(sent.Path+"/photo").is(http.StatusOK).header.Get("ETag"))
		owner.get(sent.Path + "/photo").is(http.StatusNotModified)

		plan := []string{"id", "trip", "dog_ids", "momo", "caregiver_name", "Neighbour", "timezone", skillstest.Zone, "expires_at", "2027-03-10T18:00", "notes", "Key under the mat"}
		owner.post("/new-care", append(plan, "preview", "yes")...).shows("What the sitter will read", "Apoquel", "From a template")
		owner.get("/care").hides("Neighbour")
		started := owner.post("/new-care", plan...).shows("Wed 10 Mar 18:00")
		pin := started.find(`id="pin">(\d{6})`)
		owner.post("/new-care", plan...).is(http.StatusOK).shows("The PIN was shown once")
		code := sitter.get(started.link()).find(`value="(\w+)" id="f-code"`)
		sitter.post("/c", "code", strings.ToLower(code), "pin", pin[:3]+" "+pin[3:]).goesTo("/sit")
		sitter.get("/").goesTo("/sit")
		sitter.get("/sit/handbook").shows("Key under the mat", "tel:5550100")

		sittersPhone := subscribe(sitter, "/sit/phones")
		w.Tick(w.Now().Add(61 * time.Minute))
		if got := sittersPhone.Await(1)[0]; got.Link != "/sit" {
			t.Errorf("the reminder opens %q", got.Link)
		}
		sitter.get("/sit").shows("time for the 08:00 dose", "Due now")
		sitter.post("/sit/pets/momo/check-ins", "kind", "medication", "medication", "Apoquel").receipt()
		sitter.get("/sit").hides("time for the 08:00 dose", "Due now")

		if !sitter.post("/sit/pets/momo/check-ins", "note", "She had a seizure").receipt().Worrying {
			t.Error("a seizure is not worrying")
		}
		sitter.get("/sit").shows("Call the vet now", "555-0100")
		w.Work()
		alert := ownersPhone.Await(1)[0]
		owner.get("/pets/momo").shows(alert.Title, "1 unread")
		owner.get(alert.Link).shows("She had a seizure", "Neighbour", "Read in the note").hides("1 unread")
		owner.get("/care/trip").shows("She had a seizure")

		w.SetClock(w.Now().Add(48 * time.Hour))
		owner.get("/pets/momo").shows("Care ends soon")
		if kept := sitter.get("/sit").header.Get(keepHeader); kept != fmt.Sprint(9*3600+59*60) {
			t.Errorf("the sitter's page may be kept for %s s, which is not until 18:00", kept)
		}
		owner.post("/care/trip/plan", "timezone", skillstest.Zone, "expires_at", "2027/3/14 6 pm").goesTo("/care/trip?done=saved")
		sitter.get("/sit").shows("Sun 14 Mar 18:00")
		owner.post("/care/trip/end").is(http.StatusSeeOther)
		if shut := sitter.get("/sit").is(http.StatusGone).hides("Momo"); shut.header.Get(forgetHeader) != "sitter" {
			t.Error("the sitter's phone is not told to forget")
		}
		sitter.post("/c", "code", code, "pin", pin).is(http.StatusGone)
	})
}

func TestADoseWarnsBeforeAndAfter(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	relative := newMember(t, w, puppal.HomeID, "Relative", false)
	dose := []string{"kind", "medication", "medication", "Apoquel"}
	const warning = "Owner already gave Apoquel at 07:00. Do not give it twice."
	relative.get("/pets/momo").hides("already gave")
	owner.post("/pets/momo/check-ins", dose...).receipt()
	relative.get("/pets/momo").shows(warning)
	relative.post("/pets/momo/check-ins", dose...).is(http.StatusConflict).shows(`"unconfirmed":true`)

	w.SetClock(w.Now().Add(12 * time.Hour))
	relative.get("/pets/momo").shows(warning) // it is given once a day
	w.SetClock(w.Now().Add(12 * time.Hour))
	relative.get("/pets/momo").hides("already gave").shows("Last given Mon 8 Mar 07:00")
}

func TestCaptureTime(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	millis := func(d time.Duration) string { return fmt.Sprint(w.Now().Add(d).UnixMilli()) }
	const wrongClock = 9000 * time.Hour
	for i, c := range []struct {
		name   string
		fields []string
		age    time.Duration
	}{
		{"at once", nil, 0},
		{"the camera's", []string{"shot_at", millis(-time.Hour), "made_at", millis(-time.Minute), "sent_at", millis(0)}, time.Hour},
		{"queued under a wrong clock", []string{"made_at", millis(wrongClock), "sent_at", millis(wrongClock + 2*time.Hour)}, 2 * time.Hour},
		{"a camera in the future", []string{"shot_at", millis(wrongClock), "made_at", millis(-time.Minute), "sent_at", millis(0)}, time.Minute},
		{"a clock set back", []string{"made_at", millis(0), "sent_at", millis(-time.Hour)}, 0},
	} {
		path := owner.upload("/pets/momo/check-ins", "photo", phototest.JPEG(i, 64, 48), c.fields...).receipt().Path
		got := skillstest.Must(w.Home(puppal.HomeID).CheckIn(t.Context(), strings.TrimPrefix(path, "/check-ins/")))(t)
		if age := w.Now().Sub(got.TakenAt); age != c.age {
			t.Errorf("%s: taken %v ago, want %v", c.name, age, c.age)
		}
	}
}

func TestCheckInsThatAreRefused(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	const path = "/pets/momo/check-ins"
	owner.upload(path, "photo", []byte("%PDF-1.7")).is(http.StatusBadRequest).shows("not a photo", `"retry":false`)
	owner.upload(path, "photo", make([]byte, photo.MaxBytes+2<<20)).is(http.StatusRequestEntityTooLarge).shows("30 MB")
	owner.post(path, "kind", "weight", "weight", "heavy").is(http.StatusBadRequest).shows("12.5 kg")
	owner.post(path, "kind", "walk", "who", "someone-else").is(http.StatusUnauthorized).shows(`"retry":true`)
	owner.do(http.MethodPost, path, "multipart/form-data; boundary=x", strings.NewReader("--x\r\nContent-Dis")).shows(`"retry":true`)
	if n := len(checkIns(t, w, "momo")); n != 0 {
		t.Errorf("%d check-ins were stored", n)
	}
}

func TestCorrections(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	path := owner.upload("/pets/momo/check-ins", "photo", phototest.JPEG(1, 64, 48)).receipt().Path
	w.Work()
	owner.get(path).shows("Pick the labels")
	owner.post(path+"/labels", "posture", "sitting", "expression", "happy", "environment", "indoor", "signs", "wound").is(http.StatusSeeOther)
	owner.get(path).shows("Sitting, happy", "A wound Serious Seen in the photo", "60 Concern score", "Ask the vet")
	owner.post(path+"/dismiss", "code", "wound").is(http.StatusSeeOther)
	owner.get(path).shows("0 Concern score", "Put back").hides("Ask the vet")
	owner.post(path+"/dismiss", "code", "wound", "restore", "yes").is(http.StatusSeeOther)
	owner.get(path).shows("60 Concern score")

	long := strings.Repeat("x", puppal.MaxText+1)
	owner.post(path+"/message", "message", long).is(http.StatusBadRequest).shows(long, "Shorten it")
	owner.post(path+"/message", "message", "Only jam").is(http.StatusSeeOther)
	owner.get(path).shows("Only jam", "PupPal wrote: Momo: sitting")

	tap := owner.post("/pets/momo/check-ins", "kind", "weight", "weight", "12,5 kg").receipt()
	owner.get("/pets/momo/health").shows("12.5 kg")
	owner.post(tap.Path+"/retract", "kind", "weight").is(http.StatusSeeOther)
	owner.get(tap.Path).is(http.StatusNotFound)
	owner.post(path + "/delete").is(http.StatusSeeOther)
	owner.get(path + "/photo").is(http.StatusNotFound)
}

func TestUndeliveredAlertsAreShown(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	owner.get("/alerts").shows("Alerts reach no phone yet")
	push := subscribe(owner, "/settings/phones")
	push.Refuse(http.StatusServiceUnavailable)
	submit(t, w, skills.Submission{PetID: "momo", Urgent: true})
	w.Work()
	owner.get("/pets/momo").shows("not being delivered")
	owner.get("/alerts").shows("Has not reached Web Push yet", "503").hides("reach no phone")
	push.Refuse(0)
	w.Work()
	owner.get("/alerts").hides("Has not reached", "not reaching")

	owner.post("/sign-out").goesTo("/sign-in")
	if phones := skillstest.Must(w.Home(puppal.HomeID).Phones(t.Context(), ""))(t); len(phones) != 0 {
		t.Error("a phone that signed out still gets alerts")
	}
}

func TestAdoption(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	submit(t, w, skills.Submission{PetID: "momo", Photo: phototest.JPEG(1, 64, 48), Note: "First day home"})
	w.Work()
	file := owner.get("/pets/momo/export").is(http.StatusOK).body
	adopter := newMember(t, w, skillstest.Must(w.AddHousehold(t.Context(), puppal.Household{}))(t).HouseholdID, "Adopter", true)
	adopter.upload("/import", "file", []byte(file[:len(file)/2])).is(http.StatusBadRequest).shows(`role="alert"`)
	adopter.upload("/import", "file", []byte(file)).goesTo("/pets/momo/profile?done=imported")

	owner.post("/pets/momo/delete", "name", "Mo").is(http.StatusBadRequest)
	owner.post("/pets/momo/delete", "name", " momo ").is(http.StatusSeeOther)
	owner.get("/pets/momo").is(http.StatusNotFound)
	for _, path := range []string{"/settings", "/alerts", "/care", "/settings/family"} {
		owner.get(path).is(http.StatusOK)
	}
	adopter.get("/pets/momo").shows("First day home")
}

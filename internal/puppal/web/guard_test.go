package web

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/demo"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/skills/skillstest"
)

func TestFormsFromOtherSitesAreRefused(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	for _, header := range []http.Header{
		{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://other.example.org"}}, {"Origin": {"null"}},
	} {
		owner.header = header
		owner.post("/pets/momo/check-ins", "kind", "walk").is(http.StatusForbidden)
		owner.post("/sign-in", "login", "owner", "password", password).is(http.StatusForbidden)
	}
	owner.header = http.Header{"Origin": {owner.origin}} // all that a browser sends over plain HTTP
	owner.post("/pets/momo/check-ins", "kind", "walk").receipt()
	if n := len(checkIns(t, w, "momo")); n != 1 {
		t.Errorf("%d check-ins, want 1", n)
	}
}

func TestCookiesAndHeaders(t *testing.T) {
	t.Parallel()
	w, _ := household(t)
	for _, c := range []struct {
		origin, public string
		secure         bool
	}{
		{"https://pets.example.org", "", true},
		{"http://pets.example.org", "https://pets.example.org", true}, // behind a proxy
		{"http://192.168.1.5:8741", "https://pets.example.org", false},
	} {
		b := browserOf(t, Config{Service: w.Service, Accounts: w.Accounts, PublicURL: c.public})
		b.origin = c.origin
		cookie := skillstest.Must(http.ParseSetCookie(b.post("/sign-in", "login", " OWNER", "password", password).header.Get("Set-Cookie")))(t)
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != c.secure || strings.HasPrefix(cookie.Name, "__Host-") != c.secure {
			t.Errorf("%s: %s", c.origin, cookie)
		}
		h := b.get("/pets/momo").is(http.StatusOK).header
		if policy := h.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") ||
			h.Get("Cache-Control") != "no-store" || h.Get("Referrer-Policy") != "strict-origin" {
			t.Errorf("headers: %v", h)
		}
	}
}

func TestGuessingIsLimitedByClient(t *testing.T) {
	t.Parallel()
	w, _ := household(t)
	care, pin, err := w.Home(puppal.HomeID).StartCare(t.Context(), "", puppal.CarePlan{PetIDs: []string{"momo"}})
	check(t, err)
	join := SetUpPath(skillstest.Must(w.Accounts.Invite(t.Context(), puppal.HomeID, "", false))(t))
	b := newBrowser(t, w)
	for i := range pinsByClient.Uses {
		b.from = fmt.Sprintf("[2001:db8::%x]:1", i) // one client
		b.post("/c", "code", fmt.Sprint(i), "pin", pin).is(http.StatusUnauthorized)
		b.post(SetUpPath(fmt.Sprint(i))).is(http.StatusUnauthorized)
	}
	b.post("/c", "code", care.Code, "pin", pin).is(http.StatusTooManyRequests).shows(care.Code, "Wait 15 minutes")
	b.post(join, "name", "A", "login", "a", "password", password).is(http.StatusTooManyRequests)
	b.from = "[2001:db8:1::1]:1"
	b.post("/c", "code", care.Code, "pin", pin).goesTo("/sit")
}

func TestSessionsEnd(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	tablet := newBrowser(t, w)
	tablet.get("/alerts?after=").goesTo("/sign-in?next=%2Falerts%3Fafter%3D")
	tablet.post("/sign-in", "login", "owner", "password", "wrong").is(http.StatusUnauthorized).shows(`value="owner"`).hides(`value="wrong"`)
	tablet.post("/sign-in", "login", "owner", "password", password, "next", "/alerts").goesTo("/alerts")
	owner.post("/settings/password", "current", "wrong", "password", "another one").is(http.StatusUnauthorized)
	owner.post("/settings/password", "current", password, "password", "another one").goesTo("/settings?done=saved")
	tablet.header.Set(versionHeader, "0")
	tablet.get("/alerts").is(http.StatusUnauthorized)

	token := owner.cookies["puppal-member"]
	owner.get("/alerts").is(http.StatusOK)
	owner.post("/sign-out").goesTo("/sign-in")
	owner.cookies["puppal-member"] = token
	owner.get("/alerts").is(http.StatusSeeOther)
}

func TestInvitationsAndTokens(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	relative := newBrowser(t, w)
	relative.header.Set("Accept-Language", "fr, zh-CN;q=0.9, en;q=0.8")
	link := owner.post("/settings/family", "name", "奶奶").link()
	relative.get(link).shows("加入这个家", `value="奶奶"`)
	relative.post(link, "name", "奶奶", "login", "owner", "password", password).is(http.StatusConflict).shows("已被使用", `value="奶奶"`)
	relative.post(link, "name", "奶奶", "login", "nainai", "password", password).goesTo("/")
	relative.post("/pets/momo/check-ins", "kind", "meal").receipt()
	relative.get("/pets/momo").shows("今日清单")
	owner.get("/pets/momo").shows("Eaten at 07:00 · 奶奶")
	owner.post(owner.get("/settings/family").find(`action="(/settings/family/\w+/remove)`)).is(http.StatusSeeOther)
	relative.get("/pets/momo").is(http.StatusSeeOther)

	made := owner.post("/settings/tokens", "name", "script")
	token := made.find(`id="token">(\w+)`)
	skillstest.Must(w.Accounts.Identify(t.Context(), token, puppal.APIToken))(t)
	owner.post(made.find(`action="([^"]+/revoke)`)).is(http.StatusSeeOther)
	if _, err := w.Accounts.Identify(t.Context(), token, puppal.APIToken); err == nil {
		t.Error("a revoked token works")
	}
}

func TestASavedKeyGoesToNoOtherAddress(t *testing.T) {
	t.Parallel()
	_, owner := household(t)
	first, second := modeltest.New(t).Model(), modeltest.New(t).Model() // both take the same key
	owner.post("/settings/model", "url", first.URL, "name", first.Name, "key", first.Key).is(http.StatusSeeOther)
	owner.post("/settings/model", "url", first.URL, "name", first.Name, "do", "test").shows("It works")
	owner.post("/settings/model", "url", second.URL, "name", second.Name, "do", "test").hides("It works").shows(second.URL, `role="alert"`)
}

func TestTheDemo(t *testing.T) {
	t.Parallel()
	w := skillstest.New(t)
	w.AddPet(puppal.HomeID, "momo")
	skillstest.Must(w.Accounts.Join(t.Context(), skillstest.Must(w.Accounts.SetUpToken(t.Context(), puppal.HomeID))(t), "Demo", demo.Login, demo.Password))(t)
	newBrowser(t, w).post("/demo").is(http.StatusNotFound)

	visitor := browserOf(t, Config{Service: w.Service, Accounts: w.Accounts, Demo: true})
	visitor.post("/demo").goesTo("/")
	visitor.get("/pets/momo/report").shows("Sample data")
	for _, path := range []string{"/settings/password", "/settings/model", "/settings/channels", "/import"} {
		visitor.post(path).is(http.StatusForbidden).shows("A shared demo")
	}
	visitor.origin, visitor.from = "http://localhost:8741", "127.0.0.1:1"
	visitor.post("/settings/model").is(http.StatusSeeOther)
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	const nasty = `=1+1"><x-tag onload='x'></textarea>`
	w := skillstest.New(t)
	owner := newMember(t, w, puppal.HomeID, nasty, true)
	profile := []string{"id", "momo", "timezone", "UTC", "feeding[0].time", "8", "medications[0].times", "8"}
	for name := range strings.FieldsSeq(`name breed age behavior allergies vet.name vet.phone vet.address emergency_contact.name personality.traits
		feeding[0].food feeding[0].amount feeding[0].notes medications[0].name medications[0].dosage medications[0].notes`) {
		profile = append(profile, name, nasty)
	}
	owner.post("/new-pet", profile...).is(http.StatusSeeOther)
	sitter, care := newSitter(t, w, puppal.HomeID, puppal.CarePlan{PetIDs: []string{"momo"}, Sitter: nasty, Notes: nasty})
	own := sitter.post("/sit/pets/momo/check-ins", "note", "@seizure;"+nasty+"\n-2", "kind", "medication").receipt().Path
	checkIn := strings.TrimPrefix(own, "/sit")
	owner.post(checkIn+"/message", "message", nasty).is(http.StatusSeeOther)

	pages := []reply{sitter.get("/sit"), sitter.get("/sit/handbook"), sitter.get(own), owner.post("/settings/tokens", "name", nasty)}
	for _, path := range []string{"", "/timeline", "/health", "/skills", "/report", "/profile", "/leave", "/days/2027-03-08"} {
		pages = append(pages, owner.get("/pets/momo"+path))
	}
	for _, path := range []string{checkIn, "/alerts", "/care", "/care/" + care.ID, "/care/" + care.ID + "/plan", "/new-care", "/settings", "/settings/family"} {
		pages = append(pages, owner.get(path))
	}
	for _, page := range pages {
		if page.is(http.StatusOK).shows(nasty); strings.Contains(page.body, "<x-tag") || strings.Contains(page.body, "ZgotmplZ") {
			t.Errorf("%s holds markup", page.request)
		}
	}

	sheet := strings.TrimPrefix(owner.get("/pets/momo/check-ins.csv").body, "\uFEFF")
	rows := skillstest.Must(csv.NewReader(strings.NewReader(sheet)).ReadAll())(t)
	if len(rows) != 2 || rows[1][2] != "'"+nasty || rows[1][13] != "'@seizure;'"+nasty+"\n'-2" {
		t.Fatalf("the spreadsheet holds %q", rows)
	}
	for _, cell := range rows[1] {
		if strings.IndexAny(cell, "=+-@") == 0 {
			t.Errorf("%q is a formula", cell)
		}
	}
}

func TestASitterReadsNothingBeforeTheirDates(t *testing.T) {
	t.Parallel()
	w, _ := household(t)
	start := w.Now().Add(48 * time.Hour)
	sitter, _ := newSitter(t, w, puppal.HomeID, puppal.CarePlan{PetIDs: []string{"momo"}, StartsAt: start, Notes: "Door code 4471"})
	sitter.get("/sit/handbook").shows("Care starts on").hides("4471", "Apoquel")
	w.SetClock(start)
	sitter.get("/sit/handbook").shows("4471", "Apoquel")
}

func TestAStrangersFormIsSmall(t *testing.T) {
	t.Parallel()
	w, _ := household(t)
	newBrowser(t, w).post("/sign-in", "login", strings.Repeat("x", maxStrangersForm)).is(http.StatusRequestEntityTooLarge)
}

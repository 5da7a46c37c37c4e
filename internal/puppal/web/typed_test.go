package web

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
)

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	typed := []string{
		"name", "Miso", "species", "cat", "weight", "12,5 kg", "timezone", "Asia/Shanghai", "behavior", "Shy",
		"feeding[0].time", "", "feeding[1].food", "Tuna", "medications[0].name", "Drops", "medications[0].times", "早上8点，晚上8点半",
	}
	refused := owner.post("/pets/momo/profile", append(typed, "feeding[1].time", "teatime")...).is(http.StatusBadRequest)
	refused.shows(`value="12,5 kg"`, `value="Tuna"`, `value="teatime"`, "Shy", `value="cat" checked`)
	if at := refused.find(`name="([^"]+)"[^>]*aria-invalid`); at != "feeding[1].time" {
		t.Errorf("the error is at %s", at)
	}
	owner.post("/pets/momo/profile", append(typed, "feeding[1].time", "5 pm")...).is(http.StatusSeeOther)
	pet := skillstest.Must(w.Home(puppal.HomeID).Pet(t.Context(), "momo"))(t)
	if got := fmt.Sprint(pet.WeightKg, " ", pet.Feeding[0].Time, pet.Medications[0].Times); got != "12.5 17:00[08:00 20:30]" {
		t.Errorf("saved %s", got)
	}

	for field, value := range map[string]string{"expires_at": "2020-01-01", "starts_at": "soon", "silence_hours": "many"} {
		page := owner.post("/new-care", "dog_ids", "momo", "notes", "Blue bowl", field, value).is(http.StatusBadRequest).shows("Blue bowl", `value="`+value, `value="momo" checked`)
		if at := page.find(`name="([^"]+)"[^>]*aria-invalid`); at != field {
			t.Errorf("the error for %s is at %s", field, at)
		}
	}
}

func TestAUsedFormAddsAPetOnceAndReplacesNone(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	for _, name := range []string{"Miso", "Miso", "Tofu"} {
		owner.post("/new-pet", "id", "used", "name", name, "timezone", "UTC").is(http.StatusSeeOther)
	}
	home := w.Home(puppal.HomeID)
	if pets := skillstest.Must(home.Pets(t.Context()))(t); len(pets) != 3 || skillstest.Must(home.Pet(t.Context(), "used"))(t).Name != "Miso" {
		t.Errorf("the pets are %+v", pets)
	}
}

func TestAProfileSurvivesItsForm(t *testing.T) {
	t.Parallel()
	p := skillstest.Profile()
	p.Allergies, p.Muted = []string{"chicken, cooked or raw", "grass"}, rules.Mutable(rules.Dog)[:1]
	p.Medications[0].Times, p.Medications[0].Notes = []rules.Clock{"08:00", "20:00"}, "With food.\nNever crushed."
	p.Personality = puppal.Personality{Tone: "dry", AgeVoice: "old", Traits: []string{"very calm", "greedy"}}
	want := skillstest.Must(p.Clean())(t)
	if got := skillstest.Must(skillstest.Must(readProfile(profileForm(want)))(t).Clean())(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSplitTimes(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{"8:00, 20:00", "08:00 20:00", "8 20", "8 am and 8 pm", "8 a.m. 8 p.m.", "8h/20h", "早上8点 晚上8点", "8点、20点；", "8:00\u300020:00"} {
		var got []rules.Clock
		for _, part := range splitTimes(typed) {
			got = append(got, skillstest.Must(puppal.ParseClock("", string(part)))(t))
		}
		if fmt.Sprint(got) != "[08:00 20:00]" {
			t.Errorf("%q gives %v", typed, got)
		}
	}
}

func TestChannelURL(t *testing.T) {
	t.Parallel()
	const key = "693a91f6-7aaa-4bc4-97a0-0ec2sifa5aaa"
	for want, typed := range map[string][]string{
		"ntfy://ntfy.sh/pets":                {"ntfy", "topic", " pets "},
		"ntfy://ntfy.example.org/pets":       {"ntfy", "topic", "https://ntfy.example.org/pets"},
		"bark://:KEY@api.day.app":            {"bark", "bark", "https://api.day.app/KEY/Body%20Text"},
		"wecom://" + key:                     {"wecom", "wecom", "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=" + key},
		"telegram://1:ab@telegram?chats=-42": {"telegram", "bot", "1:ab", "chat", "-42"},
	} {
		got := channelURL(filled(append([]string{"service"}, typed...)...))
		if err := skills.CheckChannel(puppal.HomeID, got); got != want || err != nil {
			t.Errorf("%q gives %s (%v), want %s", typed, got, err, want)
		}
	}
}

func TestDial(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"+49 (0)30 555-0100": "+49305550100", "Tel. ５５５ ０１００": "5550100", "555 0100 or 555 0199": "5550100", "030/555 0100, ext. 2": "0305550100",
	} {
		if got := string(dial(typed)); got != "tel:"+want {
			t.Errorf("%q dials %s", typed, got)
		}
	}
}

func TestLinksThatOtherPhonesCannotOpen(t *testing.T) {
	t.Parallel()
	for want, hosts := range map[reach]string{
		thisComputer: "localhost:8741 127.0.0.1 [::1]:80 0.0.0.0 pets.localhost",
		thisNetwork:  "192.168.1.5:8741 10.0.0.2 100.101.1.2 [fd00::1] nas nas.local. pi.home.arpa",
		everywhere:   "pets.example.org 203.0.113.5 [2001:db8::1]",
	} {
		for host := range strings.FieldsSeq(hosts) {
			if got := reachOf("http://" + host); got != want {
				t.Errorf("%s reaches %s, want %s", host, got, want)
			}
		}
	}
	w, owner := household(t)
	owner.get("/new-care").hides("data-reach")
	owner.origin = "http://127.0.0.1:8741"
	owner.get("/new-care").shows("No other phone can open")
	owner.post("/settings/family").shows("No other phone can open", "Show the link anyway")
	owner.app = New(Config{Service: w.Service, Accounts: w.Accounts, PublicURL: "https://pets.example.org"})
	owner.post("/settings/family").hides("data-reach").shows("https://pets.example.org/join/")
}

func FuzzTypedText(f *testing.F) {
	for _, seed := range []string{"/alerts?a=b", "//example.org", `/\example.org`, "/\t/example.org", "/x/../%5Cexample.org", `/#/../\example.org`, "https://example.org", " ＝1;+2", "2027-3-8T9 pm"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		path := localPath(typed)
		if u, err := url.Parse(path); err != nil || u.Host != "" || u.Scheme != "" || !strings.HasPrefix(u.Path, "/") || strings.Contains(u.Path+u.Fragment, `\`) {
			t.Errorf("%q leads to %q", typed, path)
		}
		for cell := range strings.FieldsFuncSeq(inert(typed), func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) }) {
			if strings.IndexAny(strings.TrimLeft(cell, ` "`), "=+-@＝") == 0 {
				t.Errorf("%q leaves the formula %q", typed, cell)
			}
		}
		if number := strings.TrimPrefix(string(dial(typed)), "tel:"); strings.Trim(number, "+0123456789") != "" {
			t.Errorf("%q dials %q", typed, number)
		}
		if plan, err := readPlan(filled("expires_at", typed)); err != nil && (puppal.KindOf(err) != puppal.Invalid || !plan.EndsAt.IsZero()) {
			t.Errorf("%q gives %v, %v", typed, plan.EndsAt, err)
		}
		splitTimes(typed)
	})
}

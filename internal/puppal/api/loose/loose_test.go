package loose_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/loose"
)

func decode(text string, into any) error {
	v, err := loose.Parse("", []byte(text))
	if err == nil {
		_, err = loose.Decode(v, into)
	}
	return err
}

func apply(p puppal.Profile, changes string) (puppal.Profile, error) {
	var c loose.Profile
	if err := decode(changes, &c); err != nil {
		return p, err
	}
	if err := c.Apply(&p); err != nil {
		return p, err
	}
	return p.Clean()
}

func marshal(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var rex = puppal.Profile{Name: "Rex", Timezone: "UTC"}

// shapes are a field as it is sent, and as it is then stored.
var shapes = []struct{ field, sent, stored string }{
	{"age", `3.50`, `"3.50"`},
	{"age", `{"years": 2, "months": 3}`, `"years: 2; months: 3"`},
	{"weight", `"12,5 kg"`, `12.5`},
	{"weight", `{"value": 25, "unit": "斤"}`, `12.5`},
	{"weight", `0`, ``},
	{"species", `"Cat "`, `"cat"`},
	{"behavior", `["shy", {"fears": ["thunder", "vans"]}]`, `"shy; fears: thunder, vans"`},

	{"feeding", `"80 g at 8:00, nothing after 20:00"`, `[{"notes":"80 g at 8:00, nothing after 20:00"}]`},
	{"feeding", `2`, `[{"notes":"2"}]`},
	{"feeding", `["8am", "18:30"]`, `[{"time":"08:00"},{"time":"18:30"}]`},
	{"feeding", `{"food": "kibble", "amount": 80, "unit": "g", "times": "8am and 6 pm"}`, `[{"time":"08:00","food":"kibble","amount":"80 g"},{"time":"18:00","food":"kibble","amount":"80 g"}]`},
	{"feeding", `{"amount": "1.5 cups", "times": 2}`, `[{"amount":"1.5 cups","notes":"times: 2"}]`},
	{"feeding", `[{"time": "morning", "food": "fish"}]`, `[{"food":"fish","notes":"time: morning"}]`},
	{"feeding", `{"morning": "80 g", "evening": "90 g"}`, `[{"notes":"morning: 80 g; evening: 90 g"}]`},
	{"feeding", `{"08:00": "80 g", "晚上6点": {"amount": "90 g"}}`, `[{"time":"08:00","notes":"80 g"},{"time":"18:00","amount":"90 g"}]`},
	{"feeding", `{"breakfast": {"time": "7:30", "portion": "1 cup"}}`, `[{"time":"07:30","amount":"1 cup","notes":"breakfast"}]`},
	{"feeding", `{"food": "kibble", "schedule": [{"time": "08:00", "amount": "80 g"}], "notes": "No treats"}`, `[{"time":"08:00","food":"kibble","amount":"80 g"},{"food":"kibble","notes":"No treats"}]`},
	{"feeding", `{"food": "bone", "time": "12:00", "days": ["Sun"]}`, `[{"food":"bone","notes":"time: 12:00; days: Sun"}]`},

	{"medications", `"Apoquel 5.4 mg at 08:00, every other day"`, `[{"name":"Apoquel 5.4 mg at 08:00, every other day"}]`},
	{"medications", `"None"`, `[]`},
	{"medications", `{"Apoquel": "5.4 mg", "Insulin": {"dose": "4 IU", "times": ["20:00", "8:00"]}}`, `[{"name":"Apoquel","notes":"5.4 mg"},{"name":"Insulin","dosage":"4 IU","times":["08:00","20:00"]}]`},
	{"medications", `[{"name": "A", "dosage": 0.50, "unit": "ml", "time": "8:00", "frequency": "daily for 2 weeks", "with_food": true}]`, `[{"name":"A","dosage":"0.50 ml","times":["08:00"],"notes":"frequency: daily for 2 weeks; with_food: true"}]`},
	{"medications", `[{"name": "A", "time": "8:00", "frequency": "monthly"}]`, `[{"name":"A","notes":"time: 8:00; frequency: monthly"}]`},
	{"medications", `[{"name": "A", "time": "8:00", "frequency": "隔天一次"}]`, `[{"name":"A","notes":"time: 8:00; frequency: 隔天一次"}]`},
	{"medications", `[{"name": "A", "schedule": "12h"}]`, `[{"name":"A","notes":"schedule: 12h"}]`},
	{"medications", `[{"name": "A", "time": "8:00", "frequency": "every two days"}]`, `[{"name":"A","notes":"time: 8:00; frequency: every two days"}]`},
	{"medications", `[{"name": "A", "time": "8:00", "interval_days": 2}]`, `[{"name":"A","notes":"time: 8:00; interval_days: 2"}]`},

	{"allergies", `"chicken, but not duck\r\npollen"`, `["chicken, but not duck","pollen"]`},
	{"allergies", `[{"name": "beef", "reaction": "hives"}, "", null]`, `["beef (reaction: hives)"]`},
	{"allergies", `{"food": ["beef", "soy"]}`, `["food: beef, soy"]`},
	{"vet", `5550100`, `{"phone":"5550100"}`},
	{"vet", `{"clinic": "Riverside", "tel": "555-0100", "hours": "9-5"}`, `{"name":"Riverside (hours: 9-5)","phone":"555-0100"}`},
	{"emergency_contact", `[{"name": "A", "phone": "1"}, "B on 2"]`, `{"name":"name: A, phone: 1; B on 2"}`},
	{"personality", `{"tone": "cheeky", "ageVoice": "puppy", "traits": ["greedy"], "loves": "socks"}`, `{"tone":"cheeky","age_voice":"puppy","traits":["greedy","loves: socks"]}`},
}

func TestProfileShapes(t *testing.T) {
	for _, c := range shapes {
		p, err := apply(rex, fmt.Sprintf(`{%q: %s}`, c.field, c.sent))
		var stored map[string]json.RawMessage
		if err = cmp.Or(err, json.Unmarshal([]byte(marshal(p)), &stored)); err != nil || string(stored[c.field]) != c.stored {
			t.Errorf("%s %s\n got %s, %v\nwant %s", c.field, c.sent, stored[c.field], err, c.stored)
		}
	}
}

func TestAnotherVetKeepsNothingOfTheLast(t *testing.T) {
	p := rex
	p.Vet = puppal.Contact{Name: "Riverside", Phone: "555-0100"}
	if p, err := apply(p, `{"vet": {"name": "Hillside"}}`); err != nil || p.Vet != (puppal.Contact{Name: "Hillside"}) {
		t.Errorf("got %+v, %v", p.Vet, err)
	}
}

func TestNoShapeLosesAWordOrGainsATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := strings.Fields("name food amount unit dose time times schedule meals notes frequency phone address breakfast other tone traits")
	var words []string
	var shape func(depth int) any
	shape = func(depth int) any {
		switch kind := random.IntN(4); {
		case depth == 0 || kind == 0:
			words = append(words, fmt.Sprintf("w%dw", len(words)))
			return words[len(words)-1]
		case kind == 1:
			return []any{shape(depth - 1), shape(depth - 1)}
		}
		object := map[string]any{}
		for _, i := range random.Perm(len(keys))[:1+random.IntN(3)] {
			object[keys[i]] = shape(depth - 1)
		}
		return object
	}
	for i := range 3000 {
		words = nil
		field := []string{"feeding", "medications", "allergies", "vet", "behavior", "personality"}[i%6]
		sent := marshal(map[string]any{field: shape(3)})
		p, err := apply(rex, sent)
		if err != nil {
			continue // a refusal loses nothing
		}
		if len(p.Slots("2027-03-08", "2027-03-08", nil)) > 0 {
			t.Fatalf("%s gained a time: %s", sent, marshal(p))
		}
		for _, word := range words {
			if !strings.Contains(marshal(p), word) {
				t.Fatalf("%s lost %s: %s", sent, word, marshal(p))
			}
		}
	}
}

var patient = puppal.Profile{Timezone: "Europe/Berlin", Medications: []puppal.Medication{{Name: "Vitamin B", Dosage: "5 mg"}}}

func instant(text string) (time.Time, error) {
	return loose.When{Value: loose.Field("timestamp", text)}.Time(patient.Zone(), "08:30")
}

var spellings = []string{
	"2027-03-08T07:30:00Z", "2027-03-08t07:30:00.000z", "2027-03-08T15:30:00+08:00", "2027-03-08 02:00:00 -0530", "2027-03-08 07:30:00+00",
	"20270308T073000Z", "2027-03-08T08:30+01:00[Europe/Berlin]", "2027-03-08 07:30:00 +0000 UTC", "Mon, 08 Mar 2027 07:30:00 GMT",
	"Mon Mar 08 2027 15:30:00 GMT+0800 (China Standard Time)", "2027-03-08 08:30", " 2027/3/8  8:30:00 ", "2027:03:08 08:30:00",
	"March 8th, 2027 at 8:30 am", "2027年3月8日 08:30", "２０２７-０３-０８", "8 March 2027", "20270308",
	"1804491000", "1804491000.0", "1804491000000", "1804491000000000",
}

func TestTimeSpellings(t *testing.T) {
	want := time.Date(2027, time.March, 8, 7, 30, 0, 0, time.UTC)
	for _, text := range spellings {
		if got, err := instant(text); err != nil || !got.Equal(want) {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"soon", "08:30", "03/04/2027", "2027-02-30", "2027-03-08 25:00", "2027-03-08 08:30 CST", "2027-03-08T08:30:99Z", "2027-03-08T08:30+25:00", "42"} {
		if got, err := instant(text); puppal.KindOf(err) != puppal.Invalid {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
}

func TestActivitySpellings(t *testing.T) {
	const want = `[{"kind":"meal","outcome":"refused"},{"kind":"medication","outcome":"missed","medication":"Vitamin B"},{"kind":"weight","weight":12.5},{"kind":"walk"}]`
	for _, sent := range []string{
		want, marshal(want), `"meal refused, medication missed Vitamin B, weight 12,5 kg, walk"`,
		`["meal refused, medication: Vitamin B: missed", "weight 25斤,walk"]`,
		`["meal: refused", "medication vitamin B 5mg missed", {"type": "weight", "weight_kg": "12.5"}, "walk", null]`,
	} {
		var r checkIn
		err := decode(`{"activities": `+sent+`}`, &r)
		if got, _ := r.Activities.For(patient); err != nil || marshal(got) != want {
			t.Errorf("%s is %s, %v", sent, marshal(got), err)
		}
	}
}

func TestBase64Spellings(t *testing.T) {
	want := []byte{0xff, 0xd8, 0xfb, 0xfe}
	for _, sent := range []string{"/9j7/g==", "_9j7_g", "data:image/jpeg;base64,/9j7/g==", "/9j7\r\n/g==\n"} {
		var r checkIn
		if err := decode(marshal(map[string]string{"photo": sent}), &r); err != nil || !bytes.Equal(r.Photo, want) {
			t.Errorf("%q is %x, %v", sent, r.Photo, err)
		}
	}
}

type checkIn struct {
	Photo      loose.Bytes      `key:"photo"`
	Activities loose.Activities `key:"activities"`
	Labels     *loose.Labels    `key:"labels"`
	Wait       loose.Wait       `key:"wait"`
	IDs        []string         `key:"ids"`
	Limit      int              `key:"limit" min:"1" max:"9"`
}

func wantRefusal(t *testing.T, err error) {
	t.Helper()
	if err != nil && puppal.KindOf(err) == 0 {
		t.Fatalf("not a refusal: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": [1, null, {"b": true}]}`, `{"a": 1} x`, `[1,]`, `{"a"}`, `[}`, `1e999`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := loose.Parse("", text)
		wantRefusal(t, err)
		text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
		if valid := json.Valid(text) && utf8.Valid(text); v.Given() != valid && puppal.KindOf(err) != puppal.TooLarge {
			t.Fatalf("encoding/json says %v, but got %+v, %v", valid, v, err)
		}
	})
}

// A stored profile that is sent back must stay as it is.
func FuzzProfile(f *testing.F) {
	for _, c := range shapes {
		f.Add(fmt.Sprintf(`{%q: %s}`, c.field, c.sent))
	}
	f.Fuzz(func(t *testing.T, sent string) {
		p, err := apply(rex, sent)
		if wantRefusal(t, err); err != nil {
			return
		}
		want, _ := p.Clean()
		if again, err := apply(rex, marshal(p)); err == nil && !reflect.DeepEqual(again, want) {
			t.Fatalf("%s came back as %s", marshal(want), marshal(again))
		}
	})
}

func FuzzCheckIn(f *testing.F) {
	f.Add(`{"photo": "` + base64.StdEncoding.EncodeToString([]byte("x")) + `", "wait": true, "ids": "a, b", "limit": "3"}`)
	f.Add(`{"activities": "meal refused, medication A given, weight 1,5 kg", "labels": {"confidence": 0.5, "signs": ["vomit"]}}`)
	f.Add(`{"activities": [{"kind": "meal", "due": "2027-03-08 08:00"}]}`)
	f.Fuzz(func(t *testing.T, sent string) {
		var r checkIn
		wantRefusal(t, decode(sent, &r))
		activities, err := r.Activities.For(patient)
		if wantRefusal(t, err); err != nil {
			return
		}
		if _, err := json.Marshal([]any{activities, r.Labels}); err != nil || r.Wait.Duration(0) > loose.MaxWait {
			t.Fatalf("%+v: %v", r, err)
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := instant(text)
		wantRefusal(t, err)
		if exact, unread := time.Parse(time.RFC3339, text); err == nil && unread == nil && !got.Truncate(time.Millisecond).Equal(exact.Truncate(time.Millisecond)) {
			t.Fatalf("got %v, want %v", got, exact)
		}
	})
}

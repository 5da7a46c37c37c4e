package archive

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

func sampleRedactor() *redactor {
	r := redactorFor(puppal.Profile{Name: "Max", Allergies: []string{"ginger"}, Vet: puppal.Contact{Phone: "030 9988 7766"}})
	r.contact(puppal.Contact{Name: "Dr. José O'Neil", Phone: "+49 171 234-5678", Address: "Flat 3, 12 Maple Street, Springfield"})
	r.contact(puppal.Contact{Name: "王小明 (or 555-0123)", Phone: "13800138000 / 4321"})
	for _, name := range []string{"Will", "Anna", "Ginger", "Max Power", "My sitter", "Al"} {
		r.person(name)
	}
	r.hide("7GQ2M4XZ")
	return r
}

func TestRedaction(t *testing.T) {
	r := sampleRedactor()
	for text, want := range map[string]string{
		"call 0171/2345678 or (171) 234 56 78.": "call ██ or ██.",
		"tel２３４－５６７８!":                          "tel██!",
		"2026-03-02 2345678":                    "██",
		"有事找王小明，电话138 0013 8000或5550123":        "有事找██，电话██或██",
		"jose, JOSÉ o’neil and ONeil's car":     "██, ██ ██ and ██'s car",
		"Annas key; anna99; Will and Al came":   "██s key; ██99; ██ and ██ came",
		"小明来了":                                  "██来了",
		"at 12 maple street":                    "at ██",
		"code 7gq2-m4xz":                        "code ██",
		"me: +44 7700 900123, (212) 555-0147":   "me: ██, ██",
		"mine is 06 12 34 56 78":                "mine is ██",
		"write to a.b+c@example.org.":           "write to ██.",
		"Max Power walked Max":                  "██ walked Max",

		"Max will not eat ginger; my sitter also saw an Na level, Savannah, Dr Who": "Max will not eat ginger; ██ also saw an Na level, Savannah, Dr Who",
	} {
		if got := r.text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"the vet is on +49 30 99887766", "chip 985112003456789", "1000-1500 mg at 08:00 and 18:00", "from 2026-03-02 - 2026-03-09 10:30",
		"weights 9.5 9.6 9.7 9.8 10.1", "taper 40 30 20 10 5 5 mg", "0.25 0.25 0.5 0.5 0.75 ml", "02.03.2026 08:00",
	} {
		if got := r.text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestNumberIsRemovedHoweverItIsGrouped(t *testing.T) {
	r, random := sampleRedactor(), rand.New(rand.NewPCG(1, 2))
	gaps := []string{"", "", " ", "-", ".", " - ", ") ", "\u00a0", "‑", "/", "\n", "\u200b"}
	for range 500 {
		text := "ring " + []string{"", "0171", "+49171", "（171"}[random.IntN(4)]
		for _, digit := range "2345678" {
			text += gaps[random.IntN(len(gaps))] + string(digit+[]rune{0, '０' - '0'}[random.IntN(2)])
		}
		if got := r.text(text + " now"); digits(string(fold(got))) != "" {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func FuzzRedaction(f *testing.F) {
	f.Add("Al, 王小明 +49 171 234-5678 a@b.cd ﬁ")
	r := sampleRedactor()
	f.Fuzz(func(t *testing.T, text string) {
		if got := r.text(text + " | Anna"); !strings.HasSuffix(got, Mark) || utf8.RuneCountInString(got) > utf8.RuneCountInString(text)+len(" | Anna") {
			t.Errorf("%q became %q", text, got)
		}
	})
}

// A text that a record gains must be judged before it can leave in an export.
func TestEveryTextIsAccountedFor(t *testing.T) {
	const typed = "ask Anna"
	// These are made by code from no person's words, or are replaced.
	harmless := []string{"ID", "PetID", "Timezone", "Upload", "Full", "Thumb", "Group"}
	r := sampleRedactor()
	var pet puppal.Pet
	var c puppal.CheckIn
	var review puppal.Review
	var voice puppal.Voice
	records := []any{&pet, &c, &review, &voice, &rules.Day{}}
	for _, record := range records {
		eachText(reflect.ValueOf(record).Elem(), "", func(_ string, v reflect.Value) { v.SetString(typed) })
	}
	c.Status = puppal.Analysed
	r.pet(&pet)
	detach("", pet, &c)
	r.checkIn(&c)
	r.review(&review)
	r.voice(&voice)
	leaks := map[string]bool{}
	for _, record := range records {
		eachText(reflect.ValueOf(record).Elem(), reflect.TypeOf(record).Elem().Name(), func(path string, v reflect.Value) {
			if v.String() == typed && !slices.Contains(harmless, path[strings.LastIndex(path, ".")+1:]) {
				leaks[path] = true
			}
		})
	}
	if len(leaks) > 0 {
		t.Errorf("these leave unredacted: %v", slices.Sorted(maps.Keys(leaks)))
	}
}

// eachText visits every plain string, giving each pointer, list and map something to hold.
func eachText(v reflect.Value, path string, visit func(string, reflect.Value)) {
	switch {
	case v.Type() == reflect.TypeFor[string]():
		visit(path, v)
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachText(v.Elem(), path, visit)
	case v.Kind() == reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		eachText(v.Index(0), path, visit)
	case v.Kind() == reflect.Map && v.Type().Key() == reflect.TypeFor[string]():
		key := reflect.New(v.Type().Key()).Elem()
		if v.Len() > 0 {
			key.Set(v.MapKeys()[0])
		}
		visit(path, key)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, reflect.Zero(v.Type().Elem()))
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for field, value := range v.Fields() {
			eachText(value, path+"."+field.Name, visit)
		}
	}
}

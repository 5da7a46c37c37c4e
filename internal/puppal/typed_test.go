package puppal_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// spellings checks that each of some texts, separated by bars, parses to its key.
// The zero key holds those that must be refused.
func spellings[T comparable](t *testing.T, parse func(string) (T, error), cases map[T]string) {
	t.Helper()
	for want, texts := range cases {
		for text := range strings.SplitSeq(texts, "|") {
			got, err := parse(text)
			if refused := want == *new(T); refused && puppal.KindOf(err) != puppal.Invalid || !refused && (err != nil || got != want) {
				t.Errorf("%q is %v, %v; want %v", text, got, err, want)
			}
		}
	}
}

func clock(text string) (rules.Clock, error) { return puppal.ParseClock("time", text) }
func weight(text string) (float64, error)    { return puppal.ParseWeight("weight", text) }

func TestParseClock(t *testing.T) {
	spellings(t, clock, map[rules.Clock]string{
		"08:00": "8|08:00| 8:00 |0800|800|8h|8am|8 A.M.|8.00|08:00:00|早上8点|８：００",
		"18:30": "18:30|6:30 pm|6.30PM|18h30|1830|晚上6点半|下午6点30分",
		"12:00": "12|12pm|noon|中午12点",
		"13:00": "1 pm|中午1点",
		"00:00": "0:00|24:00|12am|midnight|晚上12点",
		"":      "|25:00|8:60|24:01|13am|8:5|breakfast|8:00, 18:00|-1",
	})
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		moment := time.Unix(random.Int64N(24*60)*60, 0).UTC()
		for _, layout := range []string{"15:04", "1504", "3:04 PM", "3.04pm", "15点04分"} {
			if got, err := clock(moment.Format(layout)); got != rules.ClockOf(moment, time.UTC) {
				t.Fatalf("%s is %s, %v", moment.Format(layout), got, err)
			}
		}
	}
}

func TestParseWeight(t *testing.T) {
	spellings(t, weight, map[float64]string{
		12.5:   "12.5|12,5|12,5 kg| 12.5KG |12.50 kgs|12.5 kilos|12500 g|12,500 g|12.5公斤|25斤|１２．５",
		12.247: "27 lb|27lbs.|27 pounds",
		0.4:    ".4|0,4 kg|400 grams",
		0:      "|0|-3|heavy|12 stone|1,2,3|161|12 kg 5",
	})
}

func TestParseZone(t *testing.T) {
	spellings(t, puppal.ParseZone, map[string]string{
		"America/New_York":       "America/New_York|america/new york| AMERICA / NEW YORK ",
		"America/Port-au-Prince": "America/Port-au-Prince",
		"UTC":                    "UTC|utc",
		"":                       "|Local|Mars/Olympus|../etc/passwd",
	})
	t.Setenv("TZ", ":/usr/share/zoneinfo/Asia/Shanghai")
	if got := puppal.LocalZone(); got != "Asia/Shanghai" {
		t.Errorf("the local zone is %s", got)
	}
}

func TestCleanProfile(t *testing.T) {
	typed := puppal.Profile{
		Name: "\uFEFF Little\tMomo\x00 ", Species: "猫", Timezone: "europe/berlin", Behavior: "Shy.\r\nHides.\r\n",
		Feeding:     []puppal.Meal{{Time: " "}, {Time: "6 pm", Amount: " 1,5 cups "}},
		Medications: []puppal.Medication{{Times: []rules.Clock{""}}, {Name: "Drops", Times: []rules.Clock{"8pm", "8", "20:00"}}},
		Allergies:   []string{" ", "Chicken "}, Muted: []rules.Code{"Skin patch", "skin_patch"},
	}
	want := puppal.Profile{
		Name: "Little Momo", Species: rules.Cat, Timezone: "Europe/Berlin", Behavior: "Shy.\nHides.",
		Feeding:     []puppal.Meal{{Time: "18:00", Amount: "1,5 cups"}},
		Medications: []puppal.Medication{{Name: "Drops", Times: []rules.Clock{"08:00", "20:00"}}},
		Allergies:   []string{"Chicken"}, Personality: puppal.Personality{Traits: []string{}}, Muted: []rules.Code{"skin_patch"},
	}
	for _, p := range []puppal.Profile{typed, want} {
		if got, err := p.Clean(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	for field, spoil := range map[string]func(*puppal.Profile){
		"name":                func(p *puppal.Profile) { p.Name = " " },
		"species":             func(p *puppal.Profile) { p.Species = "parrot" },
		"weight":              func(p *puppal.Profile) { p.WeightKg = 500 },
		"feeding[1].time":     func(p *puppal.Profile) { p.Feeding = []puppal.Meal{{}, {Time: "soon"}} },
		"medications[0].name": func(p *puppal.Profile) { p.Medications = []puppal.Medication{{Dosage: "5 mg"}} },
		"muted":               func(p *puppal.Profile) { p.Muted = []rules.Code{rules.Straining} }, // critical in a cat
	} {
		p := want
		spoil(&p)
		_, err := p.Clean()
		if refusal, ok := errors.AsType[*puppal.Error](err); !ok || refusal.Field != field || refusal.Text.ZH == "" {
			t.Errorf("%s: %v", field, err)
		}
	}
}

func FuzzTyped(f *testing.F) {
	for _, seed := range []string{"6:30 pm", "晚上8点半", "12,5 kg", "4,200 g"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := clock(text); err == nil {
			if again, _ := clock(string(c)); again != c || c > "23:59" {
				t.Errorf("%q is %s, and that is %s", text, c, again)
			}
		}
		if kg, err := weight(text); err == nil {
			if again, _ := weight(fmt.Sprint(kg)); again != kg {
				t.Errorf("%q is %v, and that is %v", text, kg, again)
			}
		}
	})
}

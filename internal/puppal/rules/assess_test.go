package rules

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestAssess(t *testing.T) {
	sore, sick := photo(Hunched, Pained), photo(Hunched, Unknown, "vomit")
	gasping, limb := with(showing(CatOpenMouth), ofCat), with(showing("limb_lifted"), inCare)
	well, bow := with(showing(), ago(3*time.Hour)), photo(Prayer, Happy)
	noPet := func(e *Evidence) { e.Observation.PetVisible = false }
	settled := History{WorstInCare: Medium}
	for _, c := range []struct {
		name     string
		evidence Evidence
		history  History
		want     string
	}{
		{"example 1", sore, usually(0.7), "0.5775 hunched pained happiness_drop WARN"},
		{"example 1 in care", with(sore, inCare), usually(0.7), "0.5775 hunched pained happiness_drop WARN PUSH"},
		{"example 1, cold start", sore, History{}, "0.35 hunched pained"},
		{"example 2", sick, History{}, "0.74 vomit hunched WARN PUSH"},
		{"example 2, blurry", with(sick, blurry), History{}, "0.4225 vomit? hunched?"},
		{"example 3", gasping, History{}, "1 cat_open_mouth WARN PUSH"},
		{"example 3, doubtful", with(gasping, confidence(0.5)), History{}, "0.5 cat_open_mouth? PUSH"},
		{"example 4", limb, History{}, "0.35 limb_lifted WARN PUSH"},
		{"example 4, four hours later", limb, after(with(limb, ago(4*time.Hour))), "0.6 limb_lifted WARN PUSH"},

		{"well", showing(), History{}, "0"},
		{"nothing to judge", tapped(), History{}, "nil"},
		{"just trusted", with(showing("vomit"), confidence(0.6)), History{}, "0.6 vomit WARN PUSH"},
		{"trusted once rounded", with(showing("vomit"), confidence(0.59995)), History{}, "0.6 vomit WARN PUSH"},
		{"not quite trusted", with(showing("vomit"), confidence(0.5999)), History{}, "0.3 vomit?"},
		{"just usable", with(showing("vomit"), confidence(0.3)), History{}, "0.3 vomit?"},
		{"not quite usable", with(showing("vomit"), confidence(0.2999)), History{}, "nil RETAKE"},
		{"critical in an unusable photo", with(gasping, confidence(0.1)), History{}, "nil cat_open_mouth? RETAKE PUSH"},
		{"no pet", with(gasping, noPet), History{}, "nil RETAKE"},
		{"no pet, but a note", with(gasping, noPet, noting("barfed on the rug")), History{}, "0.6 vomit RETAKE WARN"},
		{"asleep", photo(Sleeping, Pained), usually(0.7), "0"},
		{"a doubtful photo derives nothing", with(sore, blurry), usually(0.7), "0.175 hunched? pained?"},

		{"a panting cat", with(showing(DogPanting), ofCat), History{}, "1 cat_open_mouth WARN PUSH"},
		{"an open-mouthed dog", showing(CatOpenMouth), History{}, "0.35 dog_panting_at_rest"},
		{"a straining dog", showing(Straining), History{}, "0.6 straining WARN PUSH"},
		{"a straining cat", with(showing(Straining), ofCat), History{}, "1 straining WARN PUSH"},

		{"only a model read it", with(tapped(), inferring("vomit")), History{}, "0.3 vomit?"},
		{"over the push limit", showing("limb_lifted", "heavy_drool", "eye_discharge"), History{}, "0.7254 limb_lifted heavy_drool eye_discharge WARN PUSH"},
		{"under the push limit", showing("limb_lifted", "heavy_drool", "skin_patch", "hiding"), History{}, "0.6947 limb_lifted heavy_drool skin_patch hiding WARN"},
		{"exactly care's warning limit", with(showing("vomit"), blurry, inCare), settled, "0.3 vomit?"},
		{"over care's warning limit", limb, settled, "0.35 limb_lifted WARN"},
		{"over care's push limit", with(sick, blurry, inCare), settled, "0.4225 vomit? hunched? WARN PUSH"},
		{"under care's push limit", with(showing("vomit", "skin_patch", "hiding"), blurry, inCare), settled, "0.4011 vomit? skin_patch? hiding? WARN"},
		{"a low first anomaly", with(showing("hiding"), inCare), History{}, "0.15 hiding"},
		{"the first medium one after it", limb, History{WorstInCare: Low}, "0.35 limb_lifted WARN PUSH"},

		{"the owner's own note", with(tapped(), noting("got at my raisins")), History{}, "1 poison WARN"},
		{"the owner's note beside a photo of it", with(showing("vomit"), noting("barfed on the rug")), History{}, "0.6 vomit vomit WARN PUSH"},
		{"the owner's urgent button", tapped(Urgent), History{}, "1 urgent WARN PUSH"},
		{"a sitter's slightest report", with(tapped("hiding"), inCare), settled, "0.15 hiding PUSH"},
		{"a harmless note", with(tapped(), inCare, noting("no signs of vomiting or diarrhea")), History{}, "nil"},
		{"a model agrees", with(tapped("vomit"), inferring("vomit")), History{}, "0.6 vomit WARN"},
		{"a model invents", with(tapped(), inferring("zoomies"), inferring(LowMoodStreak)), History{}, "nil"},

		{"muted", with(showing("limb_lifted"), muting("limb_lifted")), History{}, "0"},
		{"a muted face derives nothing", with(photo(Lying, Dull), muting("dull")), usually(0.7), "0"},
		{"muted, but critical in a cat", with(showing(Straining), ofCat, muting(Straining)), History{}, "1 straining WARN PUSH"},
		{"dismissed", with(gasping, dismissing(CatOpenMouth)), History{}, "0"},

		{"a play bow", bow, after(well), "0.6 prayer WARN"},
		{"prayer in an unknown pet", bow, History{}, "0.6 prayer WARN PUSH"},
		{"prayer without a face", photo(Prayer, Unknown), after(well), "0.6 prayer WARN PUSH"},
		{"prayer after a low mood", bow, after(with(photo(Lying, Dull), ago(time.Hour))), "0.6 prayer WARN PUSH"},
		{"prayer and something else", photo(Prayer, Happy, "hiding"), after(well), "0.66 prayer hiding WARN PUSH"},
		{"prayer again", bow, after(well, with(bow, ago(time.Hour))), "0.6 prayer WARN PUSH"},
		{"a play bow in care", with(bow, inCare), History{Readings: after(well).Readings, WorstInCare: Medium}, "0.6 prayer WARN PUSH"},

		{"exactly a happiness drop", showing(), usually(0.9), "0.35 happiness_drop"},
		{"not quite one", showing(), usually(0.8999), "0"},
	} {
		check(t, c.name, gist(Assess(c.evidence, c.history)), c.want)
	}
}

func TestTheTableMatchesItsSource(t *testing.T) {
	for severity, codes := range map[Severity]string{
		Low:      "skin_patch dull anxious hiding energy_drop",
		Medium:   "hunched pained limb_lifted dog_panting_at_rest heavy_drool eye_discharge fearful happiness_drop hazard_in_reach",
		High:     "prayer limping vomit diarrhea not_eating straining wound bleeding facial_swelling low_mood_streak lethargy missed_medication",
		Critical: "collapsed collapse cat_open_mouth breathing pale_blue_gums swollen_abdomen no_urine heavy_bleeding head_pressing seizure poison swallowed_object trauma lost urgent",
	} {
		var got []string
		for _, sign := range Signs {
			if sign.Severity == severity {
				got = append(got, string(sign.Code))
			}
		}
		check(t, severity.String(), strings.Join(got, " "), codes)
	}
}

// hourly returns the history of check-ins an hour apart, the last an hour before noon.
func hourly(checkIns ...Evidence) History {
	for i := range checkIns {
		checkIns[i] = with(checkIns[i], ago(time.Duration(len(checkIns)-i)*time.Hour))
	}
	return after(checkIns...)
}

func TestRuns(t *testing.T) {
	low, fine, asleep := photo(Lying, Dull), showing(), photo(Sleeping, Dull)
	const week, streak, plain = 7 * 24 * time.Hour, "0.6 low_mood_streak dull WARN PUSH", "0.15 dull"
	tired := func(usual float64, checkIns ...Evidence) string {
		h := hourly(checkIns...)
		h.Usual = &Baseline{Energy: &usual}
		return gist(Assess(photo(Lying, Neutral), h))
	}
	check(t, "five low moods", gist(Assess(low, hourly(low, low, low, low))), streak)
	check(t, "four", gist(Assess(low, hourly(low, low, low))), plain)
	check(t, "five with a break", gist(Assess(low, hourly(low, low, fine, low, low))), plain)
	check(t, "sleep is no break", gist(Assess(low, hourly(low, low, asleep, low, low))), streak)
	check(t, "blur adds nothing", gist(Assess(low, hourly(low, low, with(low, blurry), low))), plain)
	check(t, "three in care", gist(Assess(with(low, inCare), hourly(low, low))), streak)
	check(t, "two in care", gist(Assess(with(low, inCare), hourly(low))), plain)
	check(t, "the first a week old", gist(Assess(with(low, inCare), after(with(low, ago(week)), with(low, ago(time.Hour))))), streak)
	check(t, "older", gist(Assess(with(low, inCare), after(with(low, ago(week+time.Second)), with(low, ago(time.Hour))))), plain)
	check(t, "later ones", gist(Assess(with(low, inCare, ago(5*time.Hour)), hourly(low, low))), plain)
	check(t, "three energy drops", tired(0.7, low, low), "0.15 energy_drop")
	check(t, "three that are not quite", tired(0.6999, low, low), "0")
	check(t, "two", tired(0.7, fine, low), "0")
}

func TestRepeats(t *testing.T) {
	limb := with(showing("limb_lifted"), inCare)
	for gap, want := range map[time.Duration]Severity{
		30*time.Minute - time.Second: Medium, 30 * time.Minute: High, 12 * time.Hour: High, 12*time.Hour + time.Second: Medium,
	} {
		check(t, gap.String(), Assess(limb, after(with(limb, ago(gap)))).Severity, want)
	}
	for code, want := range map[Code]Severity{"hiding": Low, DogPanting: Medium, HazardInReach: Medium, "vomit": High, "breathing": Critical} {
		e := with(showing(code), inCare)
		check(t, string(code), Assess(e, hourly(e, e)).Severity, want)
	}
	check(t, "at home", Assess(showing("limb_lifted"), hourly(limb)).Severity, Medium)
	check(t, "after a dismissal", Assess(limb, hourly(with(limb, dismissing("limb_lifted")))).Severity, Medium)
	check(t, "the first is flagged", Assess(with(showing("hiding"), inCare), History{}).FirstAnomaly, true)
	check(t, "the second is not", Assess(limb, History{WorstInCare: Low}).FirstAnomaly, false)
}

func TestHealthDropOnArrival(t *testing.T) {
	assess := func(e Evidence, yesterday float64, earlier ...Evidence) Assessment {
		h := hourly(earlier...)
		h.Days, h.WorstInCare = append([]Day{{Date: today.Add(-1), Health: &yesterday}}, h.Days...), Medium
		return Assess(e, h)
	}
	fine, sitter := showing(), with(showing(), inCare) // three of them have a health of 0.7714
	check(t, "over the limit", assess(fine, 0.9215, fine, fine).HealthDrop, 0.1501)
	check(t, "at it", assess(fine, 0.9214, fine, fine).HealthDrop, "nil")
	check(t, "over care's", assess(sitter, 0.8615, fine, fine).HealthDrop, 0.0901)
	check(t, "at care's", assess(sitter, 0.8614, fine, fine).HealthDrop, "nil")
	check(t, "the second photo", assess(sitter, 1, fine).HealthDrop, "nil")
	check(t, "its inputs", assess(sitter, 1, fine, fine).Inputs.Healths, "[1 0.7714]")
	check(t, "alone", assess(sitter, 1, fine, fine).PushReasons, "[]")
	check(t, "beside a medium finding", assess(with(showing("limb_lifted"), inCare), 1, fine, fine).PushReasons, "[health_drop]")
	check(t, "the same at home", assess(showing("limb_lifted"), 1, fine, fine).PushReasons, "[]")
}

func TestDue(t *testing.T) {
	vomit, gasping, limb := showing("vomit"), showing("breathing"), with(showing("limb_lifted"), inCare)
	said := with(tapped("vomit"), inCare)
	for _, c := range []struct {
		name          string
		first, second Evidence
		gap           time.Duration
		same, want    bool
	}{
		{"within six hours", vomit, vomit, 6*time.Hour - time.Second, false, false},
		{"after six hours", vomit, vomit, 6 * time.Hour, false, true},
		{"critical within half an hour", gasping, gasping, 30*time.Minute - time.Second, false, false},
		{"critical after half an hour", gasping, gasping, 30 * time.Minute, false, true},
		{"another code", vomit, showing("wound"), time.Minute, false, true},
		{"only a low one is new", vomit, showing("vomit", "hiding"), time.Minute, false, false},
		{"worse", limb, limb, time.Hour, false, true},
		{"confirmed", with(gasping, blurry), gasping, time.Minute, false, true},
		{"less sure", gasping, with(gasping, blurry), time.Minute, false, false},
		{"a sitter says it again", said, said, time.Minute, false, true},
		{"the urgent button again", tapped(Urgent), tapped(Urgent), time.Second, false, true},
		{"the photo of a note that was pushed", said, with(vomit, inCare, noting("barfed on the rug")), 7 * time.Hour, true, false},
		{"nothing to push", vomit, showing("limb_lifted"), time.Hour, false, false},
	} {
		first := with(c.first, ago(c.gap))
		var pushed []Pushed
		for _, f := range Assess(first, History{}).Findings {
			pushed = append(pushed, Pushed{Finding: f, At: first.At, SameCheckIn: c.same})
		}
		check(t, c.name, Assess(c.second, after(first)).Due(pushed, noon), c.want)
	}
}

func TestAnAssessmentSurvivesStorage(t *testing.T) {
	a := Assess(with(photo(Hunched, Pained, "hiding"), inCare, muting("hiding"), inferring("vomit")), usually(0.7))
	text, err := json.Marshal(a)
	var back Assessment
	if err = errors.Join(err, json.Unmarshal(text, &back)); err != nil || !reflect.DeepEqual(a, back) || back.Version != Version {
		t.Errorf("%s came back as %+v: %v", text, back, err)
	}
}

func TestClean(t *testing.T) {
	got, err := Observation{Posture: " Lying ", Quality: "GOOD", Signs: []Code{"Limb lifted", "limb-lifted", "unknown"}}.Clean()
	check(t, "cleaned", []any{got.Posture, got.Expression, got.Quality, got.Signs, err}, "[lying unknown good [limb_lifted] <nil>]")
	for field, o := range map[string]Observation{
		"posture": {Posture: "flying"}, "expression": {Expression: "smug"}, "environment": {Environment: "moon"},
		"quality": {Quality: "4k"}, "confidence": {Confidence: math.NaN()}, "signs": {Signs: []Code{"poison"}},
	} {
		_, err := o.Clean()
		if wrong, ok := errors.AsType[*LabelError](err); !ok || wrong.Field != field {
			t.Errorf("a bad %s gave %v", field, err)
		}
	}
}

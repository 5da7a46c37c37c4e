package query_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/query"
	"satchel/internal/testenv"
	"satchel/internal/tool"
)

var now = time.Date(2026, 3, 10, 15, 0, 0, 0, time.UTC)

// ask runs "anomaly", "trend" or either followed by " --mode care".
func ask(command, input string) (any, error) {
	engine, mode, _ := strings.Cut(command, " --mode ")
	if engine == "trend" {
		return query.Trend(strings.NewReader(input), rules.Mode(mode), now)
	}
	return query.Anomaly(strings.NewReader(input), rules.Mode(mode), now)
}

// want checks an answer against facts such as "alerts.0.code=low_energy", and
// that it has no notes unless one of them is about those.
func want(t *testing.T, command, input string, facts ...string) {
	t.Helper()
	answer, err := ask(command, input)
	text, _ := json.Marshal(answer)
	var tree any
	if err = errors.Join(err, json.Unmarshal(text, &tree)); err != nil {
		t.Errorf("%s: %v", input, err)
		return
	}
	if !strings.Contains(strings.Join(facts, ""), "notes") {
		facts = append(facts, "notes=[]")
	}
	for _, fact := range facts {
		path, value, _ := strings.Cut(fact, "=")
		node := tree
		for key := range strings.SplitSeq(path, ".") {
			list, _ := node.([]any)
			object, _ := node.(map[string]any)
			node = object[key]
			if i, err := strconv.Atoi(key); err == nil && i < len(list) {
				node = list[i]
			}
		}
		if got := fmt.Sprint(node); got != value {
			t.Errorf("%s: %s is %s, want %s", input, path, got, value)
		}
	}
}

func repeated(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

const sore = `"species": "dog", "observation": {"posture": "hunched", "expression": "pained"}`

func TestAnomaly(t *testing.T) {
	week := func(format string) string {
		return repeated(7, func(i int) string { return fmt.Sprintf(format, 3+i) })
	}
	for _, history := range []string{
		`"baseline": {"happiness": 0.7}`,
		`"history": {"baseline": {"happiness": 0.7}}`,
		`"history": ` + week(`{"date": "2026-03-%02d", "happiness": 0.7, "energy": 0.6}`),
		`"history": ` + week(`{"timestamp": "2026-03-%02dT08:00:00Z", "observation": {"expression": "relaxed"}}`),
		`"history": {"check_ins": ` + week(`{"date": "2026/3/%d", "time": "8:00", "expression": "relaxed"}`) + `}`,
		`"since": "2026-01-01", "history": ` + repeated(3, func(i int) string { return fmt.Sprintf(`{"days_ago": %d, "happiness": 0.7}`, i+1) }),
	} {
		want(t, "anomaly", "{"+sore+","+history+"}", "anomaly_score=0.5775", "warn=true", "push=false", "needs_owner_attention=true")
		want(t, "anomaly --mode care", "{"+sore+","+history+"}", "anomaly_score=0.5775", "push=true")
	}
	want(t, "anomaly", "{"+sore+"}", "anomaly_score=0.35", "c7_anomalies.0.code=hunched", "c7_anomalies.0.severity=medium", "rule_version=1")
	want(t, "anomaly", `{"species": "dog", "observation": {"posture": "hunched", "signs": ["vomit"], "quality": "blurry"}}`, "anomaly_score=0.4225", "warn=false")
	want(t, "anomaly", `{"species": "cat", "observation": {"signs": ["cat_open_mouth"], "confidence": 0.5}}`, "anomaly_score=0.5", "push=true", "c7_anomalies.0.unconfirmed=true")
	want(t, "anomaly", `{"species": "cat", "observation": {"pet_visible": false}}`, "anomaly_score=<nil>", "retake=true")
	want(t, "anomaly", `{"species": "cat", "observation": {}, "history": {}}`, "anomaly_score=0", "c7_anomalies=[]")
	want(t, "anomaly", `{"species": "cat", "observation": null, "note": "", "history": []}`, "anomaly_score=<nil>", "push=false")
	want(t, "anomaly", `{"species": "dog", "source": "caregiver", "caregiver_note": "没吐，但是不吃饭"}`, "c7_anomalies.0.code=not_eating", "push=true")
	want(t, "anomaly", `{"species": "dog", "reported": "limping, hiding", "muted": ["limping"]}`, "anomaly_score=0.15", "set_aside.0.code=limping")
	want(t, "anomaly", `{"species": "dog", "urgent": true}`, "push=true")

	const limb = `{"species": "dog", "signs": "limb_lifted", "history": [{"hours_ago": %v, "signs": "%s", "source": "%s"}]}`
	want(t, "anomaly --mode care", fmt.Sprintf(limb, 4, "limb_lifted", "caregiver"), "anomaly_score=0.6", "push=true")
	want(t, "anomaly --mode care", fmt.Sprintf(limb, 0.25, "limb_lifted", "caregiver"), "anomaly_score=0.35", "push=false")
	want(t, "anomaly --mode care", fmt.Sprintf(limb, 4, "vomit", "owner"), "push_reasons=[first_anomaly]")
}

func TestTrend(t *testing.T) {
	want(t, "trend", `[0.85, 0.78, 0.70, 0.62]`, "alerts.0.code=health_decline", "alerts.0.severity=high", "date=2026-03-10", "week.health.direction=declining")
	for _, days := range []string{`0.85, 0.78, 0.70, 0.65`, `0.85, 0.60, 0.61, 0.55`, `0.85, 0.78, null, 0.70, 0.62`} {
		want(t, "trend", `{"days": [`+days+`]}`, "alerts=[]", "push=false")
	}
	const dated = `{"date": "2024-03-01", "health": 0.62}, {"date": "2024-02-28", "health": 0.78}, {"date": "2024-02-29", "health": 0.7, "energy": 0.9}`
	want(t, "trend", `{"days": [`+dated+`, {"date": "2024-02-27", "health": 0.85}]}`, "date=2024-03-01", "alerts.0.value=0.23")
	want(t, "trend", `{"days": [`+dated+`, null, {"date": "2024-02-26", "health": 0.85}]}`, "alerts=[]")
	want(t, "trend", `{"date": "2024-02-29", "days": [`+dated+`]}`, "health_score=0.7", "health_drop=<nil>")
	want(t, "trend --mode care", `[0.8, 0.7]`, "health_drop=0.1")

	const terms = `"happiness": 0.63333, "anomaly_average": 0.11667, "energy": 0.63333`
	want(t, "trend", `[{`+terms+`}]`, "health_score=0.7405")
	want(t, "trend", `[{`+terms+`, "feeding": 0.75, "activity": 0.66667}]`, "health_score=0.7308")
	want(t, "trend", `{"baseline": {"active_share": 0.5}, "days": [{`+terms+`, "meals": ["eaten", "partial"], "active_share": 0.33333}]}`, "health_score=0.7308", "feeding=0.75")
	want(t, "trend", `[{"happiness": 0.9}, {"happiness": 0.7}, {"happiness": 0.3}]`, "moving_averages.happiness=0.678", "alerts.0.code=unhappy_day")
	want(t, "trend", `[{"happiness": 0.3, "happiness_readings": 2}]`, "alerts=[]")
	want(t, "trend", `[{"meals": "refused, refused"}]`, "health_score=<nil>", "alerts.0.code=meals_refused")
	want(t, "trend", `[{"anomaly_score": 0.6}]`, "alerts.0.code=anomaly")

	want(t, "trend", `{"species": "dog", "date": "2026-03-10", "days": `+
		repeated(7, func(i int) string {
			return fmt.Sprintf(`{"date": "2026-03-0%d", "happiness": 0.6, "active_share": 0.5}`, 3+i)
		})+
		`, "check_ins": [
		{"at": "2026-03-10T07:00+08:00", "posture": "playing", "expression": "happy", "note": "ate all her breakfast"},
		{"at": "2026-03-10 13:00", "posture": "sitting", "expression": "relaxed"},
		{"at": "2026-03-10 19:00", "posture": "lying", "expression": "dull", "meals": ["partial"]},
		{"at": "2026-03-11 08:00", "happiness": 0}]}`,
		"check_ins=3", "baseline.happiness=0.6", "anomaly_max=0.35", "feeding=0.75", "activity=0.6667", "health_score=0.7308", "moving_averages.happiness=0.5751")
}

func TestSpellingsGiveTheSameAnswer(t *testing.T) {
	const clean = `{"species": "cat", "observation": {"signs": ["cat_open_mouth"], "confidence": 0.5, "pet_visible": true}}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, input := range []string{
		"\uFEFF\r\n" + clean + "\r\n", utf16,
		`{"Species": " CAT ", "OBSERVATION": {"Signs": "Cat open-mouth,", "Confidence": " 0.5 ", "petVisible": "Yes"}}`,
		`{"species": "cat", "species": "cat", "signs": ["cat_open_mouth", "", null], "confidence": "50 %", "Pet visible": 1, "posture": null}`,
		`{"species": "cat", "observation": {"signs": ["cat_open_mouth"], "confidence": "0,5", "quality": ""}}`,
	} {
		want(t, "anomaly", input, "anomaly_score=0.5", "push=true")
	}
}

func TestTimes(t *testing.T) {
	for at, spellings := range map[string][]string{
		"2026-08-03T12:00:00+08:00": {"2026-08-03", "2026/8/3", "2026.08.03", "20260803", "3 August 2026", "aug 3rd, 2026", "Monday, 03-Aug-2026", "2026年8月3日", "２０２６－０８－０３"},
		"2026-08-23T12:00:00+08:00": {"23/08/2026", "8/23/2026"},
		"2026-08-03T20:05:00+08:00": {
			"2026-08-03T20:05", " 2026-08-03  20:05:00 ", "August 3, 2026 at 8:05 pm", "2026年8月3日20:05", "2026-08-03t12:05:00.123z", "2026-08-03 12:05 UTC",
			"2026-08-03T08:05:00-04:00", "2026-08-03 17:35:00 +0530", "2026-08-03 14:05:00+02", "Mon, 03 Aug 2026 12:05:00 GMT", "1785758700", "1785758700000",
		},
	} {
		for _, spelling := range spellings {
			want(t, "anomaly", `{"species": "dog", "timezone": "Asia/Shanghai", "at": "`+spelling+`"}`, "inputs.at="+at)
		}
	}
	for _, zone := range []string{"america/new york", "-04:00", "UTC-04"} {
		want(t, "anomaly", `{"species": "dog", "timezone": "`+zone+`"}`, "inputs.at=2026-03-10T11:00:00-04:00")
	}
}

func TestNothingIsLostInSilence(t *testing.T) {
	want(t, "anomaly", `{"species": "dog", "name": "Mochi", "observation": {"sings": ["vomit"]}, "history": [{"days_ago": 1, "mood": 1}]}`,
		`notes=[ignored the unknown key "name" ignored the unknown key "history[0].mood" ignored the unknown key "observation.sings"]`)
	want(t, "trend", repeated(25, func(int) string { return `{"helth": 1}` }), "notes.20=ignored 5 more unknown keys")
	want(t, "anomaly", `{"species": "dog", "history": [{"date": "2026-03-11"}]}`,
		`notes.0=ignored 1 of the history for being after 2026-03-10T15:00:00Z; "at" sets this check-in's time`)
	want(t, "anomaly", `{"species": "dog", "history": [{"date": "2026-03-02"}]}`,
		`notes.0=the history ends over 7 days before 2026-03-10T15:00:00Z, so it has no bearing; "at" sets this check-in's time`)
	want(t, "trend", `{"date": "2026-03-02", "days": [{"date": "2026-03-01"}]}`, "notes.0=nothing is listed for 2026-03-02, the date to review", "verdict=no_data")
}

func TestRefusalsNameTheField(t *testing.T) {
	dog := func(rest string) string { return `{"species": "dog", ` + rest + `}` }
	same := func(item string) func(int) string { return func(int) string { return item } }
	for _, c := range [][3]string{
		{"anomaly", " \n", "the input is empty"},
		{"anomaly", "{\n\"species\": dog}", "the input is not valid JSON at line 2"},
		{"anomaly", "{} {}", "the input is not valid JSON at line 1"},
		{"anomaly", dog("\"note\": \"\xc5\xbb\xcd\xc2\""), "the input is not UTF-8"},
		{"anomaly", "[]", "the input cannot be"},
		{"anomaly", "{}", "species is missing"},
		{"anomaly", `{"species": "ferret"}`, `species cannot be "ferret"`},
		{"anomaly", dog(`"Species": "cat"`), "species is given again, differently, as Species"},
		{"anomaly --mode care", dog(`"mode": "owner"`), "mode contradicts --mode care"},
		{"anomaly", dog(`"observation": "fine"`), `observation cannot be "fine"`},
		{"anomaly", dog(`"observation": {}, "signs": "vomit"`), "observation has other labels beside it"},
		{"anomaly", dog(`"observation": {"posture": "flying"}`), `observation.posture cannot be "flying"`},
		{"anomaly", dog(`"observation": {"signs": ["vomit", "zoomies"]}`), `observation.signs[1] cannot be "zoomies"`},
		{"anomaly", dog(`"observation": {"signs": ["seizure"]}`), `observation.signs[0] cannot be "seizure"`},
		{"anomaly", dog(`"observation": {"confidence": 90}`), `observation.confidence cannot be "90"`},
		{"anomaly", dog(`"observation": {"confidence": "NaN"}`), `observation.confidence cannot be "NaN"`},
		{"anomaly", dog(`"observation": {"pet_visible": "maybe"}`), `observation.pet_visible cannot be "maybe"`},
		{"anomaly", dog(`"note": ["a"]`), "note cannot be"},
		{"anomaly", dog(`"timezone": "Mars/Olympus"`), "timezone cannot be"},
		{"anomaly", dog(`"at": "2026-02-29"`), `at cannot be "2026-02-29"`},
		{"anomaly", dog(`"at": "2026-03-01 25:00"`), "at cannot be"},
		{"anomaly", dog(`"at": "2026-03-01 08:00 CST"`), "at cannot be"},
		{"anomaly", dog(`"at": "03/04/2026"`), "at could mean 3 April or 4 March"},
		{"anomaly", dog(`"at": "2026-03-01", "date": "2026-03-02"`), "date is not the date of at"},
		{"anomaly", dog(`"history": [{"happiness": 1}]`), "history[0] needs exactly one time"},
		{"anomaly", dog(`"history": [{"days_ago": 1.5}]`), "history[0].days_ago cannot be"},
		{"anomaly", dog(`"history": [{"days_ago": 1, "meals": ["lots"]}]`), `history[0].meals[0] cannot be "lots"`},
		{"anomaly", dog(`"baseline": {"energy": 1}, "history": {"baseline": {"energy": 0}}`), "history.baseline is given twice"},
		{"trend", `{}`, `the input has no "days"`},
		{"trend", `{"days": [0.5, 85]}`, `days[1] cannot be "85"`},
		{"trend", `{"days": [{"date": "2026-03-01"}, 0.5]}`, "days[1] has no date"},
		{"trend", `{"days": [{"date": "2026-03-01"}, {"date": "1 Mar 2026"}]}`, "days[1] has the same date as days[0]"},
		{"trend", `{"days": [0.5], "check_ins": [{"hours_ago": 1}]}`, "days[0] states 2026-03-10, which also has check-ins"},
		{"trend", `{"check_ins": [{"hours_ago": 1, "note": "sick"}]}`, "species is missing"},

		{"anomaly", strings.Repeat(" ", query.MaxBytes+1), "the input is over the limit of 8 MB"},
		{"anomaly", dog(`"note": "` + strings.Repeat("吐", query.MaxNoteChars+1) + `"`), "note is over the limit of 10000 characters"},
		{"anomaly", dog(`"signs": "` + strings.Repeat("vomit,", query.MaxWords) + `wound"`), "signs has more than the limit of 100 items"},
		{"anomaly", dog(`"history": ` + repeated(query.MaxPerDay+1, same(`{"days_ago": 1}`))), "history has more than the limit of 100 check-ins on 2026-03-09"},
		{"trend", `{"days": ` + repeated(query.MaxItems+1, same("1")) + `}`, "days has more than the limit of 10000 items"},
	} {
		_, err := ask(c[0], c[1])
		if refusal, ok := errors.AsType[*tool.Refusal](err); !ok || !strings.HasPrefix(refusal.Problem, c[2]) || refusal.Fix == "" {
			t.Errorf("%.100s: got %v, want %s", c[1], err, c[2])
		}
	}
}

var docExample = regexp.MustCompile(`echo '([^']*)' \| puppal rules (.*)\n# (.*)`)

func docExamples(tb testing.TB) [][]string {
	examples := docExample.FindAllStringSubmatch(string(testenv.Read(tb, testenv.Repo("docs/puppal/rules.md"))), -1)
	if len(examples) == 0 {
		tb.Fatal("the manual has no examples")
	}
	return examples
}

func TestTheManualsExamples(t *testing.T) {
	for _, example := range docExamples(t) {
		want(t, example[2], example[1])
		answer, _ := ask(example[2], example[1])
		if text, _ := json.MarshalIndent(answer, "", ""); !strings.Contains(string(text), example[3]+",") {
			t.Errorf("%s\ngives %s", example[0], text)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for _, example := range docExamples(f) {
		f.Add(example[1])
	}
	f.Add(`{"species":"cat","timezone":"Pacific/Apia","date":"30 Dec 2011","history":{"since":1325000000,"check_ins":[{"days_ago":"1","note":"吐了"}]}}`)
	f.Add(`{"days":[{"date":"2026/3/1 8:00 PM +0530","meals":"eaten,50%","active_share":1},null],"baseline":{"active_share":0.0001}}`)
	f.Fuzz(func(t *testing.T, input string) {
		for _, command := range []string{"anomaly", "trend --mode care"} {
			answer, err := ask(command, input)
			if err != nil {
				if refusal, ok := errors.AsType[*tool.Refusal](err); !ok || refusal.Fix == "" {
					t.Fatalf("%s failed without a fix: %v", command, err)
				}
				continue
			}
			if _, err := json.Marshal(answer); err != nil {
				t.Fatalf("the answer of %s cannot be printed: %v", command, err)
			}
			assessment, _ := answer.(query.Assessment)
			review, _ := answer.(query.Review)
			for _, score := range []*float64{assessment.Score, review.Health, review.Activity, review.MovingAverages.Happiness} {
				if score != nil && (*score < 0 || *score > 1) {
					t.Fatalf("%s gave a score of %v", command, *score)
				}
			}
		}
	})
}

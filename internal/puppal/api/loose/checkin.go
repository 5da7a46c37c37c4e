package loose

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// Bytes are a form's file, or base64 in either alphabet, which may be a data: URL.
type Bytes []byte

// UnmarshalLoose reads the bytes.
func (b *Bytes) UnmarshalLoose(v Value) (err error) {
	if v.Kind == File || v.Blank() {
		*b = v.Data
		return nil
	}
	text := v.Text
	if strings.HasPrefix(text, "data:") {
		_, text, _ = strings.Cut(text, ",")
	}
	encoding := base64.RawStdEncoding
	if strings.Contains(text, "-") || strings.Contains(text, "_") {
		encoding = base64.RawURLEncoding
	}
	if *b, err = encoding.DecodeString(strings.TrimRight(strings.TrimSpace(text), "=")); err != nil || len(*b) == 0 {
		return puppal.Invalid.Refuse(v.Path, "This is not base64. Send the file's bytes in base64, or its address as photo_url.",
			"这不是 base64。请发送文件内容的 base64，或用 photo_url 提供地址。")
	}
	return nil
}

// Shapes returns a value of each type that describes it.
func (Bytes) Shapes() []any { return []any{""} }

// MaxWait is the longest that a caller may ask to wait for a model.
const MaxWait = 2 * time.Minute

// A Wait is how long a caller will wait for a model: seconds, or true or false.
type Wait struct {
	stated  bool
	usual   bool
	seconds int
}

// UnmarshalLoose reads the wait.
func (w *Wait) UnmarshalLoose(v Value) (err error) {
	text := strings.ToLower(v.Words())
	truth, isTruth := truths[text]
	if w.stated, w.usual = !v.Blank(), truth && text != "1"; w.stated && (!isTruth || text == "1") {
		w.seconds, err = v.whole(0, int(MaxWait.Seconds()))
	}
	return err
}

// Shapes returns a value of each type that describes it.
func (Wait) Shapes() []any { return []any{false, 0} }

// OrTrue returns the wait, or true if none was stated.
func (w Wait) OrTrue() Wait {
	w.usual = w.usual || !w.stated
	return w
}

// Duration returns how long to wait, where true means usual.
func (w Wait) Duration(usual time.Duration) time.Duration {
	if w.usual {
		return usual
	}
	return time.Duration(w.seconds) * time.Second
}

// Labels are a person's reading of a photo.
type Labels struct {
	Posture     rules.Posture     `key:"posture,v2_posture"`
	Expression  rules.Expression  `key:"expression,v4_expression"`
	Environment rules.Environment `key:"environment,v5_environment"`
	Signs       []rules.Code      `key:"signs"`
	Quality     rules.Quality     `key:"quality" default:"good"`
	Confidence  float64           `key:"confidence" default:"1"`
	PetVisible  bool              `key:"pet_visible" default:"true"`
	Eating      bool              `key:"eating"`
}

// An Activity is one as it is sent.
type Activity struct {
	Kind       puppal.ActivityKind `key:"kind,type,activity" is:"required"`
	Outcome    puppal.Outcome      `key:"outcome" doc:"Of a meal: eaten, partial or refused. Of a dose: given or missed."`
	Medication string              `key:"medication,name" doc:"Not needed if the pet has only one."`
	Weight     As[float64]         `key:"weight,weight_kg"`
	Due        When                `key:"due" doc:"The checklist's time that this answers; the nearest if left out."`
}

// Activities are objects, or words such as "walk", "meal refused", "medication missed Apoquel" and "weight 12,5 kg".
type Activities []Activity

var (
	listComma     = regexp.MustCompile(`,(\D)`)
	activityWords = regexp.MustCompile(`(?is)^(meal|medication|weight)\b[\s:]*(?:(eaten|partial|refused|given|missed)\b[\s:]*)?(.*)$`)
	// Words that are no outcome are still taken for one, and so refused: as a name they would log the dose as given.
	laterOutcome = regexp.MustCompile(`(?is)^(.*?)[\s:]*\b((?:given|missed|refused|skipped|forgot\w*|not|no|spat)\b.*)$`)
)

// UnmarshalLoose reads a list of them, or one.
func (list *Activities) UnmarshalLoose(v Value) error {
	var items []Value
	for _, item := range v.unwrap().list() {
		if item.Kind != Scalar {
			items = append(items, item)
			continue
		}
		for _, words := range strings.SplitN(listComma.ReplaceAllString(item.Text, "\n$1"), "\n", puppal.MaxItems+1) {
			items = append(items, Field(v.Path, words).list()...)
		}
	}
	var check puppal.Checker
	if check.Count(v.Path, len(items)); check.Err != nil {
		return check.Err
	}
	for i, item := range items {
		var a Activity
		if item.Kind == Scalar {
			item = spelled(item, fmt.Sprintf("%s[%d]", v.Path, i))
		}
		ignored, err := Decode(item, &a)
		if err != nil {
			return err
		}
		// An outcome under a key that was ignored would be taken for "eaten" or "given".
		if kind := puppal.ActivityKind(fold(string(a.Kind))); len(ignored) > 0 && a.Outcome == "" && (kind == puppal.Feeding || kind == puppal.Dosing) {
			return puppal.Invalid.Refuse(ignored[0], "An activity has no such key. Give its outcome, and put the rest in the note.", "活动没有这个字段。请填写 outcome，其余内容写在留言里。")
		}
		*list = append(*list, a)
	}
	return nil
}

// spelled returns the object that an activity's words stand for.
func spelled(words Value, path string) Value {
	object := Value{Kind: Object, Path: path}
	add := func(key, text string) {
		object.Items = append(object.Items, Value{Kind: Scalar, Key: key, Path: object.pathTo(key), Text: text})
	}
	parts := activityWords.FindStringSubmatch(words.Words())
	if parts == nil {
		add("kind", words.Text)
		return object
	}
	kind, outcome, rest := strings.ToLower(parts[1]), parts[2], parts[3]
	if kind == "meal" {
		outcome, rest = outcome+" "+rest, ""
	} else if later := laterOutcome.FindStringSubmatch(rest); later != nil && outcome == "" {
		rest, outcome = later[1], later[2]
	}
	add("kind", kind)
	add("outcome", outcome)
	add(kind, rest)
	return object
}

// Shapes returns a value of each type that describes them.
func (Activities) Shapes() []any { return []any{[]Activity{}, []string{}, ""} }

// For returns them as a pet's activities. They are not yet clean.
func (list Activities) For(pet puppal.Profile) (activities []puppal.Activity, err error) {
	var check puppal.Checker
	for _, a := range list {
		due, err := a.Due.Time(pet.Zone(), rules.Midnight)
		check.Fail(err)
		activities = append(activities, puppal.Activity{
			Kind: a.Kind, Outcome: a.Outcome, Medication: medicine(pet, a.Medication), Due: due.UTC(), WeightKg: a.Weight.kilograms(&check),
		})
	}
	return activities, check.Err
}

// medicine reads the profile's own name and dosage, as in "Apoquel 5.4 mg", as that medicine,
// so that the dose is ticked off and a second one is noticed.
func medicine(pet puppal.Profile, name string) string {
	for _, m := range pet.Medications {
		if fold(name) == fold(m.Name+m.Dosage) {
			return m.Name
		}
	}
	return name
}

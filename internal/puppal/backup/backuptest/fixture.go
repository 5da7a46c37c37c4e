package backuptest

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

// WriteFixtures is the flag that stores the fixtures of the current formats. It is
// not SATCHEL_UPDATE, because that of a released format must never change.
var WriteFixtures = flag.Bool("write-fixtures", false, "store the fixtures of the current formats")

// Fixture returns the stored file of a format's version, which is the %d in its name.
func Fixture(tb testing.TB, name string, version int) []byte {
	tb.Helper()
	data, err := os.ReadFile(fmt.Sprintf(name, version))
	if err != nil {
		tb.Fatalf("version %d has no fixture; run this package's tests with -run Fixtures -write-fixtures: %v", version, err)
	}
	return data
}

// WantEqual checks named pairs of what was got and what is wanted.
func WantEqual(tb testing.TB, pairs map[string][2]any) {
	tb.Helper()
	for name, pair := range pairs {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			tb.Errorf("%s: got %+v, want %+v", name, pair[0], pair[1])
		}
	}
}

// WantDog checks what the sample's dog keeps in every format.
func WantDog(tb testing.TB, home skills.Home, id string) {
	tb.Helper()
	ctx, profile := tb.Context(), skillstest.Profile()
	dog := skillstest.Must(home.Pet(ctx, id))(tb)
	checkIns := skillstest.Must(home.CheckIns(ctx, store.CheckInQuery{PetID: id}))(tb)
	days := skillstest.Must(home.Days(ctx, id, "2026-03-01", "2026-03-09"))(tb)
	if len(checkIns) != 7 || len(days) != 2 {
		tb.Fatalf("the dog has %d check-ins on %d days, want 7 on 2", len(checkIns), len(days))
	}
	urgent, walk, labelled := checkIns[0], checkIns[6], checkIns[5]
	review, voice := skillstest.Must(home.Review(ctx, id, "2026-03-02"))(tb), skillstest.Must(home.Voice(ctx, id, "2026-03-03"))(tb)
	WantEqual(tb, map[string][2]any{
		"dog":        {[]any{dog.Name, dog.Breed, dog.Timezone, dog.Since}, []any{"Momo", "Shiba Inu", skillstest.Zone, rules.Date("2026-03-02")}},
		"routine":    {[]any{dog.Feeding, dog.Medications, dog.Allergies, dog.Vet}, []any{profile.Feeding, profile.Medications, profile.Allergies, profile.Vet}},
		"milestone":  {dog.Unlocked[puppal.FirstVoice].UTC(), Start.Add(15 * time.Hour)},
		"first":      {[]any{walk.TakenAt.UTC(), walk.Status, walk.Seen.PetVisible}, []any{Start.Add(time.Second), puppal.Analysed, true}},
		"activities": {[]any{walk.Activities[0].Outcome, walk.Activities[1].Medication, walk.Activities[2].WeightKg}, []any{puppal.Eaten, "Apoquel", 9.7}},
		"edit":       {walk.EditedMessage[:14], "A fine morning"},
		"label":      {labelled.Labels.Posture, rules.Sleeping},
		"last":       {[]any{urgent.Note, urgent.Urgent, urgent.Alerted, urgent.Result.Severity >= rules.High}, []any{UndeliveredNote, true, true, true}},
		"day":        {[]any{days[0].Photos, *days[0].WeightKg, days[0].Health != nil, days[1].CheckIns}, []any{2, 9.7, true, 5}},
		"review":     {[]any{review.PetID, review.Health, review.Message != ""}, []any{id, days[0].Health, true}},
		"voice":      {[]any{voice.PetID, voice.Yesterday.Date, voice.Text != ""}, []any{id, review.Date, true}},
	})
}

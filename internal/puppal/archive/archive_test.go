package archive_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive"
	"satchel/internal/puppal/backup"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/jobs"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

func TestMain(m *testing.M) { phototest.Main(m) }

func export(t *testing.T, s *bt.Sample, options archive.Options) ([]byte, archive.Exported) {
	t.Helper()
	var file bytes.Buffer
	done := skillstest.Must(archive.Export(t.Context(), s.Service, puppal.HomeID, bt.Dog, &file, options))(t)
	return file.Bytes(), done
}

func take(tb testing.TB, svc *skills.Service, household string, file []byte) (archive.Imported, error) {
	return archive.Import(tb.Context(), svc, household, bytes.NewReader(file), int64(len(file)))
}

func wantSound(tb testing.TB, svc *skills.Service) {
	tb.Helper()
	if report := skillstest.Must(backup.Check(tb.Context(), svc, nil))(tb); !report.Sound() || report.Orphans != nil {
		tb.Errorf("the check found %+v", report)
	}
}

func checkIns(t *testing.T, home skills.Home, petID string) []puppal.CheckIn {
	t.Helper()
	return skillstest.Must(home.CheckIns(t.Context(), store.CheckInQuery{PetID: petID}))(t)
}

func TestPetArrivesWhole(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s, ctx := bt.Fill(t, w), t.Context()
		file, done := export(t, s, archive.Options{})
		if want := (archive.Contents{CheckIns: 7, Photos: 4, Days: 2, Reviews: 1, Voices: 2}); done.Contents != want || done.Undeveloped != 1 {
			t.Fatalf("exported %+v", done)
		}
		home, before := s.Home(puppal.HomeID), bt.Dump(t, s.Service)
		skillstest.Must(s.AddHousehold(ctx, puppal.Household{ID: "new"}))(t)
		for household, keepsID := range map[string]bool{"new": true, bt.Kennel: false, puppal.HomeID: false} {
			got, there := skillstest.Must(take(t, s.Service, household, file))(t), s.Home(household)
			if got.Contents != done.Contents || (got.Pet.ID == bt.Dog) != keepsID {
				t.Errorf("imported into %s: %+v", household, got)
			}
			bt.WantDog(t, there, got.Pet.ID)
			bt.WantEqual(t, map[string][2]any{"days": {
				skillstest.Must(there.Days(ctx, got.Pet.ID, "2026-01-01", "2027-01-01"))(t),
				skillstest.Must(home.Days(ctx, bt.Dog, "2026-01-01", "2027-01-01"))(t),
			}})
			originals := checkIns(t, home, bt.Dog)
			for i, c := range checkIns(t, there, got.Pet.ID) {
				was := originals[i]
				if !was.Photo.Developed() {
					was.Photo = nil
				}
				if c.ID == was.ID || c.Status == puppal.Pending || (c.Photo == nil) != (was.Photo == nil) || c.Photo != nil && c.Photo.Full != was.Photo.Full {
					t.Errorf("%+v became %+v", was, c)
				}
				bt.WantEqual(t, map[string][2]any{"reading": {c.Result.Reading(), was.Result.Reading()}})
			}
		}
		wantSound(t, s.Service)
		after := bt.Dump(t, s.Service)
		for _, line := range before {
			if !strings.HasPrefix(line, "households ") && !slices.Contains(after, line) {
				t.Errorf("an import changed %.200s", line)
			}
		}
	})
}

func TestImportSetsNothingOff(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		ctx, home, model := t.Context(), w.Home(puppal.HomeID), modeltest.New(t)
		w.Model = model.Model()
		noon := bt.Start.Add(5*24*time.Hour + 5*time.Hour) // within the week that is made up after downtime
		w.SetClock(noon)
		skillstest.Must(take(t, w.Service, puppal.HomeID, fixture(t)))(t)
		bt.Check(t, w.Resume(ctx))
		w.Tick(noon.Add(time.Minute))
		reviews := func() int { return len(skillstest.Must(home.Reviews(ctx, bt.Dog, "2026-01-01", "2027-01-01"))(t)) }
		if alerts := skillstest.Must(home.Alerts(ctx, store.AlertQuery{}))(t); len(alerts) > 0 || len(model.Requests()) > 0 || reviews() != 1 {
			t.Fatalf("%d alerts, %d requests to the model, %d reviews", len(alerts), len(model.Requests()), reviews())
		}
		if w.Tick(noon.Add(10 * time.Hour)); reviews() != 2 {
			t.Errorf("after its first evening it has %d reviews", reviews())
		}
		unanalysed := checkIns(t, home, bt.Dog)[2]
		skillstest.Must(home.Reanalyse(ctx, unanalysed.ID))(t)
		if w.Work(); unanalysed.Status != puppal.NotAnalysed || checkIns(t, home, bt.Dog)[2].Status != puppal.Analysed {
			t.Error("an imported photo cannot be analysed on request")
		}
	})
}

func TestExportHasNothingPrivate(t *testing.T) {
	t.Parallel()
	s, ctx := bt.Fill(t, skillstest.New(t)), t.Context()
	upload := skillstest.Must(s.Photos.Get(ctx, puppal.UploadSize.Key(puppal.HomeID, s.Upload.ID)))(t)
	private := slices.Concat(s.Secrets, []string{"Ingrid", "Halvorsen", bt.Login, "Tobias", "Brandt", "Petronella", "0199", "Next door", "Maple", bt.ModelKey, bt.Topic, "phone-1", "under the mat"})
	everything := fmt.Sprint("vomited; ask Petronella, TOBIAS or ingrid77; (555) 01 99; 12 maple street; ", s.Care.Code, " ", s.Secrets[2], " ", bt.ModelKey)
	s.Model.Read(rules.Quote{Code: "vomit", Words: "vomited; ask Petronella"})
	c := s.Submit(skills.Submission{Note: everything, By: puppal.Person{Name: "Petronella"}, Activities: []puppal.Activity{{Kind: puppal.Dosing, Medication: "Ingrid's pills"}}})
	bt.Check(t, s.Do(ctx, puppal.Task{Kind: puppal.ReadNote, Household: puppal.HomeID, ID: c.ID}, false))
	skillstest.Must(s.Home(puppal.HomeID).EditMessage(ctx, c.ID, everything))(t)
	skillstest.Must(s.Home(puppal.HomeID).Dismiss(ctx, c.ID, "vomit", true))(t)
	p := skillstest.Must(s.Home(puppal.HomeID).Pet(ctx, bt.Dog))(t).Profile
	const short = "Ingrid 5550199"
	p.Age, p.Vet.Address, p.Personality = short, short, puppal.Personality{Tone: short, AgeVoice: short, Traits: []string{short}}
	p.Feeding[0], p.Medications[0].Notes, p.Medications[0].Dosage = puppal.Meal{Food: short, Amount: short, Notes: everything}, everything, short
	p.Allergies = append(p.Allergies, short)
	_, _, err := s.Home(puppal.HomeID).SavePet(ctx, bt.Dog, p)
	bt.Check(t, err)
	bt.Rows(t, s.Store, `UPDATE voices SET data = json_set(data, '$.text', 'I miss Ingrid')`)

	for _, options := range []archive.Options{{}, {WithoutNotes: true}} {
		file, _ := export(t, s, options)
		files := bt.Unzip(t, file)
		for name, data := range files {
			if bytes.Equal(data, upload) {
				t.Errorf("%s is an undeveloped upload", name)
			}
			text := digests.ReplaceAllString(strings.ToLower(string(data)), "")
			for _, word := range private {
				if i := strings.Index(text, strings.ToLower(word)); i >= 0 {
					t.Errorf("%s has %q in %q", name, word, text[max(0, i-60):i+len(word)])
				}
			}
		}
		for _, words := range []string{"Long walk with ██. If he limps ring ██", "A fine morning, says ██.", "threw up"} {
			if bytes.Contains(files["check-ins.jsonl"], []byte(words)) == options.WithoutNotes {
				t.Errorf("with %+v, %q is wrongly kept or dropped", options, words)
			}
		}
		skillstest.Must(take(t, s.Service, bt.Kennel, file))(t)
	}
}

func TestLostPhotosAreLeftOut(t *testing.T) {
	t.Parallel()
	s := bt.Fill(t, skillstest.New(t))
	bt.Check(t, s.Photos.Delete(t.Context(), puppal.FullSize.Key(puppal.HomeID, s.Walk.ID)))
	bt.Check(t, s.Photos.Put(t.Context(), puppal.FullSize.Key(puppal.HomeID, s.Pending.ID), []byte("rot")))
	file, done := export(t, s, archive.Options{})
	w := skillstest.New(t)
	if got := skillstest.Must(take(t, w.Service, puppal.HomeID, file))(t); fmt.Sprint(done.Lost) != "[2026-03-03 2026-03-02]" || got.CheckIns != 7 || got.Photos != 2 {
		t.Errorf("lost %v, imported %+v", done.Lost, got.Contents)
	}
	wantSound(t, w.Service)

	var nothing bytes.Buffer
	if _, err := archive.Export(t.Context(), s.Service, bt.Kennel, bt.Cat, &nothing, archive.Options{}); puppal.KindOf(err) != puppal.NotFound || nothing.Len() > 0 {
		t.Errorf("another household's pet gave %v and %d bytes", err, nothing.Len())
	}
}

func TestDeletedPetLeavesNoTrace(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s, ctx, home := bt.Fill(t, w), t.Context(), w.Home(puppal.HomeID)
		skillstest.Must(jobs.Open(ctx, s.Service))(t)
		bt.Check(t, errors.Join(s.Resume(ctx), s.Home(bt.Kennel).DeletePet(ctx, bt.Dog)))
		s.SetClock(bt.Start.Add(51 * time.Hour))
		bt.Check(t, s.Sweep(ctx))
		s.Submit(skills.Submission{Note: "sleepy"})
		cats := s.Submit(skills.Submission{PetID: bt.Cat, Photo: s.Photo()})
		traces := []string{bt.Dog}
		for _, c := range checkIns(t, home, bt.Dog) {
			traces = append(traces, c.ID)
		}
		for _, alert := range skillstest.Must(home.Alerts(ctx, store.AlertQuery{PetID: bt.Dog}))(t) {
			for _, d := range skillstest.Must(home.Deliveries(ctx, alert.ID))(t) {
				traces = append(traces, alert.ID, d.ID)
			}
		}
		bt.Check(t, home.DeletePet(ctx, bt.Dog))

		queue := fmt.Sprint(bt.Rows(t, s.Store, `SELECT args ->> 'id' AS id, args ->> 'pet' AS pet FROM river_job`))
		if !strings.Contains(queue, cats.ID) || !strings.Contains(queue, bt.Cat) {
			t.Errorf("the cat's tasks went too: %s", queue)
		}
		for _, line := range append(bt.Dump(t, s.Service), queue) {
			for _, trace := range traces {
				if regexp.MustCompile(`(?i)\b` + trace + `\b`).MatchString(line) {
					t.Errorf("%s is still in %.300s", trace, line)
				}
			}
		}
		wantSound(t, s.Service)
	})
}

var digests = regexp.MustCompile(`[0-9a-f]{64}|\d\.\d+`)

const petFixture = "testdata/pet-%d.zip"

func fixture(tb testing.TB) []byte {
	tb.Helper()
	return bt.Fixture(tb, petFixture, archive.Format.Version)
}

func TestFixtures(t *testing.T) {
	if *bt.WriteFixtures {
		file, _ := export(t, bt.Fill(t, skillstest.New(t)), archive.Options{})
		bt.Check(t, os.WriteFile(fmt.Sprintf(petFixture, archive.Format.Version), file, 0o644))
	}
	for version := 1; version <= archive.Format.Version; version++ {
		file := bt.Fixture(t, petFixture, version)
		var manifest struct{ Version int }
		bt.Check(t, json.Unmarshal(bt.Unzip(t, file)["manifest.json"], &manifest))
		w := skillstest.New(t)
		got, home := skillstest.Must(take(t, w.Service, puppal.HomeID, file))(t), w.Home(puppal.HomeID)
		bt.WantDog(t, home, bt.Dog)
		wantSound(t, w.Service)
		bt.WantEqual(t, map[string][2]any{
			"version":  {manifest.Version, version},
			"photos":   {len(bt.Keys(t, w.Photos)), 8},
			"behavior": {got.Pet.Behavior, "Shy at first. ██ has a key: ██."},
			"note":     {checkIns(t, home, bt.Dog)[4].Note, "██ here: he threw up twice"},
		})
	}
}

package backup_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/backup"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/jobs"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
)

// The addresses in a fixture are those of servers long gone, so no test may do its tasks.
const (
	backupFixture   = "testdata/backup-%d.zip"
	databaseFixture = "testdata/database-%d.db.gz"
)

func fixture(tb testing.TB) []byte {
	tb.Helper()
	return bt.Fixture(tb, backupFixture, backup.Format.Version)
}

func TestFixtures(t *testing.T) {
	fresh := skillstest.New(t)
	latest := skillstest.Must(fresh.Store.Format(t.Context()))(t)
	if *bt.WriteFixtures {
		writeFixtures(t, latest)
	}
	for version := 1; version <= backup.Format.Version; version++ {
		t.Run(fmt.Sprint("backup ", version), func(t *testing.T) {
			skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
				v := skillstest.Must(verify(t, bt.Fixture(t, backupFixture, version)))(t)
				if v.Manifest.Version != version || len(v.Lacks()) > 0 {
					t.Errorf("it is %+v, and lacks %v", v.Manifest, v.Lacks())
				}
				skillstest.Must(v.Restore(t.Context(), w.Service, false))(t)
				wantSample(t, w)
			})
		})
	}
	for version := 1; version <= latest; version++ {
		t.Run(fmt.Sprint("database ", version), func(t *testing.T) {
			packed := skillstest.Must(gzip.NewReader(bytes.NewReader(bt.Fixture(t, databaseFixture, version))))(t)
			w := skillstest.On(t, testenv.Write(t, "puppal.db", skillstest.Must(io.ReadAll(packed))(t)), t.TempDir())
			skillstest.Must(jobs.Open(t.Context(), w.Service))(t)
			wantSample(t, w)
			if queued := bt.Rows(t, w.Store, `SELECT id FROM river_job`); len(queued) != 4 {
				t.Errorf("%d tasks are queued, want 4", len(queued))
			}
			const schema = `SELECT name, sql FROM sqlite_schema WHERE tbl_name NOT GLOB 'river_*' AND tbl_name NOT GLOB 'sqlite_*' ORDER BY name`
			if !reflect.DeepEqual(bt.Rows(t, w.Store, schema), bt.Rows(t, fresh.Store, schema)) {
				t.Error("migrated, it differs from a new database: add a migration instead of editing one")
			}
		})
	}
}

func writeFixtures(t *testing.T, database int) {
	path := filepath.Join(t.TempDir(), "puppal.db")
	s := bt.Fill(t, skillstest.On(t, path, t.TempDir()))
	skillstest.Must(jobs.Open(t.Context(), s.Service))(t)
	bt.Check(t, s.Resume(t.Context()))
	bt.Check(t, os.WriteFile(fmt.Sprintf(backupFixture, backup.Format.Version), sound(t, s.Service), 0o644))
	bt.Check(t, s.Store.Seal(t.Context()))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	skillstest.Must(w.Write(testenv.Read(t, path)))(t)
	bt.Check(t, w.Close())
	bt.Check(t, os.WriteFile(fmt.Sprintf(databaseFixture, database), packed.Bytes(), 0o644))
}

func wantSample(t *testing.T, w *skillstest.World) {
	t.Helper()
	ctx, home := t.Context(), w.Home(puppal.HomeID)
	settings, user := skillstest.Must(home.Household(ctx))(t), skillstest.Must(w.Store.UserByLogin(ctx, bt.Login))(t).Record
	dog, care := skillstest.Must(home.Pet(ctx, bt.Dog))(t), skillstest.Must(home.OpenCares(ctx, bt.Cat))(t)[0]
	walk := skillstest.Must(home.CheckInByKey(ctx, bt.Dog, "phone-1"))(t)
	sitters := skillstest.Must(home.CheckIns(ctx, store.CheckInQuery{CareID: care.ID}))(t)
	alert := skillstest.Must(home.Alerts(ctx, store.AlertQuery{CheckInID: sitters[1].ID}))(t)[0]
	bt.WantDog(t, home, bt.Dog)
	bt.WantEqual(t, map[string][2]any{
		"census":            {skillstest.Must(w.Store.Census(ctx))(t), bt.Census},
		"damage":            {len(skillstest.Must(w.Store.Audit(ctx))(t)), 0},
		"model key":         {settings.Model.Key, bt.ModelKey},
		"channel":           {strings.Contains(settings.Channels[0].URL, bt.Topic), true},
		"kennel's language": {skillstest.Must(w.Home(bt.Kennel).Household(ctx))(t).Language, lang.Chinese},
		"member":            {[]any{user.Name, user.Admin, secret.Matches(bt.Password, user.PasswordHash)}, []any{bt.Member, true, true}},
		"API token":         {skillstest.Must(home.Credentials(ctx, puppal.APIToken))(t)[0].Name, "Hermes"},
		"phones":            {skillstest.Must(home.Phones(ctx, ""))(t)[0].UserID, user.ID},
		"emergency contact": {dog.EmergencyContact.Phone, "555-0199"},
		"next review":       {dog.NextReview.UTC(), bt.Start.Add(38 * time.Hour)},
		"cat":               {skillstest.Must(home.Pet(ctx, bt.Cat))(t).Name, "咪咪"},
		"walk":              {[]any{walk.Note, walk.By.UserID, walk.Photo.Width}, []any{bt.WalkNote, user.ID, 64}},
		"care":              {[]any{care.Sitter, care.PetIDs}, []any{bt.Sitter, []string{bt.Cat, bt.Dog}}},
		"care's code":       {skillstest.Must(w.Store.CareByCode(ctx, care.Code))(t).Record.ID, care.ID},
		"handbook":          {skillstest.Must(home.Handbook(ctx, care.ID, bt.Dog))(t).Medications[0].Dosage, "5.4 mg"},
		"sitter's note":     {[]any{sitters[1].Note, sitters[1].By.Name}, []any{bt.SitterNote, bt.Sitter}},
		"alert":             {slices.ContainsFunc(alert.Findings, func(f rules.Finding) bool { return f.Code == "vomit" }), true},
		"delivery":          {skillstest.Must(home.Deliveries(ctx, alert.ID))(t)[0].State, puppal.Sent},
		"undelivered":       {len(skillstest.Must(home.Undelivered(ctx))(t)), 2},
		"unfinished":        {len(skillstest.Must(home.Unfinished(ctx, bt.Start))(t)), 2},
		"heartbeat":         {skillstest.Must(w.Store.Fact(ctx, "last heartbeat"))(t)[:13], "2026-03-03T09"},
	})
}

package backup_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/backup"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills/skillstest"
)

func check(t *testing.T, w *skillstest.World, spares *backup.Spares) backup.Report {
	t.Helper()
	return skillstest.Must(backup.Check(t.Context(), w.Service, spares))(t)
}

func TestCheckAndRepair(t *testing.T) {
	both(t, func(t *testing.T, s *bt.Sample) {
		if report := check(t, s.World, nil); !report.Sound() || report.Census != bt.Census || report.Orphans != nil {
			t.Fatalf("at first: %+v", report)
		}
		good, whole := skillstest.Must(verify(t, sound(t, s.Service)))(t), bt.Dump(t, s.Service)
		spoil(t, s)
		file, _ := write(t, s.Service)
		for _, useless := range []*backup.Spares{nil, skillstest.Must(verify(t, file))(t).Spares} {
			report := check(t, s.World, useless)
			if wantSpoiled(t, s, report.Faults); report.Sound() {
				t.Error("it is called sound")
			}
		}
		report := check(t, s.World, good.Spares)
		if wantSpoiled(t, s, report.Faults); !report.Sound() {
			t.Error("it was not repaired")
		}
		bt.WantDump(t, s.Service, whole)

		bt.Rows(t, s.Store, `UPDATE reviews SET data = '{"dog' WHERE pet_id = 'mimi'`)
		if report := check(t, s.World, nil); report.Sound() || !strings.Contains(report.Damage[0], "reviews") {
			t.Errorf("with a broken record: %+v", report)
		}
	})
}

func TestCheckFindsBrokenReferences(t *testing.T) {
	t.Parallel()
	w := restore(t, fixture(t), skillstest.New(t))
	bt.Rows(t, w.Store, `PRAGMA foreign_keys = off`)
	bt.Rows(t, w.Store, `DELETE FROM pets WHERE id = 'mimi'`)
	if damage := check(t, w, nil).Damage; !slices.Contains(damage, "check_ins has rows that refer to missing pets") {
		t.Errorf("got %q", damage)
	}
}

func TestOrphansGoOnlyOnceOld(t *testing.T) {
	both(t, func(t *testing.T, s *bt.Sample) {
		ctx := t.Context()
		remove := func(want int) {
			t.Helper()
			if n := skillstest.Must(backup.RemoveOrphans(ctx, s.Service, check(t, s.World, nil)))(t); n != want {
				t.Errorf("%d were removed, want %d", n, want)
			}
		}
		orphans := []string{puppal.FullSize.Key("gone", secret.ID()), key(puppal.UploadSize, s.Walk)}
		beingDeveloped, inFlight := key(puppal.FullSize, s.Upload), puppal.UploadSize.Key(puppal.HomeID, secret.ID())
		for _, key := range append([]string{beingDeveloped, "holiday/2019/beach.jpg"}, orphans...) {
			bt.Check(t, s.Photos.Put(ctx, key, []byte("x")))
		}
		if report := check(t, s.World, nil); !report.Sound() || !slices.Equal(report.Orphans, orphans) {
			t.Fatalf("got %+v, want the orphans %q", report, orphans)
		}
		remove(0)
		s.SetClock(s.Now().Add(backup.OrphanAge - time.Minute))
		remove(0)
		s.SetClock(s.Now().Add(time.Minute))
		bt.Check(t, s.Photos.Put(ctx, inFlight, []byte("x")))
		before := len(bt.Keys(t, s.Photos))
		remove(2)
		if left := check(t, s.World, nil).Orphans; !slices.Equal(left, []string{inFlight}) || len(bt.Keys(t, s.Photos)) != before-2 {
			t.Errorf("left: %q", bt.Keys(t, s.Photos))
		}
	})
}

func TestAnotherDatabasesPhotosAreNotRemoved(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	on := func() *skillstest.World { return skillstest.On(t, filepath.Join(t.TempDir(), "puppal.db"), folder) }
	keys := bt.Keys(t, restore(t, fixture(t), on()).Photos)
	other := bt.Fill(t, skillstest.New(t)).World
	other.Photos = on().Photos
	for _, w := range []*skillstest.World{on(), other} {
		if _, err := backup.RemoveOrphans(t.Context(), w.Service, check(t, w, nil)); !errors.Is(err, backup.ErrUnsafe) {
			t.Errorf("got %v", err)
		}
		if left := bt.Keys(t, w.Photos); !slices.Equal(left, keys) {
			t.Errorf("left: %q", left)
		}
	}
}

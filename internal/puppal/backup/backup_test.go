package backup_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/backup"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/testenv"
	"satchel/internal/testenv/servers"
)

func TestMain(m *testing.M) { phototest.Main(m) }

func both(t *testing.T, test func(*testing.T, *bt.Sample)) {
	t.Helper()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) { test(t, bt.Fill(t, w)) })
}

func write(tb testing.TB, svc *skills.Service) ([]byte, []backup.Fault) {
	tb.Helper()
	var file bytes.Buffer
	scratch := tb.TempDir()
	_, faults, err := backup.Write(tb.Context(), svc, &file, backup.Options{Scratch: scratch})
	bt.Check(tb, err)
	testenv.WantFiles(tb, scratch)
	return file.Bytes(), faults
}

func sound(tb testing.TB, svc *skills.Service) []byte {
	tb.Helper()
	file, faults := write(tb, svc)
	if len(faults) > 0 {
		tb.Fatalf("the backup met faults: %v", faults)
	}
	return file
}

func verify(tb testing.TB, file []byte) (*backup.Verified, error) {
	tb.Helper()
	v, err := backup.Verify(tb.Context(), testenv.Write(tb, "backup.zip", file))
	if err == nil {
		tb.Cleanup(func() { v.Close() })
	}
	return v, err
}

func restore(tb testing.TB, file []byte, w *skillstest.World) *skillstest.World {
	tb.Helper()
	skillstest.Must(skillstest.Must(verify(tb, file))(tb).Restore(tb.Context(), w.Service, false))(tb)
	return w
}

func key(size puppal.Size, c puppal.CheckIn) string { return size.Key(puppal.HomeID, c.ID) }

// hooked is a photo store that calls a function first.
type hooked struct {
	blob.Store
	get, put func() error
}

func (h hooked) Get(ctx context.Context, key string) ([]byte, error) {
	if h.get != nil {
		if err := h.get(); err != nil {
			return nil, err
		}
	}
	return h.Store.Get(ctx, key)
}

func (h hooked) Put(ctx context.Context, key string, data []byte) error {
	if h.put != nil {
		if err := h.put(); err != nil {
			return err
		}
	}
	return h.Store.Put(ctx, key, data)
}

func hook(svc *skills.Service, h hooked) *skills.Service {
	copied := *svc
	h.Store = svc.Photos
	copied.Photos = h
	return &copied
}

// Whatever a migration adds is copied, but that is shown only if the sample uses it.
func TestEveryTableAndColumnIsCovered(t *testing.T) {
	both(t, func(t *testing.T, s *bt.Sample) {
		for _, table := range bt.Tables(t, s.Store) {
			rows := bt.Rows(t, s.Store, `SELECT * FROM `+table)
			if len(rows) == 0 {
				t.Fatalf("the sample has no row in %s; add one in backuptest.Fill", table)
			}
			for column := range rows[0] {
				if !slices.ContainsFunc(rows, func(row bt.Row) bool { return row[column] != nil }) {
					t.Errorf("the sample has no value in %s.%s; add one in backuptest.Fill", table, column)
				}
			}
		}
		bt.WantDump(t, restore(t, sound(t, s.Service), skillstest.New(t)).Service, bt.Dump(t, s.Service))
	})
}

func TestMoveThroughEveryBackEnd(t *testing.T) {
	t.Parallel()
	s := bt.Fill(t, skillstest.New(t))
	move := func(from *skillstest.World, database, photos string) *skillstest.World {
		to := restore(t, sound(t, from.Service), skillstest.On(t, database, photos))
		bt.WantDump(t, to.Service, bt.Dump(t, s.Service))
		return to
	}
	sqlite := func() string { return filepath.Join(t.TempDir(), "puppal.db") }
	move(move(s.World, servers.Postgres(t), servers.S3(t)), sqlite(), servers.S3(t))
	for i := range 205 { // over a page of photos and a batch of rows
		s.Submit(skills.Submission{PetID: bt.Cat, Photo: s.Photo(), TakenAt: bt.Start.AddDate(0, 0, -i-40)})
	}
	move(move(s.World, servers.Postgres(t), t.TempDir()), sqlite(), t.TempDir())
}

func TestUnzippedBackupIsADataFolder(t *testing.T) {
	t.Parallel()
	s, folder := bt.Fill(t, skillstest.New(t)), t.TempDir()
	testenv.Python(t, `import shutil, sys; shutil.unpack_archive(*sys.argv[1:])`, testenv.Write(t, "b.zip", sound(t, s.Service)), folder)
	sums := exec.Command(testenv.Program(t, "sha256sum"), "--strict", "-c", "SHA256SUMS")
	sums.Dir = folder
	if out, err := sums.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
	bt.WantDump(t, skillstest.On(t, filepath.Join(folder, "puppal.db"), filepath.Join(folder, "photos")).Service, bt.Dump(t, s.Service))
}

// wantWhole checks a restored installation's photos, and that its days count its check-ins.
func wantWhole(t *testing.T, w *skillstest.World) {
	t.Helper()
	if report := skillstest.Must(backup.Check(t.Context(), w.Service, nil))(t); !report.Sound() || len(report.Orphans) > 0 {
		t.Errorf("the check found %+v", report)
	}
	if wrong := bt.Rows(t, w.Store, `SELECT * FROM days d WHERE data ->> 'check_ins' <>
		(SELECT count(*) FROM check_ins c WHERE (c.household_id, c.pet_id, c.day) = (d.household_id, d.pet_id, d.day))`); wrong != nil {
		t.Errorf("these days miscount: %v", wrong)
	}
}

func TestPhotosThatChangeAfterTheSnapshot(t *testing.T) {
	both(t, func(t *testing.T, s *bt.Sample) {
		ctx, home := t.Context(), s.Home(puppal.HomeID)
		var late puppal.CheckIn
		meanwhile := sync.OnceValue(func() error {
			s.Work()
			late = s.Submit(skills.Submission{Photo: s.Photo()})
			if err := home.DeleteCheckIn(ctx, s.Walk.ID); err != nil {
				return err
			}
			return home.DeletePet(ctx, bt.Cat)
		})
		w := restore(t, sound(t, hook(s.Service, hooked{get: meanwhile})), skillstest.New(t))
		wantWhole(t, w)
		restored := w.Home(puppal.HomeID)
		if c := skillstest.Must(restored.CheckIn(ctx, s.Upload.ID))(t); !c.Photo.Developed() {
			t.Errorf("the upload that was developed meanwhile is %+v", c.Photo)
		}
		_, errWalk := restored.CheckIn(ctx, s.Walk.ID)
		_, errLate := restored.CheckIn(ctx, late.ID)
		_, errCat := restored.Pet(ctx, bt.Cat)
		for _, err := range []error{errWalk, errLate, errCat} {
			if puppal.KindOf(err) != puppal.NotFound {
				t.Errorf("got %v for what should not be there", err)
			}
		}
		w.SetClock(s.Now())
		w.Work()
		if c := skillstest.Must(restored.CheckIn(ctx, s.Upload.ID))(t); c.Status != puppal.Analysed {
			t.Errorf("that photo ends as %s", c.Status)
		}
	})
}

// churn checks in a photo and develops it. It deletes every third again, and notes the others' IDs.
func churn(ctx context.Context, w *skillstest.World, n int, kept *sync.Map) error {
	home := w.Home(puppal.HomeID)
	c, _, err := home.Submit(ctx, skills.Submission{PetID: bt.Dog, Photo: phototest.JPEG(n, 64, 48)})
	if err != nil {
		return err
	}
	if n%3 != 0 {
		kept.Store(c.ID, true)
	}
	if w.Work(); n%3 == 0 {
		return home.DeleteCheckIn(ctx, c.ID)
	}
	return nil
}

func TestBackupsUnderConcurrentCheckIns(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		ctx := t.Context()
		w.AddPet(puppal.HomeID, bt.Dog)
		var kept sync.Map
		var made atomic.Int64
		var stop atomic.Bool
		var clients sync.WaitGroup
		defer clients.Wait()
		defer stop.Store(true)
		for range 3 {
			clients.Go(func() {
				for !stop.Load() {
					if err := churn(ctx, w, int(made.Add(1)), &kept); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		files := map[*[]byte][]string{}
		for round := range int64(4) {
			testenv.Eventually(t, "more check-ins", func() bool { return made.Load() > 8*(round+1) })
			var acknowledged []string
			for id := range kept.Range {
				acknowledged = append(acknowledged, id.(string))
			}
			files[new(sound(t, w.Service))] = acknowledged
			if report := skillstest.Must(backup.Check(ctx, w.Service, nil))(t); !report.Sound() {
				t.Errorf("a check meanwhile found %+v", report)
			}
		}
		stop.Store(true)
		for file, acknowledged := range files {
			restored := restore(t, *file, skillstest.New(t))
			wantWhole(t, restored)
			for _, id := range acknowledged {
				skillstest.Must(restored.Home(puppal.HomeID).CheckIn(ctx, id))(t)
			}
		}
	})
}

func spoil(t *testing.T, s *bt.Sample) {
	t.Helper()
	bt.Check(t, s.Photos.Delete(t.Context(), key(puppal.FullSize, s.Walk)))
	bt.Check(t, s.Photos.Put(t.Context(), key(puppal.ThumbSize, s.Pending), []byte("rot")))
}

func wantSpoiled(t *testing.T, s *bt.Sample, faults []backup.Fault) {
	t.Helper()
	want := fmt.Sprintf("[Momo, 2026-03-02: the photo is missing (%s) Momo, 2026-03-03: the thumbnail is damaged (%s)]",
		key(puppal.FullSize, s.Walk), key(puppal.ThumbSize, s.Pending))
	if got := fmt.Sprint(faults); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFaultyPhotosDoNotStopABackup(t *testing.T) {
	both(t, func(t *testing.T, s *bt.Sample) {
		earlier, whole := skillstest.Must(verify(t, sound(t, s.Service)))(t), bt.Dump(t, s.Service)
		spoil(t, s)
		file, faults := write(t, s.Service)
		wantSpoiled(t, s, faults)
		v, w := skillstest.Must(verify(t, file))(t), skillstest.New(t)
		if len(v.Spoiled) > 0 {
			t.Errorf("the backup itself is blamed for %v", v.Spoiled)
		}
		wantSpoiled(t, s, skillstest.Must(v.Restore(t.Context(), w.Service, false))(t).Faults)
		bt.WantDump(t, w.Service, bt.Dump(t, s.Service))

		var mended bytes.Buffer
		_, faults, err := backup.Write(t.Context(), s.Service, &mended, backup.Options{Scratch: t.TempDir(), Spares: earlier.Spares})
		wantSpoiled(t, s, skillstest.Must(faults, err)(t))
		bt.WantDump(t, restore(t, mended.Bytes(), skillstest.New(t)).Service, whole)
	})
}

func TestUnreadablePhotoIsAFaultButAnAbsentStoreIsAFailure(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "photos")
	s := bt.Fill(t, skillstest.On(t, filepath.Join(t.TempDir(), "puppal.db"), folder))
	path := filepath.Join(folder, key(puppal.FullSize, s.Walk))
	bt.Check(t, os.Remove(path))
	bt.Check(t, os.Mkdir(path, 0o700))
	if _, faults := write(t, s.Service); len(faults) != 1 || !strings.Contains(faults[0].String(), "the photo is unreadable") {
		t.Errorf("got %v", faults)
	}
	bt.Check(t, os.RemoveAll(folder))
	_, _, err := backup.Write(t.Context(), s.Service, io.Discard, backup.Options{Scratch: t.TempDir()})
	bt.WantError(t, err, "is gone")
}

package backup_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/backup"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
)

func TestUnfinishedWorkIsPickedUpOnce(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s := bt.Fill(t, skillstest.New(t))
		restore(t, sound(t, s.Service), w)
		heard, seen := s.Heard(""), s.Model.Count(modeltest.Photo)
		if s.Heard(bt.SitterNote) != 1 || s.Heard(bt.UndeliveredNote) != 0 {
			t.Fatal("the sample lacks a delivered or an undelivered alert")
		}
		for range 2 { // the world's clock is a year on, well past what Resume alone would go back
			bt.Check(t, w.Resume(t.Context()))
			bt.Check(t, errors.Join(w.Work()...))
		}
		if s.Heard(bt.UndeliveredNote) != 1 || s.Heard("") != heard+1 {
			t.Errorf("%d messages were sent, want only the undelivered one", s.Heard("")-heard)
		}
		if n := s.Model.Count(modeltest.Photo) - seen; n != 2 {
			t.Errorf("the model saw %d photos, want 2", n)
		}
		for _, c := range []puppal.CheckIn{s.Pending, s.Upload} {
			if c = skillstest.Must(w.Home(puppal.HomeID).CheckIn(t.Context(), c.ID))(t); c.Status != puppal.Analysed {
				t.Errorf("a photo is %s", c.Status)
			}
		}
	})
}

func TestWhatCountsAsData(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	v := skillstest.Must(verify(t, sound(t, skillstest.New(t).Service)))(t)
	for name, enter := range map[string]func(*skillstest.World){
		"a pet":       func(w *skillstest.World) { w.AddPet(puppal.HomeID, "rex") },
		"a household": func(w *skillstest.World) { skillstest.Must(w.AddHousehold(ctx, puppal.Household{}))(t) },
		"a token":     func(w *skillstest.World) { skillstest.Must(w.Accounts.IssueAPIToken(ctx, puppal.HomeID, "x"))(t) },
		"a model":     func(w *skillstest.World) { bt.Check(t, w.Home(puppal.HomeID).SetModel(ctx, modeltest.New(t).Model())) },
	} {
		w := skillstest.New(t)
		enter(w)
		before := bt.Dump(t, w.Service)
		if _, err := v.Restore(ctx, w.Service, false); !errors.Is(err, backup.ErrOccupied) {
			t.Errorf("over %s: %v", name, err)
		}
		bt.WantDump(t, w.Service, before)
	}
	onlyStarted := skillstest.New(t)
	skillstest.Must(onlyStarted.Accounts.SetUpToken(ctx, puppal.HomeID))(t)
	skillstest.Must(v.Restore(ctx, onlyStarted.Service, false))(t)
}

type brokenQueue struct{}

func (brokenQueue) Enqueue(context.Context, *sql.Tx, []puppal.Task) error { return store.ErrFull }

func TestReplacingLosesNothingUntilItSucceeds(t *testing.T) {
	both(t, func(t *testing.T, s *bt.Sample) {
		ctx := t.Context()
		v, want := skillstest.Must(verify(t, sound(t, s.Service)))(t), bt.Dump(t, s.Service)
		bt.Check(t, s.Home(puppal.HomeID).DeletePet(ctx, bt.Cat))
		bt.Check(t, s.Home(bt.Kennel).DeletePet(ctx, bt.Dog))
		bt.Check(t, s.Photos.Put(ctx, key(puppal.FullSize, s.Walk), []byte("another photo under the same name")))
		newer := s.Submit(skills.Submission{Photo: s.Photo()})
		before := bt.Dump(t, s.Service)

		var puts atomic.Int64
		filling := hook(s.Service, hooked{put: func() error {
			if puts.Add(1) > 2 {
				return blob.ErrFull
			}
			return nil
		}})
		if _, err := v.Restore(ctx, filling, true); !errors.Is(err, blob.ErrFull) {
			t.Errorf("among the photos: %v", err)
		}
		bt.WantDump(t, s.Service, before)

		s.Store.Queue = brokenQueue{} // which is the last thing before the commit
		if _, err := v.Restore(ctx, s.Service, true); !errors.Is(err, store.ErrFull) {
			t.Errorf("among the records: %v", err)
		}
		bt.WantDump(t, s.Service, before)

		s.Store.Queue = s.World
		report := skillstest.Must(v.Restore(ctx, s.Service, true))(t)
		if len(report.Orphans) != 1 || report.Orphans[0] != key(puppal.UploadSize, newer) {
			t.Fatalf("the newer photo should stay as an orphan: %+v", report)
		}
		bt.Check(t, s.Photos.Delete(ctx, report.Orphans[0]))
		bt.WantDump(t, s.Service, want)
	})
}

func TestRecordsThatDoNotReadBackAreNotCommitted(t *testing.T) {
	t.Parallel()
	v, w := skillstest.Must(verify(t, fixture(t)))(t), skillstest.New(t)
	bt.Rows(t, w.Store, `CREATE TRIGGER lossy AFTER INSERT ON voices BEGIN UPDATE voices SET data = '{}'; END`)
	before := bt.Dump(t, w.Service)
	_, err := v.Restore(t.Context(), w.Service, false)
	bt.WantError(t, err, "voices", "read back")
	bt.WantDump(t, w.Service, before)
}

func anyPhoto(files bt.Files) (first string) {
	for name := range files {
		if strings.HasSuffix(name, ".thumb.jpg") {
			first = max(first, name)
		}
	}
	return first
}

func TestAlteredBackups(t *testing.T) {
	t.Parallel()
	file := fixture(t)
	name := anyPhoto(bt.Unzip(t, file))
	with := func(name string, data []byte) bt.Files {
		files := bt.Unzip(t, file)
		if files[name] = data; data == nil {
			delete(files, name)
		}
		return files
	}
	database := func(query string) []byte {
		path := testenv.Write(t, "puppal.db", bt.Unzip(t, file)["puppal.db"])
		s := skillstest.Must(store.Open(t.Context(), path))(t)
		bt.Rows(t, s, query)
		bt.Check(t, s.Close())
		return with("puppal.db", testenv.Read(t, path)).Forge(t)
	}
	for want, altered := range map[string][]byte{
		`"puppal.db" does not match`:     bt.Unzip(t, file).Replace(t, "puppal.db", "Momo", "Mono").Zip(t),
		`"manifest.json" does not match`: bt.Unzip(t, file).Replace(t, "manifest.json", `"pets": 3`, `"pets": 4`).Zip(t),
		`"README.txt" does not match`:    with("README.txt", []byte("x")).Zip(t),
		`lacks "puppal.db"`:              with("puppal.db", nil).Zip(t),
		`lacks "SHA256SUMS"`:             with("SHA256SUMS", nil).Zip(t),
		"not a PupPal backup. Choose":    with("manifest.json", nil).Zip(t),
		"not a database":                 with("puppal.db", bytes.Repeat([]byte("x"), 5000)).Forge(t),
		"what its manifest says":         database(`DELETE FROM pets WHERE id = 'mimi'`),
		"voices has records that cannot": database(`UPDATE voices SET data = 'x'`),
		"the data is in format 999":      database(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`),
		"backup is in format 99":         with("manifest.json", []byte(`{"format": "puppal-backup", "version": 99, "pets": "new"}`)).Zip(t),
	} {
		_, err := verify(t, altered)
		bt.WantError(t, err, want)
	}
	for _, altered := range [][]byte{with(name, []byte("x")).Zip(t), with(name, []byte("x")).Forge(t), with(name, nil).Zip(t), with(name, nil).Forge(t)} {
		v := skillstest.Must(verify(t, altered))(t)
		if len(v.Spoiled) != 1 || "photos/"+v.Spoiled[0].Key != name {
			t.Fatalf("spoiled: %v, want %s", v.Spoiled, name)
		}
		if report := skillstest.Must(v.Restore(t.Context(), skillstest.New(t).Service, false))(t); len(report.Faults) != 1 || report.Census != bt.Census {
			t.Errorf("salvaged %+v", report)
		}
	}
}

func TestTruncatedAndRottenBackups(t *testing.T) {
	t.Parallel()
	file, random := fixture(t), rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 4, len(file) / 2, len(file) - 30, len(file) - 1} {
		_, err := verify(t, file[:n])
		bt.WantError(t, err, "cut short")
	}
	want := bt.Dump(t, restore(t, file, skillstest.New(t)).Service)
	for range 40 {
		rotten := bytes.Clone(file)
		rotten[random.IntN(len(file))] ^= 1 << random.IntN(8)
		if v, err := verify(t, rotten); err != nil && puppal.KindOf(err) == 0 {
			t.Errorf("an unclear refusal: %v", err)
		} else if err == nil && len(v.Spoiled) == 0 { // the bit was one that does not matter
			bt.WantDump(t, restore(t, rotten, skillstest.New(t)).Service, want)
		}
	}
}

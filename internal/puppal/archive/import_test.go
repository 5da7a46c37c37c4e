package archive_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

// withPhoto puts other bytes in the place of an export's latest photo.
func withPhoto(t *testing.T, data []byte) []byte {
	t.Helper()
	files, latest := bt.Unzip(t, fixture(t)), ""
	for name := range files {
		if strings.HasPrefix(name, "photos/") {
			latest = max(latest, name)
		}
	}
	files.Replace(t, "check-ins.jsonl", `"sha256":"`+secret.Digest(files[latest]), `"sha256":"`+secret.Digest(data))
	files[latest] = data
	return files.Forge(t)
}

func TestBadFilesAreRefusedAndLeaveNothing(t *testing.T) {
	t.Parallel()
	file, jpeg := fixture(t), phototest.JPEG(1, 320, 240)
	forge := func(name, old, with string) []byte { return bt.Unzip(t, file).Replace(t, name, old, with).Forge(t) }
	const list = "check-ins.jsonl"
	doubled := func(name, count string, line int) []byte {
		files := bt.Unzip(t, file)
		n := bytes.Count(files[name], []byte("\n"))
		files[name] = append(files[name], slices.Collect(bytes.Lines(files[name]))[line]...)
		return files.Replace(t, "manifest.json", fmt.Sprintf("%q: %d", count, n), fmt.Sprintf("%q: %d", count, n+1)).Forge(t)
	}
	w := skillstest.New(t)
	before := bt.Dump(t, w.Service)
	for want, bad := range map[string][]byte{
		"not a PupPal pet export, or": jpeg,
		"cut short":                   file[:len(file)-9],
		"Choose one that PupPal made": bt.Files{"a.txt": nil}.Zip(t),
		"A backup is restored":        forge("manifest.json", "puppal-pet", "puppal-backup"),
		"is in format 99":             forge("manifest.json", fmt.Sprint(`"version": `, archive.Format.Version), `"version": 99`),
		"does not match its checksum": bt.Unzip(t, file).Replace(t, list, "Long walk", "Long talk").Zip(t),
		"the limit is 100000":         forge("manifest.json", `"check_ins": 7`, `"check_ins": 100001`),
		"not have the 6 records":      forge("manifest.json", `"check_ins": 7`, `"check_ins": 6`),
		"not have the 8 records":      forge("manifest.json", `"check_ins": 7`, `"check_ins": 8`),
		"is not an ID":                forge("pet.json", `"momo"`, `"../x"`),
		"scheduled cannot have":       forge("pet.json", "{", `{"scheduled": {"A b": null, "\u0007": null},`),
		"not a time zone":             forge("pet.json", "Europe/Berlin", "../../etc"),
		"the limit is 1048576":        forge("pet.json", "{", "{"+strings.Repeat(" ", 1<<20)),
		"line 1, is over":             forge(list, "{", "{"+strings.Repeat(" ", 1<<20)),
		"line 1: invalid character":   forge(list, "{", "["),
		"Shorten it to 5000":          forge(list, "Long walk", strings.Repeat("a", 5000)),
		"not on its date":             forge(list, `"date":"2026-03-03"`, `"date":"2026-03-06"`),
		"not a date":                  forge("days.jsonl", "2026-03-02", "2026-02-30"),
		"in the future":               forge("reviews.jsonl", `"date":"2026-03-02"`, `"date":"2099-03-02"`),
		`kind cannot be "ride"`:       forge(list, `"kind":"walk"`, `"kind":"ride"`),
		`cannot be "<script>"`:        forge(list, `"code":"vomit"`, `"code":"<script>"`),
		"posture is":                  forge(list, `"posture":"sleeping"`, `"posture":"flying"`),
		"not a pet's weight":          forge(list, `"weight":9.7`, `"weight":-1`),
		"has over 1000 items":         forge(list, `"urgent":true`, `"dismissed":[`+strings.Repeat(`"a",`, 1000)+`"a"]`),
		"mood cannot be":              forge("voices.jsonl", `"mood":"`, `"mood":"x`),
		"has no SHA-256":              forge(list, `"upload_sha256":"`, `"upload_sha256":"x`),
		"repeated or out of order":    doubled("voices.jsonl", "voices", 0),
		"is there twice":              doubled(list, "check_ins", 6),
		`.jpg" is not a picture`:      withPhoto(t, []byte("<html><script>")),
		"is not a picture":            withPhoto(t, jpeg[:len(jpeg)/2]),
		"1568 pixels a side":          withPhoto(t, phototest.JPEG(1, 2000, 8)),
		"far more than its own size":  withPhoto(t, slices.Concat(jpeg, make([]byte, 17<<20))),
	} {
		_, err := take(t, w.Service, puppal.HomeID, bad)
		if bt.WantError(t, err, want); puppal.KindOf(err) == 0 {
			t.Errorf("%v is not a refusal", err)
		}
		bt.WantDump(t, w.Service, before)
	}
}

func TestEndlessListOfFilesIsRefused(t *testing.T) {
	t.Parallel()
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for range 500 {
		skillstest.Must(w.CreateHeader(&zip.FileHeader{Name: "a", Comment: strings.Repeat("a", 60_000)}))(t)
	}
	bt.Check(t, w.Close())
	_, err := take(t, skillstest.New(t).Service, puppal.HomeID, file.Bytes())
	bt.WantError(t, err, "more files than")
}

func TestFileCannotReachIntoTheHousehold(t *testing.T) {
	t.Parallel()
	s, ctx := bt.Fill(t, skillstest.New(t)), t.Context()
	const hidden = "52.5200N 13.4050E"
	jpeg := phototest.JPEG(1, 64, 48)
	located := slices.Concat(jpeg[:2], []byte{0xff, 0xfe, 0, byte(2 + len(hidden))}, []byte(hidden), jpeg[2:], []byte(hidden))
	files := bt.Unzip(t, withPhoto(t, located))
	files["../../escaped"] = []byte("x")
	files.Replace(t, "check-ins.jsonl", `"urgent":true`, fmt.Sprintf(`"urgent":true,"id":%q,"dog_id":%q,"care_session_id":%q,"by":{"user_id":%q}`,
		s.Walk.ID, bt.Cat, s.Care.ID, s.Secrets[0]))
	files.Replace(t, "reviews.jsonl", `"dog_id":"momo"`, `"dog_id":"mimi"`)
	before := bt.Dump(t, s.Service)
	got, home := skillstest.Must(take(t, s.Service, puppal.HomeID, files.Forge(t)))(t), s.Home(puppal.HomeID)
	for _, c := range checkIns(t, home, got.Pet.ID) {
		if data, _ := home.Photo(ctx, c, puppal.FullSize); c.CareID != "" || c.By != (puppal.Person{}) || bytes.Contains(data, []byte(hidden)) {
			t.Errorf("it kept a tie or a location: %+v", c)
		}
	}
	bt.Check(t, home.DeletePet(ctx, got.Pet.ID))
	bt.Rows(t, s.Store, `UPDATE households SET revision = revision - 2 WHERE id = 'home'`)
	bt.WantDump(t, s.Service, before)
}

func TestRepackedExportIsTheSame(t *testing.T) {
	t.Parallel()
	repacked, w := bt.Files{"__MACOSX/momo/._manifest.json": nil, "momo/.DS_Store": nil}, skillstest.New(t)
	for name, data := range bt.Unzip(t, fixture(t)) {
		repacked["momo/"+name] = data
	}
	skillstest.Must(take(t, w.Service, puppal.HomeID, repacked.Zip(t)))(t)
	bt.WantDog(t, w.Home(puppal.HomeID), bt.Dog)
}

// filling is a photo store with room for three files.
type filling struct {
	blob.Store
	puts atomic.Int64
}

func (f *filling) Put(ctx context.Context, key string, data []byte) error {
	if f.puts.Add(1) > 3 {
		return blob.ErrFull
	}
	return f.Store.Put(ctx, key, data)
}

func TestFailedImportLeavesNothing(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		before, full := bt.Dump(t, w.Service), *w.Service
		full.Photos = &filling{Store: w.Photos}
		if _, err := take(t, &full, puppal.HomeID, fixture(t)); !errors.Is(err, store.ErrFull) {
			t.Errorf("among the photos: %v", err)
		}
		bt.WantDump(t, w.Service, before)
		bt.Rows(t, w.Store, `ALTER TABLE voices RENAME TO gone`)
		_, err := take(t, w.Service, puppal.HomeID, fixture(t))
		bt.WantError(t, err, "voices")
		bt.WantDump(t, w.Service, before)
	})
}

// FuzzImport changes one file of an export and mends the checksums, or else takes any bytes for the zip.
func FuzzImport(f *testing.F) {
	file := fixture(f)
	names := []string{"", "manifest.json", "pet.json", "check-ins.jsonl", "days.jsonl", "reviews.jsonl", "voices.jsonl"}
	f.Add(uint8(0), file)
	for i, name := range names[1:] {
		f.Add(uint8(i+1), bt.Unzip(f, file)[name])
	}
	w := skillstest.New(f)
	w.Log = slog.New(slog.DiscardHandler)
	home := w.Home(puppal.HomeID)
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		if name := names[int(which)%len(names)]; name != "" {
			files := bt.Unzip(t, file)
			files[name] = data
			data = files.Forge(t)
		}
		got, err := take(t, w.Service, puppal.HomeID, data)
		if err == nil { // then the pet must work
			skillstest.Must(home.State(t.Context(), got.Pet))(t)
			skillstest.Must(home.Preview(t.Context(), got.Pet, "2026-03-03"))(t)
			_, _, err := home.Submit(t.Context(), skills.Submission{PetID: got.Pet.ID, Note: "ate well", TakenAt: bt.Start})
			bt.Check(t, errors.Join(err, home.DeletePet(t.Context(), got.Pet.ID)))
		} else if puppal.KindOf(err) == 0 {
			t.Errorf("%v is not a refusal", err)
		}
		if census := skillstest.Must(w.Store.Census(t.Context()))(t); census.Pets > 0 || len(bt.Keys(t, w.Photos)) > 0 {
			t.Fatal("something was left")
		}
	})
}

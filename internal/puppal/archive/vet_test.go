package archive

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive/parcel"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// FuzzParts is the fast half of FuzzImport: the container and each kind of record, with no store.
func FuzzParts(f *testing.F) {
	file := bt.Fixture(f, "testdata/pet-%d.zip", Format.Version)
	files := bt.Unzip(f, file)
	f.Add(file)
	f.Add(files[petFile])
	for _, name := range []string{checkInsFile, daysFile, reviewsFile, voicesFile} {
		for line := range bytes.Lines(files[name]) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		in, err := parcel.Open(bytes.NewReader(data), int64(len(data)), Format, new(manifest))
		if err == nil {
			_, err = in.Read(checkInsFile, maxRecordBytes)
		}
		if err != nil && puppal.KindOf(err) == 0 {
			t.Errorf("%v is not a refusal", err)
		}
		vetTwice(t, data, vetPet)
		vetTwice(t, data, func(c *puppal.CheckIn, now time.Time) error {
			err := vetCheckIn(c, now)
			if err == nil {
				detach(lang.English, puppal.Pet{}, c)
			}
			return err
		})
		vetTwice(t, data, fresh(vetDay))
		vetTwice(t, data, fresh(vetReview))
		vetTwice(t, data, fresh(vetVoice))
	})
}

// fresh vets each record as the first of its file.
func fresh[T any](vet func(*T) (rules.Date, error)) func(*T, time.Time) error {
	return func(record *T, now time.Time) error { return ascending(vet)(record, now) }
}

// vetTwice checks that a record which is let in can be stored, and exported again.
func vetTwice[T any](t *testing.T, data []byte, vet func(*T, time.Time) error) {
	var first, second T
	now := bt.Start.AddDate(1, 0, 0)
	if json.Unmarshal(data, &first) != nil || vet(&first, now) != nil {
		return
	}
	stored, err := json.Marshal(first)
	bt.Check(t, err)
	bt.Check(t, json.Unmarshal(stored, &second))
	bt.Check(t, vet(&second, now))
}

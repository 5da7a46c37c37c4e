// Package archive moves one pet, whole, between households and installations.
//
// An export is also the handover for an adoption, so [Export] leaves out the
// household's people, and [Import] trusts nothing in the file.
package archive

import (
	"strings"
	"time"
	"unicode"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive/parcel"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/say"
)

// Format is that of an export. A new version needs a new fixture in testdata.
var Format = parcel.Format{Name: "puppal-pet", Version: 1, Noun: lang.T("pet export", "宠物档案"), MaxIndex: 24 << 20}

// The limits on an import.
const (
	MaxCheckIns = 100_000
	MaxDates    = 15_000 // of days, of reviews and of voices: forty years

	maxRecordBytes = 1 << 20
	maxListBytes   = 512 << 20
)

// The files. A .jsonl file has one record on each line.
const (
	petFile      = "pet.json"
	checkInsFile = "check-ins.jsonl"
	daysFile     = "days.jsonl"
	reviewsFile  = "reviews.jsonl"
	voicesFile   = "voices.jsonl"
)

// Contents counts what an export holds.
type Contents struct {
	CheckIns int `json:"check_ins"`
	Photos   int `json:"photos"`
	Days     int `json:"days"`
	Reviews  int `json:"reviews"`
	Voices   int `json:"voices"`
}

type manifest struct {
	parcel.Header
	// Language is that of the messages.
	Language lang.Language `json:"language"`
	Contents
}

// FileName returns a name for a pet's export that is safe on every system.
func FileName(pet puppal.Pet, now time.Time) string {
	words := strings.FieldsFunc(strings.ToLower(pet.Name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(append([]string{"puppal"}, words...), "-"))
	return string(name[:min(len(name), 50)]) + "-" + string(pet.Date(now)) + ".zip"
}

// detach takes from a check-in all that ties it to a household, and ends its wait for a model.
func detach(l lang.Language, pet puppal.Pet, c *puppal.CheckIn) {
	c.PetID, c.Key, c.By, c.CareID, c.ModelError = pet.ID, "", puppal.Person{}, "", ""
	status := puppal.NotAnalysed
	switch {
	case c.Observation() != nil && c.Result.Retake:
		status = puppal.Unusable
	case c.Observation() != nil:
		status = puppal.Analysed
	case c.Photo == nil:
		status = puppal.Logged
	}
	if status != c.Status {
		c.Status = status
		c.Message = say.CheckIn(l, pet, *c)
	}
}

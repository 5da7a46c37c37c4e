package archive

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// earliest is before the date of any check-in, in any zone.
const earliest rules.Date = "2000-01-01"

var (
	digestPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
	labelPattern  = regexp.MustCompile(`^[a-z0-9_:]{0,64}$`)
)

func vetPet(pet *puppal.Pet, now time.Time) (err error) {
	var check puppal.Checker
	check.ID("id", &pet.ID)
	pet.Profile, err = pet.Clean()
	check.Fail(err)
	if pet.Since != "" {
		check.Fail(vetDate(pet.Since, now))
	}
	vetFields(&check, "", reflect.ValueOf(pet))
	return check.Err
}

func vetCheckIn(c *puppal.CheckIn, now time.Time) error {
	var check puppal.Checker
	check.Fail(vetDate(c.Date, now))
	c.TakenAt = c.TakenAt.UTC().Truncate(time.Millisecond)
	if days := c.Date.Since(rules.DateOf(c.TakenAt, time.UTC)); days < -1 || days > 1 {
		check.Fail(errors.New("its timestamp is not on its date"))
	}
	if p := c.Photo; p != nil && (!digestPattern.MatchString(p.Upload) || !digestPattern.MatchString(p.Full)) {
		check.Fail(errors.New("its photo has no SHA-256"))
	}
	for _, o := range []*rules.Observation{c.Seen, c.Labels} {
		if o != nil {
			clean, err := o.Clean()
			check.Fail(err)
			*o = clean
		}
	}
	for _, a := range c.Activities {
		check.Fail(oneOf("kind", a.Kind, puppal.ActivityKinds...))
		check.Fail(oneOf("outcome", a.Outcome, "", puppal.Eaten, puppal.Partial, puppal.Refused, puppal.Given, puppal.Missed))
		if a.Kind == puppal.Weighing {
			check.Weight("weight", a.WeightKg)
		}
	}
	check.Text("note", &c.Note, puppal.MaxText)
	check.Text("edited_message", &c.EditedMessage, puppal.MaxText)
	vetShares(&check, c.Result.Score)
	vetFields(&check, "", reflect.ValueOf(c))
	return check.Err
}

func vetDay(day *rules.Day) (rules.Date, error) {
	var check puppal.Checker
	vetShares(&check, day.Health, day.Happiness, day.Energy, day.AnomalyMax, day.ActiveShare)
	if min(day.CheckIns, day.Photos, day.TrustedPhotos) < 0 {
		check.Fail(errors.New("a count is negative"))
	}
	return day.Date, check.Err
}

func vetReview(review *puppal.Review) (rules.Date, error) { return vetDay(&review.Day) }

func vetVoice(v *puppal.Voice) (rules.Date, error) {
	return v.Date, cmp.Or(
		oneOf("mood", v.Mood, puppal.Cheerful, puppal.Calm, puppal.Subdued, puppal.Unwell, puppal.Wistful),
		oneOf("written_by", v.Author, puppal.ByModel, puppal.ByTemplate))
}

// ascending vets the records of one file, which come one for each date, in order.
func ascending[T any](vet func(*T) (rules.Date, error)) func(*T, time.Time) error {
	var last rules.Date
	return func(record *T, now time.Time) error {
		date, err := vet(record)
		check := puppal.Checker{Err: cmp.Or(err, vetDate(date, now))}
		if date <= last {
			check.Fail(fmt.Errorf("%s is repeated or out of order", date))
		}
		last = date
		vetFields(&check, "", reflect.ValueOf(record))
		return check.Err
	}
}

// vetDate refuses the future, whose records would stand in for real ones. Somewhere it is tomorrow.
func vetDate(date rules.Date, now time.Time) error {
	switch {
	case !date.Valid() || date < earliest:
		return fmt.Errorf("%.40q is not a date of this century", date)
	case date > rules.DateOf(now, time.UTC).Add(1):
		return fmt.Errorf("%s is in the future by this machine's clock", date)
	}
	return nil
}

func vetShares(check *puppal.Checker, shares ...*float64) {
	for _, share := range shares {
		if share != nil && (*share < 0 || *share > 1) {
			check.Fail(fmt.Errorf("the score %g is not from 0 to 1", *share))
		}
	}
}

func oneOf[T ~string](field string, value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s cannot be %.40q", field, value)
	}
	return nil
}

// vetFields bounds every list, number and text in a record, whatever fields it gains.
func vetFields(check *puppal.Checker, field string, v reflect.Value) {
	const maxItems, maxNumber = 1000, 1e6
	switch v.Kind() {
	case reflect.Pointer:
		vetFields(check, field, v.Elem())
	case reflect.Struct:
		if t, ok := reflect.TypeAssert[time.Time](v); ok && !t.IsZero() && (t.Year() < 1970 || t.Year() > 9000) {
			check.Fail(fmt.Errorf("%s is in the year %d", field, t.Year()))
		}
		for f, value := range v.Fields() {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); f.IsExported() {
				vetFields(check, name, value)
			}
		}
	case reflect.Slice, reflect.Map:
		if v.Len() > maxItems {
			check.Fail(fmt.Errorf("%s has over %d items", field, maxItems))
			return
		}
		for key, item := range v.Seq2() {
			vetFields(check, field, key)
			vetFields(check, field, item)
		}
	case reflect.Float64:
		if math.Abs(v.Float()) > maxNumber {
			check.Fail(fmt.Errorf("%s cannot be %g", field, v.Float()))
		}
	case reflect.String:
		vetString(check, field, v)
	}
}

// vetString tidies free text. A string of a named type is a label.
func vetString(check *puppal.Checker, field string, v reflect.Value) {
	sound := labelPattern.MatchString(v.String())
	switch value := v.Interface().(type) {
	case string:
		if sound {
			return
		}
		check.Text(field, &value, 10*puppal.MaxText) // a message may list fifty medicines
		if v.CanSet() {
			v.SetString(value)
		} else if value != v.String() { // it is in a map
			check.Fail(fmt.Errorf("%s cannot have %.40q", field, v.String()))
		}
		return
	case rules.Date:
		sound = value == "" || value.Valid()
	}
	if !sound {
		check.Fail(fmt.Errorf("%s cannot be %.40q", field, v.String()))
	}
}

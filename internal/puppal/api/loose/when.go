package loose

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// A When is a date or a time, which means something only once the pet's zone is known.
type When struct{ Value }

// UnmarshalLoose keeps the value.
func (w *When) UnmarshalLoose(v Value) error {
	w.Value = v
	return nil
}

// Shapes returns a value of each type that describes it.
func (When) Shapes() []any { return []any{"", 0.0} }

const latestYear = 2200

var (
	// Seconds, then any milliseconds, microseconds or nanoseconds.
	epoch = regexp.MustCompile(`^(\d{9,10})(?:(\d{3})(?:\d{3}){0,2}|\.(\d+))?$`)
	// A zone's name is taken only after its offset, or if it is UTC: CST means three different ones.
	dateTime = regexp.MustCompile(`^(.*?)[T ,_日]+(?:AT )?(\d\d?:\d\d|\d{4})(?::?(\d\d(?:[.,]\d+)?))? ?([AP]M)?` +
		` ?(?:(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?(?: \(?[A-Z ]+\)?|\[\S+\])?|(Z|UTC|GMT))?$`)
	weekdayOrOrdinal = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)\b`)
	dateWord         = regexp.MustCompile(`[^-/.:,年月日 ]+`)
	dateForms        = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 1 2006", "1 2 2006"}
)

// Time returns the instant, or zero if none was given. One with no offset is in zone,
// and a date alone is at a time of day.
func (w When) Time(zone *time.Location, otherwise rules.Clock) (time.Time, error) {
	if w.Blank() {
		return time.Time{}, nil
	}
	refusal := puppal.Invalid.Refuse(w.Path, "%.60q is not a date or time with one meaning. Write it like 2027-03-08 or 2027-03-08T08:30:00+01:00.",
		"%.60q 不是明确的日期或时间。请写成 2027-03-08 或 2027-03-08T08:30:00+08:00 这样。", w.Words())
	text := strings.Join(strings.Fields(strings.ToUpper(norm.NFKC.String(w.Text))), " ")
	if parts := epoch.FindStringSubmatch(text); parts != nil {
		seconds, _ := strconv.ParseInt(parts[1], 10, 64)
		return time.Unix(seconds, 0).Add(duration("0." + cmp.Or(parts[2], parts[3], "0"))), nil
	}
	if date := calendarDate(text); date != "" {
		return date.At(otherwise, zone), nil
	}
	parts := dateTime.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, refusal
	}
	date, seconds := calendarDate(parts[1]), duration(strings.Replace(cmp.Or(parts[3], "0"), ",", ".", 1))
	clock, err := puppal.ParseClock(w.Path, parts[2]+parts[4])
	hours, _ := strconv.Atoi(parts[5] + parts[6])
	minutes, _ := strconv.Atoi(parts[5] + parts[7])
	if date == "" || err != nil || seconds >= 61*time.Second || max(hours, -hours) > 14 || max(minutes, -minutes) > 59 {
		return time.Time{}, refusal
	}
	if strings.HasPrefix(parts[2], "24") {
		date = date.Add(1)
	}
	if parts[5] != "" || parts[8] != "" {
		zone = time.FixedZone("", hours*3600+minutes*60)
	}
	return date.At(clock, zone).Add(seconds), nil
}

func duration(seconds string) time.Duration {
	d, _ := time.ParseDuration(seconds + "s") // the patterns let only a number through
	return d
}

// calendarDate returns the date that text spells, or "" if it spells none, or two as 03/04/2027 does.
func calendarDate(text string) (date rules.Date) {
	words := strings.Join(dateWord.FindAllString(weekdayOrOrdinal.ReplaceAllString(text, "$1"), -1), " ")
	for _, form := range dateForms {
		t, err := time.Parse(form, words)
		if err != nil || t.Year() < 1970 || t.Year() > latestYear {
			continue
		}
		reading := rules.DateOf(t, time.UTC)
		if date != "" && date != reading {
			return ""
		}
		date = reading
	}
	return date
}

// Date returns the date in a zone. It may also be "today", which no value means, or "yesterday".
func (w When) Date(zone *time.Location, today rules.Date) (rules.Date, error) {
	switch strings.ToLower(w.Words()) {
	case "", "today", "今天":
		return today, nil
	case "yesterday", "昨天":
		return today.Add(-1), nil
	}
	t, err := w.Time(zone, "12:00")
	return rules.DateOf(t, zone), err
}

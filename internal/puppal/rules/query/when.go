package query

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zones of their own

	"golang.org/x/text/unicode/norm"

	"satchel/internal/puppal/rules"
)

const firstYear, lastYear = 1990, 2200

var (
	// Layouts are matched after dateNoise has become single spaces.
	dateLayouts = []string{
		"2006 1 2", "20060102", "2 1 2006", "1 2 2006",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2",
	}
	clockLayouts = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"}
	// A named zone other than UTC is not taken: CST means three different ones.
	offsetLayouts = []string{"Z07:00", "Z0700", "Z07"}

	dateNoise   = regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*|(\d)(?:ST|ND|RD|TH)\b|\bAT\b|[-/.,年月日]`)
	timeOfDay   = regexp.MustCompile(`T?(\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AP]M)?) ?(?:(?:UTC|GMT)?([-+][\d:]+)|(Z|UTC|GMT))?$`)
	zoneWord    = regexp.MustCompile(`[a-z]+`)
	firstOffset = regexp.MustCompile(`(?i)"(?:at|time|timestamp|date)"\s*:\s*"[^"]*\d:\d\d[^"+-]*([-+][\d:]+)\s*"`)
	unixTime    = regexp.MustCompile(`^(\d{10})(?:\d{3}|\.\d+)?$`)
)

// location returns the zone that dates are in.
func (d *document) location() *time.Location { return cmp.Or(d.zone, time.UTC) }

// setZone takes the zone that the input names, or else the first offset in any of its times.
func (o *object) setZone() {
	v := o.get("timezone", "zone", "tz")
	if !v.given() {
		if match := firstOffset.FindSubmatch(o.raw); match != nil {
			o.zone = fixedZone(string(match[1]))
		}
		return
	}
	name := v.text()
	for _, spelling := range []string{name, strings.ToUpper(name), zoneWord.ReplaceAllStringFunc(strings.ToLower(name), capital)} {
		if zone, err := time.LoadLocation(strings.ReplaceAll(spelling, " ", "_")); err == nil {
			v.zone = zone
			return
		}
	}
	if v.zone = fixedZone(strings.TrimPrefix(strings.ToUpper(name), "UTC")); v.zone == nil {
		v.want(`a zone such as "Europe/London", or an offset such as "+08:00"`)
	}
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func fixedZone(offset string) *time.Location {
	for _, layout := range offsetLayouts {
		if t, err := time.Parse(layout, offset); err == nil {
			if _, seconds := t.Zone(); max(seconds, -seconds) < 24*60*60 {
				return time.FixedZone("", seconds)
			}
		}
	}
	return nil
}

// instant returns the time that the value spells. A bare date means noon.
func (v value) instant() time.Time {
	text := strings.ToUpper(strings.Join(strings.Fields(norm.NFKC.String(v.text())), " "))
	if match := unixTime.FindStringSubmatch(text); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 64)
		return time.Unix(seconds, 0).In(v.location())
	}
	clock, zone := "12:00", v.location()
	if match := timeOfDay.FindStringSubmatch(text); match != nil {
		text, clock = strings.TrimSuffix(text, match[0]), strings.ReplaceAll(match[1], " ", "")
		if match[2] != "" {
			zone = fixedZone(match[2])
		} else if match[3] != "" {
			zone = time.UTC
		}
	}
	text = strings.Join(strings.Fields(dateNoise.ReplaceAllString(text, "$1 ")), " ")
	days, walls := matches(dateLayouts, text), matches(clockLayouts, clock)
	switch {
	case len(days) == 0 || len(walls) == 0 || zone == nil || days[0].Year() < firstYear || days[0].Year() > lastYear:
		v.want(`a real date or time, such as "2026-03-01" or "2026-03-01T08:30:00+08:00"`)
		return time.Time{}
	case len(days) > 1 && !days[0].Equal(days[1]):
		v.refuse("could mean "+days[0].Format("2 January")+" or "+days[1].Format("2 January"), `write the year first, as in "2026-03-01"`)
	}
	minute := rules.DateOf(days[0], time.UTC).At(rules.ClockOf(walls[0], time.UTC), zone)
	return minute.Add(time.Duration(walls[0].Second()) * time.Second).In(v.location())
}

// matches returns what each layout that fits makes of a text.
func matches(layouts []string, text string) (times []time.Time) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			times = append(times, t)
		}
	}
	return times
}

// date returns the date that the value spells, or none.
func (v value) date() rules.Date {
	if !v.given() {
		return ""
	}
	return rules.DateOf(v.instant(), v.location())
}

// when returns the time of a check-in, if it states one. A time of day may stand beside its date.
func (o *object) when() (at time.Time, stated bool) {
	date, clock := o.get("date"), o.get("at", "time", "timestamp")
	switch {
	case date.given() && clock.given() && timeOfDay.ReplaceAllString(strings.ToUpper(clock.text()), "") == "":
		return clock.saying(date.text() + " " + clock.text()).instant(), true
	case clock.given():
		at = clock.instant()
		if date.given() && date.date() != rules.DateOf(at, o.location()) {
			date.refuse("is not the date of "+clock.path, "keep one of the two")
		}
		return at, true
	case date.given():
		return date.instant(), true
	}
	return time.Time{}, false
}

// whenBefore is when for an earlier check-in, which may count back from a time.
func (o *object) whenBefore(now time.Time) time.Time {
	const mostDays = 3650
	at, stated := o.when()
	hours := o.get("hours_ago").number(24 * mostDays)
	days, counted := o.get("days_ago").whole(mostDays)
	if counted = counted || hours != nil; stated == counted {
		o.refuse("needs exactly one time", `give it "at" or "date", or else "hours_ago" or "days_ago"`)
	}
	if stated {
		return at
	}
	at = now.In(o.location()).AddDate(0, 0, -days)
	if hours != nil {
		at = at.Add(-time.Duration(*hours * float64(time.Hour)))
	}
	return at
}

package rules

import (
	"testing"
	"time"
)

func TestDates(t *testing.T) {
	check(t, "February", Date("2026-02-28").Add(1), "2026-03-01")
	check(t, "a leap year", Date("2028-02-28").Add(1), "2028-02-29")
	check(t, "new year", Date("2027-01-01").Add(-1), "2026-12-31")
	check(t, "since", Date("2028-03-01").Since("2028-02-01"), 29)
	check(t, "in Shanghai", DateOf(today.At("16:00", time.UTC), zone(t, "Asia/Shanghai")), today.Add(1))
	for date, want := range map[Date]bool{"2028-02-29": true, "2026-02-29": false, "2026-3-1": false, "": false} {
		check(t, string(date), date.Valid(), want)
	}
}

func TestAtAcrossChangesOfTheClock(t *testing.T) {
	for _, c := range []struct {
		zone  string
		date  Date
		clock Clock
		want  string
	}{
		{"America/New_York", "2026-03-08", "02:30", "2026-03-08T03:30:00-04:00"},
		{"America/New_York", "2026-03-08", "21:00", "2026-03-08T21:00:00-04:00"},
		{"America/New_York", "2026-11-01", "01:30", "2026-11-01T01:30:00-04:00"},
		{"Europe/Berlin", "2026-03-29", "02:30", "2026-03-29T03:30:00+02:00"},
		{"Europe/Berlin", "2026-10-25", "02:30", "2026-10-25T02:30:00+02:00"},
		{"America/Sao_Paulo", "2018-11-04", Midnight, "2018-11-04T01:00:00-02:00"},
		{"Asia/Beirut", "2024-03-31", Midnight, "2024-03-31T01:00:00+03:00"},
		{"America/Havana", "2024-11-03", Midnight, "2024-11-03T00:00:00-04:00"},
		{"Asia/Amman", "2021-10-29", Midnight, "2021-10-29T00:00:00+03:00"},
		{"Australia/Lord_Howe", "2024-10-06", "02:15", "2024-10-06T02:45:00+11:00"},
		{"America/Nuuk", "2024-03-30", "23:30", "2024-03-31T00:30:00-01:00"},
		{"Pacific/Apia", "2011-12-30", "09:00", "2011-12-31T09:00:00+14:00"},
	} {
		check(t, c.zone, c.date.At(c.clock, zone(t, c.zone)).Format(time.RFC3339), c.want)
	}
}

func TestAClockStrikesOnceForEachDate(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"America/New_York", "Europe/Berlin", "America/Havana", "Asia/Beirut", "America/Nuuk", "Australia/Lord_Howe", "Pacific/Kiritimati"} {
		zone := zone(t, name)
		for _, clock := range []Clock{Midnight, "02:30", VoiceAt, ReviewAt, "23:30"} {
			for date := Date("2024-01-01"); date < "2025"; date = date.Add(1) {
				at := date.At(clock, zone)
				early := at.Add(-time.Second)
				if clock.Latest(at, zone) != date || clock.Latest(early, zone) != date.Add(-1) || !clock.Next(early, zone).Equal(at) {
					t.Fatalf("%s does not strike %s for %s at %v", name, clock, date, at)
				}
				if clock == Midnight && (DateOf(at, zone) != date || DateOf(early, zone) == date) {
					t.Fatalf("%s does not begin %s at %v", name, date, at)
				}
			}
		}
	}
}

func TestAHistoryKeepsThePetsCalendar(t *testing.T) {
	h := History{Zone: zone(t, "America/New_York")}
	const long Date = "2026-11-01" // of 25 hours
	start := long.At(Midnight, h.Zone)
	for _, offset := range []time.Duration{-time.Second, 0, 25*time.Hour - time.Second, 25 * time.Hour} {
		h.Record(Reading{At: start.Add(offset)})
	}
	check(t, "days", []any{h.Since, len(h.Days), h.Days[1].Date, h.Days[1].CheckIns}, "[2026-10-31 3 2026-11-01 2]")
}

func TestOverdue(t *testing.T) {
	for late, want := range map[time.Duration]Stage{-time.Second: OnTime, 0: RemindSitter, 2*time.Hour - time.Second: RemindSitter, 2 * time.Hour: TellOwner} {
		check(t, late.String(), Overdue(noon, noon.Add(late)), want)
	}
}

func TestSilenceCountsWakingHours(t *testing.T) {
	zone := zone(t, "America/New_York")
	const eve Date = "2026-03-07" // of daylight saving
	since := eve.At("19:00", zone)
	for clock, want := range map[Clock]Stage{"07:00": OnTime, "14:59": OnTime, "15:00": RemindSitter, "15:59": RemindSitter, "16:00": TellOwner} {
		check(t, string(clock), Silent(since, eve.Add(1).At(clock, zone), Silence, zone), want)
	}
	check(t, "last heard at night", Silent(eve.At("03:00", zone), eve.At("18:59", zone), Silence, zone), RemindSitter)
	check(t, "just heard, with a short limit", Silent(since, since, time.Hour, zone), OnTime)
	check(t, "half of a short limit", Silent(since, since.Add(30*time.Minute), time.Hour, zone), RemindSitter)
	check(t, "heard in the future", Silent(since.Add(time.Hour), since, Silence, zone), OnTime)
}

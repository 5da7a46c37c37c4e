package rules

import "time"

// A Stage says how far something that a sitter should do has been left.
// The zero value is not at all.
type Stage int

// The stages.
const (
	OnTime Stage = iota
	RemindSitter
	TellOwner
)

// Overdue returns the stage of a meal or dose that nobody has recorded.
func Overdue(due, now time.Time) Stage {
	return stage(now.Sub(due), 0, OverdueAfter)
}

// Silent returns the stage of a sitter last heard from at since.
// Only waking hours count towards the limit. No reminder comes before half of it.
func Silent(since, now time.Time, limit time.Duration, zone *time.Location) Stage {
	var waking time.Duration
	for date := DateOf(since, zone); date <= DateOf(now, zone) && waking < limit; date = date.Add(1) {
		from := max(date.At(WakeAt, zone).Sub(since), 0)
		until := min(date.At(SleepAt, zone).Sub(since), now.Sub(since))
		waking += max(until-from, 0)
	}
	return stage(waking, max(limit-SilenceReminder, limit/2), limit)
}

func stage(elapsed, remind, tell time.Duration) Stage {
	switch {
	case elapsed >= tell:
		return TellOwner
	case elapsed >= remind:
		return RemindSitter
	}
	return OnTime
}

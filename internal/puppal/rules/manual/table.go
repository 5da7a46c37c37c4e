package manual

import "satchel/internal/puppal/rules"

// A Threshold is a number that the rules use.
type Threshold struct {
	Name    string // of the constant in package rules
	Value   any    // a number, a [time.Duration] or a [rules.Clock]
	Meaning string
}

// A Skill is one of PupPal's five, with the thresholds that govern it.
type Skill struct {
	Name       string
	Thresholds []Threshold
}

// Skills is the table of every threshold.
var Skills = []Skill{
	{"photo-analyze", []Threshold{
		{"TrustedConfidence", rules.TrustedConfidence, "A good photo with at least this confidence is trusted, and counts in full"},
		{"UsableConfidence", rules.UsableConfidence, "Below this confidence a photo is unusable"},
		{"DoubtfulFactor", rules.DoubtfulFactor, "What any other photo counts for, and a sign that only a model read in a note"},
		{"LowWeight", rules.LowWeight, "Weight of a low finding"},
		{"MediumWeight", rules.MediumWeight, "Weight of a medium finding"},
		{"HighWeight", rules.HighWeight, "Weight of a high finding"},
		{"CriticalWeight", rules.CriticalWeight, "Weight of a critical finding"},
		{"WarnAbove", rules.WarnAbove, "An anomaly score above this carries a warning"},
		{"PushAbove", rules.PushAbove, "An anomaly score above this is pushed"},
		{"HealthDropAbove", rules.HealthDropAbove, "Health more than this under yesterday's is highlighted"},
		{"HealthDropPhotos", rules.HealthDropPhotos, "Trusted photos in a day before a check-in compares its health with yesterday's"},
		{"NewestWeight", rules.NewestWeight, "Weight of the newest reading in the moving averages"},
		{"BaselineDays", rules.BaselineDays, "Days before today that make the baseline; there is none until the first check-in is this old"},
		{"BaselineMinDays", rules.BaselineMinDays, "How many of those days need data"},
		{"BaselineDrop", rules.BaselineDrop, "A reading at least this far under the baseline is a drop"},
		{"EnergyDropRun", rules.EnergyDropRun, "Such energy readings in a row for `energy_drop`"},
		{"LowMoodBelow", rules.LowMoodBelow, "Happiness below this is a low mood"},
		{"LowMoodRun", rules.LowMoodRun, "Low moods in a row, within the baseline's days, for `low_mood_streak`"},
		{"PushAgainAfter", rules.PushAgainAfter, "Wait before a sign is pushed again, unless it is worse or now confirmed"},
		{"PushCriticalAgainAfter", rules.PushCriticalAgainAfter, "The same wait for a critical sign"},
		{"ClockSkew", rules.ClockSkew, "A capture time further ahead than this is replaced by the time of receipt"},
		{"PhotoMealWithin", rules.PhotoMealWithin, "A photo of eating confirms an unrecorded meal scheduled this near"},
		{"MealWithin", rules.MealWithin, "A logged meal is the one scheduled this near"},
		{"DoseEarly", rules.DoseEarly, "A dose logged further ahead of its time than this is the one before"},
		{"NoteEarly", rules.NoteEarly, "The same for a meal or a dose that is read in a note"},
		{"DoseAgainWithin", rules.DoseAgainWithin, "A second dose this soon has to be confirmed"},
	}},
	{"daily-review", []Threshold{
		{"ReviewAt", rules.ReviewAt, "Time of the review, in the pet's zone"},
		{"BackfillDays", rules.BackfillDays, "Missed reviews that are caught up; only the latest notifies"},
		{"MonthDays", rules.MonthDays, "Days in the long trend"},
		{"HappinessWeight", rules.HappinessWeight, "Weight of happiness in the health score"},
		{"CalmWeight", rules.CalmWeight, "Weight of one less the anomaly average"},
		{"EnergyWeight", rules.EnergyWeight, "Weight of energy"},
		{"FeedingWeight", rules.FeedingWeight, "Weight of feeding (S3)"},
		{"ActivityWeight", rules.ActivityWeight, "Weight of activity against the baseline (S4)"},
		{"PartialMeal", rules.PartialMeal, "What a partly eaten meal counts for; eaten is 1 and refused 0"},
		{"ActivityPhotos", rules.ActivityPhotos, "Trusted photos with a known posture that a day needs for its activity to count"},
		{"DeclineDays", rules.DeclineDays, "Days in a row, each with health under the day before, for `health_decline` (high)"},
		{"DeclineAbove", rules.DeclineAbove, "Health must fall by more than this over those days"},
		{"LowEnergyBelow", rules.LowEnergyBelow, "A day's mean energy below this is low"},
		{"LowEnergyDays", rules.LowEnergyDays, "Such days in a row for `low_energy` (high)"},
		{"RefusalRun", rules.RefusalRun, "Refused meals in a row for `meals_refused` (high)"},
		{"UnhappyBelow", rules.UnhappyBelow, "A day's mean happiness below this is an `unhappy_day` (medium)"},
		{"UnhappyReadings", rules.UnhappyReadings, "Happiness readings that such a day needs"},
		{"UnhappyPhotos", rules.UnhappyPhotos, "Or this many unhappy faces, doubtful photos included, if the mean is also a drop from the baseline"},
		{"WarnAbove", rules.WarnAbove, "A day's highest anomaly score above this is an `anomaly` (medium), listed but not pushed alone"},
		{"TrendDays", rules.TrendDays, "Days in the short trend"},
		{"TrendMinDays", rules.TrendMinDays, "Days with data that a trend needs"},
		{"TrendAbove", rules.TrendAbove, "A trend that moves by more than this is rising or declining"},
	}},
	{"daily-voice", []Threshold{
		{"VoiceAt", rules.VoiceAt, "Time of the voice, in the pet's zone"},
		{"TrendDays", rules.TrendDays, "Days in the trend that it draws on"},
		{"VoiceMinWords", rules.VoiceMinWords, "Fewest words in English"},
		{"VoiceMaxWords", rules.VoiceMaxWords, "Most words in English"},
		{"VoiceMinChars", rules.VoiceMinChars, "Fewest characters in Chinese"},
		{"VoiceMaxChars", rules.VoiceMaxChars, "Most characters in Chinese"},
	}},
	{"care-handbook", []Threshold{
		{"HandbookChars", rules.HandbookChars, "Most characters in a handbook; prose is cut to fit, facts never"},
		{"MaxCareDays", rules.MaxCareDays, "Most days that a care code lasts"},
		{"ExpiryWarning", rules.ExpiryWarning, "Notice given before a care code expires"},
		{"PINTries", rules.PINTries, "Wrong PINs before new logins are locked"},
		{"PINLockout", rules.PINLockout, "How long they stay locked"},
	}},
	{"care-monitor", []Threshold{
		{"CareScale", rules.CareScale, "Multiplies the next three limits for a sitter's check-ins"},
		{"WarnAbove × CareScale", rules.Care.Limits().Warn, "An anomaly score above this carries a warning, and is listed in the review"},
		{"PushAbove × CareScale", rules.Care.Limits().Push, "An anomaly score above this is pushed"},
		{"HealthDropAbove × CareScale", rules.Care.Limits().HealthDrop, "Health more than this under yesterday's is highlighted, and pushed beside a medium or worse finding"},
		{"CareLowMoodRun", rules.CareLowMoodRun, "Low moods in a row for `low_mood_streak`"},
		{"RepeatAfter", rules.RepeatAfter, "A medium sign that was also seen at least this long ago becomes high"},
		{"RepeatWithin", rules.RepeatWithin, "A sighting older than this no longer makes a repeat"},
		{"WakeAt", rules.WakeAt, "Start of waking time"},
		{"SleepAt", rules.SleepAt, "End of waking time"},
		{"Silence", rules.Silence, "Waking time without a check-in before the owner is told, unless the owner sets another"},
		{"SilenceReminder", rules.SilenceReminder, "How long before that the sitter is reminded"},
		{"OverdueAfter", rules.OverdueAfter, "The owner is told of a meal or dose this late; the sitter is reminded first"},
	}},
}

package rules

import "time"

// Version is stored with every result. Raise it with any change that can alter one.
const Version = 1

// Every number that the rules use is in this file or in the table of [Signs].
// None is clinically validated. Comparisons are strict, after [Round].

// Trust in a photo.
const (
	TrustedConfidence = 0.6 // from here a good photo counts in full
	UsableConfidence  = 0.3 // below this a photo is unusable
	DoubtfulFactor    = 0.5 // what a photo between the two counts for
)

// The weight of a finding.
const (
	LowWeight      = 0.15
	MediumWeight   = 0.35
	HighWeight     = 0.60
	CriticalWeight = 1.0
)

// One check-in.
const (
	WarnAbove       = 0.5
	PushAbove       = 0.7
	HealthDropAbove = 0.15
	CareScale       = 0.6 // of the three limits above, for a sitter's check-ins

	NewestWeight = 0.3 // in the moving averages

	BaselineDays    = 7
	BaselineMinDays = 3
	BaselineDrop    = 0.3
	EnergyDropRun   = 3

	LowMoodBelow   = 0.4
	LowMoodRun     = 5
	CareLowMoodRun = 3

	HealthDropPhotos = 3 // in a day, before its health is compared on arrival

	RepeatAfter  = 30 * time.Minute
	RepeatWithin = 12 * time.Hour

	PushAgainAfter         = 6 * time.Hour
	PushCriticalAgainAfter = 30 * time.Minute

	ClockSkew = 5 * time.Minute // a capture time further ahead is not believed
)

// The health score's weights.
const (
	HappinessWeight = 0.25
	CalmWeight      = 0.30 // of one less the anomaly average
	EnergyWeight    = 0.15
	FeedingWeight   = 0.15
	ActivityWeight  = 0.15
)

// The nightly review and the morning voice.
const (
	ReviewAt     Clock = "21:00"
	VoiceAt      Clock = "09:00"
	BackfillDays       = 7
	MonthDays          = 30

	PartialMeal    = 0.5
	RefusalRun     = 2
	ActivityPhotos = 3

	DeclineDays     = 3
	DeclineAbove    = 0.2
	LowEnergyBelow  = 0.3
	LowEnergyDays   = 3
	UnhappyBelow    = 0.4
	UnhappyReadings = 3
	UnhappyPhotos   = 2 // enough instead, if the mean is also a drop from the baseline

	TrendDays    = 7
	TrendMinDays = 3
	TrendAbove   = 0.1

	VoiceMinWords = 60 // in English
	VoiceMaxWords = 90
	VoiceMinChars = 150 // in Chinese
	VoiceMaxChars = 200
)

// Meals and doses.
const (
	PhotoMealWithin = 2 * time.Hour // of a meal time, for a photo of eating to confirm it
	MealWithin      = 4 * time.Hour // of a meal time, for a logged meal to be that one
	DoseEarly       = 3 * time.Hour // a dose logged further ahead of its time is the one before
	NoteEarly       = time.Hour     // likewise for a meal or a dose that is read in a note
	DoseAgainWithin = 3 * time.Hour // a second dose this soon has to be confirmed
)

// Care by a sitter.
const (
	WakeAt  Clock = "07:00"
	SleepAt Clock = "22:00"

	Silence         = 12 * time.Hour // of waking time, unless the owner sets another
	SilenceReminder = time.Hour      // before that, to the sitter
	OverdueAfter    = 2 * time.Hour
	ExpiryWarning   = 24 * time.Hour
	MaxCareDays     = 90
	HandbookChars   = 2000
	PINTries        = 5
	PINLockout      = 15 * time.Minute
)

var postureEnergy = map[Posture]float64{
	Running: 1, Playing: 1, Walking: 0.7, Standing: 0.6, Sitting: 0.5, Lying: 0.4, Hunched: 0.2, Prayer: 0.2, Collapsed: 0,
}

var expressionHappiness = map[Expression]float64{
	Happy: 0.9, Relaxed: 0.7, Alert: 0.6, Neutral: 0.6, Dull: 0.3, Anxious: 0.3, Fearful: 0.1, Pained: 0.1,
}

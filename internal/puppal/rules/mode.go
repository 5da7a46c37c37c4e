package rules

// A Mode says who looks after the pet. The zero value is the owner.
type Mode string

// The modes.
const (
	Owner Mode = "owner"
	Care  Mode = "care"
)

// Limits are the thresholds that differ by mode.
type Limits struct {
	Warn       float64 `json:"warn"`
	Push       float64 `json:"push"`
	HealthDrop float64 `json:"health_drop"`
	LowMoodRun int     `json:"low_mood_streak"`
}

// Limits returns the mode's thresholds.
func (m Mode) Limits() Limits {
	if m == Care {
		return Limits{WarnAbove * CareScale, PushAbove * CareScale, HealthDropAbove * CareScale, CareLowMoodRun}
	}
	return Limits{WarnAbove, PushAbove, HealthDropAbove, LowMoodRun}
}

package puppal

// A Task is background work. It is queued in the transaction that calls for it,
// and doing it twice does no harm.
type Task struct {
	Kind      TaskKind `json:"kind"`
	Household string   `json:"household"`
	PetID     string   `json:"pet,omitempty"`
	ID        string   `json:"id"`
	// Round tells a task from an earlier one for the same record that may still be running.
	Round int64 `json:"round,omitempty"`
}

// A TaskKind says what to do, and what the task's ID names.
type TaskKind string

// The kinds.
const (
	DevelopPhoto    TaskKind = "develop"          // a check-in
	ObservePhoto    TaskKind = "observe"          // a check-in
	ReadNote        TaskKind = "read_note"        // a check-in
	WriteVoice      TaskKind = "voice"            // a date
	WriteHandbook   TaskKind = "handbook"         // a care session
	Deliver         TaskKind = "deliver"          // a delivery
	RememberCheckIn TaskKind = "remember_checkin" // a check-in
	RememberReview  TaskKind = "remember_review"  // a date
)

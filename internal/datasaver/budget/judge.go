package budget

import "satchel/internal/units"

// A Demand is what a command is expected to download.
type Demand struct {
	Bytes units.Data
	// Unbounded means that it may be any amount more, and OftenLarge that the
	// missing part is of a kind that often is.
	Unbounded, OftenLarge bool
}

// A Reason is why a call cannot simply go ahead. The zero Reason is that it can.
type Reason int

// The reasons, from the mildest.
const (
	Fine       Reason = iota
	Unsure            // its size is unknown, and that matters
	Large             // it fits, but is above ask_above_mb
	OverBudget        // it does not fit
)

// Judge weighs a download against the governing budget.
func (s Standing) Judge(d Demand) Reason {
	b, limited := s.Tightest()
	switch {
	case limited && d.Bytes > max(b.Left, 0), d.Unbounded && s.Spent():
		return OverBudget
	case d.Bytes > units.Data(s.AskAbove):
		return Large
	case d.Unbounded && (d.OftenLarge || s.Low()):
		return Unsure
	default:
		return Fine
	}
}

// An Action is what a host must do with a call.
type Action string

// The actions. Pass leaves the call to the host's own rules: it approves nothing.
const (
	Pass  Action = "pass"
	Ask   Action = "ask"
	Block Action = "block"
)

// Act returns what the mode does about a reason.
func (m Mode) Act(r Reason) Action {
	switch {
	case r == Fine || m == Observing:
		return Pass
	case r == OverBudget && m == Enforcing:
		return Block
	default:
		return Ask
	}
}

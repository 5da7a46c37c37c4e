// Package link asks the system whether its connection is metered.
package link

import "context"

// An Answer is what the system says.
type Answer int

// The zero Answer is Unknown.
const (
	Unknown Answer = iota
	No
	Yes
)

// String returns "unknown", "no" or "yes".
func (a Answer) String() string { return [...]string{"unknown", "no", "yes"}[a] }

// Metered reports whether the connection in use is metered. It sends nothing
// to the network, starts no program and gives up after a second.
func Metered(ctx context.Context) Answer { return Unknown }

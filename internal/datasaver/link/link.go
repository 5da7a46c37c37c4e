// Package link asks the system whether its connection is metered.
//
//   - Linux: NetworkManager's verdict on the primary connection, whether the
//     user set it or it was guessed, as for a modem or an Android hotspot.
//     Without NetworkManager, as in most containers and in WSL, it is unknown.
//   - Windows 10 version 2004 and later: the connectivity hint, which follows
//     the setting "Metered connection". Roaming counts as metered.
//   - macOS 10.15 and later: whether the default path is expensive, as through
//     an iPhone's hotspot, or in Low Data Mode. Two of the functions that say so
//     are undocumented. If they go, or under the build tag nodynamic, it is unknown.
//
// No system can tell that a router or an ordinary hotspot is on a data plan.
// It says no until the user marks that network as metered.
package link

import (
	"context"
	"time"
)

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
func Metered(ctx context.Context) Answer {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	answer := make(chan Answer, 1)
	go func() { answer <- ask(ctx) }() // a system library cannot be interrupted
	select {
	case a := <-answer:
		return a
	case <-ctx.Done():
		return Unknown
	}
}
